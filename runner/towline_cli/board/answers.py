"""Showing an Inbox item with its choices, and answering it."""

from rich.text import Text

from towline_cli.board.attempt_dialogs import MessageForm
from towline_cli.board.desk import Desk
from towline_cli.board.text import ACCENT, line, patch_lines, plain
from towline_cli.client import segment
from towline_cli.output import Json
from towline_runner.errors import Refusal

_SECTIONS = ("questions", "approvals", "stuck", "to_act_on", "ready")
_OWN_WORDS = {"id": None, "label": "In your own words…"}


def in_order(item: Json) -> tuple[int, str]:
    """What holds up an agent comes first."""
    return _SECTIONS.index(item["section"]), item["id"]


def choices_of(item: Json) -> list[Json]:
    return [*item["choices"], *[_OWN_WORDS] * item["takes_text"]]


def describe_item(item: Json) -> list[Text]:
    blocks = [Text.assemble(("▲ ", "bold yellow"), plain(item["title"], "bold"))]
    if item["format"] == "diff":
        blocks += patch_lines(item["detail"])
    elif item["detail"] not in item["title"]:
        blocks.append(plain(item["detail"].rstrip()))
    blocks.append(Text())
    if held := item["held"]:
        return [*blocks, line(f"Answered: {held['label']}", "green")]
    return blocks + [
        Text.assemble((f"  {number} ", f"bold {ACCENT}"), line(choice["label"]))
        for number, choice in enumerate(choices_of(item), 1)
    ]


async def answer(desk: Desk, item: Json, number: int, *, undoable: bool = False) -> bool:
    """False if no answer is on its way yet."""
    path, choices = f"inbox/{segment(item['id'])}/answer", choices_of(item)

    async def send(choice: str) -> None:
        try:
            await desk.job(path, choice=choice, undoable=undoable)
        except Refusal as refusal:
            if refusal.code != "undone":
                raise

    if item["held"] or not 0 < number <= len(choices):
        return False
    if choices[number - 1] is _OWN_WORDS:
        await desk.app.push_screen(MessageForm(desk, item["title"], path))
        return False
    desk.do(send(choices[number - 1]["id"]))
    return True

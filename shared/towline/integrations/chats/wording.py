"""What is said in a chat, in Markdown. Text that others wrote stays inert."""

import re

from towline.inbox.items import Item, choices_for
from towline.protocol.base import without_invisible
from towline.runners.access import Access

GREETING = "To link this account to Towline, send me the code that Towline shows you."
HELP = (
    "Reply to one of my questions to answer it. `inbox` shows what waits for you. "
    "Anything else goes to your PM."
)


def plain(text: str) -> str:
    return re.sub(r"[\\*_~`|>#\[\]<]", r"\\\g<0>", without_invisible(text))


def question(item: Item, access: Access, site: str, longest: int) -> tuple[str, bool]:
    """With whether a reply answers it. Nobody is to agree to what they have not seen whole."""
    asked, choices = item.request, choices_for(item.request, access)
    about = " · ".join(filter(None, [asked.ticket, item.ticket_title]))
    heading = "\n".join(filter(None, [plain(about[:200]), f"**{plain(asked.title[:400])}**"]))
    detail = without_invisible(asked.detail).strip().replace("`", "`\N{ZERO WIDTH SPACE}")
    offered = "   ".join(f"`{n}` {plain(one.label)}" for n, one in enumerate(choices, 1))
    how = f"Reply to this with a number{', or in words' * asked.takes_text}."
    parts = [heading, detail and f"```\n{detail}\n```", offered, f"{how} {site}/inbox"]
    whole = "\n".join(filter(None, parts))
    if length(whole) <= longest and len(asked.title) <= 400 and not asked.rows:
        return whole, True
    return f"{heading}\nIt is too long to answer here: {site}/inbox", False


def length(text: str) -> int:
    """A service may count a character beyond the first plane as two."""
    return len(text.encode("utf-16-le")) // 2


def in_pieces(text: str, longest: int) -> list[str]:
    """Cut at line ends where it can be. A block of code is closed, and opened again."""
    pieces, fence, room = [""], "```", longest - 8
    for line in text.strip().splitlines(keepends=True):
        size = room if length(line) == len(line) else room // 2
        for part in (line[at : at + size] for at in range(0, len(line), size)):
            if length(pieces[-1] + part) > longest - 4:
                is_in_code = pieces[-1].count(fence) % 2
                pieces[-1] = pieces[-1].rstrip() + f"\n{fence}" * is_in_code
                pieces.append(f"{fence}\n" * is_in_code)
            pieces[-1] += part
    return [piece for piece in pieces if piece.strip()]

"""The keys that act on a ticket, on any screen that shows one. The server says what it allows.

Screens and dialogs are imported as they are opened, so that the board itself comes up sooner.
"""

from collections.abc import Iterator
from functools import partial

from towline_cli.board.keys import key
from towline_cli.board.page import Page
from towline_cli.board.phases import PHASES, move_name, moves_of, play_of, work_of
from towline_cli.client import ticket_path
from towline_cli.output import Json, words

_ACTIONS = {
    "start": ("s", "Start"),
    "send": ("t", "Send the agent a message"),
    "merge": ("", "Merge…"),
    "resume": ("", "Resume"),
    "interrupt": ("", "Interrupt its turn"),
    "suspend": ("", "Suspend"),
    "stop": ("", "Stop the agent"),
    "update": ("", "Bring in what is new on the base"),
    "restore": ("", "Restore its worktree"),
    "revert": ("", "Revert the merge…"),
    "abandon": ("x", "Abandon…"),
}


class TicketKeys(Page):
    BINDINGS = [
        key("m", "advance", "Advance: start, go to the next phase, merge"),
        key("s", "perform('start')", "Start"),
        key("S", "start_with", "Start with another agent, mode or permissions"),
        key("t", "perform('send')", "Send the agent a message"),
        key("a,ctrl+f", "attach", "Attach to the agent. Ctrl-] comes back."),
        key("!", "shell", "Open a shell in its worktree"),
        key("d", "diff", "Show the diff"),
        key("r", "resume", "Resume, go a phase back, or ask for changes"),
        key("P", "playbook", "Pick its playbook, or the project's"),
        key("R", "phase('research')", "Research it, in its column"),
        key("p", "phase('plan')", "To Plan: back, or for the next cycle"),
        key("M", "phase('run')", "Skip to Run"),
        key("E", "edit", "Edit"),
        key("x", "remove", "Abandon its attempt or, with none, delete it"),
        key("space,.", "menu", "All that can be done with it"),
    ]

    @property
    def card(self) -> Json | None:
        raise NotImplementedError

    def project(self) -> Json | None:
        """That of the selected card, or else the first on show."""
        records = self.desk.records
        if not records.shown:
            self.desk.say("There is no project yet. Press n to add one.")
            return None
        return records.projects.get(self.card["project"]) if self.card else records.shown[0]

    def ticket_hints(self) -> Iterator[tuple[str, str]]:
        card = self.card or {"actions": []}
        if step := _next_step(card):
            yield "m", f"to {step.capitalize()}" if step in PHASES else step
        if "send" in card["actions"]:
            yield "t", "message"
        if work_of(card):
            yield "d", "diff"
        if "send" in card["actions"]:
            yield "a", "attach (^] returns)"
        if back := _way_back(card):
            yield "r", f"back to {back.capitalize()}"

    async def action_advance(self) -> None:
        if self.card and (step := _next_step(self.card)):
            if step in PHASES:
                self.action_phase(step)
            else:
                await self.action_perform(step)
        elif self.card:
            self.desk.say(f"{_standing(self.card)}, so there is no next step to take.")

    async def action_perform(self, action: str, card: Json | None = None) -> None:
        if not (card := card or self.card):
            return
        if action not in card["actions"]:
            self.desk.say(f"{_standing(card)}. Space lists what can be done with it.")
        elif action in ("send", "merge", "abandon", "revert"):
            from towline_cli.board.attempt_dialogs import DIALOGS

            await self.app.push_screen(DIALOGS[action](self.desk, card))
        else:
            self.desk.do(self.desk.job(ticket_path(card["key"], action)))

    async def action_resume(self) -> None:
        if self.card and (back := _way_back(self.card)):
            self.action_phase(back)
        elif self.card:
            await self.action_perform("resume" if "resume" in self.card["actions"] else "send")

    def action_phase(self, to: str, card: Json | None = None) -> None:
        if card := card or self.card:
            self.desk.do(self.desk.job(ticket_path(card["key"], "advance"), to=to))

    async def action_playbook(self) -> None:
        from towline_cli.board.project_forms import PlaybookForm

        if project := self.project():
            ticket = self.card["key"] if self.card else None
            await self.app.push_screen(PlaybookForm(self.desk, project, ticket))

    async def action_start_with(self) -> None:
        from towline_cli.board.attempt_dialogs import StartForm

        if self.card and "start" in self.card["actions"]:
            await self.app.push_screen(StartForm(self.desk, self.card))
        else:
            await self.action_perform("start")

    def action_attach(self) -> None:
        """A conversation has no terminal to join: its page, with a message to write, is that."""

        async def attach(card: Json) -> None:
            ticket = card["key"]
            session = (await self.desk.api.get(ticket_path(ticket)))["session"]
            if session and session["state"]["mode"] == "conversation":
                await self.open_ticket(ticket)
                await self.action_perform("send", card)
            else:
                self.desk.run_command("attach", ticket)

        if self.card:
            self.desk.do(attach(self.card))

    def action_shell(self) -> None:
        if self.card:
            self.desk.run_command("shell", self.card["key"])

    async def open_ticket(self, ticket: str) -> None:
        await self.app.push_screen(self.desk.pages.ticket(ticket))

    async def action_diff(self) -> None:
        if self.card and work_of(self.card):
            await self.app.push_screen(self.desk.pages.diff(self.card))
        elif self.card:
            self.desk.say(f"{self.card['key']} has not been started.")

    async def action_edit(self) -> None:
        from towline_cli.board.ticket_forms import EditForm

        if self.card:
            await self.app.push_screen(EditForm(self.desk, self.card))

    async def action_remove(self) -> None:
        from towline_cli.board.menu import Menu

        async def delete(ticket: str) -> str:
            self.desk.last_deleted = ticket
            await self.desk.api.call("DELETE", ticket_path(ticket))
            return f"Deleted {ticket}. On the board, z brings it back."

        if not (card := self.card):
            return
        if "abandon" in card["actions"]:
            await self.action_perform("abandon")
            return
        choice = ("y", "Delete", lambda: self.desk.do(delete(card["key"])))
        await self.app.push_screen(Menu.asking(f"Delete {card['key']}?", card["title"], choice))

    async def action_menu(self) -> None:
        from towline_cli.board.menu import Choice, Menu

        if not (card := self.card):
            return
        choices: list[Choice] = [
            ("", move_name(to, steps), partial(self.action_phase, to, card))
            for to, steps in moves_of(card).items()
        ]
        choices += [
            (shortcut, label, partial(self.action_perform, action, card))
            for action, (shortcut, label) in _ACTIONS.items()
            if action in card["actions"]
        ]
        if work_of(card):
            choices.append(("d", "Show the diff", self.action_diff))
        choices.append(("P", "Pick a playbook…", self.action_playbook))
        choices.append(("E", "Edit…", self.action_edit))
        await self.app.push_screen(Menu(card["key"], choices, card["title"]))


def _next_step(card: Json) -> str | None:
    """An action, or the name of a phase."""
    if "advance" in card["actions"] and (play := play_of(card)) and play["phase"] != PHASES[-1]:
        return PHASES[PHASES.index(play["phase"]) + 1]
    return next((step for step in ("start", "merge") if step in card["actions"]), None)


def _way_back(card: Json) -> str | None:
    """An agent that was cut short is resumed instead."""
    is_at_rest = (work := work_of(card)) and work["status"] == "review"
    return next((to for to, steps in moves_of(card).items() if steps < 0 and is_at_rest), None)


def _standing(card: Json) -> str:
    status = work["status"] if (work := work_of(card)) else None
    said = {"needs_you": "waiting for you", "review": "in review", "failed": "at a failure"}
    return f"{card['key']} is " + (
        said.get(status, words(status)) if status else f"in {words(card['stage']).capitalize()}"
    )

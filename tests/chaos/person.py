"""The developer, who writes tickets and answers the Inbox, and remembers what was acknowledged."""

import os
import time
from dataclasses import dataclass, field

import httpx2

TITLES = {
    "Is plain": 8,
    "Commits": 3,
    "Shares a file": 2,
    "Fails a test": 1,
    "Is rejected once": 1,
    "Leaves a server": 1,
    "Is accepted by hand": 2,
    "Is never good": 1,
    "Is abandoned": 1,
}
"""With how common each is."""
NEVER_MERGED = ("Is never good", "Is abandoned")

_GOING_ON = ("accept", "try_again", "retry_run", "retry", "remove", "test", "once_more")
_MOST_TRIES = 8
_BACKLOG = 16
_PAUSE_SECONDS = 0.2


@dataclass
class Ticket:
    key: str
    title: str
    body: str
    blocked_by: list
    comments: list = field(default_factory=list)
    notes: dict = field(default_factory=dict)
    """The job of each message to its agent."""
    is_abandoned: bool = False


class Person:
    def __init__(self, world, dice, count):
        self._world, self._dice = world, dice
        self._api = world.client(world.links["person"].url)
        kinds = [title for title, weight in TITLES.items() for _ in range(weight)]
        self._to_write = [*TITLES, *dice.choices(kinds, k=count)][:count]
        dice.shuffle(self._to_write)
        self._open = {}
        self.count, self.tickets, self.writes = count, {}, 0
        self.questions = []
        """The Inbox items that held a ticket up, and were answered."""
        self.is_done = self.must_stop = False

    @property
    def settled(self):
        return len(self.tickets) - len(self._open)

    def work(self):
        while (self._to_write or self._open) and not self.must_stop:
            if self._to_write and len(self._open) < _BACKLOG:
                self._write_ticket(self._to_write.pop())
            self._dice.choice([self._comment, self._edit, self._send, self._send])()
            self._answer_inbox()
            self._look_at_the_board()
            time.sleep(_PAUSE_SECONDS)
        self.is_done = True

    def _call(self, method, path, /, **body):
        """As the CLI and the web app do: again with the same key, until there is an answer."""
        headers = {} if method == "GET" else {"Idempotency-Key": os.urandom(8).hex()}
        while not self.must_stop:
            try:
                answer = self._api.request(method, path, json=body or None, headers=headers)
            except httpx2.TransportError:
                answer = None
            if answer is not None and answer.status_code < 500:
                self.writes += answer.is_success and method != "GET"
                return answer.json() if answer.is_success else None
            time.sleep(_PAUSE_SECONDS)
        raise SystemExit

    def _write_ticket(self, title):
        project = self._dice.choice(["APP", "APP", "LOC"])
        earlier = [key for key, one in self._open.items() if one.title not in NEVER_MERGED]
        earlier = [key for key in earlier if key.startswith(project)]
        blockers = earlier[-1:] if self._dice.random() < 0.15 else []
        labels, body = ["agentic"] * (title != "Is accepted by hand"), f"Body {self.writes}"
        fields = {"title": title, "body": body, "labels": labels, "blocked_by": blockers}
        key = self._call("POST", f"projects/{project}/tickets", stage="ready", **fields)["key"]
        (self._world.folder / "titles" / key).write_text(title)
        self._open[key] = self.tickets[key] = Ticket(key, title, body, blockers)
        assert self._call("POST", f"tickets/{key}/move", stage="todo")

    def _any(self, among):
        return self._dice.choice(list(among.values()) or list(self.tickets.values()))

    def _comment(self):
        ticket, text = self._any(self.tickets), f"Comment {self.writes}"
        assert self._call("POST", f"tickets/{ticket.key}/comments", text=text)
        ticket.comments.append(text)

    def _edit(self):
        """Twice, so that a late copy of the first could undo the second."""
        ticket = self._any(self.tickets)
        for _ in range(2):
            ticket.body = f"Body {self.writes}"
            assert self._call("PATCH", f"tickets/{ticket.key}", body=ticket.body)

    def _send(self):
        ticket, text = self._any(self._open), f"Note {self.writes}."
        may_hear = ticket.key.startswith("APP") and ticket.title not in NEVER_MERGED
        if may_hear and not ticket.notes:  # noqa: SIM102
            if job := self._call("POST", f"tickets/{ticket.key}/send", text=text):
                ticket.notes[text] = job["id"]

    def _answer_inbox(self):
        for item in self._call("GET", "inbox")["items"]:
            choices = [one["id"] for one in item["choices"]]
            if self._leaves(item, choices):
                self._open.pop(item["ticket"], None)
            elif choice := next((one for one in _GOING_ON if one in choices), None):
                if self._call("POST", f"inbox/{item['id']}/answer", choice=choice):
                    self.questions += [item] * (choice != "accept")
            elif item["title"] == "The agent could not start":
                self._call("POST", f"inbox/{item['id']}/answer", choice="dismiss")
                self.questions.append(item)

    def _leaves(self, item, choices):
        if "once_more" in choices and self.tickets[item["ticket"]].title == "Is never good":
            return True
        return sum(asked["ticket"] == item["ticket"] for asked in self.questions) >= _MOST_TRIES

    def _look_at_the_board(self):
        for project in ("APP", "LOC"):
            columns = self._call("GET", f"projects/{project}/board")["columns"]
            for card in (card for column in columns for card in column["cards"]):
                if ticket := self._open.get(card["key"]):
                    self._mind(ticket, card)

    def _mind(self, ticket, card):
        if card["stage"] in ("done", "wont_do"):
            del self._open[ticket.key]
        elif card["hold"] and card["hold"]["can_retry"]:
            self._call("POST", f"tickets/{ticket.key}/pick-up-again")
        elif ticket.title == "Is abandoned" and not ticket.is_abandoned and self._has_work(ticket):
            job = self._call("POST", f"tickets/{ticket.key}/abandon", wont_do=True)
            ticket.is_abandoned = bool(job)

    def _has_work(self, ticket):
        logs = (one.base.glob(f"worktrees/*/{ticket.key}/log.txt") for one in self._world.runners)
        return any(map(any, logs))

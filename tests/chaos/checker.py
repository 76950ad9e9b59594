"""Holds what Towline says, and what is on the disks, against the person's memory and the diary."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from math import inf
from pathlib import Path

import psutil

from tests.chaos.person import NEVER_MERGED
from tests.chaos.world import USERS_FILES, WARM_PROJECT
from tests.support.repos import GitFailed, git
from tests.support.waiting import until

# What an agent prints waits in its pipe while the disk is full, and goes with the keeper.
_IN_THE_PIPE_SECONDS = 8
_OF_A_FULL_DISK = re.compile("No space left|disk is full|DiskFull|disk I/O error")


@dataclass
class Turn:
    id: str
    ticket: str
    machine: str
    pid: int
    began: float
    last: float = 0
    step: str | None = None
    notes: list = field(default_factory=list)
    said: list = field(default_factory=list)
    wrote: list = field(default_factory=list)
    facts: set = field(default_factory=set)


class Checker:
    def __init__(self, world, person, faults):
        self._world, self._person, self._faults = world, person, faults
        listed = (world.each(f"projects/{project}/tickets") for project in world.bases)
        self.tickets = {ticket["key"]: ticket for page in listed for ticket in page}
        self._inbox = list(world.each("inbox"))
        self.turns = list(_turns(world.diary()))
        self._turns_of = defaultdict(list)
        for turn in self.turns:
            self._turns_of[turn.ticket].append(turn)
        for turns in self._turns_of.values():
            for turn, next_began in zip(turns, [*(t.began for t in turns[1:]), inf], strict=True):
                # One that never ended may have been waiting for Towline until the next began.
                turn.last = turn.last if "ended" in turn.facts else next_began

    def violations(self):
        """Pairs of a promise and how it was broken."""
        promises = {
            "No acknowledged write is lost or doubled": (self._writes, self._messages),
            "No turn is paid for twice": (self._steps_done_once, self._turns_left_alone),
            "No byte of work is gone": (self._work, self._transcripts, self._checkouts),
            "Each ticket is merged once, or waits with a reason": (self._endings,),
            "Nothing is left behind": (self._processes, self._worktrees),
            "Nothing fails unforeseen": (self._errors,),
        }
        for promise, checks in promises.items():
            yield from ((promise, how) for check in checks for how in dict.fromkeys(check()))

    def _known(self):
        for key, written in self._person.tickets.items():
            if key in self.tickets:
                yield written, self.tickets[key]

    def _writes(self):
        for key in sorted(self.tickets.keys() ^ self._person.tickets.keys()):
            yield f"{key} was {'never asked for' if key in self.tickets else 'lost'}"
        for written, stored in self._known():
            if (stored["title"], stored["body"]) != (written.title, written.body):
                yield f"{written.key} says {stored['body']!r}, not {written.body!r}"
            comments = self._world.each(f"tickets/{written.key}/comments")
            texts = [one["text"] for one in comments if one["text"].startswith("Comment")]
            if Counter(texts) != Counter(written.comments):
                yield f"{written.key} has the comments {texts}, not {written.comments}"

    def _messages(self):
        for written, stored in self._known():
            for note, job in written.notes.items():
                heard = [turn for turn in self._turns_of[written.key] if note in turn.notes]
                if len([turn for turn in heard if not self._was_struck(turn)]) > 1:
                    yield f"{written.key} heard {note!r} more than once"
                is_told = self._world.get(f"jobs/{job}")["failure"] or any(
                    text == f"Not sent: {note}" or "may not have reached it" in text
                    for _, text in self._entries(stored["attempt"]["session"])
                )
                if not heard and not is_told:
                    yield f"{written.key} never heard {note!r}, and nobody was told"

    def _steps_done_once(self):
        for key, turns in self._turns_of.items():
            steps = self._steps(key)
            done = Counter(turn.step for turn in turns if "submitted" in turn.facts)
            for node in done - Counter(step["node"] for step in steps):
                yield f"{key} had {done[node]} whole turns for fewer steps {node}"
            for one, following in pairwise(steps):
                if one["node"] == following["node"] and one["port"]:
                    yield f"{key} has the step {one['node']} twice in a row"
            yield from self._turns_kept_apart(key, turns, steps)

    def _turns_kept_apart(self, key, turns, steps):
        by_id = {turn.id: turn.step for turn in turns}
        taken = [(s["node"], id) for s in steps for id in by_id if f'"{id}"' in s["output"]]
        for (node, summary), times in Counter(taken).items():
            if by_id[summary] != node or times > 1:
                yield f"The step {node} of {key} took the outcome of another, {summary}"
        for turn in turns:
            if "refused" in turn.facts and not self._person.tickets[key].is_abandoned:
                yield f"{key} had the turn {turn.id} for a step that was over"
            if "overlapped" in turn.facts:
                yield f"{key} had two agents at work at once"

    def _turns_left_alone(self):
        for turn in self.turns:
            is_abandoned = self._person.tickets[turn.ticket].is_abandoned
            if "ended" not in turn.facts and not (is_abandoned or self._was_struck(turn)):
                yield f"{turn.ticket} lost the turn {turn.id}, whose agent no fault had ended"

    def _was_struck(self, turn):
        last = [one for one in self._turns_of[turn.ticket] if one.pid == turn.pid][-1]
        return (turn is last and turn.pid in self._faults.killed_agents) or any(
            machine == turn.machine
            and turn.began - 1 < end
            and start < turn.last + _IN_THE_PIPE_SECONDS
            for machine, start, end in self._faults.blows
        )

    def _work(self):
        for written, stored in self._known():
            read = cache(self._reader(stored))
            for turn in self._turns_of[written.key]:
                for path, line in turn.wrote:
                    if line not in read(path).splitlines():
                        yield f"{written.key} wrote {line!r} to {path}, which is gone"

    def _reader(self, ticket):
        """Reads a file where the ticket's work should be by now."""
        attempt = ticket["attempt"] or {"worktree_state": "none", "worktree": None}
        if ticket["stage"] == "done":
            return lambda path: _blob(self._world.bases[ticket["project"]], f"main:{path}")
        if attempt["worktree_state"] == "present":
            return lambda path: _text(Path(attempt["worktree"], path))
        saved = f"refs/towline/{Path(attempt['worktree'] or '').name}/saved"
        repositories = [checkout for *_, checkout in self._world.checkouts]
        return lambda path: "".join(_blob(one, f"{saved}:{path}") for one in repositories)

    def _transcripts(self):
        for written, stored in self._known():
            if not (turns := [turn for turn in self._turns_of[written.key] if turn.said]):
                continue
            entries = self._entries(stored["attempt"]["session"])
            for turn in turns:
                kept = [t for kind, t in entries if kind == "agent" and t.startswith(f"{turn.id} ")]
                # A line is printed before it is written in the diary.
                is_whole = "ended" in turn.facts and not self._was_struck(turn)
                common = None if is_whole else min(len(kept), len(turn.said))
                if kept[:common] != turn.said[:common] or len(kept) > len(turn.said) + 1:
                    yield f"{written.key} said {turn.said}, and its transcript has {kept}"

    def _checkouts(self):
        for machine, key, checkout in self._world.checkouts:
            where = f"The checkout of {key} on {machine.name}"
            for name, text in USERS_FILES.items():
                if _text(checkout / name) != text:
                    yield f"{where} has lost the user's {name}"
            changed = [line[3:] for line in git(checkout, "status", "--porcelain").splitlines()]
            if foreign := sorted({*changed} - {*USERS_FILES}):
                yield f"{where} has changes that the user did not make: {foreign}"
            if locks := [lock.name for lock in (checkout / ".git").rglob("*.lock")]:
                yield f"{where} is left with {locks}"
            try:
                git(checkout, "fsck", "--no-dangling")
            except GitFailed as error:
                yield f"{where} is damaged: {error}"

    def _endings(self):
        merges = Counter(
            key
            for base in self._world.bases.values()
            for key in re.findall(r"(?m)\((\w+-\d+)\)$", git(base, "log", "--format=%s", "main"))
        )
        asked = {item["ticket"] for item in self._inbox if item["title"] and item["detail"]}
        for written, stored in self._known():
            key, stage = written.key, stored["stage"]
            is_given_up = written.is_abandoned and stage == "wont_do"
            if merges[key] != (stage == "done"):
                yield f"{key} is {stage}, and was merged {merges[key]} times"
            elif stage == "done" and written.title in NEVER_MERGED:
                yield f"{key} was merged, and {written.title.lower()}"
            elif stage != "done" and key not in asked and not is_given_up:
                yield f"{key} is {stage}, and asks for nothing: {stored['attempt']}"
            elif stage != "done" and written.title not in NEVER_MERGED:
                titles = [item["title"] for item in self._inbox if item["ticket"] == key]
                yield f"{key} waits for what trying again does not mend: {titles}"
            if stage == "done" and key in asked:
                yield f"{key} is done, and still in the Inbox"

    def _going_on(self):
        attempts = (ticket["attempt"] for ticket in self.tickets.values())
        return [attempt for attempt in attempts if attempt and attempt["state"] == "active"]

    def _processes(self):
        sessions = {attempt["session"] for attempt in self._going_on()}
        for machine in self._world.runners:
            keepers = machine.processes_running("towline_runner.keeper")
            for process in machine.processes():
                with suppress(psutil.Error):
                    is_own = process == machine.service or [process] == keepers
                    if not is_own and process.environ().get("TOWLINE_SESSION") not in sessions:
                        if process.name() == "git" and psutil.wait_procs([process], 10)[0]:
                            continue  # It was looking after the warm worktree.
                        ports = [one.laddr.port for one in process.net_connections()]
                        yield f"{process.cmdline()} runs on {machine.name}, with the ports {ports}"

    def _worktrees(self):
        with suppress(AssertionError):  # A warm worktree is made anew after the last merge.
            until(lambda: not any(self._strays()), every=0.5)
        yield from self._strays()

    def _warm_worktrees(self):
        """Each runner names the one that it has ready."""
        states = (warm for one in self._world.api.get("runners").json() for warm in one["warm"])
        return [warm["path"] for warm in states if warm["project"] == WARM_PROJECT]

    def _strays(self):
        paths = [attempt["worktree"] for attempt in self._going_on()] + self._warm_worktrees()
        wanted = {Path(path or "") for path in paths}
        branches = {attempt["branch"] for attempt in self._going_on()} | {"main"}
        for machine in self._world.runners:
            for path in {*machine.base.glob("worktrees/*")} - wanted:
                yield f"{path.name} is still in the worktrees' folder of {machine.name}"
        for machine, _, checkout in self._world.checkouts:
            listed = re.findall(
                "(?m)^worktree (.*)", git(checkout, "worktree", "list", "--porcelain")
            )
            for path in {*map(Path, listed)} - wanted - {checkout}:
                yield f"Git on {machine.name} still has the worktree {path.name}"
            for branch in {
                *git(checkout, "branch", "--format=%(refname:short)").split()
            } - branches:
                yield f"Git on {machine.name} still has the branch {branch}"

    def _errors(self):
        for link in self._world.links.values():
            # A function that is killed answers 500 too.
            yield from (f"500 for {error}" for error in link.server_errors if self._world.server)
        for machine in self._world.machines:
            yield from (f"{machine.name} ended with {code}" for code in machine.fell_over)
            for log in (machine.output, *machine.base.glob("logs/*.log")):
                for trace in _tracebacks(log.read_text(errors="replace")):
                    yield f"{machine.name} logged {trace}"
        if self._world.stack:
            # A function that is killed runs out of time.
            yield from (one for one in self._world.stack.faults(since=0) if "took over" not in one)

    @cache  # noqa: B019
    def _entries(self, session):
        entries = sorted(self._world.each(f"sessions/{session}/entries"), key=lambda e: e["number"])
        return [(entry["kind"], entry["text"]) for entry in entries]

    def _steps(self, key):
        runs = self._world.each("workflow-runs", ticket=key)
        pipelines = [run["id"] for run in runs if run["workflow"].endswith(".pipeline")]
        return [
            step for run in pipelines for step in self._world.each(f"workflow-runs/{run}/steps")
        ]


def _turns(diary):
    turns = {}
    for entry in diary:
        place = entry["turn"], entry["ticket"], entry["machine"], entry["pid"], entry["at"]
        turn = turns.setdefault(entry["turn"], Turn(*place))
        turn.last = entry["at"]
        turn.facts.add(entry["what"])
        match entry:
            case {"what": "began", "step": step, "notes": notes}:
                turn.step, turn.notes = step, notes
            case {"what": "said", "text": text}:
                turn.said.append(text)
            case {"what": "wrote", "path": path, "line": line}:
                turn.wrote.append((path, line))
    return turns.values()


def _tracebacks(log):
    """The last line of each that does not come of a full disk."""
    traces = re.findall(r"Traceback \(most.*\n(?: .*\n)+([A-Za-z].*)", log.replace("\\n", "\n"))
    return sorted({trace[:300] for trace in traces if not _OF_A_FULL_DISK.search(trace)})


def _text(path):
    return path.read_text() if path.exists() else ""


def _blob(repository, name):
    try:
        return git(repository, "cat-file", "blob", name) + "\n"
    except GitFailed:
        return ""

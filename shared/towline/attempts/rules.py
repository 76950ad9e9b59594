"""What an attempt's facts add up to: its status, what may be done to it, what it asks for."""

from towline.attempts.records import AT_REST, Attempt
from towline.inbox.items import DISMISS, Choice, Request, Topic
from towline.protocol.reports import SessionState
from towline.tickets.work import Action, Status

HAND_TO_AGENT = Choice(id="agent", label="Hand to the agent")
HAVE_IT_MENDED = Choice(id="mend", label="Hand to the agent")
CONTINUE = Choice(id="continue", label="Continue")
RECREATE = Choice(id="recreate", label="Recreate worktree")
ABANDON = Choice(id="abandon", label="Abandon")
REMOVE = Choice(id="remove", label="Try removing it again")
MERGE = Choice(id="merge", label="Merge")
STOP = Choice(id="stop", label="Stop it")
SET_UP_AGAIN = Choice(id="retry", label="Try again")
GO_ON_WITHOUT = Choice(id="skip", label="Go on without it")

IN_A_TURN: tuple[Status, ...] = ("working", "needs_you")
_BEGINNING: tuple[Status, ...] = ("queued", "starting")
_REFUSALS: dict[str, tuple[Topic, str, list[Choice]]] = {
    "hook_failed": ("failure", "A git hook refused it", [HAVE_IT_MENDED]),
    "checks_failed": ("failure", "It fails its tests once merged", [HAVE_IT_MENDED]),
    "branch_conflict": ("conflict", "It conflicts with what someone pushed", [HAND_TO_AGENT]),
    "secret_in_changes": ("failure", "Its changes hold a secret", []),
    "unknown_attempt": ("failure", "Its runner no longer knows it", []),
    "setup_failed": ("setup", "Its worktree is not set up", [SET_UP_AGAIN, GO_ON_WITHOUT]),
    "submodule_missing": ("setup", "A submodule is missing", [SET_UP_AGAIN, GO_ON_WITHOUT]),
}
_OTHER_REFUSAL: tuple[Topic, str, list[Choice]] = ("failure", "That did not go through", [])
_SETBACKS = {"failed": "The agent failed", "interrupted": "The agent was cut off"}
_WORKTREE_GONE = "Its worktree is gone"


def status_of(attempt: Attempt, session: SessionState) -> tuple[Status, str]:
    """The status, and a line on why it waits or what went wrong."""
    problem = attempt.problem.message if attempt.problem else ""
    if pending := _pending_status(attempt, session):
        return pending, attempt.pending.detail if attempt.pending else ""
    if attempt.reverted_as:
        return "reverted", problem
    if attempt.is_empty:
        return "empty", problem
    if attempt.state != "active":
        return "failed" if attempt.state == "not_started" else attempt.state, problem
    if attempt.worktree_state == "missing":
        return "failed", _WORKTREE_GONE
    if attempt.held and session.status == "stopped":
        return "starting", ""
    if attempt.waits and session.status in ("idle", "exited"):
        wait = min(attempt.waits, key=lambda wait: wait.on != "person")
        return "needs_you" if wait.on == "person" else "working", wait.what
    status: Status = (
        "review" if session.status == "idle" or session.status == "exited" else session.status
    )
    if status == "working":  # What it is doing changes too often to be stored here as well.
        return status, ""
    return status, (problem if status in AT_REST else "") or session.detail


def _pending_status(attempt: Attempt, session: SessionState) -> Status | None:
    pending = attempt.pending.status if attempt.pending else None
    if pending != "working":
        return pending
    if session.status in (*_BEGINNING, *IN_A_TURN):
        return None  # A message that is on its way does not hide what a busy session is doing.
    # Its setup or its first launch is still ahead, and may fail.
    is_unlaunched = session.status in ("stopped", "failed") and not session.has_run
    return "starting" if is_unlaunched else "working"


def actions_of(attempt: Attempt, session: SessionState) -> list[Action]:
    status = attempt.status
    if status in _BEGINNING:
        return ["send", "stop", "abandon"]
    if status in IN_A_TURN:
        interrupt: list[Action] = [] if session.is_plain else ["interrupt"]
        return ["send", *interrupt, "suspend", "stop", "abandon"]
    if attempt.pending:
        return ["stop", "abandon"] if attempt.pending.detail else ["abandon"]
    if attempt.state != "active" and attempt.is_pm:
        return []  # Restored, it would be a second PM, which nothing wakes or closes.
    if attempt.state != "active":
        # Abandoning one whose worktree could not be removed tries the removal again.
        after_the_end: dict[str, list[Action]] = {"removed": ["restore"], "none": []}
        revert: list[Action] = ["revert"] if status == "merged" and not attempt.borrows else []
        return [*after_the_end.get(attempt.worktree_state, ["restore", "abandon"]), *revert]
    if attempt.worktree_state == "missing":
        return ["restore", "abandon"]
    if status == "suspended":
        return ["send", "resume", "stop", "abandon"]
    has_terminal_to_reopen = session.mode == "terminal" and not session.is_plain
    is_over = status == "review" and not (has_terminal_to_reopen and session.exit_code is not None)
    resume: list[Action] = [] if is_over else ["resume"]
    in_git: list[Action] = [] if attempt.borrows else ["merge", "update", "rewind"]
    advance: list[Action] = ["advance"] if attempt.is_in_a_phase and status in AT_REST else []
    return ["send", *advance, *resume, *in_git, "stop", "abandon"]


def request_of(attempt: Attempt, session: SessionState) -> Request | None:  # noqa: C901
    """What the attempt needs from a person, apart from its agent's own requests."""

    def request(topic: Topic, title: str, detail: str, *choices: Choice) -> Request:
        return Request(
            topic=topic,
            title=title,
            detail=detail,
            choices=list(choices),
            ticket=attempt.ticket,
            attempt=attempt.id,
            runner=attempt.runner,
            subject=attempt.id,
        )

    problem = attempt.problem
    if attempt.status == "working" and session.silent_since and not attempt.pending:
        detail = f"The last that was seen of it: {session.detail}" if session.detail else ""
        return request("silence", "The agent has gone silent", detail, STOP, DISMISS)
    # A worktree that is in use goes by itself later.
    if (
        attempt.pending
        or attempt.status in IN_A_TURN
        or (problem and problem.code == "worktree_in_use")
    ):
        return None
    if problem and attempt.state == "not_started":
        return request("failure", "The agent could not start", problem.message, DISMISS)
    if problem and attempt.state != "active" and attempt.worktree_state in ("present", "missing"):
        return request("failure", "The worktree was not removed", problem.message, REMOVE, DISMISS)
    if attempt.state == "active" and attempt.worktree_state == "missing":
        detail = problem.message if problem else ""
        return request("worktree_missing", _WORKTREE_GONE, detail, RECREATE, ABANDON)
    if problem and problem.code == "conflict":
        title = f"It conflicts with {attempt.base}"
        return request("conflict", title, "\n".join(problem.files), HAND_TO_AGENT, DISMISS)
    if problem:
        topic, title, choices = _REFUSALS.get(problem.code, _OTHER_REFUSAL)
        return request(topic, title, problem.message, *choices, DISMISS)
    if attempt.status in _SETBACKS and attempt.state == "active":
        return request("failure", _SETBACKS[attempt.status], attempt.detail, CONTINUE, DISMISS)
    if attempt.status == "paused" and attempt.over_budget:
        return request("budget", "A budget is spent", attempt.over_budget, CONTINUE, DISMISS)
    if attempt.is_pm:
        news = request("notice", "Your PM has news", "", DISMISS)
        news.only_for = attempt.started_by
        return news if attempt.status == "review" and attempt.has_news else None
    if attempt.status == "review" and not (attempt.pull and attempt.pull.merging):
        merge = [] if attempt.borrows else [MERGE]
        return request("review", "Ready for review", "", *merge, DISMISS)
    return None


def most_pressing(attempts: list[Attempt]) -> Attempt:
    """One that needs a person, else one that is under way, else one to review."""

    def urgency(one: Attempt) -> tuple[bool, ...]:
        is_under_way = one.state == "active" and one.status not in AT_REST
        return one.status == "needs_you", is_under_way, one.status == "review", one.holds_ticket

    return max(attempts, key=urgency)


def request_of_race(entrants: list[Attempt]) -> Request | None:
    if (lead := most_pressing(entrants)).status != "review":
        return None
    return Request(
        topic="race",
        title="Compare the attempts, and keep one",
        choices=[DISMISS],
        ticket=lead.ticket,
        runner=lead.runner,
        subject=lead.ticket,
    )

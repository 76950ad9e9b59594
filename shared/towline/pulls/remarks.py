"""Comments on a pull request. A stranger's reach no agent until a member admits them."""

from towline.attempts.records import Attempt
from towline.forges.facts import Remark
from towline.inbox.answers import ItemAnswered
from towline.inbox.items import OPEN_ITEMS, Choice, Request, close_item, open_item
from towline.protocol.base import without_invisible
from towline.pulls.news import Remarked
from towline.pulls.records import PullRequest
from towline.pulls.standing import naming
from towline.store.transaction import Transaction
from towline.tickets.records import find_ticket
from towline.tickets.timeline import note

ADMIT = Choice(id="admit", label="Pass it to the agent")
IGNORE = Choice(id="dismiss", label="Ignore it")

_CHARACTERS = 16_000
_AUTHORS_NAMED = 5


def pass_on(tx: Transaction, pull: PullRequest, remarks: list[Remark]) -> None:
    pull.times_remarked, pull.remarked_at = pull.times_remarked + 1, tx.now
    remarked = Remarked(
        so_far=pull.times_remarked,
        **naming(tx, pull),
        authors=_authors(remarks),
        text=_worded(pull, remarks),
        changes_requested=any(one.verdict == "changes_requested" for one in remarks),
    )
    note(tx, pull.ticket, remarked.summary())
    tx.emit(remarked)


def ask_to_admit(tx: Transaction, pull: PullRequest, remarks: list[Remark]) -> None:
    """One item at a time, so that no stranger fills the Inbox. It shows all that would be sent."""
    earlier = tx.get(OPEN_ITEMS[pull.admission]) if pull.admission else None
    texts = (earlier.request.detail if earlier else "", _worded(pull, remarks))
    withdraw_admission(tx, pull)
    request = Request(
        topic="outsider",
        title=f"Someone from outside has commented on the pull request of {pull.ticket}",
        detail="\n\n".join(filter(None, texts))[-_CHARACTERS:],
        choices=[ADMIT, IGNORE],
        ticket=pull.ticket,
        runner=tx.require(Attempt.at(pull.attempt)).runner,
        subject=pull.attempt,
    )
    pull.admission = open_item(tx, request, find_ticket(tx, pull.ticket).title)


def withdraw_admission(tx: Transaction, pull: PullRequest) -> None:
    if pull.admission:
        close_item(tx, pull.admission)
    pull.admission = None


def act_on_admission(tx: Transaction, event: ItemAnswered) -> None:
    if event.request.topic == "outsider" and event.choice == ADMIT.id:
        pull = tx.require(PullRequest.at(event.request.subject))
        note(tx, pull.ticket, "Admitted a comment from outside")
        said = {"authors": ["Someone from outside"], "text": event.request.detail}
        tx.emit(Remarked(**naming(tx, pull), **said, changes_requested=False, so_far=0))


def _authors(remarks: list[Remark]) -> list[str]:
    return list(dict.fromkeys(one.author.login for one in remarks))[:_AUTHORS_NAMED]


def _worded(pull: PullRequest, remarks: list[Remark]) -> str:
    def worded(remark: Remark) -> str:
        where = (
            f" on {remark.path}{f':{remark.line}' if remark.line else ''}" if remark.path else ""
        )
        asks = ", asking for changes" * (remark.verdict == "changes_requested")
        return f"{remark.author.login}{where}{asks}:\n{without_invisible(remark.text).strip()}"

    whole = "\n\n".join(map(worded, remarks))
    rest = f"\n\nThere is more at {pull.seen.url if pull.seen else ''}" * (len(whole) > _CHARACTERS)
    return whole[: _CHARACTERS - len(rest)] + rest

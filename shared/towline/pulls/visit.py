"""One visit to the forge for a pull request: do what is wanted, and read how it stands.

It changes nothing here, and is harmless to repeat. `following` records what it found.
"""

import json
from dataclasses import dataclass, field
from functools import cache

from towline.errors import Upstream
from towline.forges.client import Away, RateLimited, Refused
from towline.forges.facts import Author, Check, NewPull, Pull, Remark
from towline.forges.forge import Forge, NotNow
from towline.protocol.logs import failing_part
from towline.pulls.ci import Ci
from towline.pulls.news import ChecksFailed
from towline.pulls.records import PullRequest, Verdict
from towline.store.store import Store
from towline.tickets.work import Checks

OWN_MARK = "<!-- towline -->"
"""Ends what Towline itself writes on a forge, which it writes under a person's name."""

_LOG_CHARACTERS = 12_000
_LOGS_READ = 3
_POLLS_FOR_CI_TO_BEGIN = 2
_LONGEST_FOR_CI_TO_BEGIN_SECONDS = 60


@dataclass
class Visit:
    forge: Forge
    all_ci: Ci
    store: Store
    record: PullRequest
    poll_seconds: float
    began: float
    pull: Pull | None = None
    refusal: Upstream | None = None
    """Of what was wanted, which is then no longer tried."""
    checks: list[Check] = field(default_factory=list)
    ci: Checks = "unknown"
    expects_checks: bool = False
    log: str = ""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    heard: set[str] = field(default_factory=set)
    from_members: list[Remark] = field(default_factory=list)
    from_strangers: list[Remark] = field(default_factory=list)
    jobs_run_again: list[str] = field(default_factory=list)

    @property
    def time_to_begin(self) -> float:
        """What CI is given to show all of a new head's checks."""
        return min(_POLLS_FOR_CI_TO_BEGIN * self.poll_seconds, _LONGEST_FOR_CI_TO_BEGIN_SECONDS)

    @property
    def is_early(self) -> bool:
        seen, pull = self.record.seen, self.pull
        is_known = seen and pull and seen.head == pull.head
        return not is_known or self.began < self.record.head_since + self.time_to_begin

    def pay(self, *, for_checks: bool) -> None:
        record, seen = self.record, self.record.seen
        self.verdicts, self.expects_checks = record.verdicts, record.expects_checks
        self.jobs_run_again = record.jobs_run_again
        checks = None
        if for_checks and seen and self._only_awaits_ci():
            self.pull = seen
            self._judge_checks(seen, checks := self.all_ci.checks(seen))
            if self.ci == "pending" or not record.wish:
                self._read_logs(seen)
                return
        self.pull = self.forge.pull(seen.number) if seen else None
        try:
            self._do_what_is_wanted()
        except (Refused, NotNow) as refusal:
            self.refusal = refusal
        if (pull := self.pull) is None or pull.state != "open":
            return
        if checks is None or not seen or seen.head != pull.head:
            self._judge_checks(pull, self.all_ci.checks(pull, is_early=self.is_early))
        self._read_logs(pull)
        is_same = seen and record.is_settled and seen.stamp == pull.stamp
        # During a push the agent can take no message. Another visit follows it.
        if not record.pushing and not (for_checks and is_same and not record.wish):
            self._read_remarks(pull)

    def _only_awaits_ci(self) -> bool:
        """On GitHub any push to the repository changes the answer for every pull request."""
        record = self.record
        is_wanted = record.jobs or record.edit or record.to_close or record.to_hold_back
        is_current = record.is_settled and not (record.is_lagging or record.problem)
        is_handed_over = record.wish and record.wish.handed_to
        return record.ci == "pending" and is_current and not (is_wanted or is_handed_over)

    def _do_what_is_wanted(self) -> None:
        record, forge = self.record, self.forge
        if self.pull is None and record.pushed and not record.pushing:
            self.pull = self._open()
        if (pull := self.pull) is None or pull.state != "open":
            return
        if record.to_close and not record.is_adopted:
            forge.close_pull(pull)
        else:
            if record.to_hold_back:
                forge.hold_back(pull)
            if record.edit:
                forge.edit_pull(pull, record.edit)
        if record.to_hold_back or record.to_close or record.edit:
            self.pull = forge.pull(pull.number)
        if record.to_rerun:
            self._rerun(pull)

    def _rerun(self, pull: Pull) -> None:
        """If none is failed any more, an earlier visit has done it."""
        failed = [one for one in self.all_ci.checks(pull) if one.state == "failed"]
        if jobs := [one.job for one in failed if one.job]:
            self.all_ci.rerun(jobs)
            self.jobs_run_again = jobs
        elif failed:
            label = self.forge.label
            raise NotNow(f"{label} did not run the failed checks itself, so it cannot again.")

    def _open(self) -> Pull | None:
        """One that is open for our branch is from an earlier visit, or was opened by hand."""
        record, opening = self.record, self.record.opening
        assert record.branch, "It has been pushed."
        found = self.forge.open_pull_of(record.branch, record.base)
        if found or record.to_close or opening is None:
            return found
        new = NewPull(branch=record.branch, base=record.base, **opening.model_dump())
        try:
            return self.forge.create_pull(new)
        except Refused:
            if found := self.forge.open_pull_of(record.branch, record.base):
                return found
            raise

    def _judge_checks(self, pull: Pull, checks: list[Check]) -> None:
        for check in checks:
            if check.state == "failed" and check.job in self.jobs_run_again:
                check.state = "pending"
        self.checks, self.ci, states = checks, "unknown", {check.state for check in checks}
        if states:
            self.expects_checks = True
            self.ci = next(state for state in ("failed", "pending", "passed") if state in states)
        elif not (self.expects_checks or self.is_early):
            self.expects_checks = self.record.ci != "none" and self.all_ci.has_checks(pull.base)
            self.ci = "unknown" if self.expects_checks else "none"

    def _read_logs(self, pull: Pull) -> None:
        wish, is_told = self.record.wish, self.record.told.get(ChecksFailed.name) == pull.head
        if not is_told or (wish and wish.job):
            failed = [check for check in self.checks if check.state == "failed"][:_LOGS_READ]
            logs = (self._log_of(one, _LOG_CHARACTERS // len(failed)) for one in failed)
            self.log = "\n\n".join(logs)

    def _log_of(self, check: Check, limit: int) -> str:
        log = ""
        try:
            log = self.all_ci.log(check.job) if check.job else ""
        except (Away, Refused) as error:
            # It may be a moment late. If it has expired or is endless, the failure is told without.
            if isinstance(error, RateLimited) or not self.record.failed_readings:
                raise
        heading = " ".join(filter(None, [f"{check.name[:200]} failed.", (check.url or "")[:300]]))
        return f"{heading}\n{failing_part(log or check.summary, limit)}".strip()

    def _read_remarks(self, pull: Pull) -> None:
        heard = self.record.heard
        known = set(json.loads(self.store.read_text(heard)) if heard else ())
        remarks = sorted(self.forge.remarks(pull), key=lambda remark: remark.at)
        self.heard, self.verdicts = {one.id for one in remarks} | known, {}

        @cache
        def may_write(id: str, login: str) -> bool:
            return bool(id) and self.forge.may_write(Author(id=id, login=login))

        for remark in remarks:
            author, text = (remark.author.id, remark.author.login), remark.text.strip()
            if remark.verdict and may_write(*author):
                self.verdicts[remark.author.login] = remark.verdict
            says_something = text and remark.verdict != "approved" and not text.endswith(OWN_MARK)
            if says_something and remark.id not in known:
                (self.from_members if may_write(*author) else self.from_strangers).append(remark)

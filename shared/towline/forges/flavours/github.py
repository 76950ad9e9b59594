"""GitHub, and its Enterprise servers. Drafts, auto-merge and the queue are in GraphQL alone."""

from typing import Any, Literal

from towline.forges.client import RateLimited, Refused
from towline.forges.facts import Author, Capabilities, Check, NewPull, Pull, PullEdit, Remark
from towline.forges.flavours.hublike import VERDICTS, Hublike, state_of
from towline.forges.forge import DeviceFlow, NotNow, SignInHelp, author_of
from towline.protocol.base import MergeStrategy

_ACTIONS = "github-actions"
_GRAPHQL_PAUSE_SECONDS = 300
_EVENTS = [
    *("pull_request", "pull_request_review", "pull_request_review_comment", "issue_comment"),
    *("check_run", "status", "push", "issues", "release", "workflow_run"),
]
_OBSTACLES = {
    "blocked": "A rule on GitHub is not met yet, such as an approval",
    "unknown": "GitHub is working out whether it can be merged",
}
_NEEDS_CLASSIC = (
    "This token may not read checks, as no fine-grained one may in a private repository. "
    "Sign in with a classic one that has the scope repo."
)
_QUEUE = """query($id: ID!) {
    node(id: $id) { ... on PullRequest { isMergeQueueEnabled isInMergeQueue } }
}"""


class GitHub(Hublike):
    label = "GitHub"
    sign_in = SignInHelp(
        "GitHub",
        ("github.com",),
        "A classic token with the scope repo. "
        "A fine-grained one cannot read a private repository's checks.",
    )
    capabilities = Capabilities(
        strategies=["squash", "merge", "rebase"],
        auto_merge=True,
        merge_queue=True,
        rerun=True,
    )
    device_flow = DeviceFlow("/login/device/code", "/login/oauth/access_token", "repo")
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    page = ("per_page", 100)
    latest_first = {"sort": "updated", "direction": "desc"}

    @staticmethod
    def api_of(url: str) -> str:
        is_in_the_cloud = url == "https://github.com" or url.endswith(".ghe.com")
        return url.replace("://", "://api.") if is_in_the_cloud else f"{url}/api/v3"

    def may_write(self, author: Author) -> bool:
        found = self.client.find(self.at("collaborators", author.login, "permission"))
        return bool(found) and found["permission"] in ("write", "admin")

    def open_pull_of(self, branch: str, base: str) -> Pull | None:
        head = f"{self.repository.partition('/')[0]}:{branch}"
        found = self.client.get(self.at("pulls"), state="open", head=head, base=base)
        own = (line for line in map(self.line_of, found) if not line.is_from_fork)
        return next((self.pull(line.number) for line in own), None)

    def pull(self, number: int) -> Pull:
        return self._pull_of(self.client.get(self.at("pulls", number)))

    def create_pull(self, new: NewPull) -> Pull:
        asked = new.model_dump(exclude={"branch"})
        return self._pull_of(self.client.send("POST", self.at("pulls"), head=new.branch, **asked))

    def edit_pull(self, pull: Pull, edit: PullEdit) -> None:
        if changes := edit.model_dump(exclude={"draft"}, exclude_none=True):
            self.client.send("PATCH", self.at("pulls", pull.number), **changes)
        if edit.draft not in (None, pull.draft):
            change = "convertPullRequestToDraft" if edit.draft else "markPullRequestReadyForReview"
            self._mutate(change, pullRequestId=pull.handle)

    def is_behind(self, pull: Pull) -> bool:
        compared = self.client.get(self.at("compare", f"{pull.base}...{pull.head}"), per_page=1)
        return bool(compared["behind_by"])

    def remarks(self, pull: Pull) -> list[Remark]:
        def each(*parts: object) -> Any:
            return self.client.each(self.at(*parts), self.page)

        reviews = {one["id"]: one for one in each("pulls", pull.number, "reviews")}
        unsent = {number for number, one in reviews.items() if one["state"] == "PENDING"}
        # A review that is dismissed does not bring its author's earlier verdict back.
        verdicts = {
            author_of(one["user"]).id: number
            for number, one in reviews.items()
            if one["state"] in (*VERDICTS, "DISMISSED")
        }
        standing = {number: VERDICTS.get(reviews[number]["state"]) for number in verdicts.values()}
        return [
            *(self.remark_of("comment", one) for one in each("issues", pull.number, "comments")),
            *(
                self.remark_of("review", one, verdict=standing.get(number))
                for number, one in reviews.items()
                if number not in unsent
            ),
            *(
                self.remark_of("line", one, path=one["path"], line=one.get("line"))
                for one in each("pulls", pull.number, "comments")
                if one["pull_request_review_id"] not in unsent
            ),
        ]

    def patch(self, number: int) -> str:
        return self.client.text(self.at("pulls", number), accept="application/vnd.github.diff")

    def merge(self, pull: Pull, strategy: MergeStrategy, message: str) -> None:
        subject, _, body = message.partition("\n")
        wanted = {"merge_method": strategy, "commit_title": subject, "commit_message": body.strip()}
        try:
            self.client.send("PUT", self.at("pulls", pull.number, "merge"), **wanted, sha=pull.head)
        except Refused as refused:
            raise NotNow(str(refused)) if refused.status in (405, 409) else refused from None

    def merge_when_ready(self, pull: Pull, strategy: MergeStrategy, message: str) -> None:
        subject, _, body = message.partition("\n")
        self._mutate(
            "enablePullRequestAutoMerge",
            pullRequestId=pull.handle,
            expectedHeadOid=pull.head,
            mergeMethod=strategy.upper(),
            commitHeadline=subject,
            commitBody=body.strip(),
        )

    def queue_state(self, pull: Pull) -> Literal["no_queue", "outside", "queued"]:
        found = self._graphql(_QUEUE, id=pull.handle)["node"]
        if not found["isMergeQueueEnabled"]:
            return "no_queue"
        return "queued" if found["isInMergeQueue"] else "outside"

    def enqueue(self, pull: Pull, strategy: MergeStrategy) -> None:
        self._mutate("enqueuePullRequest", pullRequestId=pull.handle, expectedHeadOid=pull.head)

    def hold_back(self, pull: Pull) -> None:
        if self.queue_state(pull) == "queued":
            self._mutate("dequeuePullRequest", id=pull.handle)
        elif pull.merges_itself:
            self._mutate("disablePullRequestAutoMerge", pullRequestId=pull.handle)

    def checks(self, pull: Pull, *, is_early: bool = False) -> list[Check]:
        """A job that needs another has no check until it begins, so the runs are read too."""
        found, statuses = self._check_runs(pull.head), self.statuses(pull.head)
        states = {one.state for one in (*statuses, *(check for _, check in found))}
        if ("pending" in states and "failed" not in states) or (is_early and not states):
            return [*(check for _, check in found), *statuses]
        wanted = {"head_sha": pull.head, "exclude_pull_requests": True, "per_page": 100}
        listed = self.client.find(self.at("actions/runs"), **wanted)
        runs = sorted(listed["workflow_runs"] if listed else (), key=lambda run: run["id"])
        latest = {(run["workflow_id"], run["event"]): run for run in runs}.values()
        # A workflow that has run twice for one commit has often cancelled the first run.
        superseded = {run.get("check_suite_id") for run in runs if run not in latest}
        checks = [check for suite, check in found if suite not in superseded]
        shown = {(suite, check.state) for suite, check in found}
        for run in latest:
            state = state_of(run["conclusion"])
            if state != "passed" and (run.get("check_suite_id"), state) not in shown:
                name, said = run.get("name") or run["path"], run["conclusion"] or ""
                checks.append(Check(name=name, state=state, summary=said, url=run["html_url"]))
        return [*checks, *statuses]

    def has_checks(self, branch: str) -> bool:
        return bool(self._check_runs(f"heads/{branch}") or self.statuses(f"heads/{branch}"))

    def rerun(self, jobs: list[str]) -> None:
        """By run, since GitHub refuses a second job while the first is running again."""
        runs = {self.client.get(self.at("actions/jobs", job))["run_id"] for job in jobs}
        for run in sorted(runs):
            self.client.send("POST", self.at("actions/runs", run, "rerun-failed-jobs"))

    def set_issue_state(self, number: int, state: Literal["open", "done", "wont_do"]) -> None:
        reason = {"open": "reopened", "done": "completed", "wont_do": "not_planned"}[state]
        wanted = "open" if state == "open" else "closed"
        self.client.send("PATCH", self.at("issues", number), state=wanted, state_reason=reason)

    def create_branch(self, name: str, start: str) -> None:
        if not self.client.find(self.at("git/ref/heads", name)):
            commit = self.client.get(self.at("git/ref/heads", start))["object"]["sha"]
            self.client.send("POST", self.at("git/refs"), ref=f"refs/heads/{name}", sha=commit)

    def register_hook(self, url: str, secret: str) -> None:
        self.remove_hook(url)
        config = {"url": url, "content_type": "json", "secret": secret}
        self.client.send(
            "POST", self.at("hooks"), name="web", active=True, events=_EVENTS, config=config
        )

    def _check_runs(self, ref: str) -> list[tuple[int, Check]]:
        """Each with the id of its suite."""
        runs = self.client.each(self.at("commits", ref, "check-runs"), self.page, "check_runs")
        try:
            return [((run["check_suite"] or {"id": 0})["id"], _check_of(run)) for run in runs]
        except Refused as refused:
            if refused.status == 403 and self.client.token.startswith("github_pat_"):
                raise Refused(_NEEDS_CLASSIC, refused.status) from None
            raise

    def _pull_of(self, pull: Any) -> Pull:
        return Pull(
            **dict(self.line_of(pull)),
            state="merged" if pull["merged"] else pull["state"],
            mergeable={True: "clean", False: "conflict", None: "unknown"}[pull["mergeable"]],
            obstacle=_OBSTACLES.get(pull["mergeable_state"], ""),
            # While it is open, this names a trial merge.
            merged_as=pull["merge_commit_sha"] if pull["merged"] else None,
            merges_itself=pull["auto_merge"] is not None,
            handle=pull["node_id"],
        )

    def _mutate(self, name: str, **given: str) -> None:
        shape = f"{name[0].upper()}{name[1:]}Input"
        query = f"mutation($input: {shape}!) {{ {name}(input: $input) {{ clientMutationId }} }}"
        self._graphql(query, input=given)

    def _graphql(self, query: str, **variables: object) -> Any:
        """On an Enterprise server it lies beside /api/v3, and not below it."""
        path = "../graphql" if self.client.api.endswith("/v3") else "graphql"
        answer = self.client.send("POST", path, query=query, variables=variables)
        if not (errors := answer.get("errors")):
            return answer["data"]
        if errors[0].get("type") in ("RATE_LIMITED", "RATE_LIMIT"):
            raise RateLimited(self.client.host, self.client.clock() + _GRAPHQL_PAUSE_SECONDS)
        raise NotNow(f"{self.client.host} says: {errors[0]['message'][:500]}")


def _check_of(run: Any) -> Check:
    return Check(
        name=run["name"],
        state=state_of(run["conclusion"]),
        summary="\n".join(filter(None, map(run["output"].get, ("title", "summary")))),
        url=run["html_url"],
        job=str(run["id"]) if (run["app"] or {}).get("slug") == _ACTIONS else None,
    )


FLAVOUR = GitHub

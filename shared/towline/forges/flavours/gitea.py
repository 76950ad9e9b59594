"""Gitea and Forgejo. Neither sends ETags, and a draft is a pull request whose title says so."""

import re
from contextlib import suppress
from typing import Any, Literal

from towline.forges.client import Refused
from towline.forges.facts import Author, Capabilities, Check, NewPull, Pull, PullEdit, Remark
from towline.forges.flavours.hublike import VERDICTS, Hublike
from towline.forges.forge import NotNow, SignInHelp
from towline.protocol.base import MergeStrategy

_DRAFT = re.compile(r"^(WIP:|\[WIP\])\s*", re.IGNORECASE)
_JOB_PAGE = re.compile(r"/actions/runs/\d+/jobs/\d+$")
_EVENTS = [
    "pull_request",
    "pull_request_review",
    "issues",
    "issue_comment",
    "push",
    "status",
    "release",
]


class Gitea(Hublike):
    label = "Gitea"
    sign_in = SignInHelp(
        "Gitea or Forgejo",
        ("codeberg.org", "gitea.com"),
        "An access token that may write repositories and issues, and read the user.",
    )
    capabilities = Capabilities(
        strategies=["squash", "merge", "rebase"],
        auto_merge=False,  # It has one, but no answer says whether it is on.
        merge_queue=False,
        rerun=False,
    )
    page = ("limit", 50)
    latest_first = {"sort": "recentupdate"}

    @staticmethod
    def api_of(url: str) -> str:
        return f"{url}/api/v1"

    def may_write(self, author: Author) -> bool:
        try:
            found = self.client.find(self.at("collaborators", author.login, "permission"))
        except Refused:
            # Only the repository's admins may ask that. Anyone may ask who can be assigned.
            return any(str(one["id"]) == author.id for one in self.client.get(self.at("assignees")))
        return bool(found) and found["permission"] in ("write", "admin", "owner")

    def open_pull_of(self, branch: str, base: str) -> Pull | None:
        own = (one for one in self.open_pulls() if not one.is_from_fork)
        found = next((one for one in own if (one.branch, one.base) == (branch, base)), None)
        return self.pull(found.number) if found else None

    def pull(self, number: int) -> Pull:
        return self._pull_of(self.client.get(self.at("pulls", number)))

    def create_pull(self, new: NewPull) -> Pull:
        asked = {"head": new.branch, "base": new.base, "body": new.body}
        title = _titled(new.title, draft=new.draft)
        return self._pull_of(self.client.send("POST", self.at("pulls"), **asked, title=title))

    def edit_pull(self, pull: Pull, edit: PullEdit) -> None:
        draft = pull.draft if edit.draft is None else edit.draft
        title = _titled(edit.title or pull.title, draft=draft)
        path = self.at("pulls", pull.number)
        self.client.send("PATCH", path, title=title, body=edit.body, base=edit.base)

    def is_behind(self, pull: Pull) -> bool:
        compared = self.client.get(self.at("compare", f"{pull.head}...{pull.base}"))
        return bool(compared["total_commits"])

    def remarks(self, pull: Pull) -> list[Remark]:
        comments = self.client.get(self.at("issues", pull.number, "comments"))
        found = [self.remark_of("comment", one) for one in comments]
        for review in self.client.each(self.at("pulls", pull.number, "reviews"), self.page):
            if review["state"] in ("PENDING", "REQUEST_REVIEW"):
                continue
            verdict = None if review["dismissed"] else VERDICTS.get(review["state"])
            found.append(self.remark_of("review", review, verdict=verdict))
            path = self.at("pulls", pull.number, "reviews", review["id"], "comments")
            for one in self.client.get(path) if review["comments_count"] else ():
                line = one["position"] or one["original_position"] or None
                found.append(self.remark_of("line", one, path=one["path"], line=line))
        return found

    def patch(self, number: int) -> str:
        return self.client.text(self.at("pulls", f"{number}.diff"))

    def merge(self, pull: Pull, strategy: MergeStrategy, message: str) -> None:
        subject, _, body = message.partition("\n")
        wanted = {"Do": strategy, "MergeTitleField": subject, "MergeMessageField": body.strip()}
        path = self.at("pulls", pull.number, "merge")
        try:
            self.client.send("POST", path, **wanted, head_commit_id=pull.head)
        except Refused as refused:
            raise NotNow(str(refused)) if refused.status in (405, 409) else refused from None

    def hold_back(self, pull: Pull) -> None:
        with suppress(Refused):
            self.client.send("DELETE", self.at("pulls", pull.number, "merge"))

    def checks(self, pull: Pull, *, is_early: bool = False) -> list[Check]:
        checks = self.statuses(pull.head)
        own = [one for one in checks if one.state == "failed" and _JOB_PAGE.search(one.url or "")]
        runs = self.client.find(self.at("actions/runs"), head_sha=pull.head) if own else None
        for run in runs["workflow_runs"] if runs else ():
            for job in self.client.each(
                self.at("actions/runs", run["id"], "jobs"), self.page, "jobs"
            ):
                for check in own:
                    check.job = str(job["id"]) if job["html_url"].endswith(check.url) else check.job
        return checks

    def has_checks(self, branch: str) -> bool:
        return bool(self.statuses(self.client.get(self.at("branches", branch))["commit"]["id"]))

    def set_issue_state(self, number: int, state: Literal["open", "done", "wont_do"]) -> None:
        wanted = "open" if state == "open" else "closed"
        self.client.send("PATCH", self.at("issues", number), state=wanted)

    def create_branch(self, name: str, start: str) -> None:
        if not self.client.find(self.at("branches", name)):
            self.client.send("POST", self.at("branches"), new_branch_name=name, old_ref_name=start)

    def register_hook(self, url: str, secret: str) -> None:
        self.remove_hook(url)
        config = {"url": url, "content_type": "json", "secret": secret}
        self.client.send(
            "POST", self.at("hooks"), type="gitea", active=True, events=_EVENTS, config=config
        )

    def _pull_of(self, pull: Any) -> Pull:
        line = self.line_of(pull)
        line.title, line.draft = _DRAFT.sub("", line.title), bool(_DRAFT.match(line.title))
        return Pull(
            **dict(line),
            state="merged" if pull["merged"] else pull["state"],
            # It also says false of a draft, and while it is still looking.
            mergeable="clean" if pull["mergeable"] else "unknown",
            merged_as=pull["merge_commit_sha"],
        )


def _titled(title: str, *, draft: bool) -> str:
    return f"WIP: {title}" if draft else title


FLAVOUR = Gitea

"""GitLab. A merge request is its pull request, and a merge train its queue."""

import re
from base64 import b64decode
from collections.abc import Iterator
from typing import Any, Literal
from urllib.parse import quote

from towline.forges.client import LoginRefused, Refused
from towline.forges.facts import (
    Author,
    Capabilities,
    Check,
    FailedRun,
    File,
    Issue,
    NewPull,
    Pull,
    PullEdit,
    PullLine,
    Release,
    Remark,
)
from towline.forges.flavours.gitlab_answers import (
    STATES,
    check_of,
    issue_of,
    line_of,
    pull_of,
    remark_of,
    user_of,
    verdict_of,
)
from towline.forges.forge import LATEST, DeviceFlow, Forge, NotNow, SignInHelp
from towline.protocol.base import MergeStrategy

_PAGE = ("per_page", 100)
_DEVELOPER = 30
_QUICK_ACTION = re.compile(r"^(?=/\w+(\s|$))", re.MULTILINE)
_EVENTS = ("merge_requests", "note", "pipeline", "push", "issues", "releases")


class GitLab(Forge):
    label = "GitLab"
    sign_in = SignInHelp(
        "GitLab", ("gitlab.com",), "A personal or project access token with the scope api."
    )
    capabilities = Capabilities(
        strategies=["squash", "merge"],  # Whether a merge is a fast-forward is set on GitLab.
        auto_merge=True,
        merge_queue=True,
        rerun=True,
    )
    device_flow = DeviceFlow("/oauth/authorize_device", "/oauth/token", "api")

    @staticmethod
    def api_of(url: str) -> str:
        return f"{url}/api/v4"

    def at(self, *parts: object) -> str:
        """The slashes of nested groups, branches and files are escaped too."""
        return "/".join(quote(str(one), safe="") for one in ("projects", self.repository, *parts))

    def account(self) -> Author:
        return user_of(self.client.get("user"))

    def may_write(self, author: Author) -> bool:
        member = self.client.find(self.at("members", "all", author.id))
        return bool(member) and member["access_level"] >= _DEVELOPER

    def open_pulls(self) -> Iterator[PullLine]:
        return map(line_of, self.client.each(self.at("merge_requests"), _PAGE, state="opened"))

    def changed_pulls(self) -> Iterator[PullLine]:
        path, page = self.at("merge_requests"), ("per_page", LATEST)
        return map(line_of, self.client.each(path, page, order_by="updated_at"))

    def open_pull_of(self, branch: str, base: str) -> Pull | None:
        wanted = {"state": "opened", "source_branch": branch, "target_branch": base}
        found = map(line_of, self.client.each(self.at("merge_requests"), _PAGE, **wanted))
        return next((self.pull(line.number) for line in found if not line.is_from_fork), None)

    def pull(self, number: int) -> Pull:
        return pull_of(self.client.get(self.at("merge_requests", number)))

    def create_pull(self, new: NewPull) -> Pull:
        branches = {"source_branch": new.branch, "target_branch": new.base}
        text = {"title": _titled(new.title, draft=new.draft), "description": _inert(new.body)}
        return pull_of(self.client.send("POST", self.at("merge_requests"), **branches, **text))

    def edit_pull(self, pull: Pull, edit: PullEdit) -> None:
        draft = pull.draft if edit.draft is None else edit.draft
        self.client.send(
            "PUT",
            self.at("merge_requests", pull.number),
            title=_titled(edit.title or pull.title, draft=draft),
            description=edit.body and _inert(edit.body),
            target_branch=edit.base,
        )

    def close_pull(self, pull: Pull) -> None:
        self.client.send("PUT", self.at("merge_requests", pull.number), state_event="close")

    def is_behind(self, pull: Pull) -> bool:
        path = self.at("merge_requests", pull.number)
        found = self.client.get(path, include_diverged_commits_count=True)
        return bool(found["diverged_commits_count"])

    def remarks(self, pull: Pull) -> list[Remark]:
        """A verdict has no text here, and is listed only while it stands."""
        path = self.at("merge_requests", pull.number)
        notes = self.client.each(f"{path}/notes", _PAGE, sort="asc")
        reviewers = self.client.each(f"{path}/reviewers", _PAGE)
        return [
            *(remark_of(note) for note in notes if not note["system"]),
            *(
                verdict_of(one, "approved")
                for one in self.client.get(f"{path}/approvals")["approved_by"]
            ),
            *(
                verdict_of(one, "changes_requested")
                for one in reviewers
                if one["state"] == "requested_changes"
            ),
        ]

    def patch(self, number: int) -> str:
        return self.client.text(self.at("merge_requests", number, "raw_diffs"))

    def merge(self, pull: Pull, strategy: MergeStrategy, message: str) -> None:
        self._accept(pull, strategy, message)

    def merge_when_ready(self, pull: Pull, strategy: MergeStrategy, message: str) -> None:
        if self._has_trains():
            raise NotNow("Before GitLab 19.1, auto-merge goes past the merge train.")
        # Before 17.11 it knows only the second, and without that would merge at once.
        self._accept(pull, strategy, message, auto_merge=True, merge_when_pipeline_succeeds=True)

    def queue_state(self, pull: Pull) -> Literal["no_queue", "outside", "queued"]:
        if not self._has_trains():
            return "no_queue"
        car = self.client.find(self.at("merge_trains", "merge_requests", pull.number))
        return "queued" if car else "outside"

    def enqueue(self, pull: Pull, strategy: MergeStrategy) -> None:
        path = self.at("merge_trains", "merge_requests", pull.number)
        self._ask_to_merge("POST", path, sha=pull.head, squash=strategy == "squash")

    def hold_back(self, pull: Pull) -> None:
        if pull.merges_itself or self.queue_state(pull) == "queued":
            path = self.at("merge_requests", pull.number, "cancel_merge_when_pipeline_succeeds")
            self._ask_to_merge("POST", path)

    def checks(self, pull: Pull, *, is_early: bool = False) -> list[Check]:
        """The pipeline has the last word, since no list of jobs shows those that it triggers."""
        if (pipeline := self._pipeline_of(pull)) is None:
            return []
        state = STATES.get(pipeline["status"], "pending")
        jobs = self.client.each(self.at("pipelines", pipeline["id"], "jobs"), _PAGE)
        checks = [check_of(job) for job in jobs if job["status"] != "skipped"]
        if state not in {check.state for check in checks}:
            said = pipeline.get("yaml_errors") or pipeline["status"]
            checks.append(
                Check(name="Pipeline", state=state, summary=said, url=pipeline.get("web_url"))
            )
        return checks

    def has_checks(self, branch: str) -> bool:
        return bool(self.client.get(self.at("pipelines"), ref=branch, per_page=1))

    def log(self, job: str) -> str:
        return self.client.log(self.at("jobs", job, "trace"))

    def rerun(self, jobs: list[str]) -> None:
        for job in jobs:
            self.client.send("POST", self.at("jobs", job, "retry"))

    def failed_runs(self, branch: str) -> list[FailedRun]:
        found = self.client.get(self.at("pipelines"), ref=branch, status="failed", per_page=LATEST)
        return [
            FailedRun(
                id=str(one["id"]),
                name=one.get("name") or "Pipeline",
                branch=branch,
                commit=one["sha"],
                url=one["web_url"],
            )
            for one in found
        ]

    def issues(self, since: str | None) -> Iterator[Issue]:
        wanted = {"updated_after": since} if since else {"state": "opened"}
        return map(issue_of, self.client.each(self.at("issues"), _PAGE, **wanted))

    def issue(self, number: int) -> Issue:
        return issue_of(self.client.get(self.at("issues", number)))

    def set_issue_state(self, number: int, state: Literal["open", "done", "wont_do"]) -> None:
        event = "reopen" if state == "open" else "close"
        self.client.send("PUT", self.at("issues", number), state_event=event)

    def comment(self, on: Literal["issue", "pull"], number: int, text: str) -> None:
        kind = "issues" if on == "issue" else "merge_requests"
        self.client.send("POST", self.at(kind, number, "notes"), body=_inert(text))

    def releases(self) -> list[Release]:
        return [
            Release(
                tag=one["tag_name"],
                name=one["name"] or one["tag_name"],
                notes=one["description"] or "",
                url=one["_links"]["self"],
                is_prerelease=False,
            )
            for one in self.client.get(self.at("releases"), per_page=LATEST)
            if not one.get("upcoming_release")
        ]

    def default_branch(self) -> str:
        return str(self.client.get(self.at())["default_branch"])

    def read_file(self, path: str, branch: str) -> File | None:
        if (found := self.client.find(self.at("repository", "files", path), ref=branch)) is None:
            return None
        return File(text=b64decode(found["content"]).decode(), version=found["last_commit_id"])

    def create_branch(self, name: str, start: str) -> None:
        if not self.client.find(self.at("repository", "branches", name)):
            self.client.send("POST", self.at("repository", "branches"), branch=name, ref=start)

    def write_file(self, path: str, branch: str, file: File, message: str) -> None:
        change = {"content": file.text, "last_commit_id": file.version, "commit_message": message}
        self.client.send("PUT", self.at("repository", "files", path), branch=branch, **change)

    def register_hook(self, url: str, secret: str) -> None:
        self.remove_hook(url)
        events = {f"{event}_events": True for event in _EVENTS}
        self.client.send("POST", self.at("hooks"), url=url, token=secret, **events)

    def remove_hook(self, url: str) -> None:
        for hook in list(self.client.each(self.at("hooks"), _PAGE)):
            if hook["url"] == url:
                self.client.send("DELETE", self.at("hooks", hook["id"]))

    def _pipeline_of(self, pull: Pull) -> Any:
        """`head_pipeline` may be that of an earlier head, or a merge train's."""
        path = self.at("merge_requests", pull.number)
        found = self.client.get(path).get("head_pipeline")
        if found and _runs_on(found, "train"):
            listed = self.client.each(f"{path}/pipelines", _PAGE)
            found = next((one for one in listed if not _runs_on(one, "train")), None)
        if found and _runs_on(found, "merge"):
            merged_result = self.client.get(self.at("repository", "commits", found["sha"]))
            return found if pull.head in merged_result["parent_ids"] else None
        return found if found and found["sha"] == pull.head else None

    def _has_trains(self) -> bool:
        project = self.client.get(self.at())
        return bool(project.get("merge_trains_enabled") and project.get("merge_pipelines_enabled"))

    def _accept(self, pull: Pull, strategy: MergeStrategy, message: str, **more: bool) -> None:
        path, squash = self.at("merge_requests", pull.number, "merge"), strategy == "squash"
        text = {"squash_commit_message" if squash else "merge_commit_message": message}
        self._ask_to_merge("PUT", path, sha=pull.head, squash=squash, **text, **more)

    def _ask_to_merge(self, method: str, path: str, **body: object) -> None:
        try:
            self.client.send(method, path, **body)
        except LoginRefused:
            # It also answers so to a good token whose user may not merge. A bad one fails here.
            raise NotNow(f"{self.account().login} may not merge it on GitLab.") from None
        except Refused as refused:
            raise NotNow(str(refused)) from None


def _inert(text: str) -> str:
    """GitLab carries out a line such as /merge, with the rights of whoever is signed in."""
    return _QUICK_ACTION.sub(r"\\", text.replace("\r", ""))


def _titled(title: str, *, draft: bool) -> str:
    return f"Draft: {title}" if draft else title


def _runs_on(pipeline: Any, ref: str) -> bool:
    return bool(re.fullmatch(rf"refs/merge-requests/\d+/{ref}", pipeline["ref"]))


FLAVOUR = GitLab

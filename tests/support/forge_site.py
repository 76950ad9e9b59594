"""A project whose remote is on a real Gitea. The test is its CI."""

from tests.support.repos import commit, git, set_identity
from tests.support.waiting import until

# It leaves a line for each thing that it has been told.
AGENT = r"""
for word in "Make it" "greeting is missing" "Say goodbye" "marker file"; do
  grep -qs "$word" "$TOWLINE_TICKET.txt" || grep -om1 "$word" "$TOWLINE_PROMPT_FILE" || true
done >> "$TOWLINE_TICKET.txt"
"""


class Site:
    def __init__(self, towline, repo, gitea):
        self.towline, self.repo, self.gitea, self.owner = towline, repo, gitea, gitea.owner
        self.path, address = gitea.new_repository()
        commit(repo, {".gitea/PULL_REQUEST_TEMPLATE.md": "- [ ] Tested\n"})
        git(repo, "remote", "add", "upstream", address)
        git(repo, "push", "upstream", "main")
        # Gitea takes no pull request until its queue has got to the first push.
        until(lambda: not self.owner.read(self.path)["empty"])
        self.other = towline.root / "other"
        git(towline.root, "clone", address, self.other)
        set_identity(self.other)
        towline.cli("project", "set", "APP", f"agent={towline.add_agent('scribe', AGENT)}")

    def sign_in(self):
        login = ("forge", "login", "--kind=gitea", "--with-token")
        said = self.towline.cli(*login, input=self.owner.token)
        assert "APP will merge by pull request" in said

    def poll(self, seconds):
        self.towline.cli("forge", "poll", self.gitea.host, seconds)

    def pull(self, key):
        return self.towline.get(f"tickets/{key}/pull")

    def next_head(self, key, last):
        return until(lambda: (head := self.pull(key)["head"]) != last and head)

    def report(self, commit, state, description=""):
        self.owner.do(
            f"{self.path}/statuses/{commit}", state=state, context="ci", description=description
        )

    def colleague_pushes(self, branch, files):
        git(self.other, "fetch")
        git(self.other, "checkout", "--detach", f"origin/{branch}")
        commit(self.other, files, "From a colleague")
        git(self.other, "push", "origin", f"HEAD:refs/heads/{branch}")

    def squash_and_delete_branch(self, number):
        how = {"Do": "squash", "delete_branch_after_merge": True}

        def is_merged():
            answer = self.owner.post(f"{self.path}/pulls/{number}/merge", json=how)
            # It answers 405 while it checks for conflicts.
            assert answer.status_code in (200, 405), answer.text
            return answer.is_success

        until(is_merged)

    def on_main(self, path):
        git(self.other, "fetch")
        return git(self.other, "show", f"origin/main:{path}")

    def branches(self):
        return git(self.other, "ls-remote", "--heads", "origin").split()[1::2]

    def opened(self):
        key = self.towline.add_ticket("Make it")
        self.towline.post(f"tickets/{key}/start")
        self.towline.reach(key, "review")
        return key, self.towline.json("pr", "open", key)

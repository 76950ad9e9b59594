"""Agents that share a worktree, swarms, idle triggers and git gates, on a real runner and git."""

import pytest

from tests.support.repos import git
from tests.support.waiting import until

pytestmark = pytest.mark.laptop_only

IDLE = """
on: agent_idle
variables: {WHO: you}
sequence:
  - inject: Well done, {{WHO}}
    gate: {run: "test -e tried || { touch tried; false; }"}
    max_retries: 1
"""


def save(towline, kind, name, text):
    job = towline.post("definitions/save", project="APP", kind=kind, name=name, text=text)
    until(lambda: towline.get(f"jobs/{job['id']}")["state"] == "done")


def refused(towline, key, action, **body):
    job = towline.post(f"tickets/{key}/{action}", **body)
    return until(lambda: towline.get(f"jobs/{job['id']}")["failure"])["message"]


def test_a_swarm_shares_each_worktree_and_nothing_goes_from_under_an_agent(towline, repo):
    towline.configure(slots=4)
    towline.add_agent("builder", 'cp "$TOWLINE_PROMPT_FILE" built')
    towline.add_agent("checker", 'echo "$TOWLINE_TICKET" > checked; read word; echo "got $word"')
    save(towline, "template", "build", "Build {{WHAT}} {{LATER}}")
    save(towline, "agent", "builder", "agent_type: builder\ntemplate: build")
    save(towline, "agent", "checker", "agent_type: checker\ninline_prompt: Check")
    roster = ("--roster", "builder", "--roster", "checker:review:1", "--include-terminal")
    towline.cli("swarm", "create", "trio", "--worktrees", 3, *roster)
    ran = towline.run("swarm", "run", "trio", "--var", "WHAT={{a}} $(b)")
    assert "No value was given for {{LATER}}" in ran.stderr
    assert ran.stdout.split()[:4] == ["APP-1", "trio-builder-0-0", "APP-2", "trio-checker-0-0"]

    pairs = [(f"APP-{n}", f"APP-{n + 1}") for n in (1, 3, 5)]
    for place, (host, guest) in enumerate(pairs):
        assert towline.reach(host, "review")["branch"] == f"towline/{host.lower()}-trio-{place}"
        assert towline.reach(guest, "working")["joins"] == host
        assert towline.worktree(guest) == towline.worktree(host)
        until((towline.worktree(host) / "checked").exists)
    first, second, third = (towline.worktree(host) for host, _ in pairs)
    assert len({first, second, third}) == 3
    assert (first / "built").read_text().startswith("Build {{a}} $(b) {{LATER}}")
    until(lambda: [side["title"] for side in towline.get("tickets/APP-1")["sides"]] == ["Shell"])

    for action in ("merge", "update"):
        assert "APP-2 is working in this worktree" in refused(towline, "APP-1", action)
    clean = towline.api.post(f"worktrees/{towline.attempt('APP-1')['id']}/clean")
    assert "shared with APP-2" in clean.text
    towline.cli("send", "APP-2", "--keys", "yes", "--keys", "Enter")
    assert towline.cli("logs", "APP-2", "--follow").endswith("got yes\n")
    assert "worktree of APP-1" in towline.api.post("tickets/APP-2/merge").text
    towline.post("tickets/APP-1/merge")
    towline.reach("APP-2", "merged")
    assert ((repo / "checked").read_text(), first.exists()) == ("APP-2\n", False)

    towline.post("tickets/APP-4/abandon")
    towline.reach("APP-4", "abandoned")
    assert ((second / "checked").exists(), towline.attempt("APP-3")["joined"]) == (True, [])

    towline.post("tickets/APP-5/abandon")
    towline.reach("APP-6", "abandoned")
    assert not third.exists()
    assert "Restore that first" in refused(towline, "APP-6", "restore")
    towline.post("tickets/APP-5/restore")
    towline.reach("APP-5", "review")
    towline.post("tickets/APP-6/restore")
    assert towline.reach("APP-6", "stopped")["joins"] == "APP-5"
    assert (third / "checked").read_text() == "APP-6\n"
    assert towline.json("clean", "app-3") == ["APP-3"]
    towline.cli("spawn", "--worktree", "APP-5", "--command", " echo {{as}} typed > ran; cat ")
    until(lambda: (third / "ran").exists() and (third / "ran").read_text() == "{{as}} typed\n")
    until(lambda: towline.get("tickets/APP-7")["sides"])
    until(lambda: towline.get("tickets/APP-7")["sides"][0]["state"]["status"] == "working")
    assert towline.json("session", "clean") == ["APP-6"]
    assert towline.json("session", "clean", "--all") == ["APP-7", "APP-5"]
    until(lambda: not towline.agent_processes())


def test_gates_hold_for_agents_and_for_towline_and_leave_the_users_git_alone(towline, repo):
    (hooks := repo / ".husky/_").mkdir(parents=True)
    (hooks / ".gitignore").write_text("*")
    for name in ("pre-commit", "commit-msg"):
        (hooks / name).write_text(f"#!/bin/sh\necho {name} >> {towline.root}/own\n")
        (hooks / name).chmod(0o755)
    git(repo, "config", "core.hooksPath", ".husky/_")
    git(repo, "clone", "-q", "--bare", ".", remote := towline.root / "remote.git")
    git(repo, "remote", "add", "origin", remote)
    config = (repo / ".git/config").read_text()
    (triggers := repo / ".towline/triggers").mkdir(parents=True)
    gate = triggers / "tidy.yaml"
    gate.write_text("on: pre_commit\nsequence:\n  - gate: {run: '! git diff --cached | grep MESS'}")
    (repo / ".towline/project.toml").write_text("[push]\nremote = 'origin'")
    save(towline, "trigger", "praise", IDLE)
    save(
        towline,
        "trigger",
        "ready",
        "on: pre-push\nsequence: [gate: {run: test -e ready || (exit 4)}]",
    )
    until(lambda: towline.get("definitions?project=APP")[0]["state"] == "on")
    agent = towline.add_agent(
        "committer",
        """grep -q 'Well done, you' "$TOWLINE_PROMPT_FILE" && exit
        echo fine >> app.txt; git commit -am untrusted; echo asked; await trusted
        git commit -qam fine; echo MESS >> app.txt; git commit -am mess
        git push origin HEAD || true""",
    )
    key = towline.json("spawn", "Go", "--agent", agent)["key"]
    until(lambda: "asked" in towline.json("logs", key)["terminal"])
    assert "git diff --cached" in towline.run("trust", repo, "--yes").stderr
    towline.release("trusted")
    towline.cli("wait", key)
    log = towline.json("logs", key)
    assert "The gate tidy is not trusted yet" in log["terminal"]
    assert "The gate tidy failed" in log["terminal"]
    assert "The gate ready failed with exit code 4" in log["terminal"]
    assert [e["text"] for e in log["entries"] if e["kind"] == "user"] == ["Go", "Well done, you"]
    worktree = towline.worktree(key)
    assert git(worktree, "log", "--format=%s", "main..").strip() == "fine"
    assert (towline.root / "own").read_text().split() == ["pre-commit", "commit-msg"]

    towline.reach(key, "review")
    assert "The gate tidy failed" in refused(towline, key, "merge")
    (worktree / "app.txt").write_text("clean\n")
    gate.write_text(broken := gate.read_text() + "\n  - gate: [")
    assert "tidy.yaml is not a valid trigger.\nline" in refused(towline, key, "merge")
    gate.write_text(broken.rpartition("\n")[0])
    assert "The gate ready failed" in refused(towline, key, "merge")
    assert git(remote, "log", "--all", "-Sclean") == ""
    (worktree / "ready").touch()
    towline.post(f"tickets/{key}/merge")
    assert towline.reach(key, "merged")["commit"] == git(remote, "rev-parse", "main").strip()
    (repo / "app.txt").write_text("MESS\n")
    git(repo, "commit", "-qam", "The user's own checkout has no gate")
    assert (repo / ".git/config").read_text() == config

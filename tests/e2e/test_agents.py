"""Any program as an agent, and what the runner lets it have."""

import json
import shutil
import subprocess
from pathlib import Path

from tests.support.repos import git, make_repository, write_script
from tests.support.waiting import until


def test_a_program_gets_a_terminal_the_key_and_the_whole_ticket(towline):
    body = "é$(touch pwned) `x` 'y'\n" * 15_000
    (towline.root / "body.md").write_text(body)
    key = towline.json("ticket", "add", "A title", "--body-file", "body.md")["key"]
    script = (
        'test -t 0 && : </dev/tty && echo $TOWLINE_TICKET >key; cp "$TOWLINE_PROMPT_FILE" prompt'
    )
    towline.cli("start", key, "--agent", towline.add_agent("copy", script))
    towline.cli("wait", key)
    worktree = towline.worktree(key)
    assert (worktree / "key").read_text() == "APP-1\n"
    assert (worktree / "prompt").read_text().startswith(f"# APP-1: A title\n\n{body}")


def test_an_exit_other_than_zero_is_a_failure(towline):
    key = towline.add_ticket()
    towline.add_agent(
        "bad", r"printf '\033]0;title\007\033[31mworking\r\033[Kbroken\033[0m\n'; exit 3"
    )
    towline.cli("start", key)
    assert "exited with code 3" in towline.fails("wait", key)
    assert towline.cli("logs", key) == "broken\n"


def test_a_message_is_typed_or_else_reaches_the_next_launch(towline):
    reads, ignores = towline.add_ticket(), towline.add_ticket()
    towline.cli("start", reads, "--agent", towline.add_agent("reads", 'read x; echo "$x" > got'))
    script = 'await go; grep -c "the message" "$TOWLINE_PROMPT_FILE" >> got; true'
    towline.cli("start", ignores, "--agent", towline.add_agent("ignores", script))
    for key in (reads, ignores):
        towline.cli("send", key, "the message\x03")
    towline.release("go")
    for key, got in ((reads, "the message\n"), (ignores, "0\n1\n")):
        towline.cli("wait", key)
        assert (towline.worktree(key) / "got").read_text() == got
        assert len(towline.entries(key)) == 2


def test_an_agent_that_cannot_run_is_named_and_the_ticket_stays_in_to_do(towline, repo):
    key = towline.add_ticket()
    assert "npm install" in towline.fails("start", key)
    assert 'no agent "../x"' in towline.fails("start", key, "--agent", "../x")
    for text, cause in (
        ("command = ", "cannot be read"),
        ('command = "sh"', "command must be a list"),
        ('command = ["no-such-program"]', "no-such-program"),
    ):
        (towline.home / "agents/odd.toml").write_text(text)
        assert cause in towline.fails("start", key, "--agent", "odd")
    assert towline.json("ticket", "show", key)["stage"] == "todo"
    assert git(repo, "branch", "--format=%(refname:short)") == "main"

    (towline.home / "agents/odd.toml").write_bytes(b'\xef\xbb\xbfcommand = ["./absent"]\r\n')
    assert "could not be launched" in towline.fails("start", key, "--agent", "odd")


def test_an_agent_gets_none_of_towlines_credentials(instance, repo):
    instance.env["TOWLINE_ANY_SECRET"] = "marker"
    towline = instance.up()
    towline.add_project(repo)
    key = towline.work_on(
        f"env > env; TOWLINE_HOME={towline.home} {towline.command} token 2> cli; :"
    )
    environment = (towline.worktree(key) / "env").read_text()
    runner_token = json.loads((towline.base / "runner/login.json").read_text())["token"]
    assert not any(secret in environment for secret in ("marker", towline.token, runner_token))
    assert "may not use" in (towline.worktree(key) / "cli").read_text()


def without_keeper(towline):
    """That comes with the first agent, and stays for the next."""
    return set(towline.processes()) - set(towline.processes_running("towline_runner.keeper"))


def test_stop_ends_the_whole_tree_and_nothing_else(towline, request):
    script = """
        (trap '' TERM HUP; touch deaf; await never) &
        setsid -f sh -c 'touch daemon; exec sleep 600'
        env -i HOME="$HOME" sh -c 'touch bare; exec sleep 600' &
        await never"""
    stopped, other = towline.add_ticket(), towline.add_ticket()
    before = without_keeper(towline)
    towline.cli("start", stopped, "--agent", towline.add_agent("tree", script))
    worktree = towline.worktree(stopped)
    until(lambda: all((worktree / name).exists() for name in ("deaf", "daemon", "bare")))
    tree = without_keeper(towline) - before
    towline.cli("start", other, "--agent", towline.add_agent("other", "await go"))
    namesake = subprocess.Popen(["sleep", "600"], cwd=worktree, env=towline.env)
    request.addfinalizer(lambda: (namesake.kill(), namesake.wait()))

    assert towline.json("stop", stopped)["attempt"]["status"] == "stopped"

    assert len(tree) >= 4
    assert not tree & set(towline.processes())
    towline.post(f"tickets/{stopped}/abandon")
    towline.reach(stopped, "abandoned")
    assert namesake.poll() is None
    towline.release("go")
    towline.cli("wait", other)


def test_an_agent_never_outlives_its_worktree(towline, repo):
    # Once its folder is gone, it writes wherever it finds itself.
    script = f"while :; do echo x >> log || echo stray > {repo}/stray; sleep 0.01; done"
    key = towline.add_ticket()
    towline.cli("start", key, "--agent", towline.add_agent("writer", script))
    worktree = towline.worktree(key)
    for _ in range(2):
        until((worktree / "log").exists)
        towline.cli("abandon", key)
        assert towline.agent_processes() == []
        assert not worktree.exists()
        towline.cli("restore", key)
        (worktree / "log").unlink()
        towline.cli("send", key, "Go on")
    assert git(repo, "status", "--porcelain") == ""


def test_starts_queue_in_order_and_a_queued_one_can_be_called_off(towline):
    towline.configure(slots=1)
    towline.add_agent("gated", f"echo $TOWLINE_TICKET >> {towline.root}/order; await go")
    keys = [towline.add_ticket() for _ in range(4)]
    for key in keys:
        towline.post(f"tickets/{key}/start")
    towline.reach(keys[3], "queued")
    assert towline.json("stop", keys[2])["stage"] == "todo"
    assert towline.json("send", keys[3], "While queued")["attempt"]["status"] == "queued"
    towline.release("go")
    towline.cli("wait", keys[3])
    assert (towline.root / "order").read_text().split() == [keys[0], keys[1], keys[3]]
    assert towline.entries(keys[3]) == [("user", "# APP-4: A ticket\n"), ("user", "While queued")]


def test_the_machines_owner_has_the_last_word(towline, repo):
    towline.add_agent("idle", "true")
    key, other = towline.add_ticket(), make_repository(towline.root / "other")
    towline.configure(widest_permissions="edits", grant_from_web=False)
    assert "at most" in towline.fails("start", key, "--permissions", "all")

    job = towline.post("projects", path=str(other))
    failure = until(lambda: towline.get(f"jobs/{job['id']}")["failure"])
    assert failure["code"] == "repository_not_allowed"
    towline.cli("project", "add", other)

    settings = towline.base / "runner.toml"
    assert "# How many agents" in settings.read_text()
    settings.write_text(settings.read_text().replace(f'"{repo}"', '"/elsewhere"'))
    assert "has not allowed" in towline.fails("start", key)
    settings.write_text("slots = 'many'")
    assert "runner.toml is not valid" in towline.fails("start", key)


def test_a_worktree_deleted_by_hand_fails_that_attempt_alone_and_can_be_recreated(towline):
    script = "echo kept > kept.txt; git add .; git commit -qm Kept; touch ready; await go"
    lost, other = towline.add_ticket(), towline.add_ticket()
    towline.add_agent("slow", script)
    for key in (lost, other):
        towline.cli("start", key)
    worktree = towline.worktree(lost)
    until((worktree / "ready").exists)
    shutil.rmtree(worktree)

    assert "towline restore" in towline.fails("send", lost, "Still there?")

    (item,) = towline.json("inbox")
    assert (item["ticket"], item["kind"]) == (lost, "worktree_missing")
    assert [towline.attempt(key)["status"] for key in (lost, other)] == ["failed", "working"]
    assert {Path(p.cwd()) for p in towline.agent_processes() if p.name() == "sh"} == {
        towline.worktree(other)
    }
    for process in (towline.runner_process(), towline.keeper_process()):
        until(lambda process=process: process.cpu_percent(interval=0.2) == 0)

    towline.cli("answer", item["id"], "recreate")
    towline.reach(lost, "stopped")
    assert (worktree / "kept.txt").read_text() == "kept\n"


def test_a_flood_of_output_is_capped_on_disk_and_its_end_is_shown(towline):
    key = towline.work_on("yes 'a line of output' | head -c 20000000; echo; echo the end")
    log = towline.cli("logs", key)
    assert log.startswith("[earlier output is not kept]")
    assert log.endswith("the end\n")
    kept = sum(path.stat().st_size for path in towline.base.glob("runner/sessions/*/*/output.*"))
    assert kept <= 4 * 2**20


def test_frames_that_are_not_understood_are_kept_and_the_turn_still_settles(towline):
    huge = {
        "type": "assistant",
        "message": {"content": [{"type": "text", "text": "x" * 5_000_000}]},
    }
    odd = ['{"type": "novel"}', "not JSON", '{"type": "assistant"}']
    (towline.root / "frames").write_text("\n".join([*odd, json.dumps(huge), '{"type": "resu']))
    script = f"read prompt; cat {towline.root}/frames; echo 'out of luck' >&2; exit 7"
    write_script(towline.root / "bin/claude", script)
    key = towline.add_ticket()
    towline.cli("start", key)
    assert "code 7 in mid-turn. out of luck" in towline.fails("wait", key)
    entries = towline.entries(key)
    assert [text for kind, text in entries if kind == "raw"] == [*odd, '{"type": "resu']
    assert entries[4] == ("agent", "x" * 500_000 + "… (4,500,000 more characters)")


def test_a_queued_start_heeds_a_grant_that_was_taken_back_meanwhile(towline):
    towline.configure(slots=1)
    towline.add_agent("gated", "await go")
    first, second = towline.add_ticket(), towline.add_ticket()
    towline.cli("start", first)
    towline.cli("start", second, "--permissions", "all", "--no-wait")
    towline.reach(second, "queued")
    towline.configure(widest_permissions="edits")
    towline.release("go")
    assert "at most" in towline.fails("wait", second)
    assert towline.attempt(second)["worktree"] is None


def test_an_unmarked_child_of_an_agent_that_has_exited_is_ended_too(towline):
    before = without_keeper(towline)
    script = """trap '' HUP; env -i HOME="$HOME" sh -c 'touch up; exec sleep 600' &
        until [ -e up ]; do sleep 0.02; done"""
    key = towline.work_on(script)
    until(lambda: towline.processes_named("sleep"))
    towline.cli("abandon", key)
    assert without_keeper(towline) == before


def test_no_message_to_a_program_is_lost_to_a_stop_or_a_failed_launch(towline):
    key = towline.add_ticket()
    towline.cli("start", key, "--agent", towline.add_agent("deaf", "await never"))
    towline.cli("send", key, "never read")
    towline.cli("stop", key)
    (towline.home / "agents/deaf.toml").write_text('command = ["~nobody-at-all/agent"]')
    towline.cli("send", key, "never launched")
    assert "not a program" in towline.fails("wait", key)

    towline.add_agent("deaf", 'cat "$TOWLINE_PROMPT_FILE" >> prompts; read x; echo $x > got')
    for message in ("again", "long " * 300, "short"):
        towline.cli("send", key, message)
    worktree = towline.worktree(key)
    until(lambda: "long long" in (worktree / "prompts").read_text())
    assert (worktree / "got").read_text() == "short\n"
    prompts = (worktree / "prompts").read_text()
    assert [prompts.count(text) for text in ("never read", "never launched", "again\n")] == [1] * 3

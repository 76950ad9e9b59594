import random
import shlex
import sys

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.terminals import InTerminal, Refused, Viewer, open_shell, use_a_shell
from tests.support.waiting import until
from towline_runner.keeper.files import FIRST_SIZE, LaunchFiles

FULL_SCREEN = r"""
printf '\033[c\033[?1049h\033[?2004h\033[2J\033[1;1HMenu\033[3;5Hchoose: '
read choice
printf '\033[5;5Hchose %s at %s' "$choice" "$(stty size)"
read done
printf '\033[?1049l'
"""


@pytest.fixture(autouse=True)
def plain_shell(instance):
    instance.env |= {"SHELL": "/bin/sh", "PS1": "ready> "}


def started(towline, script):
    key = towline.add_ticket()
    towline.post(f"tickets/{key}/start", agent=towline.add_agent(key, script))
    towline.reach(key, "working")
    return key, towline.get(f"tickets/{key}")["session"]["id"]


@pytest.mark.laptop_only
def test_attach_joins_late_resizes_outlasts_a_restart_and_gives_the_terminal_back(towline):
    key, _ = started(towline, FULL_SCREEN)
    assert "needs a terminal" in towline.fails("attach", key)
    until(lambda: towline.cli("logs", key) == "Menu\n\n    choose:\n")

    first = InTerminal(towline, "attach", key.lower())
    first.expect("Menu\n\n    choose: ")
    assert b"\x1b[?2004h" in first.printed
    assert b"\x1b[c" not in first.printed
    first.type("\x1d")
    assert first.end() == 0
    assert f"`towline attach {key}` joins it again" in first.screen

    second = InTerminal(towline, "attach", key)
    second.expect("choose: ")
    towline.runner_process().kill()
    second.expect("Reconnecting")
    second.expect("choose: ")
    second.resize(30, 100)
    until(lambda: "30 100" in next(towline.home.glob("runner/sessions/*/1/sizes")).read_text())
    second.type("crème\r")
    second.expect("chose crème at 30 100")
    second.type("\rstray keys\r")
    assert second.end() == 0
    towline.reach(key, "review")
    assert [kind for kind, _ in towline.entries(key)] == ["user"]
    assert len(list(towline.home.glob("runner/sessions/*/*/"))) == 1

    late = InTerminal(towline, "attach", key)
    assert late.end() == 0
    assert "chose crème" in late.screen
    assert "The agent has ended." in late.screen


@pytest.mark.laptop_only
def test_a_shell_is_left_joined_again_and_ended(towline):
    key = towline.work_on("true")
    shell = InTerminal(towline, "shell", key)
    shell.expect("ready> ")
    shell.type("kept=here; touch made-by-hand; echo $((6 * 7))\r")
    shell.expect("42")
    shell.type("\x1d")
    assert shell.end() == 0
    assert (towline.worktree(key) / "made-by-hand").exists()

    again = InTerminal(towline, "attach", key, "shell")
    again.expect("42")
    again.type("echo still $kept\r")
    again.expect("still here")
    towline.configure(shells="nobody")
    assert again.end() == 1
    refused = InTerminal(towline, "shell", key)
    assert refused.end() == 1
    assert 'set shells = "owner"' in refused.screen

    towline.configure(shells="owner")
    second = InTerminal(towline, "shell", key)
    second.type("exit\r")
    assert second.end() == 0
    assert [side["title"] for side in towline.get(f"tickets/{key}")["sides"]] == ["Shell"]


@pytest.mark.laptop_only
def test_attach_follows_a_conversation_and_sends_lines(towline, claude):
    claude.on("Greet", {"text": "Hello there"})
    claude.on("Once more", {"text": "Hello again"})
    key = towline.add_ticket("Greet me")
    towline.post(f"tickets/{key}/start")
    attached = InTerminal(towline, "attach", key)
    attached.expect("Hello there")
    attached.type("Once more\r")
    attached.expect("Hello again")
    attached.type("\x04")
    assert attached.end() == 0


@pytest.mark.always_hosted
def test_the_relay_mends_gaps_hides_secrets_and_skips_a_flood(towline):
    secret = "made-up-" + "x7Qp" * 8
    towline.cli("secret", "set", "TOKEN", input=secret)
    key, session = started(
        towline,
        f"""
        printf 'early %070d{secret}\\nhalf {secret[:20]}' 0
        await rest
        printf '{secret[20:]} end\\n'
        read line; echo "got $line"; read go
        yes 'a line of the flood' | head -n 500000; echo last; read end""",
    )
    with Viewer(towline, session) as viewer:
        viewer.until("half ")
        towline.release("rest")
        viewer.until(" end")
        assert viewer.text.count("[secret:TOKEN]") == 2
        assert "x7Qp" not in viewer.text

        losses = [viewer.outputs.through + 1]
        viewer.loses = lambda frame: frame["number"] in losses and losses.pop()
        keys = list(enumerate("in order\r", 1)) * 2
        for number, character in random.Random(1).sample(keys, len(keys)):
            viewer.send(type="input", number=number, keys=character)
        viewer.entered = len(keys) // 2
        viewer.until("in order\r\ngot in order")
        assert not losses

        before = viewer.outputs.through
        viewer.enter("\r")
        until(lambda: towline.cli("logs", key).endswith("last\n"))
        viewer.until("flood\r\nlast")
        assert viewer.outputs.through - before < 100, "10 MB would take over 300 frames"
        viewer.enter("\r")
        viewer.until(lambda: viewer.live is False)


@pytest.mark.laptop_only
def test_viewers_share_a_terminal_and_the_door_lets_each_in_once(towline):
    session = open_shell(towline, towline.work_on("true"))
    with Viewer(towline, session, direct=True, size=(20, 70)) as desk:
        desk.until("ready> ")
        with pytest.raises(InvalidStatus), connect(desk.offer["url"], proxy=None):
            pass
        with Viewer(towline, session, size=(10, 40)) as phone:
            phone.until("ready> ")
            desk.until(lambda: desk.size == (10, 40))
            desk.enter("printf 'ask\\033[6ned '; stty size\r")
            desk.until("ask\x1b[6ned 20 70")
            phone.until("asked 20 70")
            assert phone.size == (20, 70)
    files = LaunchFiles(towline.home / "runner/sessions" / session / "1")
    until(lambda: files.sizes()[-1][1] == FIRST_SIZE)
    with pytest.raises(Refused, match="not_found"), Viewer(towline, "unknown") as viewer:
        viewer.until("anything")


@pytest.mark.laptop_only
def test_keys_never_overtake_the_size_that_comes_with_them(towline):
    (script := towline.root / "rows.py").write_text(
        "import os\nwhile True:\n    print(f'<{os.get_terminal_size(0).lines}>')\n    input()\n"
    )
    session = open_shell(towline, towline.work_on("true"))
    with Viewer(towline, session, direct=True, size=(20, 70)) as viewer:
        viewer.until("ready> ")
        viewer.enter(shlex.join([sys.executable, str(script)]) + "\r")
        viewer.until("<20>")
        for rows in range(21, 41):
            viewer.text = ""
            viewer.enter("\r" * (rows % 2), size=(rows, 70))
            viewer.enter("\r" * (1 - rows % 2))
            assert f"<{rows}>" in viewer.until(">").text


@pytest.mark.laptop_only
def test_terminals_that_have_ended_leave_no_handles_or_memory(towline):
    key = towline.work_on("true")
    processes = (towline.runner_process(), towline.keeper_process())

    def use_shells(count):
        for _ in range(count):
            use_a_shell(towline, key)

    use_shells(3)
    handles = [process.num_fds() for process in processes]
    memory = sum(process.memory_info().rss for process in processes)
    use_shells(20)
    until(lambda: all(now.num_fds() <= then for now, then in zip(processes, handles, strict=True)))
    until(lambda: processes[1].num_threads() == 1)
    assert sum(process.memory_info().rss for process in processes) < memory + 5 * 1024**2

import itertools
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.properties import examples
from towline_runner.keeper.files import LaunchFiles, Size
from towline_runner.keeper.held import Held
from towline_runner.screens.emulator import Emulator
from towline_runner.screens.escapes import is_typed, whole, without_queries
from towline_runner.screens.mirror import NOT_KEPT, Mirror
from towline_runner.screens.sieve import Sieve
from towline_runner.secrets.redactor import Redactor


@pytest.fixture
def files(tmp_path):
    return LaunchFiles(tmp_path)


def print_to(files, text):
    files.append(len(files.kept()[1]), text if isinstance(text, bytes) else text.encode())


def replayed(mirror):
    replay = mirror.replay(1000, ended=False)
    viewer = Emulator(*replay.size)
    viewer.feed(replay.output.decode())
    return viewer


def test_a_screen_is_read_as_it_is_printed(files):
    mirror = Mirror(files)
    output = (
        "\x1b]0;✳ Idle\x07\x1b[>1u\x1b[>4;2m\x1bP+q544e\x1b\\\x1b[4:3m日本 e\u0301\x1b[<u\r\n> "
    )
    for byte in output.encode():
        print_to(files, bytes([byte]))
        screen = mirror.screen()
    assert screen.lines[:3] == ["日本 e\u0301", ">", ""]
    assert (screen.title, screen.cursor) == ("✳ Idle", (1, 2))


def test_text_joins_wrapped_lines_and_shows_a_full_screen_program(files):
    print_to(files, f"{'w' * 300}\r\n10%\r\x1b[K99%\r\n\x1b[?1049h\x1b[2;5Hright\x1b[1;1Htop")
    expected = f"{'w' * 300}\n99%\ntop\n    right\n"
    assert Mirror(files).text() == expected
    print_to(files, "\x1b[H\x1b[2J\x1b[?1049l")
    assert Mirror(files).text() == expected
    print_to(files, "Goodbye")
    assert Mirror(files).text() == f"{expected}Goodbye\n"


def test_output_is_played_at_the_size_that_it_was_printed_at(files):
    print_to(files, "\x1b[99;1Hold bottom")
    files.record_size(len(files.kept()[1]), Size(5, 20))
    print_to(files, "\r\n" + "x" * 25)
    assert Mirror(files).screen().lines == ["", "", "old bottom", "x" * 20, "x" * 5]


def test_a_replay_sets_modes_and_colours_and_asks_nothing(files):
    print_to(files, "\x1b[c\x1b[6n\x1b]11;?\x07\x1b[?2004;1h\x1b[?1l\x1b[2;38;5;4mdim\x1b[22m blue")
    output = Mirror(files).replay(1000, ended=False).output
    assert output.startswith(b"\x1b[2;38;5;4mdim\x1b[m\x1b[38;5;4m blue")
    assert b"\x1b[?2004h\x1b[?1l" in output
    assert without_queries(output) == output
    assert without_queries(files.kept()[1]).startswith(b"\x1b[?2004")


def test_a_full_screen_program_keeps_its_screen_and_modes_after_trimming(files):
    script = r"""
        printf '\033[?1049h\033[?2004h\033[2J\033[1;1HHeader'
        awk 'BEGIN { for (n = 1; n <= 300000; n++) printf "\033[3;1Hcounted to %d", n }'"""
    Held(files, ["sh", "-c", script], {"PATH": os.defpath}, "/", terminal=True).serve(
        lambda: None, lambda: None
    )
    assert b"Header" not in files.kept()[1]

    mirror = Mirror(files)
    assert mirror.screen().lines[:3] == ["Header", "", "counted to 300000"]
    assert b"\x1b[?2004h" in mirror.replay(1000, ended=False).output
    assert replayed(mirror).covered


def test_a_long_output_says_that_its_start_is_gone(files):
    print_to(files, "".join(f"line {number}\r\n" for number in range(100_000)))
    first, *lines = Mirror(files).text().splitlines()
    assert first == NOT_KEPT
    assert lines == [f"line {number}" for number in range(100_000 - len(lines), 100_000)]
    assert len(lines) >= 3000


def test_lines_on_the_screen_are_wrapped_anew_at_another_width(files):
    print_to(files, f"{'a' * 100}\r\n$ ls")
    files.record_size(len(files.kept()[1]), Size(40, 40))
    mirror = Mirror(files)
    assert mirror.screen().lines[:4] == ["a" * 40, "a" * 40, "a" * 20, "$ ls"]
    assert mirror.screen().cursor == (3, 4)
    assert mirror.text() == f"{'a' * 100}\n$ ls\n"


def test_a_secret_is_hidden_also_with_colours_inside_it():
    redactor = Redactor()
    redactor.add("KEY", "made-up-0123456789")
    sieve = Sieve(redactor)
    highlighted = b"a=\x1b[31mmade\x1b[m-up-01234\x1b[K56789 b\r\n"
    assert sieve.feed(highlighted * 2) == b"a=\x1b[31m\x1b[m\x1b[K[secret:KEY] b\r\n" * 2
    assert sieve.feed(b"\x1b[31mmade\x1b[m") == b"\x1b[31mmade\x1b[m"
    assert sieve.feed(b"-up-0123456789!") + sieve.flush() == b"[secret:KEY]!"


_NUMBER = st.sampled_from(["", "0", "1", "2", "3", "7", "44", "999"])
_PIECES = st.one_of(
    st.sampled_from(["word ", "x" * 23, "\r\n", "\n", "\r", "\t", "\b", "é", "\x1bM", "\x1b7"]),
    st.sampled_from(["\x1b8", "\x1b[?1049h", "\x1b[?1049l"]),
    st.builds("\x1b[{}{}".format, _NUMBER, st.sampled_from("ABCDGJKLMPSTX@bdm")),
    st.builds("\x1b[{};{}{}".format, _NUMBER, _NUMBER, st.sampled_from("Hr")),
)


def test_a_replay_paints_the_same_screen(tmp_path):
    numbers = itertools.count()

    @examples(200)
    @given(st.lists(_PIECES, max_size=40))
    def check(pieces):
        files = LaunchFiles(tmp_path / str(next(numbers)))
        files.folder.mkdir()
        files.record_size(0, Size(5, 10))
        print_to(files, "".join(pieces))
        original, viewer = Emulator(5, 10), replayed(Mirror(files))
        original.feed("".join(pieces))
        for y, x in itertools.product(range(5), range(10)):
            assert viewer.buffer[y][x] == original.buffer[y][x]
        assert viewer.cursor.y == original.cursor.y

    check()


@examples(100)
@given(st.lists(st.sampled_from([b"\x1b[", b"\x1b]", b"?", b"9", b";", b":"]) | st.binary()))
def test_no_output_breaks_the_emulator(pieces):
    emulator = Emulator(3, 4)
    emulator.feed(whole(b"".join(pieces)).decode(errors="replace"))
    assert len(emulator.rows()) == 3


def test_a_terminals_own_answers_are_not_typing():
    assert not any(map(is_typed, ["\x1b[?1;2c", "\x1b[3;1R", "\x1b[I", "\x1b]11;rgb:0/0/0\x1b\\"]))
    assert all(map(is_typed, ["a", "\x1b", "\x1b[A", "\x1b[97;5u", "\x1b[200~text\x1b[201~"]))

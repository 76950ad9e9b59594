"""The measures of a terminal, on a Python client's socket, with nothing drawn."""

import time
from contextlib import ExitStack, contextmanager

from tests.bench.peers.field import in_turns

APART = "The bare API, with its terminal read by a second process"
PROMPT = "ready> "
LINE, LINES = f"{'x' * 99}\n", 200_000
# Cline kanban holds back output that follows other output within 5 ms, which no typist's does.
BETWEEN_KEYS = 0.01


def echo(field):
    with _shells(field) as shells, field.bare.terminal(None, apart=True) as shells[APART]:
        set_prompt(shells[APART])
        return in_turns(list(shells), lambda p: echo_ms(shells[p]), rounds=3, seconds=1.1)


def echo_ms(shell):
    time.sleep(BETWEEN_KEYS)
    began = time.perf_counter()
    shell.send("x")
    _read_until(shell, "x")
    return (time.perf_counter() - began) * 1000


def throughput(field):
    with _shells(field) as shells:

        def cat(product):
            return cat_megabytes_a_second(shells[product], product.scratch.root / "big.txt")

        return in_turns(list(shells), cat, rounds=3)


def cat_megabytes_a_second(shell, file):
    """Only the lines that reach the client count."""
    file.write_text(LINE * LINES)
    began = time.perf_counter()
    shell.send(f"cat {file}\r")
    lines = _read_until(shell, PROMPT)
    return min(lines, LINES) * len(LINE) / 1e6 / (time.perf_counter() - began)


@contextmanager
def _shells(field):
    projects = field.new_projects(field.having("terminal"))
    with ExitStack() as stack:
        shells = {p: stack.enter_context(p.terminal(project)) for p, project in projects.items()}
        for shell in shells.values():
            set_prompt(shell)
        yield shells


def set_prompt(shell):
    """On a line that is cleared first. The quotes keep its echo from passing for its output."""
    shell.send(f"\x15PS1='{PROMPT[0]}''{PROMPT[1:]}'; echo is''set\r")
    _read_until(shell, "isset")
    shell.send(":")
    _read_until(shell, ":")
    shell.send("\r")
    _read_until(shell, PROMPT)


def _read_until(shell, text):
    """Gives the number of lines that came."""
    lines, tail = 0, ""
    while text not in tail:
        chunk = shell.receive()
        lines, tail = lines + chunk.count("\n"), tail[-len(text) :] + chunk
    return lines

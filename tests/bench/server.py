"""Reading a ticket, and the CLI."""

import shutil
import statistics
import time

from tests.bench.figures import Http, figure, median_ms
from tests.bench.peers.field import await_quiet
from tests.support.repos import write_files
from tests.support.waiting import until

SIZES = {"SMALL": 100, "LARGE": 10_000}
_IDLE_SECONDS = 45
READS = (
    "ticket show LARGE-77",
    "ticket search ticket",
    "ticket labels --project LARGE",
    "ticket graph --project LARGE",
    "project list",
    "project overview",
    "inbox",
    "ps",
    "events",
    "usage",
    "persona list",
    "tool list",
    "agent list",
    "secret list",
    "api tickets/LARGE-77",
)
DEFINITIONS = {
    path: text
    for n in range(50)
    for path, text in (
        (f"templates/t{n}.md", "---\nagent: codex\n---\n" + "Audit {{AREA}} with care.\n" * 40),
        (f"agents/a{n}.yaml", f"template: t{n}"),
        (f"swarms/s{n}.yaml", f"worktree_count: 3\nroster: [{{agent_def: a{n}, quantity: 2}}]"),
    )
}


def api(towline):
    http = Http(towline)
    for project, size in SIZES.items():
        for _ in range(size):
            http.create(project)
    figure("Read a ticket", median_ms(lambda: http("GET", "tickets/LARGE-77"), 200), "ms")


def cli(towline):
    def took(command):
        return median_ms(lambda: towline.cli(*command.split()), 9)

    figure("`towline --help`", took("--help"), "ms", 150)
    for project, size in SIZES.items():
        listing = f"ticket list --project {project}"
        figure(f"`towline ticket list`, {size:,} tickets", took(listing), "ms", 250)
    figure("The same as JSON, with every description", took(f"{listing} --json"), "ms", 250)
    for command in READS:
        figure(f"`towline {command}`", took(command), "ms", 250)
    write_files(definitions := towline.root / "SMALL/.towline", DEFINITIONS)
    for command in ("template list", "swarm list", "swarm show s7", "playbook list"):
        took_ms = took(f"{command} --project SMALL")
        figure(f"`towline {command}`, {len(DEFINITIONS)} definitions", took_ms, "ms", 250)
    shutil.rmtree(definitions)


def first_command(towline):
    samples = []
    for _ in range(5):
        towline.cli("down")
        began = time.perf_counter()
        towline.cli("project", "list")
        samples.append(time.perf_counter() - began)
        until(towline.runner_online)
    towline.up()
    figure("A command that has to start the server", statistics.median(samples) * 1000, "ms")


def idle_cpu(towline):
    def seconds():
        return sum(sum(process.cpu_times()[:4]) for process in towline.processes())

    def measure(name):
        await_quiet()
        before = seconds()
        time.sleep(_IDLE_SECONDS)
        figure(name, (seconds() - before) / _IDLE_SECONDS * 100, "% of a core", 0.5)

    until(towline.runner_online)
    measure("Idle CPU of all processes")
    towline.cli("project", "set", "LARGE", "warm_worktree=true")
    until(lambda: any(warm["path"] for warm in towline.get("runners")[0]["warm"]))
    measure("The same, with a warm worktree")
    towline.cli("project", "set", "LARGE", "warm_worktree=false")

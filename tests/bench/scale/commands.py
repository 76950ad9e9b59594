"""Each command that needs no person and no outside service, as a whole process on a real server."""

import json
import shlex
import time

import click

from tests.bench.scale.costs import Cost, Costs
from tests.bench.scale.team import WORDS
from tests.fuzz.tour import NAP
from tests.support.repos import commit, make_repository, write_files
from tests.support.waiting import until
from towline_cli.index import COMMANDS
from towline_cli.main import load

LEFT_OUT = {
    "They hold a terminal, or do not end": "up, board, demo, attach, shell",
    "They need another service, or change the machine": (
        "service, remote allow, remote off, deploy, login, pr, forge login, forge logout, "
        "forge poll, forge hook, integration connect, integration use, integration link, "
        "integration unlink, integration test, integration enable, integration disable, "
        "integration poll, integration disconnect, agent available, agent install, notify add, "
        "notify test, notify remove, mcp test, mcp login, mcp logout, backup rescue"
    ),
    "They need an agent that holds a conversation, or their own runner": (
        "pm start, pm say, pm reset, pm close, pm run-board, configure, interrupt, "
        "runner new-ledger"
    ),
    "They move a whole team, as the part `data` does": (
        "export, import, backup create, backup restore, backup start-over"
    ),
}


def every_command():
    for name in COMMANDS:
        command = load(name)
        within = command.commands if isinstance(command, click.Group) else [""]
        yield from (f"{name} {one}".strip() for one in within)


class Typist:
    def __init__(self, towline):
        self.towline, self.costs, self._known = towline, Costs(), set(every_command())

    def __call__(self, *lines, label="", **options):
        """Returns what the last has printed, read as JSON if it has asked for that."""
        for line in lines:
            words, began = shlex.split(line), time.perf_counter()
            printed = self.towline.cli(*words, **{"cwd": self.towline.root / "app"} | options)
            cost = Cost((time.perf_counter() - began) * 1000)
            name = " ".join(words[:2]) if " ".join(words[:2]) in self._known else words[0]
            self.costs.note(f"towline {name} {label}".strip(), cost)
        return json.loads(printed) if "--json" in words else printed

    def each(self, prefix, *endings):
        return self(*(f"{prefix} {ending}" for ending in endings))


def measure(towline, large_diff):
    do = Typist(towline)
    towline.add_agent("quick", 'echo "$TOWLINE_TICKET" > "$TOWLINE_TICKET.txt"')
    towline.add_agent("patient", "exec sleep 600")
    do("project set APP agent=quick")
    _the_large_diff(do, large_diff)
    for part in (_tickets, _documents, _work, _workflows, _definitions, _settings, _people):
        part(do)
    do("down")
    left_out = tuple(f"{one} " for names in LEFT_OUT.values() for one in names.split(", "))
    wanted = (name for name in every_command() if not f"{name} ".startswith(left_out))
    do.costs.expected = {"commands that can run here": {f"towline {name}" for name in wanted}}
    return do.costs


def _the_large_diff(do, key):
    file = "src/part_000/module_00001.py"
    for options in ("", "--stat", file):
        do(f"diff {key} {options}", label=f"of the large diff {options}")
    do(f"review comment {key} {file}:6 Why", f"review show {key}", f"review drop {key} 1")
    do(f"review approve {key}", f"checkpoints {key}", f"path {key}", f"logs {key}")
    commit(do.towline.root / "app", {".towline/project.toml": _PROJECT})
    do("trust --yes", f"run {key} --list", f"test {key}")
    do(f"update {key}", f"abandon {key}", f"restore {key}", label="of the large diff")
    do("worktree list", f"worktree clean {key}")
    do(f"merge {key} --unapproved", f"revert {key}", label="of the large diff")


_PROJECT = '[[test]]\nname = "unit"\ncommand = "true"\n'


def _tickets(do):
    root = do.towline.root
    write_files(root, {"a.txt": "A file", "in.csv": "title,body\nOne,Text\n"})
    key = do(f"ticket add First --attach {root}/a.txt --json")["key"]
    do.each("ticket", f"show {key}", f"edit {key} --label bug", f"move {key} ready")
    do.each("ticket", f"comment {key} Hello", f"comments {key}", f"download {key} a.txt --to -")
    do.each("ticket", f"delete {key}", f"undelete {key}", "labels", "graph")
    do.each("ticket", f"import {root}/in.csv", f"export {root}/out.csv --force", "list")
    do("ticket list --json", label="--json")
    do("ticket list --stage in_progress", label="--stage in_progress")
    do(f"ticket search {WORDS[0]}")
    do(f"ticket search {WORDS[0]}", label="in all projects", cwd=root)
    good, bad, old = (one["key"] for one in do("ticket list --shelf proposed --json"))
    do.each("ticket", f"accept {good}", f"reject {bad}", f"duplicate {old} APP-1", "retry APP-11")
    do("project list", "project show APP", "project overview", "usage --days 365")
    do("ps", "events", "events --ticket APP-1", "conversations")
    item = next(one for one in do("inbox --json") if one["title"] == "Ship it?")
    do(f"answer {item['id']} yes")
    do.each("watches", "add APP-40", "list", "remove APP-40")
    do.each("note", "add --todo Call", "list", "show 1", "edit 1 --text Ring", "done 1", "delete 1")
    do(f"project add {make_repository(root / 'new')} --key NEW", "project new Plans --key PLAN")
    do(f"project init {root}/new --yes", f"adopt {_with_a_template(root / 'new')} --dry-run")


def _with_a_template(repository):
    write_files(repository, {".pu/templates/audit.md": "Audit it"})
    return repository


def _documents(do):
    root = do.towline.root
    write_files(root, {"plan.md": "# Plan\n\nWe ship on Monday.\n", "notes/a.md": "# A\n"})
    key = do("doc add Plan --text Monday --json")["key"]
    do.each("doc", "list", f"list {WORDS[3000]}", f"import {root}/plan.md", f"show {key}")
    do.each("doc", f"edit {key} --file {root}/plan.md --base 1", f"append {key} Later")
    do.each("doc", f"export {key} --to -", f"rename {key} Plans", f"link {key} APP-1")
    do.each("doc", f"unlink {key} APP-1", f"history {key}", f"restore {key} 1")
    do.each("doc", f"comment {key} Why", f"comments {key}", f"resolve {key} 1")
    do(f"doc admit {key} {do(f'doc show {key} --json')['revision']}")
    do.each("doc", f"delete {key}", f"erase {key}", f"folder {root}/notes --project NEW")
    key = do("sheet add Costs --json")["key"]
    do.each("sheet", f"set {key} A1 Disk 3", f"append {key} Lamp 4", f"show {key}")
    do.each("sheet", f"chart {key} A1:B2", f"export {key} --csv --to -", f"clear {key} A2")


def _work(do):
    towline = do.towline
    key, raced, slow, phased = (towline.add_ticket() for _ in range(4))
    do(f"start {key}", f"wait {key} --for review", f"diff {key}", f"rewind {key} 1")
    do(f"review comment {key} {key}.txt:1 Why", f"review send {key} --not-to-agent")
    commit(towline.root / "app", {"later.txt": "The base moves on"})
    do(f"update {key}", f"abandon {key}", f"restore {key}", f"merge {key} --unapproved")
    do(f"revert {key}", f"race {raced} quick quick")
    towline.reach(f"{raced}@1", "review")
    do(f"compare {raced}", f"keep {raced}@1", f"start {slow} --agent patient --mode terminal")
    towline.reach(slow, "working")
    do.each("grid", f"set {slow}", f"add {raced}", "show", f"focus {slow}", f"close {slow}")
    do("grid reset", f"send {slow} --keys y", f"suspend {slow}", f"resume {slow}", f"stop {slow}")
    do(f"worktree delete {slow}")
    first, second = (do("spawn Look --json")["key"] for _ in range(2))
    for one in (first, second):
        towline.reach(one, "review")
    do.each("session", "list", f"to-ticket {first}", f"clean {second}")
    playbook = do("playbook list --json")[0]["name"]
    do(f"playbook show {playbook}", f"ticket edit {phased} --playbook {playbook}")
    do(f"advance {phased} plan")


def _workflows(do):
    root = do.towline.root
    write_files(root, {"nap.toml": NAP, "hooked.toml": NAP.replace("on.manual", "on.webhook")})
    do.each("workflow", f"check {root}/nap.toml", f"save {root}/hooked.toml --enable")
    do.each("workflow", "webhook nap", f"save {root}/nap.toml", "list", "show nap", "history nap")
    do.each("workflow", "disable nap", "enable nap", "set nap", "dry-run nap", "runs thank")
    run = do("workflow run nap --no-wait --json")["id"]
    do.each("workflow", f"steps {run}", f"cancel {run}", "restore nap 1", "remove nap")
    fails = NAP.replace("flow.sleep", "flow.fail").replace("time", "message")
    files = {f".towline/workflows/{n}.toml": fails.replace('"nap"', f'"{n}"', 1) for n in "ab"}
    write_files(root / "app", files)
    do("workflow sync")
    until(lambda: do.towline.api.get("workflows/APP.b").is_success)
    do.each("workflow", "accept a 1", "reject b 1")
    run = do("workflow run a --no-wait --json")["id"]
    until(lambda: do.towline.get(f"workflow-runs/{run}")["state"] == "failed")
    built_in = do.towline.get("workflows/storage")["document"]
    do.towline.api.put("workflows/storage", json={"document": built_in | {"title": "Tidy"}})
    do.each("workflow", f"retry {run}", "reset storage")


def _definitions(do):
    kinds = {
        "template": "--body Audit",
        "agent-def": "--agent quick --prompt Audit",
        "swarm": "--roster one",
        "schedule": "--start-at 2040-01-01T00:00 --prompt Tidy --agent quick",
        "trigger": "--on agent_idle --inject More",
    }
    key = do.towline.work_on("touch some.txt")
    for kind, options in kinds.items():
        do.each(kind, f"create one {options}", "list", "show one")
        if kind in ("schedule", "trigger"):
            do.each(kind, "disable one", "enable one")
        do(f"{kind} run one {key if kind == 'trigger' else ''}")
    for kind in reversed(kinds):
        do(f"{kind} delete one")


def _settings(do):
    do.each("persona", "add Scribe", "list", "show scribe", "edit scribe --description Writes")
    do.each("persona", "history scribe", "restore scribe 1", "remove scribe")
    do.each("persona", "edit qa --description Tests", "reset qa")
    do.each("mcp", "add notes serve", "list", "show notes", "set notes a=ask", "remove notes")
    do.each("skills", *(f"{verb} --agent claude" for verb in ("install", "list", "remove")))
    do("secret set KEY", input="a made-up value")
    do("secret list", "secret remove KEY", "mcp only", "instructions", "approvals", "agent list")
    do("tool list", """tool call read_ticket '{"key": "APP-1"}'""", "pm journal", "pm actions")
    do.each("notify", "show", "set ready=off", "quiet 22:00-07:00")
    do("forge list", "integration list", "integration show jira", "backup list", "remote status")
    do("api tickets/APP-1", "completion bash", "token", "open --print", "doctor")


def _people(do):
    code = do("team invite --json")["url"].partition("#")[2]
    do.towline.post("sign-in/join", code=code, name="Mate")
    do.each("runner", "list", "share Mate", "unshare Mate", "resume")
    do.each("team", "list", "invitations", "set Mate --role viewer", "devices", "providers")
    do.each("team", "audit", "retention", "remove Mate")
    do(f"runner remove {do.towline.get('runners')[1]['id']}")

"""The measures of the API, agents and processes. Each gives a figure for each product."""

import json
import statistics
import time

from tests.bench.figures import await_quiet
from tests.bench.peers import stand_in
from tests.bench.peers.field import in_turns
from tests.support.waiting import until

SMALL = 100


def board_by_api(field):
    boards = field.boards(field.large)

    def read(product):
        product.read_board(boards[product][0])
        return product.http.took_ms

    return in_turns(field.having("read_board"), read, rounds=5, seconds=0.3)


def board_size(field):
    boards = field.boards(field.large)
    return {p: len(p.read_board(boards[p][0])) / 1000 for p in field.having("read_board")}


def create(field):
    boards = field.boards(field.large)

    def add(product):
        product.create(boards[product][0])
        return product.http.took_ms

    return in_turns(field.having("create"), add, rounds=5, seconds=0.15)


def start(field, files=20, rounds=11, warm=False):
    products = field.having("warm_up" if warm else "start")
    projects = field.new_projects(products, files)

    def begin(product):
        project, stamp = projects[product], product.scratch.root / stand_in.STAMP
        ticket = product.create(project)
        if warm:
            product.warm_up(project)
        stamp.unlink(missing_ok=True)
        await_quiet()
        product.http.connect()
        began = time.time()
        product.start(project, ticket)
        return (float(_text_of(stamp)) - began) * 1000

    return in_turns(products, begin, rounds)


def warm_start(field):
    return start(field, warm=True)


def hook(field):
    projects = field.new_projects(field.having("start_with_hooks"))

    def run(product):
        root, project = product.scratch.root, projects[product]
        (root / stand_in.HOOKS_WANTED).touch()
        product.start_with_hooks(project, product.create(project))
        samples = json.loads(_text_of(root / stand_in.HOOKS_TIMED))
        (root / stand_in.HOOKS_WANTED).unlink()
        return statistics.median(samples)

    return in_turns(list(projects), run, rounds=1)


def launch(field):
    field.stop()

    def run(product):
        took = product.launch()
        product.stop()
        return took

    return in_turns(field.products, run, rounds=5)


def idle_memory(field):
    """One at a time, or two Python programs would halve each other's share of their libraries."""
    boards, readers = field.boards(SMALL), field.having("read_board")
    field.stop()

    def weigh(product):
        product.launch()
        if product in readers:
            product.read_board(boards[product][0])
        time.sleep(3)
        total = sum(process.memory_full_info().pss for process in product.scratch.processes())
        product.stop()
        return total / 2**20

    return in_turns(field.products, weigh, rounds=1)


def _text_of(file):
    """Asking the server meanwhile would take a core from it."""
    return until(lambda: file.exists() and file.read_text(), timeout=120)

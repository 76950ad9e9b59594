"""The products of one run, their data, and taking samples of them in turns."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from tests.bench.figures import await_quiet
from tests.support.repos import make_repository


def repository_of(files, path):
    tree = {f"src/{n % 100}/{n}.txt": f"line of file {n}\n" * 40 for n in range(files)}
    return make_repository(path, tree)


class Field:
    def __init__(self, products, large, bare=None):
        self.products, self.large, self.bare = products, large, bare
        self._boards, self._projects = {}, 0

    def having(self, method):
        """Those that have it, running."""
        found = [product for product in self.products if hasattr(product, method)]
        for product in found:
            if not product.server:
                product.launch()
        return found

    def new_projects(self, products, files=20):
        self._projects += 1
        name = f"P{self._projects}"
        return {p: p.add_project(repository_of(files, p.scratch.root / name)) for p in products}

    def boards(self, tickets):
        """For each product, a project with that many tickets, and the first of them."""
        if tickets not in self._boards:
            projects = self.new_projects(self.having("fill"))
            with ThreadPoolExecutor() as pool:
                filled = pool.map(lambda p: (projects[p], p.fill(projects[p], tickets)), projects)
            self._boards[tickets] = dict(zip(projects, filled, strict=True))
        return self._boards[tickets]

    def stop(self):
        for product in self.products:
            product.stop()


def in_turns(products, sample, rounds, seconds=0):
    """Each product's median. A turn is one sample, or as many as begin within `seconds`."""
    samples = {product: [] for product in products}
    for _ in range(rounds):
        for product in products:
            await_quiet()
            until = time.monotonic() + seconds
            samples[product].append(sample(product))
            while time.monotonic() < until:
                samples[product].append(sample(product))
    return {product: statistics.median(taken) for product, taken in samples.items()}

"""Contracts for import-linter. Imports inside functions and under TYPE_CHECKING count too."""

from graphlib import CycleError, TopologicalSorter

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, output


class NoCycles(Contract):
    def check(self, graph: ImportGraph, verbose: bool) -> ContractCheck:
        imports = {one: graph.find_modules_directly_imported_by(one) for one in graph.modules}
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"cycle": error.args[1][::-1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check: ContractCheck) -> None:
        output.print_error("\n  imports ".join(check.metadata["cycle"]))


class ProtocolOnly(Contract):
    """A `forbidden` contract would have to list every feature, and would miss a new one."""

    def check(self, graph: ImportGraph, verbose: bool) -> ContractCheck:
        allowed = ("towline.protocol.", "towline_cli.", "towline_infra.", "towline_runner.")
        found = sorted(
            f"{importer} imports {imported}"
            for importer in graph.modules
            if importer.startswith(("towline_cli", "towline_runner"))
            for imported in graph.find_modules_directly_imported_by(importer)
            if imported.startswith("towline") and not f"{imported}.".startswith(allowed)
        )
        return ContractCheck(kept=not found, metadata={"found": found})

    def render_broken_contract(self, check: ContractCheck) -> None:
        output.print_error("\n".join(check.metadata["found"]))

"""The files of a checkout that are read into workflows, and those whose author has vouched."""

import json
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from towline.definitions.library import Library
from towline.errors import Invalid
from towline.protocol.definitions import DefinitionFile
from towline.protocol.recipe_files import Found
from towline.protocol.recipes import Trigger, workflow_name
from towline.store.records import DAY, Record, Ref
from towline.store.transaction import Transaction
from towline.workflows.check import Written
from towline.workflows.proposals import source_digest
from towline.workflows.recipes.documents import document_for


class Source(NamedTuple):
    file: DefinitionFile
    name: str
    """Serves if its document gives none."""
    written: Written
    problem: str

    @property
    def digest(self) -> str:
        text = self.written if isinstance(self.written, str) else json.dumps(self.written)
        return source_digest(self.problem or text)

    @property
    def is_recipe(self) -> bool:
        return self.file.kind != "workflow"


class Vouch(Record):
    """A person has written this through Towline, so it needs no acceptance when it is read."""

    kind = "workflow_vouch"

    id: str
    by: str

    @property
    def ref(self) -> Ref[Vouch]:
        return Vouch.at(self.id)


def sources_in(library: Library) -> dict[str, Source]:
    """By their paths. A git gate is among them only while it is faulty, to be told of."""
    own = (file for file in library.files if file.kind == "workflow")
    recipes = (*library.each("schedule"), *library.each("trigger"))
    sources = [
        *(Source(file, _name_of(file), file.text, file.problem) for file in own),
        *(_of_recipe(library, found) for found in recipes if not is_git_gate(found)),
    ]
    return {source.file.path: source for source in sources}


def is_own_schedule(file: DefinitionFile) -> bool:
    """Its workflow is its owner's alone. A trigger's is not, since it steers the team's agents."""
    return (file.kind, file.scope) == ("schedule", "user")


def is_git_gate(found: Found) -> bool:
    return isinstance(found.recipe, Trigger) and found.recipe.on != "agent_idle"


def vouch_for(tx: Transaction, place: str, digest: str, by: str) -> None:
    """`place` is a project's key or, for a file in the user's folder, their runner's id."""
    new = Vouch(id=f"{place} {digest}", by=by)
    vouch = tx.get(new.ref) or new
    vouch.by, vouch.expires_at = by, tx.now + DAY
    tx.put(vouch)


def voucher_of(tx: Transaction, project: str, runner: str, source: Source) -> str | None:
    places = [project, runner] if source.file.scope == "user" else [project]
    found = filter(None, (tx.get(Vouch.at(f"{place} {source.digest}")) for place in places))
    return next((vouch.by for vouch in found), None)


def _of_recipe(library: Library, found: Found) -> Source:
    name = workflow_name(found.file.kind, found.name)
    try:
        return Source(found.file, name, document_for(library, found, {}), "")
    except Invalid as error:
        return Source(found.file, name, "", str(error))


def _name_of(file: DefinitionFile) -> str:
    return re.sub(r"[\s_.]+", "-", PurePosixPath(file.name).stem.lower())

"""Connecting the team to an integration, and taking it into use. Credentials are tried first."""

from pydantic import Field, JsonValue, ValidationError

from towline.accounts.audit import audit
from towline.errors import Invalid, WrongState
from towline.extensions.calling import calling, with_fields
from towline.extensions.connections import CONNECTIONS, Connection, clear_failure, find_connection
from towline.extensions.registry import load
from towline.inbox.items import close_item
from towline.integrations.chats.interface import Chat
from towline.integrations.chats.linking import begin_link, unlink
from towline.integrations.views import (
    IntegrationView,
    describe_integration,
    fields_of,
    project_fields_of,
)
from towline.notifications.channels import add_at_integration
from towline.projects.records import find_project
from towline.protocol.faults import fault_in
from towline.services import Services
from towline.store.records import new_id
from towline.store.store import Store
from towline.store.tasks import Wake
from towline.store.transaction import Transaction
from towline.views import Input, Label, Name
from towline.workflows.catalog import get_workflow
from towline.workflows.document import Document
from towline.workflows.edits import NewRevision, WorkflowEdit, edit_workflow, save_workflow
from towline.workflows.operations import topic_of
from towline.workflows.problems import no_such


class Credentials(Input):
    values: dict[Name, str] = Field(max_length=50)
    """By the names of its fields. Secrets are given each time, so no old one goes to a new host."""


class IntegrationEdit(Input):
    enabled: bool | None = None
    poll_seconds: float | None = Field(None, ge=0.1, le=3600)


class ProjectUse(Input):
    inputs: dict[Name, JsonValue] = Field({}, max_length=50)


class Recipient(Input):
    address: Label


def connect(services: Services, store: Store, name: str, given: Credentials) -> IntegrationView:
    values = _checked(name, given.values)
    with with_fields(services, store, name, values) as live:
        account, title = " ".join(live.account().split())[:200], live.title
    secrets = [one.name for one in fields_of(type(live)) if one.is_secret and one.name in values]
    sealed = {field: services.vault.seal(store.team, values.pop(field)) for field in secrets}

    def keep(tx: Transaction) -> IntegrationView:
        new = Connection(
            name=name,
            title=title,
            id=new_id(),
            values=values,
            sealed_secrets=sealed,
            account=account,
        )
        if old := tx.get(CONNECTIONS[name]):
            clear_failure(tx, old)
            new.poll_seconds = old.poll_seconds
        tx.put(new)
        return _changed(tx, name, f"Connected {title} as {account}")

    return store.transact(keep)


def check_connection(services: Services, store: Store, name: str) -> IntegrationView:
    with calling(services, store, name, even_if_refused=True) as live:
        live.account()
    store.transact(lambda tx: tx.emit(Wake(topic=topic_of(name))))
    return describe_integration(store, name)


def edit_connection(tx: Transaction, name: str, edit: IntegrationEdit) -> IntegrationView:
    connection = find_connection(tx, name)
    connection.poll_seconds = edit.poll_seconds or connection.poll_seconds
    if edit.enabled is not None and edit.enabled != connection.enabled:
        connection.enabled = edit.enabled
        clear_failure(tx, connection)
    tx.put(connection)
    deed = {None: "Set the pace of", True: "Turned on", False: "Turned off"}[edit.enabled]
    return _changed(tx, name, f"{deed} {connection.title}")


def disconnect(tx: Transaction, name: str) -> IntegrationView:
    """The credentials are forgotten here. Only the service can revoke them."""
    connection = find_connection(tx, name)
    view = _changed(tx, name, f"Disconnected {connection.title}")
    close_item(tx, connection.item or "none")
    tx.delete(connection)
    return view.model_copy(update={"connection": None, "reach": None})


def use_in_project(tx: Transaction, name: str, key: str, use: ProjectUse) -> IntegrationView:
    """The project gets its workflow, as an ordinary one. One that it has keeps its edits."""
    title, project = find_connection(tx, name).title, find_project(tx, key).key
    if (written := load(name).workflow(name)) is None:
        raise WrongState(f"{title} serves all projects, and needs no setting in any.")
    if (known := get_workflow(tx, project, name)) is None or known.removed:
        # A document must hold as it stands, so what it cannot do without becomes its default.
        for field in project_fields_of(Document.model_validate(written)):
            if not (value := use.inputs.get(field.name)):
                raise Invalid(f"{field.label} is needed, as {field.name}. {field.help}".strip())
            written["inputs"][field.name]["default"] = value
        save_workflow(tx, f"{project}.{name}", NewRevision(document=written))
    edit_workflow(tx, f"{project}.{name}", WorkflowEdit(enabled=True, inputs=use.inputs))
    return describe_integration(tx, name)


def reach(services: Services, store: Store, name: str, to: Recipient) -> IntegrationView:
    """Gives the caller a channel. Where they can answer too, they first prove that it is theirs."""
    with calling(services, store, name) as live:
        if not live.recipient:
            raise WrongState(f"{live.title} sends no notifications.")
        if isinstance(live, Chat):
            begin_link(live, to.address)
        else:
            store.transact(
                lambda tx: add_at_integration(tx, services, name, live.title, to.address)
            )
    return describe_integration(store, name)


def stop_reaching(tx: Transaction, name: str) -> IntegrationView:
    unlink(tx, name, tx.actor or "nobody")
    audit(tx, f"Stopped notifications to {find_connection(tx, name).title}")
    return describe_integration(tx, name)


def _checked(name: str, given: dict[str, str]) -> dict[str, str]:
    labels = {one.name: one.label for one in fields_of(load(name))}
    if unknown := sorted(given.keys() - labels.keys()):
        raise Invalid(no_such("field", unknown[0], labels))
    try:
        form = load(name).form.model_validate({k: v for k, v in given.items() if v.strip()})
    except ValidationError as error:
        fault = error.errors()[0]
        label = labels.get(str(next(iter(fault["loc"]), "")), "It")
        raise Invalid(f"{fault_in(fault, label)}.") from None
    return {field: str(value) for field, value in form.model_dump(mode="json").items() if value}


def _changed(tx: Transaction, name: str, deed: str) -> IntegrationView:
    audit(tx, deed)
    tx.emit(Wake(topic=topic_of(name)))
    return describe_integration(tx, name)

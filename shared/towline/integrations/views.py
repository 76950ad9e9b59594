"""Each integration as Settings and the CLI draw it: all that it declares, and how it stands."""

import inspect

from towline.errors import NotFound, WrongState
from towline.extensions.connections import CONNECTIONS, Connection
from towline.extensions.interface import Declared
from towline.extensions.registry import installed, load
from towline.integrations.chats.interface import Chat
from towline.integrations.chats.records import lines_of
from towline.notifications.channels import channels_of
from towline.store.reader import Reader
from towline.tools.integrations import tools_of
from towline.views import View
from towline.workflows.document import Document
from towline.workflows.operations import kinds_of
from towline.workflows.records import namesakes_of, workflows_of


class FormField(View):
    name: str
    label: str
    help: str
    example: str = ""
    is_needed: bool
    is_secret: bool = False


class IntegrationConnection(View):
    account: str
    values: dict[str, str]
    """Without its secrets."""
    enabled: bool
    poll_seconds: float
    problem: str
    is_refused: bool
    waits_until: float


class Reach(View):
    """How the caller is reached through it."""

    channel: str | None
    code: str | None = None
    """Until they have sent this from that account, it is not linked."""
    problem: str | None = None


class IntegrationView(View):
    name: str
    title: str
    help: str = ""
    broken: str = ""
    """Why it cannot be loaded."""
    fields: list[FormField] = []
    nodes: list[str] = []
    triggers: list[str] = []
    tools: list[str] = []
    recipient: str = ""
    """What a person enters to be reached through it. Empty if it reaches nobody."""
    converses: bool = False
    """Whether they can answer the Inbox and talk to their PM there."""
    project_fields: list[FormField] | None = None
    """What a project's use of it needs. Null if it has no workflow for projects."""
    projects: list[str] = []
    """Those that have its workflow, which has its name."""
    connection: IntegrationConnection | None = None
    reach: Reach | None = None


def list_integrations(reader: Reader) -> list[IntegrationView]:
    """With those that are connected and no longer installed, so that they can be removed."""
    names = {*installed(), *(one.name for one in reader.each(CONNECTIONS))}
    return [describe_integration(reader, name) for name in sorted(names)]


def describe_integration(reader: Reader, name: str) -> IntegrationView:
    connection = reader.get(CONNECTIONS[name])
    try:
        view = _declaration(name, load(name))
    except (NotFound, WrongState) as error:
        if connection is None and name not in installed():
            raise
        broken = str(error) if name in installed() else "It is no longer installed."
        view = IntegrationView(name=name, title=name, broken=broken)
    if connection:
        view.connection, view.reach = (
            IntegrationConnection.of(connection),
            _reach(reader, connection),
        )
    if view.project_fields is not None:
        found = reader.get_many(
            workflows_of(one.project)[name] for one in reader.each(namesakes_of(name))
        )
        view.projects = sorted(one.project for one in found if one.project and not one.removed)
    return view


def fields_of(declared: Declared) -> list[FormField]:
    schema = declared.form.model_json_schema()
    return [
        FormField(
            name=name,
            label=one["title"],
            help=one.get("description", ""),
            example=next(iter(one.get("examples", ())), ""),
            is_needed=name in schema.get("required", ()),
            is_secret=any(way.get("format") == "password" for way in (one, *one.get("anyOf", ()))),
        )
        for name, one in schema["properties"].items()
    ]


def project_fields_of(document: Document) -> list[FormField]:
    """The inputs that have no default."""
    return [
        FormField(name=name, label=one.label or name, help=one.help, is_needed=one.default is None)
        for name, one in document.inputs.items()
        if one.default is None
    ]


def _declaration(name: str, declared: Declared) -> IntegrationView:
    kinds, workflow = kinds_of(name), declared.workflow(name)
    return IntegrationView(
        name=name,
        title=declared.title,
        help=" ".join(inspect.cleandoc(declared.__doc__ or "").split()),
        fields=fields_of(declared),
        nodes=[kind for kind, one in kinds.items() if one.run],
        triggers=[kind for kind, one in kinds.items() if not one.run],
        tools=[tool.name for tool in tools_of(name)],
        recipient=declared.recipient,
        converses=issubclass(declared, Chat),
        project_fields=project_fields_of(Document.model_validate(workflow)) if workflow else None,
    )


def _reach(reader: Reader, connection: Connection) -> Reach | None:
    user = reader.actor or "nobody"
    line = reader.get(lines_of(connection.name)[user])
    if line and line.code:
        return Reach(channel=None, code=line.code, problem=line.problem or None)
    for channel in reader.each(channels_of(user)):
        if channel.integration == connection.name:
            return Reach(channel=channel.id, problem=(line and line.problem) or channel.problem)
    return None

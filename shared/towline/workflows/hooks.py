"""A workflow's webhook: its address, its secret, and the runs that its calls start."""

import secrets

from towline.errors import WrongState
from towline.hook_calls import payload_of
from towline.services import Services, Site
from towline.signatures import new_signing_secret
from towline.store.reader import Reader
from towline.store.transaction import Transaction
from towline.views import View
from towline.workflows.catalog import actor_for, document_of, find_workflow, get_workflow
from towline.workflows.deliveries import PATH, Hook, HookCalled
from towline.workflows.edits import commit_change
from towline.workflows.nodes.on.webhook import Delivered
from towline.workflows.source import data_in
from towline.workflows.starting import Cause, start_unless_capped
from towline.workflows.triggers import is_wanted, settings_of, telling_of_faults


class WebhookView(View):
    url: str | None = None
    """None until a secret has been made."""
    secret: str | None = None
    """Only in the answer that makes it."""
    secret_made_at: float | None = None
    called_at: float | None = None


def describe_hook(reader: Reader, site: Site, workflow_id: str) -> WebhookView:
    if (hook_id := find_workflow(reader, workflow_id).hook) is None:
        return WebhookView()
    return WebhookView.of(dict(reader.require(Hook.at(hook_id)), url=f"{site.url}{PATH}{hook_id}"))


def renew_secret(tx: Transaction, services: Services, workflow_id: str) -> WebhookView:
    """Whoever has the secret starts runs, so from now on those have this person's rights."""
    workflow, secret = find_workflow(tx, workflow_id), new_signing_secret()
    if not any(document_of(tx, workflow).of_kind("on.webhook")):
        raise WrongState(f"{workflow.id} has no on.webhook trigger.")
    workflow.hook = workflow.hook or secrets.token_hex(16)
    old = tx.get(Hook.at(workflow.hook))
    hook = Hook(
        id=workflow.hook,
        team=tx.team,
        project=workflow.project,
        workflow=workflow.name,
        sealed_secret=services.vault.seal(tx.team, secret),
        secret_made_at=tx.now,
        called_at=old.called_at if old else None,
    )
    tx.put(hook)
    commit_change(tx, workflow, "Made a new webhook secret for")
    return describe_hook(tx, services.site, workflow_id).model_copy(update={"secret": secret})


def start_from_hook(tx: Transaction, called: HookCalled) -> None:
    workflow = get_workflow(tx, called.project, called.workflow)
    if not (workflow and workflow.enabled):
        return
    document, delivered = document_of(tx, workflow), _delivered(called, tx.read_text(called.body))
    facts, summary = delivered.model_dump(), f"Webhook {delivered.event}".strip()
    for node, _ in document.of_kind("on.webhook"):
        with telling_of_faults(tx, workflow, node):
            if is_wanted(
                tx, workflow, document, settings_of(workflow, document, node).where, facts
            ):
                cause = Cause(node, facts, summary, actor_for(workflow, None))
                start_unless_capped(tx, workflow, cause)
                return


def _delivered(called: HookCalled, text: str) -> Delivered:
    data = data_in(payload_of(text))
    named = data.get("type") if isinstance(data, dict) else None
    event = called.event or (named if isinstance(named, str) else "")
    return Delivered(
        id=called.delivery,
        event=" ".join(event[:100].split()),
        data=data,
        text=text if data is None else "",
    )

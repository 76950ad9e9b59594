"""What a runner calls."""

from towline.attempts.phases import record_artifact
from towline.attempts.reports import read_ahead, record_attempt_report
from towline.attempts.roll_call import record_lost_ledger
from towline.definitions.listings import record_definitions
from towline.documents.reports import record_folder_report
from towline.mcp_servers.checks import record_check
from towline.projects.add_project import record_inspection
from towline.protocol.commands import CommandPage
from towline.protocol.presence import Heartbeat, HeartbeatAnswer
from towline.protocol.reports import ReportBatch, ReportReceipt, Upload, UploadRequest
from towline.pulls.pushing import record_push
from towline.review.checkpoints import record_checkpoint
from towline.review.landing import record_conflicts, record_revert
from towline.review.overlap import record_footprint
from towline.review.policy import record_proof
from towline.review.questions import record_answer
from towline.review.readings import record_reading
from towline.runners import presence, uploads
from towline.runners.intake import record_reports
from towline.runners.mailbox import acknowledge, has_commands, waiting_commands
from towline.runs.records import record_runs
from towline.tools.waits import record_errand_done
from towline.trust.questions import record_trust
from towline.workflows.outcomes import record_action
from towline.workspaces.conversations import record_conversations
from towline.workspaces.files import record_files
from towline.workspaces.warm import warm_wishes
from towline.workspaces.worktrees import record_measurement
from towline_functions.api.calls import After, RunnerCall
from towline_functions.api.routing import feature_router

router = feature_router("link", "/runner")

_RECORDERS = (
    acknowledge,
    record_trust,
    record_runs,
    record_inspection,
    record_attempt_report,
    record_lost_ledger,
    record_reading,
    record_answer,
    record_checkpoint,
    record_footprint,
    record_revert,
    record_conflicts,
    record_push,
    record_proof,
    record_errand_done,
    record_check,
    record_files,
    record_measurement,
    record_conversations,
    record_definitions,
    record_folder_report,
    record_action,
    record_artifact,
)


@router.get("/commands")
def list_commands(call: RunnerCall, after: After = None) -> CommandPage:
    """Every command that the calling runner has not yet reported done."""
    page = waiting_commands(call.store, call.runner, after)
    page.owner = call.caller.user
    return page


@router.post("/reports")
def send_reports(call: RunnerCall, body: ReportBatch) -> ReportReceipt:
    return record_reports(call.store, call.runner, body, _RECORDERS, read_ahead)


@router.post("/uploads", status_code=201)
def offer_upload(call: RunnerCall, body: UploadRequest) -> Upload:
    """Get an address for a batch that is larger than the pace allows in a request."""
    return uploads.offer_upload(call.services, call.caller.team, call.runner, body)


@router.post("/uploads/{upload}")
def send_uploaded_reports(call: RunnerCall, upload: str) -> ReportReceipt:
    batch = uploads.uploaded_batch(call.services, call.caller.team, call.runner, upload)
    return record_reports(call.store, call.runner, batch, _RECORDERS, read_ahead)


@router.post("/heartbeat")
def send_heartbeat(call: RunnerCall, body: Heartbeat) -> HeartbeatAnswer:
    call.store.transact(lambda tx: presence.record_heartbeat(tx, call.runner, body))
    waiting = has_commands(call.store, call.runner)
    warm = warm_wishes(call.store, call.runner)
    return HeartbeatAnswer(pace=call.services.pace, has_commands=waiting, warm=warm)


@router.post("/goodbye", status_code=204)
def say_goodbye(call: RunnerCall) -> None:
    call.store.transact(lambda tx: presence.mark_offline(tx, call.runner))

"""What handles each event.

A handler that lies apart from its event is named, so that only a tick with such a task imports it.
"""

from towline.accounts.teams import RightsChanged, drop_devices
from towline.attempts.news import AttemptFinished, Halted, TurnEnded
from towline.attempts.roll_call import RollCallDue, call_the_roll
from towline.background.run_tasks import (
    OnDemand,
    Subscriber,
    Subscription,
    Work,
    act_on_stuck_task,
)
from towline.definitions.listings import DefinitionsChanged
from towline.documents.news import ErasureDue, GistsDue
from towline.extensions.tasks import ChatDue, OperationDue, TriggerDue
from towline.forges.views import ForgeChanged
from towline.inbox.answers import HoldEnded, ItemAnswered, end_hold, finish_answer
from towline.notes.tasks import NoteDue
from towline.notifications import announce, outbox
from towline.pickup import holds
from towline.pm.tasks import Allowed, JournalOverdue
from towline.projects.settings import ProjectChanged
from towline.pulls import polling
from towline.pulls.hooks import ForgeCalled
from towline.pulls.records import PullDue
from towline.repositories import watching
from towline.retention import forgetting
from towline.retention.setting import RetentionDue
from towline.review.overlap import FootprintsChanged, compare_footprints
from towline.runners.mailbox import CommandGone, delete_command_text
from towline.runners.presence import LeaseDue, on_lease_due
from towline.store.tasks import Wake
from towline.tickets.dependencies import WaitsOutdated, on_ticket_moved, on_waits_outdated
from towline.tickets.exchange.steps import ImportDue, continue_import
from towline.tickets.index import DigestsDue, make_digests
from towline.tickets.news import TicketMoved
from towline.watches import bursts
from towline.workflows import dispatch, forge_calls
from towline.workflows.deliveries import HookCalled
from towline.workflows.events import NEWS
from towline.workflows.nodes.pm.update import UpdatesDue
from towline.workflows.requests import RequestDue, send_request
from towline.workflows.runs import RunDue, RunStands
from towline.workflows.schedules import ScheduleDue, run_schedule

SUBSCRIPTIONS: list[Subscriber] = [
    Subscription(LeaseDue, on_lease_due),
    Subscription(TicketMoved, on_ticket_moved),
    Subscription(WaitsOutdated, on_waits_outdated),
    Subscription(RollCallDue, call_the_roll),
    Subscription(ImportDue, continue_import),
    Subscription(DigestsDue, make_digests),
    Subscription(FootprintsChanged, compare_footprints),
    Subscription(RightsChanged, drop_devices),
    Subscription(RightsChanged, OnDemand("towline.accounts.invitations:drop_invitations")),
    Subscription(RightsChanged, OnDemand("towline.runners.pairing:remove_runners_of")),
    Subscription(ItemAnswered, OnDemand("towline.attempts.answers:act_on_answer")),
    Subscription(ItemAnswered, OnDemand("towline.pulls.merging:merge_on_answer")),
    Subscription(ItemAnswered, OnDemand("towline.pulls.remarks:act_on_admission")),
    Subscription(ItemAnswered, OnDemand("towline.trust.questions:act_on_trust")),
    Subscription(ItemAnswered, OnDemand("towline.tickets.proposals:act_on_proposal")),
    Subscription(ItemAnswered, OnDemand("towline.tools.waits:pass_answer_on")),
    Subscription(ItemAnswered, act_on_stuck_task),
    Subscription(ItemAnswered, OnDemand("towline.workflows.control:act_on_failure")),
    Subscription(ItemAnswered, OnDemand("towline.workflows.proposals:act_on_workflow_proposal")),
    Subscription(ItemAnswered, OnDemand("towline.tools.allowing:act_on_deed")),
    Subscription(ItemAnswered, OnDemand("towline.notes.notes:act_on_reminder")),
    Subscription(ItemAnswered, finish_answer),
    Subscription(HoldEnded, end_hold),
    Subscription(announce.ForEveryone, announce.tell_everyone),
    Subscription(announce.ForOne, announce.tell_one),
    Subscription(announce.QuietEnded, announce.summarise),
    Subscription(outbox.DeliveryDue, outbox.follow_up),
    *(Subscription(news, dispatch.on_news) for news in NEWS),
    Subscription(dispatch.MoreProjects, dispatch.tell_projects),
    Subscription(dispatch.Triggered, dispatch.start_triggered),
    Subscription(Wake, dispatch.on_wake),
    Subscription(dispatch.MoreWaiters, dispatch.wake_more),
    Subscription(ScheduleDue, run_schedule),
    Subscription(HookCalled, OnDemand("towline.workflows.hooks:start_from_hook")),
    Subscription(DefinitionsChanged, OnDemand("towline.workflows.files:judge_files")),
    Subscription(AttemptFinished, OnDemand("towline.workflows.steering:end_with_attempt")),
    Subscription(ProjectChanged, holds.clear_unless_on),
    Subscription(holds.MoreToClear, holds.clear_unless_on),
    Subscription(AttemptFinished, OnDemand("towline.pulls.ending:end_with_attempt")),
    Subscription(TurnEnded, OnDemand("towline.pulls.ending:look_after_turn")),
    Subscription(ForgeCalled, OnDemand("towline.pulls.hooking:read_what_is_named")),
    Subscription(ForgeChanged, polling.look_again_on_sign_in),
    Subscription(polling.LooksDue, polling.look_at_each),
    Work(polling.PollDue, polling.poll),
    Work(PullDue, OnDemand("towline.pulls.following:follow")),
    Subscription(ProjectChanged, forge_calls.mind_watch),
    Subscription(ForgeChanged, forge_calls.mind_watches),
    Subscription(forge_calls.WatchesDue, forge_calls.mind_watches),
    Subscription(ForgeCalled, watching.look_on_webhook),
    Work(watching.WatchDue, watching.look),
    Work(forge_calls.CallDue, forge_calls.make_call),
    Subscription(NoteDue, OnDemand("towline.notes.notes:remind")),
    *(Subscription(news, bursts.hear_news) for news in bursts.WATCHED),
    Subscription(RunStands, bursts.hear_of_run),
    Subscription(bursts.Happened, bursts.gather),
    Subscription(bursts.BurstOver, bursts.tell),
    Subscription(TurnEnded, OnDemand("towline.pm.conversation:finish_after_journal")),
    Subscription(Halted, OnDemand("towline.pm.conversation:finish_after_journal")),
    Subscription(JournalOverdue, OnDemand("towline.pm.conversation:finish_after_journal")),
    Subscription(UpdatesDue, OnDemand("towline.pm.telling:send_updates")),
    Subscription(GistsDue, OnDemand("towline.documents.index:make_gists")),
    Work(ErasureDue, OnDemand("towline.documents.erasing:erase_rest")),
    Work(Allowed, OnDemand("towline.tools.allowing:carry_out")),
    Work(OperationDue, OnDemand("towline.workflows.operations:perform")),
    Work(TriggerDue, OnDemand("towline.workflows.polls:poll")),
    Work(ChatDue, OnDemand("towline.integrations.chats.listening:listen")),
    Subscription(AttemptFinished, forgetting.note_end),
    Work(RetentionDue, forgetting.forget_next),
    Work(CommandGone, delete_command_text),
    Work(RunDue, OnDemand("towline.workflows.engine:drive")),
    Work(RequestDue, send_request),
]

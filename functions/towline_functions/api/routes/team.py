from towline.accounts import devices, invitations, providers, teams, users
from towline.accounts.audit import AuditView, read_audit_log
from towline.accounts.devices import DeviceView
from towline.accounts.identities import CALLBACK_PATH
from towline.accounts.invitations import InvitationLink, InvitationView
from towline.accounts.providers import ProviderView
from towline.accounts.users import UserView
from towline.retention import setting
from towline.retention.setting import RetentionView
from towline.store.holds import HOLD, refusal_for
from towline.views import Page, View
from towline_functions.api.calls import After, OwnerCall, ViewerCall
from towline_functions.api.routing import feature_router

router = feature_router("team")


class Me(View):
    team: str
    user: UserView
    device: str | None
    notice: str | None
    is_importing: bool
    """Nothing can be changed until that is finished, as the notice says."""
    site_url: str
    callback_url: str
    """What to register with a sign-in provider."""


@router.get("/me")
def get_me(call: ViewerCall) -> Me:
    url, hold = call.services.site.url, call.store.get(HOLD)
    importing = str(refusal_for(hold)) if hold and hold.reason == "import" else None
    return Me(
        team=call.caller.team,
        user=UserView.of(users.acting_user(call.store)),
        device=call.caller.device,
        notice=importing or call.services.site.notice,
        is_importing=bool(importing),
        site_url=call.services.site.shared_url,
        callback_url=url + CALLBACK_PATH,
    )


@router.get("/users")
def list_users(call: ViewerCall) -> list[UserView]:
    """The team's people, past ones included."""
    return users.list_users(call.store)


@router.patch("/users/{user}")
def edit_user(call: ViewerCall, user: str, body: teams.UserEdit) -> UserView:
    """Anyone may change their own name. The rest is for owners."""
    return call.change(lambda tx: teams.edit_user(tx, user, body))


@router.delete("/users/{user}")
def remove_user(call: ViewerCall, user: str) -> UserView:
    """Leave or, as an owner, remove someone. Their tokens, sockets and runners go too."""
    return call.change(lambda tx: teams.remove_user(tx, user))


@router.get("/users/{user}/devices")
def list_devices(call: ViewerCall, user: str, after: After = None) -> Page[DeviceView]:
    """One's own browsers, command lines and tokens or, for an owner, anyone's."""
    return devices.list_devices(call.store, user, after)


@router.delete("/users/{user}/devices/{device}")
def revoke_device(call: ViewerCall, user: str, device: str) -> DeviceView:
    """Its token stops working, and its sockets are closed."""
    return call.change(lambda tx: devices.revoke_device(tx, user, device))


@router.get("/invitations")
def list_invitations(call: OwnerCall, after: After = None) -> Page[InvitationView]:
    return invitations.list_invitations(call.store, after)


@router.post("/invitations", status_code=201)
def invite(call: OwnerCall, body: invitations.NewInvitation) -> InvitationLink:
    """Make a link that lets one person join, within 7 days. It is shown only this once."""
    return call.store.transact(
        lambda tx: invitations.invite(tx, call.services.site.shared_url, body)
    )


@router.delete("/invitations/{invitation}")
def revoke_invitation(call: OwnerCall, invitation: str) -> InvitationView:
    return call.change(lambda tx: invitations.revoke_invitation(tx, invitation))


@router.post("/providers", status_code=201)
def add_provider(call: OwnerCall, body: providers.NewProvider) -> ProviderView:
    """Let the team sign in with GitHub or an OpenID Connect provider."""
    return call.change(lambda tx: providers.add_provider(tx, call.services, body))


@router.delete("/providers/{provider}")
def remove_provider(call: OwnerCall, provider: str) -> ProviderView:
    return call.change(lambda tx: providers.remove_provider(tx, provider))


@router.get("/retention")
def get_retention(call: ViewerCall) -> RetentionView:
    return RetentionView.of(setting.retention_of(call.store))


@router.put("/retention")
def set_retention(call: OwnerCall, body: setting.RetentionEdit) -> RetentionView:
    """What is older is deleted for good, beginning in an hour."""
    return call.change(lambda tx: setting.change_retention(tx, body))


@router.get("/audit")
def get_audit_log(call: OwnerCall, after: After = None) -> Page[AuditView]:
    """Newest first."""
    return read_audit_log(call.store, after)

"""The device flow (RFC 8628), and the renewal of the tokens that it gives."""

from typing import Any, NamedTuple

import httpx2

from towline.forges.client import Away, LoginRefused
from towline.forges.connections import Connection
from towline.forges.flavours import flavour_of
from towline.forges.forge import DeviceFlow
from towline.protocol.forges import ForgeKind

_SECONDS = 8
_NOT_YET = ("authorization_pending", "slow_down")


class Grant(NamedTuple):
    token: str
    refresh_token: str | None


def flow_of(kind: ForgeKind) -> DeviceFlow:
    if (flow := flavour_of(kind).device_flow) is None:
        raise LoginRefused(f"{flavour_of(kind).label} has no device flow. Give a token.")
    return flow


def ask_for_code(http: httpx2.Client, kind: ForgeKind, url: str, client_id: str) -> dict[str, Any]:
    flow = flow_of(kind)
    answer = _post(http, url + flow.code_path, client_id=client_id, scope=flow.scope)
    if "device_code" not in answer:
        raise _refusal(answer)
    return answer


def claim(http: httpx2.Client, kind: ForgeKind, url: str, client_id: str, code: str) -> Grant | str:
    """Until the person has agreed, it gives the forge's word for why not."""
    form = {"grant_type": "urn:ietf:params:oauth:grant-type:device_code", "device_code": code}
    answer = _post(http, url + flow_of(kind).token_path, client_id=client_id, **form)
    if answer.get("error") in _NOT_YET:
        return str(answer["error"])
    if "access_token" not in answer:
        raise _refusal(answer)
    return Grant(answer["access_token"], answer.get("refresh_token"))


def refresh(http: httpx2.Client, connection: Connection, refresh_token: str) -> Grant | None:
    form = {"grant_type": "refresh_token", "refresh_token": refresh_token}
    url = connection.url + flow_of(connection.forge).token_path
    answer = _post(http, url, client_id=connection.client_id or "", **form)
    if "access_token" not in answer:
        return None
    return Grant(answer["access_token"], answer.get("refresh_token", refresh_token))


def _post(http: httpx2.Client, url: str, **form: str) -> dict[str, Any]:
    """GitHub gives its refusals with the status 200, and GitLab with 400."""
    try:
        response = http.post(
            url, data=form, headers={"Accept": "application/json"}, timeout=_SECONDS
        )
        if response.is_server_error or response.status_code == 429:
            response.raise_for_status()
        return dict(response.json())
    except (httpx2.HTTPError, ValueError, TypeError) as error:
        raise Away(f"{httpx2.URL(url).host} did not answer the sign-in: {error}") from error


def _refusal(answer: dict[str, Any]) -> LoginRefused:
    said = answer.get("error_description") or answer.get("error") or "no reason given"
    return LoginRefused(f"The sign-in was refused: {str(said)[:300]}")

"""Chat and mail, through Apprise."""

import logging
from typing import TYPE_CHECKING

from towline.errors import Invalid
from towline.notifications.notes import Note, Undelivered
from towline.outside import check_host, guarded
from towline.services import Site

if TYPE_CHECKING:
    from apprise import NotifyBase

# Others of Apprise's services act on the server's own machine, or as its own AWS role.
SCHEMES = (
    *("discord", "gchat", "gotify", "gotifys", "json", "jsons", "mailto", "mailtos", "matrix"),
    *("matrixs", "mmost", "mmosts", "ntfy", "ntfys", "pover", "rocket", "rockets", "signal"),
    *("signals", "slack", "tgram", "workflow", "workflows", "zulip"),
)
# These have Apprise read the server's files, or call further hosts.
_REFUSED_OPTIONS = {"template", "pgp", "pgpkey", "pgpprv", "pgppub", "wkd", "redirect"}
_TIMEOUT_SECONDS = 8


def describe(url: str, site: Site) -> str:
    return str(_service(url, site).service_name)


def send(url: str, site: Site, note: Note) -> None:
    from apprise import Apprise, NotifyFormat

    service = _service(url, site)
    # Someone else may have written a ticket's title, and "@everyone" in it must call nobody.
    title, body = (t.replace("@", "@\N{ZERO WIDTH SPACE}") for t in (note.title, note.body))
    with (
        guarded(reaches_private=site.reaches_private),
        Apprise(service).notify(
            f"{body}\n{site.shared_url}{note.path}",
            title,
            body_format=NotifyFormat.TEXT,
            timeout=_TIMEOUT_SECONDS,
        ) as result,
    ):
        if not result:
            said = [entry.message for entry in result.logs()]
            raise Undelivered(said[0][:300] if said else f"{service.service_name} did not take it.")


def _service(url: str, site: Site) -> NotifyBase:
    from apprise import Apprise, AppriseAsset
    from apprise.plugins import url_to_dict

    # What it logs of a URL that it cannot read would hold the token.
    logging.getLogger("apprise").propagate = False
    parts = url_to_dict(url) or {}
    if parts.get("schema") not in SCHEMES:
        raise Invalid(f"That is not an Apprise URL for any of: {', '.join(SCHEMES)}.")
    if refused := _REFUSED_OPTIONS.intersection(parts.get("qsd", {})):
        raise Invalid(f"The option {min(refused)} is not supported.")
    asset = AppriseAsset(app_id="Towline", app_desc="Towline", http_redirects=False)
    if (service := Apprise.instantiate(parts, asset=asset)) is None:
        raise Invalid(f"That is not a complete {parts['schema']}:// URL.")
    for host in filter(None, (parts.get("host"), parts.get("smtp_host"))):
        check_host(site, host)
    return service

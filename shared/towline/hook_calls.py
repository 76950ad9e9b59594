"""What the webhooks of forges and of workflows have in common."""

from urllib.parse import unquote_plus

from towline.errors import NotFound
from towline.services import Services
from towline.store.records import DIRECTORY, Record
from towline.views import View

UNKNOWN = "There is no such webhook."


class Receipt(View):
    repeat: bool
    """It was taken before, and sets nothing going now."""


def find_hook[R: Record](services: Services, kind: type[R], hook_id: str) -> R:
    if not (hook_id.isalnum() and len(hook_id) <= 64):
        raise NotFound(UNKNOWN)
    return services.store(DIRECTORY).require(kind.at(hook_id), UNKNOWN)


def payload_of(text: str) -> str:
    """Unless told otherwise, GitHub sends its JSON as the one field of a form."""
    return unquote_plus(text.removeprefix("payload=")) if text.startswith("payload=") else text

"""Answers a call under /hooks/, with no web framework, so that the function starts fast."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from towline.errors import NotFound, TooOften, TowlineError
from towline.hook_calls import Receipt
from towline.pulls import hooks
from towline.services import Services
from towline.workflows import deliveries
from towline_functions.statuses import status_of

Receiver = Callable[[Services, str, Mapping[str, str], bytes], Receipt]
RECEIVERS: dict[str, Receiver] = {deliveries.PATH: deliveries.receive} | dict.fromkeys(
    hooks.PATHS, hooks.receive
)
"""By the path that comes before a hook's id."""


class Answer(NamedTuple):
    content: str
    status: int
    headers: dict[str, str]


def answer(
    services: Services, method: str, path: str, headers: Mapping[str, str], body: bytes
) -> Answer:
    hook, sent = path.rpartition("/")[2], {"content-type": "application/json"}
    try:
        if method != "POST" or (receive := RECEIVERS.get(path.removesuffix(hook))) is None:
            raise NotFound("There is no such webhook, or this is not a POST.")
        return Answer(receive(services, hook, headers, body).model_dump_json(), 202, sent)
    except TowlineError as error:
        sent |= {"retry-after": "60"} if isinstance(error, TooOften) else {}
        return Answer(error.failure.model_dump_json(exclude={"files"}), status_of(error), sent)

"""An agent's open requests, as its session's state lists them."""

import time

from towline.protocol.reports import AgentRequest
from towline_runner.agents.events import Asked
from towline_runner.secrets.cutting import clean, one_line
from towline_runner.sessions.records import AgentRecord, OpenRequest

_DETAIL_CHARACTERS = 12_000
_RULE_CHARACTERS = 2000
_OPTIONS = 10


def open_request(record: AgentRecord, asked: Asked) -> None:
    record.requests_made += 1
    action, number = asked.action, str(record.requests_made)
    rule = action.rule if action.rule and len(action.rule) <= _RULE_CHARACTERS else None
    record.open_requests[number] = OpenRequest(
        asked_as=asked.request, rule=rule, asked_at=time.time()
    )
    record.state.requests.append(
        AgentRequest(
            id=number,
            kind=asked.kind,
            title=one_line(action.title),
            detail=clean(_in_full(asked), _DETAIL_CHARACTERS),
            format=action.format,
            options=[one_line(option) for option in asked.options[:_OPTIONS]],
            repeatable=rule is not None,
        )
    )


def close_request(record: AgentRecord, asked_as: str) -> AgentRequest | None:
    for request in record.state.requests:
        if record.open_requests[request.id].asked_as == asked_as:
            record.state.requests.remove(request)
            del record.open_requests[request.id]
            return request
    return None


def close_requests(record: AgentRecord) -> None:
    record.state.requests, record.open_requests = [], {}


def _in_full(asked: Asked) -> str:
    """A question that is too long for a title is repeated in its detail."""
    action = asked.action
    is_cut = asked.kind == "question" and one_line(action.title) != action.title
    return f"{action.title}\n\n{action.detail}" if is_cut else action.detail

"""A workflow's request with secrets, and its call to an MCP server's tool."""

import json
import shlex

from towline.protocol.actions import CallTool, ToolAnswered
from towline.protocol.http import MAX_ANSWER_BYTES, HttpAnswer, HttpRequest, NotAnswered, send
from towline.protocol.tools import ServerChecked
from towline_runner.actions.job import Job
from towline_runner.calling import is_on_this_machine
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of
from towline_runner.secrets.cutting import clean
from towline_runner.tools.servers import claims_of
from towline_runner.trust.claims import Claim
from towline_runner.workshop.lines import load_library

_SCOPE = "Secrets in workflows"


async def send_request(job: Job, request: HttpRequest) -> HttpAnswer:
    """Trust binds each secret to the host that it goes to, whichever workflow sends it."""
    import httpx2

    if not request.secrets:
        raise Refusal("no_secret", "A runner sends only the requests that name a secret.")
    secret = await job.secrets(request.secrets)
    try:
        url = httpx2.URL(request.address(secret))
    except httpx2.InvalidURL as error:
        raise Refusal("bad_address", f"The address is not valid: {error}") from error
    if url.scheme not in ("http", "https") or not url.host:
        raise Refusal("bad_address", "The address does not begin with http:// or https://.")
    origin = f"{url.scheme}://{url.netloc.decode()}"
    # Another name in Host would have a shared front pass the secret on to someone else.
    goes = [("goes to", job.shop.redactor.text(origin))]
    goes += [
        ("as host", str(value)) for name, value in request.headers.items() if name.lower() == "host"
    ]
    await job.until_trusted([Claim.of(_SCOPE, name, goes) for name in request.secrets])
    job.begin()
    try:
        return await send(request, secret, direct=is_on_this_machine(origin))
    except NotAnswered as error:
        raise Refusal("not_answered", str(error)) from error


async def call_tool(job: Job, call: CallTool) -> ToolAnswered:
    await load_library()
    from towline_runner.tools.upstream import reach_once, text_of

    shop, server = job.shop, call.server
    if server.rule_for(call.tool) == "block":
        raise Refusal("tool_blocked", f'The team has blocked "{call.tool[:60]}" of {server.name}.')
    goes = [("goes to", server.url or shlex.join(server.command)), ("tool", call.tool)]
    secret = await job.secrets(names := call.arguments.secrets)
    await job.until_trusted([*claims_of(server), *(Claim.of(_SCOPE, name, goes) for name in names)])
    job.begin()
    try:
        async with reach_once(shop, server, job.session) as upstream:
            result = await upstream.call(call.tool, json.loads(call.arguments.fill_json(secret)))
    except Refusal as refusal:
        if refusal.code in ("server_failed", "sign_in_needed"):
            shop.ledger.report(None, ServerChecked(server=server.name, problem=failure_of(refusal)))
        raise
    structured = "" if result.structured_content is None else json.dumps(result.structured_content)
    return ToolAnswered(
        is_error=bool(result.is_error),
        text=clean(text_of(result), MAX_ANSWER_BYTES // 2),
        structured=structured if len(structured) <= MAX_ANSWER_BYTES else "",
    )

"""Tries one of the team's MCP servers, and signs this machine in to it or out."""

import secrets

from mcp.client.oauth import OAuthError, PreRegistrationRequiredError
from starlette.responses import PlainTextResponse, Response

from towline.protocol.tools import CheckServer, ListedTool, ServerChecked, ServerSpec
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of
from towline_runner.secrets.cutting import one_line
from towline_runner.tools.oauth import OWNER, auth_of, oauth_app, signs_in
from towline_runner.tools.upstream import SignInNeeded, reach_once
from towline_runner.workshop.lines import SignIn
from towline_runner.workshop.shop import Workshop


async def check_server(shop: Workshop, order: CheckServer, by: str | None) -> ServerChecked:
    spec = order.server
    if by != shop.owner:
        raise Refusal("not_the_owner", "Only this machine's owner can do that here.")
    if order.action != "test" and not signs_in(spec):
        raise Refusal("no_sign_in", f"{spec.name} has its credentials in its settings.")
    try:
        if order.action == "sign_out":
            await auth_of(await oauth_app(shop, spec), spec).delete_tokens()
        seen, refusal = await _look_at(shop, spec)
        if order.action == "sign_in" and isinstance(refusal, SignInNeeded):
            app = await oauth_app(shop, spec)
            asked = await auth_of(app, spec).start_authorization(
                refusal.challenge, session_id=OWNER
            )
            shop.lines.signing_in[spec.name] = SignIn(spec, app, asked.state)
            seen.sign_in_url = asked.url
    except PreRegistrationRequiredError as error:
        raise Refusal(
            "client_id_needed",
            f"{error.issuer} does not let clients register themselves. Register one there with the "
            f"redirect address {error.redirect_uri}, and give {spec.name} its client id.",
        ) from error
    except OAuthError as error:
        raise Refusal("sign_in_failed", f"The sign-in to {spec.name} failed: {error}") from error
    return seen


async def finish_sign_in(shop: Workshop, sign_in: SignIn, url: str) -> Response:
    """The page that the authorization server sends the browser back to."""
    spec = sign_in.spec
    try:
        await sign_in.app.finish_authorization(url, user_id=OWNER, session_id=OWNER)
    except OAuthError as error:
        problem = failure_of(Refusal("sign_in_failed", f"The sign-in failed: {error}"))
        shop.ledger.report(None, ServerChecked(server=spec.name, problem=problem))
        return PlainTextResponse(problem.message, 400)
    shop.ledger.report(None, (await _look_at(shop, spec))[0])
    return PlainTextResponse(f"Towline is signed in to {spec.name}. You can close this tab.")


async def _look_at(shop: Workshop, spec: ServerSpec) -> tuple[ServerChecked, Refusal | None]:
    try:
        async with reach_once(shop, spec, f"check-{secrets.token_hex(8)}") as upstream:
            tools = await upstream.tools()
    except Refusal as refusal:
        return ServerChecked(server=spec.name, problem=failure_of(refusal)), refusal
    listed = [ListedTool(name=t.name, description=one_line(t.description or "")) for t in tools]
    tokens = signs_in(spec) and await auth_of(await oauth_app(shop, spec), spec).get_tokens()
    return ServerChecked(server=spec.name, tools=listed, signed_in=bool(tokens)), None

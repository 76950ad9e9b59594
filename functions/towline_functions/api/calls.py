"""What a route is given: the caller, and a store bound to the caller's team."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import BaseModel

from towline.accounts.credentials import Caller, Holder
from towline.accounts.strangers import count_beginning
from towline.accounts.users import Role, check_role
from towline.errors import Forbidden
from towline.protocol import PROTOCOL_HEADER
from towline.runners.presence import check_protocol
from towline.services import Services
from towline.store.receipts import once
from towline.store.store import Store
from towline.store.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Call:
    request: Request
    services: Services
    caller: Caller
    store: Store
    idempotency_key: str | None
    fingerprint: bytes

    def change[A: BaseModel](self, use_case: Callable[[Transaction], A]) -> A:
        """Run a use case, or give its first answer again if this request is a repeat."""
        if (key := self.idempotency_key) is None:
            return self.store.transact(use_case)
        answer_type: type[A] = self.request.scope["route"].response_model
        return self.store.transact(
            lambda tx: once(tx, key, self.fingerprint, answer_type, use_case)
        )

    @property
    def holder(self) -> Holder:
        return Holder.model_validate(self.caller.model_dump())

    @property
    def runner(self) -> str:
        if self.caller.runner is None:
            raise Forbidden("Only a runner may call this.")
        return self.caller.runner


# These are async, and read the request by hand, to spare each call a hop to another thread.
async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


def _counted(request: Request) -> Services:
    services: Services = request.app.state.services
    count_beginning(services, request.client.host if request.client else "unknown")
    return services


async def _any_call(request: Request) -> Call:
    services = await _services(request)
    caller: Caller = request.scope["towline.caller"]
    if caller.runner:
        check_protocol(request.headers.get(PROTOCOL_HEADER))
    key = request.headers.get("idempotency-key") or None
    route = f"{request.method} {request.scope['path']}\n".encode()
    fingerprint = route + await request.body() if key else b""
    team, user = caller.team, caller.user
    store = services.store(team) if caller.runner else services.store_for_request(team, user)
    return Call(request, services, caller, store, key, fingerprint)


def _user_call(least: Role) -> Callable[[Request], Awaitable[Call]]:
    async def admit(request: Request) -> Call:
        if request.scope["towline.caller"].runner:
            raise Forbidden("A runner's token reaches only the runner's own routes.")
        call = await _any_call(request)
        check_role(call.caller.role, least)
        return call

    return admit


async def _runner_call(request: Request) -> Call:
    call = await _any_call(request)
    _ = call.runner
    return call


Public = Annotated[Services, Depends(_services)]
Beginning = Annotated[Services, Depends(_counted)]
"""Public, and stores something."""
AnyCall = Annotated[Call, Depends(_any_call)]
ViewerCall = Annotated[Call, Depends(_user_call("viewer"))]
MemberCall = Annotated[Call, Depends(_user_call("member"))]
OwnerCall = Annotated[Call, Depends(_user_call("owner"))]
RunnerCall = Annotated[Call, Depends(_runner_call)]
After = Annotated[str | None, Query(max_length=250, description="The last page's `next`.")]

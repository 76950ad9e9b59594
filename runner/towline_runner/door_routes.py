"""What lies behind the door. This module is loaded only when the door opens."""

from starlette.routing import BaseRoute

from towline_runner.terminals.entrance import terminal_route
from towline_runner.terminals.visits import Visits
from towline_runner.tools.door import mcp_routes
from towline_runner.workshop.shop import Workshop


def routes(shop: Workshop, visits: Visits) -> list[BaseRoute]:
    return [
        *mcp_routes(shop),
        terminal_route(visits),
    ]

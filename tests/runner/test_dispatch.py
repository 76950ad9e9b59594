from typing import get_args

from towline.protocol.commands import Order, Start
from towline_runner.dispatch import HANDLERS


def test_every_order_has_a_handler():
    assert set(get_args(get_args(Order)[0])) == {Start, *HANDLERS}

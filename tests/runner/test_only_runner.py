import pytest

from towline_runner import main
from towline_runner.errors import Refusal
from towline_runner.home import Home


def test_a_second_runner_is_refused_until_the_first_has_gone(tmp_path, monkeypatch):
    monkeypatch.setattr(main, "_HANDOVER_SECONDS", 0)
    (home := Home(tmp_path)).create()

    with (
        main._only_runner(home),
        pytest.raises(Refusal, match="already working"),
        main._only_runner(home),
    ):
        pass
    with main._only_runner(home):
        pass

# ruff: noqa: F811 - the imported fixture is also a parameter

from tests.runner.test_last_word import machine  # noqa: F401


def test_nudges_share_one_turn_with_a_task_that_still_waits(machine):
    async def story():
        # With no keeper, the first message's launch never begins, and all the others wait.
        for text in ("First", "Second"):
            assert await machine.refusal("send", text=text) is None
        assert await machine.refusal("assign", brief="Build it") is None
        for text in ("Go on", "Do go on"):
            assert await machine.refusal("send", text=text, is_nudge=True) is None
        return [message.text for message in machine.attempt.session.record.waiting]

    assert machine.run(story) == ["Build it\n\nGo on\n\nDo go on", "Second"]

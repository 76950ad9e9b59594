from towline.protocol.presence import Watched
from towline_runner.workshop.drafts import Drafts


def sent(drafts):
    return [(delta.offset, delta.text) for delta in drafts.unsent()]


def test_text_that_piles_up_behind_a_slow_socket_goes_in_few_frames_that_fit():
    drafts = Drafts()
    drafts.extend("s", 1, "🚢")
    assert sent(drafts) == [(0, "🚢")]
    for _ in range(5000):
        drafts.extend("s", 1, "\1")
    frames = list(drafts.unsent())
    assert [(frame.offset, len(frame.text)) for frame in frames] == [(1, 4000), (4001, 1000)]
    assert max(len(frame.model_dump_json().encode()) for frame in frames) < 32_000


def test_nothing_is_sent_unwatched_and_a_new_watcher_gets_the_reply_from_its_start():
    drafts = Drafts()
    drafts.extend("s", 1, "Hel")
    sent(drafts)
    drafts.hear(Watched(session="s", watched=False))
    drafts.extend("s", 1, "lo")
    assert sent(drafts) == []
    drafts.hear(Watched(session="s", watched=True))
    drafts.hear(Watched(session="s", watched=False))  # Sent earlier, and overtaken.
    assert sent(drafts) == [(0, "Hello")]


def test_a_finished_reply_is_not_sent_again_after_a_reconnect():
    drafts = Drafts()
    drafts.extend("s", 1, "Done")
    drafts.finish("s")
    drafts.extend("s", 2, "Next")
    sent(drafts)
    drafts.rewind_all()
    assert sent(drafts) == [(0, "Next")]

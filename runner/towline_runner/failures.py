"""How any error is told to a person, or to the log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from towline.protocol.base import Failure
from towline_runner.errors import Refusal
from towline_runner.ledger.ledger import LedgerError
from towline_runner.secrets.cutting import clean

log = logging.getLogger(__name__)
_MESSAGE_CHARACTERS = 4000
_FILES_NAMED = 100


def failure_of(error: Exception) -> Failure:
    if not isinstance(error, Refusal):
        log.warning("Unexpected error", exc_info=error)
        error = Refusal("runner_error", f"The runner failed: {type(error).__name__}: {error}")
    return Failure(
        code=error.code,
        message=clean(error.message, _MESSAGE_CHARACTERS),
        files=[clean(path, 300) for path in error.files[:_FILES_NAMED]],
    )


@contextmanager
def unasked(what: str) -> Iterator[None]:
    """For work that nobody waits for. Whoever asks for the same is told why it fails."""
    try:
        yield
    except LedgerError:
        raise
    except Exception as error:
        log.info("%s: %s", what, failure_of(error).message)

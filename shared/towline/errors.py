"""Every error that a caller can be told about. The code is stable; the message is for people."""

from towline.protocol.base import Failure

_LONGEST_MESSAGE = 8000


class TowlineError(Exception):
    code = "error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        if len(message) > _LONGEST_MESSAGE:  # It quotes some input.
            message = f"{message[: _LONGEST_MESSAGE // 2]}…{message[-_LONGEST_MESSAGE // 4 :]}"
        message = message.encode(errors="replace").decode()
        super().__init__(message)
        self.failure = Failure(code=code or self.code, message=message)


class Invalid(TowlineError):
    code = "invalid"


class Unauthorized(TowlineError):
    code = "unauthorized"


class Forbidden(TowlineError):
    code = "forbidden"


class NotFound(TowlineError):
    code = "not_found"


class BlobMissing(NotFound):
    code = "blob_missing"

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is missing from the server's files. A backup may have it.")


class WrongState(TowlineError):
    """The request is well formed, but cannot be met as things stand."""

    code = "wrong_state"


class TooLarge(TowlineError):
    code = "too_large"


class TooOften(TowlineError):
    code = "too_often"


class Upstream(TowlineError):
    """An outside service failed or refused."""

    code = "upstream"


class Busy(TowlineError):
    """Nothing was changed, and the same request may succeed shortly."""

    code = "busy"


class DiskFull(Busy):
    code = "disk_full"

    def __init__(self) -> None:
        super().__init__("The server's disk is full, so nothing was changed. Free some space.")


class BlobsInUse(Busy):
    code = "export_under_way"

    def __init__(self) -> None:
        super().__init__("Nothing is deleted while the team is being exported. Try again shortly.")


class Damaged(Busy):
    """The fault is the store's, and no verdict on what was asked."""

    code = "database_damaged"

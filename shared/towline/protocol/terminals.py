"""What passes between a terminal's viewer and its runner, through the relay or the runner's door.

The relay may lose, repeat or reorder frames. So each side numbers its own from 1, hears how far
the other has got, and sends again what is missing.
"""

from typing import Annotated, Literal

from pydantic import Field

from towline.protocol.base import Failure, Model

MAX_KEYS_CHARACTERS = 4_000
INPUT_WINDOW = 16
"""How many inputs a viewer may have sent that the runner has not heard."""
PING_SECONDS = 15


class TerminalSize(Model):
    rows: int = Field(ge=2, le=500)
    columns: int = Field(ge=2, le=1000)


class OpenTerminal(Model):
    """A socket's first frame. From then on it carries this terminal, and nothing else."""

    type: Literal["open"] = "open"
    session: str = Field(pattern=r"^[\w-]{1,64}$")
    size: TerminalSize | None = None
    direct: bool = False
    """Asks for the door, as the viewer may be on the runner's machine."""


class TerminalInput(Model):
    type: Literal["input"] = "input"
    number: int
    keys: str = Field(default="", max_length=MAX_KEYS_CHARACTERS)
    size: TerminalSize | None = None


class TerminalAck(Model):
    """Also the answer to a ping, on the socket that brought it."""

    type: Literal["ack"] = "ack"
    drawn: int


class TerminalOutput(Model):
    type: Literal["output"] = "output"
    number: int = 0
    heard: int = 0
    fresh: bool = False
    """Reset the terminal first."""
    size: TerminalSize | None = None
    """The program's size from here on."""
    text: str = ""
    live: bool | None = None
    """Whether, after this text, a program is running. None if that has not changed."""


class TerminalPing(Model):
    type: Literal["ping"] = "ping"
    heard: int


class DoorOffer(Model):
    """Good for one socket. The true door opens with this same frame, which no other could know."""

    type: Literal["door"] = "door"
    url: str = Field(max_length=200, pattern=r"^ws://127\.0\.0\.1:\d+/terminal\?ticket=[\w-]+$")
    proof: str


class TerminalRefused(Model):
    type: Literal["refused"] = "refused"
    failure: Failure


ViewerFrame = Annotated[OpenTerminal | TerminalInput | TerminalAck, Field(discriminator="type")]
TerminalFrame = Annotated[
    TerminalOutput | TerminalPing | DoorOffer | TerminalRefused, Field(discriminator="type")
]


class FromViewer(Model):
    type: Literal["from_viewer"] = "from_viewer"
    viewer: str
    user: str | None
    frame: ViewerFrame | None
    """None when the viewer has left, or may no longer watch."""


class ToViewer(Model):
    type: Literal["to_viewer"] = "to_viewer"
    viewer: str = Field(min_length=1, max_length=200)
    frame: TerminalFrame


class InOrder[T]:
    """Gives out numbered frames once each, in order."""

    def __init__(self, window: int) -> None:
        self.through = 0
        self._window = window
        self._early: dict[int, T] = {}

    def take(self, number: int, frame: T) -> list[T]:
        if self.through < number <= self.through + self._window:
            self._early[number] = frame
        ready = []
        while self.through + 1 in self._early:
            self.through += 1
            ready.append(self._early.pop(self.through))
        return ready

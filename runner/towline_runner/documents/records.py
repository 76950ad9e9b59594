from towline.protocol.base import Model


class KnownFile(Model):
    """As the server was last told of it."""

    stamp: str
    digest: str | None
    """None for one that could not be read."""
    images: list[str] = []
    """The files that it shows."""


class WatchedFolder(Model):
    project: str
    path: str
    files: dict[str, KnownFile] = {}
    problem: str = ""
    is_new: bool = True
    """Until every file has been reported once."""

    def forget_stamps(self) -> None:
        """Each file is reported anew, which has the server send what could not be written."""
        for known in self.files.values():
            known.stamp = ""

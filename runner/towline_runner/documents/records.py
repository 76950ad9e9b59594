from towline.protocol.base import Model
from towline.protocol.documents import MAX_FOLDER_FILES


class KnownFile(Model):
    """As the server was last told of it."""

    stamp: str
    digest: str | None
    """None for one that could not be read."""
    images: list[str] = []
    """The files that it shows."""
    mode: int | None = None


class WatchedFolder(Model):
    project: str
    path: str
    files: dict[str, KnownFile] = {}
    modes_of_deleted: dict[str, int] = {}
    """Of the files that went last, oldest first."""
    problem: str = ""
    is_new: bool = True
    """Until every file has been reported once."""

    def know(self, name: str, now: KnownFile | None) -> None:
        before = self.files.pop(name, None)
        if now:
            self.files[name] = now
            self.modes_of_deleted.pop(name, None)
        elif before and before.mode is not None:
            latest = [*self.modes_of_deleted.items(), (name, before.mode)][-MAX_FOLDER_FILES:]
            self.modes_of_deleted = dict(latest)

    def forget_stamps(self) -> None:
        """Each file is reported anew, which has the server send what could not be written."""
        for known in self.files.values():
            known.stamp = ""

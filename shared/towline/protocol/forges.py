"""The kinds of forge. Each is a file in `forges/flavours/`."""

from typing import Literal, get_args

ForgeKind = Literal["github", "gitlab", "gitea"]
FORGE_KINDS: tuple[ForgeKind, ...] = get_args(ForgeKind)

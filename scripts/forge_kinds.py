"""Prints what the web app needs to know of each kind of forge."""

import json

from towline.forges.flavours import flavour_of
from towline.protocol.forges import FORGE_KINDS

flavours = {kind: flavour_of(kind) for kind in FORGE_KINDS}
kinds = {
    kind: one.sign_in._asdict() | {"hasDeviceFlow": one.device_flow is not None}
    for kind, one in flavours.items()
}
print("// `make types` writes this file.")
print(f"export const FORGE_KINDS = {json.dumps(kinds, indent=2)} as const;")

from towline.store.cache import Cache
from towline.tickets import runs, settled


def forget_the_index():
    """As after a launch."""
    for module in (runs, settled):
        module._cache = Cache(module._CACHED_BYTES)

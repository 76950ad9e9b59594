from towline.documents import index
from towline.store import gists, stamps
from towline.store.cache import Cache
from towline.tickets import runs


def forget_the_index():
    """As after a launch."""
    for module in (runs, gists):
        module._cache = Cache(module._CACHED_BYTES)
    stamps._files = Cache(stamps._CACHED_BYTES)
    index._words = Cache(index._CACHED_WORDS_BYTES)
    index._entries = Cache(index._CACHED_ENTRIES_BYTES)

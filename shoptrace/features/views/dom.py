"""The structure of a page: runs of tags with their SimHash (paper, 4.2.3), and names in markup."""

from collections.abc import Collection, Sequence

import numpy as np
from xxhash import xxh3_128_digest

from shoptrace.pages.elements import Elements

SHINGLE = 5  # tags
SIMHASH_BITS = 256  # with the usual 64, results swing with the choice of the hash function


def markup_names(elements: Elements) -> list[str]:
    """The distinct classes and ids, as in `.price` and `#menu`."""
    ids = [f"#{name}" for name in set(elements.values("id")) if name]
    return [f".{name}" for name in elements.classes()] + ids


def shingles_of(tags: Sequence[str]) -> list[str]:
    """The distinct runs of tags. Counted runs would measure the size of the catalogue."""
    runs = set(zip(*(tags[start:] for start in range(SHINGLE)), strict=False))
    return list(map(" ".join, runs))


def shingle_hash(shingle: bytes) -> bytes:
    return xxh3_128_digest(shingle) + xxh3_128_digest(shingle, 1)


def simhash(shingles: Collection[str]) -> int | None:
    """Charikar's fingerprint: each bit is the majority vote of the shingles' hashes."""
    if not shingles:
        return None
    hashes = b"".join(map(shingle_hash, map(str.encode, shingles)))
    bits = np.unpackbits(np.frombuffer(hashes, np.uint8)).reshape(-1, SIMHASH_BITS)
    votes = bits.sum(axis=0, dtype=np.int32)
    return int.from_bytes(np.packbits(2 * votes > len(shingles)).tobytes())

"""Choosing from sequences."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

T = TypeVar("T")


def round_robin(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each, then the second of each, and so on."""
    return (one for one in chain.from_iterable(zip_longest(*sources)) if one is not None)


def both_ends(items: Sequence[T], most: int) -> Sequence[T]:
    """Of too many, as of a page's links, half from the top and half from the foot."""
    return [*items[: most // 2], *items[-most // 2 :]] if len(items) > most else items

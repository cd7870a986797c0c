"""The paper's method (section 4): one feature, eight linkages cut at k, and CCC."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import sparse

from shoptrace import clustering  # its linkages load on first use, as the default method needs none
from shoptrace.basics.errors import InputError
from shoptrace.constraints import Constraints
from shoptrace.constraints.closure import Floats, Ints
from shoptrace.features.views.dom import SIMHASH_BITS
from shoptrace.features.views.header import HEIGHTS, unpack_histograms
from shoptrace.features.views.tokens import Tokens, View, unpack, views_of
from shoptrace.records import Features

MOST_SHOPS = 3_000


def has_feature(features: Features, name: str) -> bool:
    if name in _POLICIES:
        return len(_sentences(features, name)) > 0
    return (features.simhash if name == "dom" else features.header_histograms) is not None


def distance_matrix(features: Sequence[Features], name: str) -> Floats:
    """Square, from 0 to 1. A shop that lacks the feature is at 1 from every other shop."""
    if name not in _DISTANCES:
        raise InputError(f"no feature is called {name!r}; choose from {', '.join(PAPER_FEATURES)}")
    if len(features) > MOST_SHOPS:
        raise InputError(
            f"the paper's method compares every pair, so it takes {MOST_SHOPS:,} shops at most, "
            f"not {len(features):,}; the default method has no such limit"
        )
    present = [i for i, shop in enumerate(features) if has_feature(shop, name)]
    if not present:
        raise InputError(f"none of the {len(features)} shops has the feature {name!r}")
    distances = np.ones((len(features), len(features)))
    distances[np.ix_(present, present)] = _DISTANCES[name]([features[i] for i in present])
    np.fill_diagonal(distances, 0)
    return distances


def cluster_like_paper(
    features: Sequence[Features], name: str, k: int, must_links: Sequence[tuple[int, int]] = ()
) -> Ints:
    """A label for each shop. As in 4.2.4, only CCC sees the must-links, and they are soft."""
    distances = distance_matrix(features, name)
    bases = [clustering.linkage_labels(distances, linkage, k) for linkage in clustering.LINKAGES]
    return clustering.consensus(bases, Constraints(len(features), must_links), search="paper")


def _hamming(features: Sequence[Features]) -> Floats:
    packed = b"".join((shop.simhash or 0).to_bytes(SIMHASH_BITS // 8) for shop in features)
    hashes = np.frombuffer(packed, np.uint64).reshape(len(features), -1)
    return np.array([np.bitwise_count(hashes ^ one).sum(axis=1) / SIMHASH_BITS for one in hashes])


def _chi_square(height: int, features: Sequence[Features]) -> Floats:
    """The symmetric form: half the sum of (a - b)^2 / (a + b)."""
    packed = [shop.header_histograms or b"" for shop in features]
    shares = np.array([unpack_histograms(each)[HEIGHTS.index(height)] for each in packed], float)
    shares /= shares.sum(axis=1, keepdims=True)
    tiny = np.finfo(float).tiny
    return np.array([((shares - a) ** 2 / (shares + a + tiny)).sum(axis=1) / 2 for a in shares])


def _unshared_sentences(name: str, features: Sequence[Features]) -> Floats:
    """1 less the number of shared sentences, as a share of the most that any policy has."""
    policies = [_sentences(shop, name) for shop in features]
    lengths = list(map(len, policies))
    sentence = np.unique(np.concatenate(policies), return_inverse=True)[1]
    shop = np.repeat(np.arange(len(policies)), lengths)
    has = sparse.csr_array((np.ones(len(shop)), (shop, sentence)))
    return np.asarray(1 - (has @ has.T).toarray() / max(lengths))


def _sentences(features: Features, name: str) -> Tokens:
    tokens = unpack(features.tokens)
    return tokens[np.flatnonzero(views_of(tokens) == _POLICIES[name])]


_POLICIES = {"privacy": View.PRIVACY, "shipping": View.SHIPPING}
_DISTANCES: dict[str, Callable[[Sequence[Features]], Floats]] = {
    "dom": _hamming,
    **{f"header{height}": partial(_chi_square, height) for height in HEIGHTS},
    **{name: partial(_unshared_sentences, name) for name in _POLICIES},
}
PAPER_FEATURES = tuple(_DISTANCES)

"""Keeps what a run found out about pairs of clusters, for those that the next run meets again."""

import numpy as np

from shoptrace.constraints.closure import Ints
from shoptrace.grouping.cache import Cache
from shoptrace.grouping.candidates import pair_codes
from shoptrace.grouping.clusters import Clusters, Judge
from shoptrace.grouping.index import positions_in
from shoptrace.grouping.weights import Floats


def judge_with_cache(
    cache: Cache | None, name: str, clusters: Clusters, pairs: Ints, judge: Judge
) -> Floats:
    """What `clusters.judge` gives for these sorted pairs. One name stands for one `judge`."""
    if cache and len(pairs) and (last := cache.load(name)):
        last_ids, last_pairs, last_verdicts = last["judged"]
        wanted = pair_codes(*pairs.T)
        known = pair_codes(*positions_in(clusters.ids, last_ids).take(last_pairs.T))
        at = np.searchsorted(wanted, known).clip(max=len(pairs) - 1)
        source = np.full(len(pairs), -1)
        met = np.flatnonzero(wanted[at] == known)
        source[at[met]] = met
        verdicts: Floats = last_verdicts.take(source, axis=0)
        verdicts[source < 0] = clusters.judge(pairs[source < 0], judge)
    else:
        verdicts = clusters.judge(pairs, judge)
    if cache and len(pairs):
        cache.save(name, judged=(clusters.ids, pairs.astype(np.int32), verdicts))
    return verdicts

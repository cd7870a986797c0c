"""Fuses the base clusterings by constrained consensus clustering."""

from collections.abc import Sequence

import numpy as np

from shoptrace.basics.graphs import component_labels
from shoptrace.clustering import consensus
from shoptrace.constraints import HARD, Constraints
from shoptrace.constraints.closure import Ints
from shoptrace.grouping.weighing import SoftLink


def fuse(bases: Ints, soft_links: Sequence[SoftLink], apart: Ints) -> Ints:
    """CCC in each block that the base clusterings connect: the second use of the constraints.

    A soft link takes part only where two rows of `bases` agree, so it never links on its own.
    """
    count = bases.shape[1]
    blocks = component_labels(count, np.concatenate([_chains(row) for row in bases]))
    pulls = np.empty((0, 3), np.int64)
    if soft_links:
        member = np.concatenate([link.shops for link in soft_links])
        link = np.repeat(np.arange(len(soft_links)), [len(link.shops) for link in soft_links])
        keys = np.where(bases[:, member] < 0, -1, bases[:, member] * len(soft_links) + link)
        at = np.concatenate([_chains(row) for row in keys])
        pulls, votes = np.unique(
            np.column_stack([member[at], link[at[:, 0]]]), axis=0, return_counts=True
        )
        pulls = pulls[(votes > 1) & (pulls[:, 0] != pulls[:, 1])]
    constraints = Constraints(
        count,
        pulls[:, :2],
        apart,
        must_weight=np.array([link.weight for link in soft_links])[pulls[:, 2]],
        cannot_weight=HARD,
    )
    return consensus(bases, constraints, blocks=blocks)


def _chains(labels: Ints) -> Ints:
    """Pairs that connect the positions of each label but -1."""
    order = np.argsort(labels, kind="stable")
    same = (np.diff(labels[order]) == 0) & (labels[order[1:]] >= 0)
    return np.column_stack([order[:-1][same], order[1:][same]])

"""The resemblance of two stored shops, as the clustering finds it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from shoptrace.features.views.tokens import unpack
from shoptrace.grouping.commonness import bundled
from shoptrace.grouping.compare import Resemblance, compare
from shoptrace.grouping.index import Index, scrambled
from shoptrace.records import Shop
from shoptrace.workspace.database import Database
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.history import load_capture
from shoptrace.workspace.inputs import load_legitimate, load_shops
from shoptrace.workspace.shops import StoredShop


def resemblance(workspace: Workspace, a: StoredShop, b: StoredShop) -> Resemblance | None:
    """None unless both have been seen live."""
    if a.capture_id is None or b.capture_id is None:
        return None
    db = workspace.db
    return compare(
        load_capture(workspace, a.capture_id),
        load_capture(workspace, b.capture_id),
        legitimate=legitimate_for(db, load_shops(db, [a.name, b.name])),
        settings=workspace.settings.grouping,
    )


def legitimate_for(db: Database, shops: Sequence[Shop]) -> list[Shop]:
    """With only the tokens that weigh on these shops: counting thousands of whole ones is slow."""
    if not (legitimate := load_legitimate(db)):
        return []
    wanted = unpack(b"".join(shop.tokens for shop in shops))
    index = Index(np.unique(scrambled(wanted[bundled().rarity(wanted) > 0])))
    tokens = unpack(b"".join(shop.tokens for shop in legitimate))
    found = np.flatnonzero(index.find(scrambled(tokens)) >= 0)
    ends = np.cumsum([len(shop.tokens) // tokens.itemsize for shop in legitimate])
    bounds = [0, *np.searchsorted(found, ends).tolist()]
    return [
        replace(shop, tokens=tokens[found[start:end]].tobytes())
        for shop, (start, end) in zip(legitimate, pairwise(bounds), strict=True)
        if start < end
    ]

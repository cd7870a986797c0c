"""Which sites have a trait. It lists readings, and packed blocks give the sites of most of them."""

import json
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from shoptrace.workspace import sql
from shoptrace.workspace.database import Database
from shoptrace.workspace.listings import NOT_OF_VICTIM

Ids = NDArray[np.uint32]
_PACKED = np.dtype("<u4")
_BLOCK = 1024  # as in the triggers of `reading_blocks`
_SITES = """SELECT readings.id, shop_id FROM json_each(?) wanted
    CROSS JOIN readings ON readings.id = wanted.value CROSS JOIN captures USING (content)"""


def holders_of_readings(db: Database, packed: Sequence[bytes]) -> list[Ids]:
    """For each list of readings, the sorted IDs of their sites, less a victim's own pages."""
    readings = np.frombuffer(b"".join(packed), _PACKED)
    lists = np.arange(len(packed) + 1, dtype=np.uint64) << np.uint64(32)
    pairs = np.repeat(lists[:-1], [len(one) // _PACKED.itemsize for one in packed])
    pairs |= _shop_by_reading(db, readings)[readings]
    pairs.sort()
    pairs = pairs[(pairs.astype(np.uint32) > 0) & np.append(True, pairs[1:] != pairs[:-1])]
    shops = pairs.astype(np.uint32)
    return [shops[start:end] for start, end in pairwise(np.searchsorted(pairs, lists).tolist())]


def all_holders(holders: Sequence[Ids]) -> list[int]:
    return list(np.flatnonzero(np.bincount(np.concatenate(holders))).tolist())


def pack_full_blocks(db: Database) -> None:
    full = (sql.value(db, "SELECT max(id) FROM readings") or 0) // _BLOCK
    for block in set(range(full)).difference(sql.column(db, "SELECT id FROM reading_blocks")):
        with db.writing():
            readings = range(block * _BLOCK, (block + 1) * _BLOCK)
            found = dict(sql.execute(db, _SITES, (json.dumps([*readings]),)))
            shops = np.array([found.get(one, 0) for one in readings], _PACKED)
            sql.execute(db, "REPLACE INTO reading_blocks VALUES (?, ?)", (block, shops.tobytes()))


def _shop_by_reading(db: Database, readings: Ids) -> Ids:
    """It is right for these readings, with 0 for those that count for no site."""
    is_wanted = np.zeros((int(readings.max(initial=0)) // _BLOCK + 1, _BLOCK), bool)
    is_wanted.reshape(-1)[readings] = True
    shops = np.zeros(is_wanted.shape, np.uint32)
    query = "SELECT * FROM reading_blocks WHERE id IN (SELECT value FROM json_each(?))"
    blocks = json.dumps(np.flatnonzero(is_wanted.any(axis=1)).tolist())
    for block, packed in sql.execute(db, query, (blocks,)):
        shops[block] = np.frombuffer(packed, _PACKED)

    former = "SELECT id FROM shops WHERE current = 0"
    unusual = sql.numbers(db, f"{former} UNION ALL SELECT id FROM shops WHERE planted_url != ''")
    unsure = np.flatnonzero(is_wanted & np.isin(shops, [0, *unusual])).tolist()
    query = f"{_SITES} WHERE shop_id NOT IN ({former}) AND {NOT_OF_VICTIM}"
    found = dict(sql.execute(db, query, (json.dumps(unsure),)))
    shops.reshape(-1)[unsure] = [found.get(one, 0) for one in unsure]
    return shops.reshape(-1)

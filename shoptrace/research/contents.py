"""Chooses the shops and captures of a dataset, by the recipe of section 4.2.2 of the paper."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from shoptrace.basics.errors import ShoptraceError
from shoptrace.basics.graphs import components
from shoptrace.constraints.mining.evidence import Link, Rulings, Strength
from shoptrace.records import State
from shoptrace.tracking.regrouping import link_shops
from shoptrace.workspace.export_queries import captures_to_publish
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.labels import load_labels
from shoptrace.workspace.shops import ShopFilter, StoredShop, count_shops, select_shops


@dataclass(frozen=True)
class Contents:
    shops: list[StoredShop]  # the live suspects, by name
    context: list[int]  # the other captures on which their programs depend
    sites: frozenset[str]  # the shops, and the sites of the context that take part
    funnel: dict[str, int]  # how many hosts each step of the recipe left
    links: list[Link]  # those mined that are not ignored
    rulings: Rulings
    labelled: dict[str, str]  # the labels that researchers gave, by shop

    def label_of(self, shop: StoredShop) -> str:
        return self.labelled.get(shop.name, shop.program)


def choose_contents(
    workspace: Workspace, min_size: int, unreadable: Collection[int] = ()
) -> Contents:
    """`unreadable` has the IDs of captures to do without."""
    db = workspace.db
    linked = link_shops(workspace)
    mined, rulings, grouped = linked.mined, linked.rulings, set(linked.evidence.shops)
    suspects = list(select_shops(db, ShopFilter(names=grouped)))
    live = [shop for shop in suspects if shop.state is State.LIVE]
    readable = [shop for shop in live if shop.capture_id not in unreadable]
    labelled = {name: one.program for name, one in load_labels(db).items()}
    labels = {shop.name: labelled.get(shop.name, shop.program) for shop in readable}
    sizes = Counter(filter(None, labels.values()))
    shops = [shop for shop in readable if sizes.get(labels[shop.name], 1) >= min_size]
    funnel = {
        "hosts stored": count_shops(db),
        "suspect shops": len(suspects),
        "live at the last visit": len(live),
    }
    if unreadable:
        funnel["with a capture that could be read"] = len(readable)
    if min_size > 1:
        funnel[f"in programs of {min_size} or more"] = len(shops)
    if not shops:
        steps = ", ".join(f"{count:,} {step}" for step, count in funnel.items())
        raise ShoptraceError(f"no shop is left for a dataset: {steps}")
    links = [link for link in mined if link.strength is not Strength.IGNORED]
    sites = _with_fellows(shops, suspects, links, rulings) | rulings.innocents
    needed = {
        one
        for shop in select_shops(db, ShopFilter(names=sites))
        for one in captures_to_publish(db, shop)
    }
    context = sorted(needed - {shop.capture_id for shop in shops} - set(unreadable))
    return Contents(shops, context, frozenset(sites), funnel, links, rulings, labelled)


def _with_fellows(
    shops: Sequence[StoredShop],
    suspects: Sequence[StoredShop],
    links: Sequence[Link],
    rulings: Rulings,
) -> set[str]:
    """A shop that has died or moved may still be the bridge between two that are live."""
    programs = defaultdict(list)
    for shop in suspects:
        programs[shop.program or shop.name].append(shop.name)
    names = {shop.name for shop in suspects}
    ties = (*(link.shops for link in links), *rulings.same, *rulings.different, *programs.values())
    wanted = {shop.name for shop in shops}
    blocks = components([name for name in tie if name in names] for tie in ties)
    return wanted.union(*(block for block in blocks if not wanted.isdisjoint(block)))

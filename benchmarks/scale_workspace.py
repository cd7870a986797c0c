"""Fills a workspace with the invented shops of `scale_shops`, without parsing any page.

    python -m benchmarks.scale_workspace FOLDER --shops 100000 [--files] [--traits] [--cluster]
    python -m benchmarks.scale_workspace FOLDER --night

Beside their Analytics IDs, the shops have email and postal addresses, IP addresses, name servers,
registrars, listings and brands. A tenth of the lone ones are honest search hits. Analysts have made
up to 1,000 decisions and logged reports. `labels.csv` has the true programs. `--night` changes 1%
of the shops, and clusters nothing.

Up to 20,000 shops are stored by the functions that a night uses, which take some milliseconds a
shop. In a larger workspace the tokens come from `scale_tokens`, and most shops are twins: they get
a copy of the rows of an earlier model, with their own name, tokens, values, traits and files.
"""

import argparse
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from random import Random

from xxhash import xxh3_128_hexdigest

from benchmarks.scale_shops import (
    Invented,
    Parts,
    Program,
    analytics_id_of,
    choose_packages,
    invent_kit,
    invent_programs,
    invent_shop,
    name_of,
    package_parts,
    pages_of,
    tokens_of,
)
from benchmarks.scale_tokens import Kit, draw_kit, draw_tokens
from shoptrace.basics.clock import now
from shoptrace.basics.progress import track
from shoptrace.features.searchable import pack
from shoptrace.pages.brands import phrases_of
from shoptrace.pipeline import cluster_workspace
from shoptrace.records import (
    Brand,
    Capture,
    Features,
    Hit,
    Hop,
    Identifier,
    Listing,
    Lookups,
    Page,
    PageKind,
    Registration,
    SearchKind,
    Signals,
    State,
)
from shoptrace.tracking.acting import log_action
from shoptrace.tracking.shop_status import StatusUpdater
from shoptrace.workspace import captures, decisions, nights, sql, watches
from shoptrace.workspace.brands import save_brands
from shoptrace.workspace.cases import annotate
from shoptrace.workspace.decisions import DecisionKind
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.programs import list_programs
from shoptrace.workspace.shops import Origin, Takedown, get_shop
from shoptrace.workspace.trait_index import index_traits, queue_traits

LABELS, RECIPE = "labels.csv", "invented.json"
BRANDS = [
    Brand(f"{start}{end}", official_sites=(f"{start}{end}.example".lower(),))
    for start in ("Vel", "Mor", "Quin", "Zan", "Tor")
    for end in ("dora", "bello", "vexa", "mundi")
]
_LONE = Program("", 1, 1)
_SOURCES = frozenset({"home", "privacy", "shipping", "dns ip", "dns name_servers"})
_ANALYST = "analyst"
_MOST_WITH_EXTRAS = 100_000  # later shops have no doorway, and no traits unless all are wanted
_PROFILES, _BATCH, _MOST_WITHOUT_TWINS, _TWINS_AT_ONCE = 2000, 10_000, 20_000, 50_000
# Shops and captures refer to each other, so neither could be copied first.
_IN_BULK = (
    "foreign_keys = OFF",
    "journal_mode = OFF",
    "synchronous = OFF",
    "cache_size = -1000000",
)
# For each table, how the rows of a twin's model are found; and how a twin's columns differ.
_OF_MODEL = {
    "shops": "old.id = model.id",
    **dict.fromkeys(
        ("captures", "observations", "lookups", "hits", "shop_brands"), "old.shop_id = model.id"
    ),
    **dict.fromkeys(("features", "assortments", "listings"), "old.content = seen.content"),
    "watches": "old.host = model.name",
}
_OF_TWIN = {
    **dict.fromkeys(("id", "shop_id", "capture_id"), "twin.id"),
    **dict.fromkeys(("content", "fingerprint"), "twin.key"),
    **{text: f"replace(old.{text}, model.name, twin.name)" for text in ("name", "host", "url")},
    "manifest": "twin.manifest",
    "tokens": "tokens_of(twin.name)",
    "rest": "json_set(old.rest, '$.identifiers', json(twin.on_pages))",
    "facts": """json_replace(
        old.facts, '$.addresses', json_array(twin.ip), '$.name_servers', json(twin.servers))""",
}


@dataclass
class InventedWeb:
    """Any of its shops can be made again from the recipe and the name."""

    shops: int  # at first
    seed: int
    files: bool  # pages and manifests are stored
    traits: bool  # all traits and listings are stored, and not just a few
    began: str
    nights: int = 0

    @classmethod
    def of(cls, folder: Path) -> "InventedWeb":
        web = cls(**json.loads((folder / RECIPE).read_text()))
        known = {one.name: one for one in web.programs.values()}
        web.programs = {name: known.get(p, _LONE) for name, p in true_labels(folder).items()}
        return web

    def save(self, folder: Path) -> None:
        (folder / RECIPE).write_text(json.dumps(asdict(self)))
        lines = (f"{name},{program.name or name}\n" for name, program in self.programs.items())
        (folder / LABELS).write_text("shop,program\n" + "".join(lines))

    @cached_property
    def programs(self) -> dict[str, Program]:
        """By shop. They are shuffled, so that no program lies together in the database."""
        random = Random(self.seed)
        each = [one for one in invent_programs(self.shops, random) for _ in range(one.size)]
        random.shuffle(each)
        return {name_of(number): program for number, program in enumerate(each)}

    def shop(self, name: str, edition: int = 0) -> Invented:
        program = self.programs[name]
        kit = _kit(f"{self.seed} {program.name or name}")
        return invent_shop(name, program, kit, Random(f"{self.seed} {name} {edition}"))

    def tokens(self, name: str, edition: int = 0) -> bytes:
        if self.shops <= _MOST_WITHOUT_TWINS:
            return tokens_of(self.shop(name, edition))
        program = self.programs[name]
        kit = _drawn_kit(f"{self.seed} {program.name or name}")
        return draw_tokens(kit, program.kept, Random(f"{self.seed} {name} {edition}"))

    def packed_traits(self, name: str, edition: int = 0) -> bytes:
        if not self.traits:
            packages, _ = choose_packages(Random(f"{self.seed} {self.programs[name].name or name}"))
            return pack({SearchKind.PATH: [package_parts(one).scripts[0] for one in packages[1:4]]})
        _, _, parts, products, _ = self.shop(name, edition)
        goods = [path for one in products for path in (f"/img/{one}.jpg", f"/product/{one}")]
        return pack(
            {
                SearchKind.PATH: [*parts.scripts, *parts.links, *goods],
                SearchKind.SENTENCE: [*parts.sentences, *parts.privacy, *parts.shipping],
                SearchKind.LISTING: products,
            }
        )

    def time_of(self, name: str) -> datetime:
        """Of its first capture."""
        later = timedelta(days=30) * self.profile(name)[0] / _PROFILES
        return datetime.fromisoformat(self.began) + later

    def is_honest(self, name: str) -> bool:
        return not self.programs[name].name and name.endswith("7.example")

    def profile(self, name: str) -> tuple[int, bool]:
        """It settles a shop's brand, age, registrar, score and time of capture."""
        return _number(name) % _PROFILES, self.is_honest(name)

    def features(self, name: str, at: datetime, edition: int = 0, new_ids: int = 0) -> Features:
        """`new_ids` other than 0 gives it other IDs, contacts and hosting."""
        _, is_honest = profile = self.profile(name)
        random = Random(f"{self.seed} {profile}")
        brand = BRANDS[int(len(BRANDS) * random.random() ** 2)].name
        age = timedelta(days=random.randint(400, 4000) if is_honest else random.randint(40, 300))
        registrar = f"Registrar {int(random.paretovariate(0.8)) % 300}"
        signals = Signals(platform=True, cart=True, product_links=24, prices=24)
        if is_honest:
            signals |= Signals(address=True, company_number=True, reviews=True, profiles=3)
        else:
            share, discount = random.uniform(0.7, 1), random.uniform(0.6, 0.9)
            signals |= Signals(struck=share / 2, discount=discount, discounted=share, replica=True)
            signals |= Signals(wire_payment=random.random() < 0.5, copy_grade=random.random() < 0.5)
        values, hoster = self.values(name, new_ids), f"Hoster {random.randrange(50)}"
        products = self.shop(name, edition).products[: None if self.traits else 1]
        listings = tuple(
            Listing(f"https://{name}/product/{one}", one, 59, 240, "USD") for one in products
        )
        return Features(
            State.LIVE,
            title=f"{brand} {'dealer' if is_honest else 'outlet'} {products[0]}",
            identifiers=tuple(Identifier(*row) for row in _identifier_rows(values)),
            signals=signals,
            tokens=self.tokens(name, edition),
            registration=Registration(
                registrar=registrar,
                registrar_abuse=f"abuse@{registrar.replace(' ', '-').lower()}.example",
                created=datetime.fromisoformat(self.began) - age,
                name_servers=tuple(values["name_servers"].split()),
                hoster=hoster,
                hoster_abuse=f"abuse@{hoster.replace(' ', '-').lower()}.example",
                addresses=(values["ip"],),
                registrar_at=at,
                hoster_at=at,
                addresses_at=at,
            ),
            listings=listings,
            assortment=phrases_of(one.title for one in listings),
            traits=self.packed_traits(name, edition),
        )

    def values(self, name: str, new_ids: int = 0) -> dict[str, str]:
        """By kind. Some 50 shops of a program are run together, and strangers share hosting."""
        random, program = Random(f"{self.seed} {name} ids {new_ids}"), self.programs[name]
        owner = program.name or name
        team = f"{owner} {random.randrange(program.size // 50 + 1)}"

        def word(shared: float) -> str:
            holder = team if random.random() < shared else f"{name} {new_ids}"
            return xxh3_128_hexdigest(holder.encode())[:12]

        server, provider = word(0.3), int(random.paretovariate(0.5)) % 2000
        ip = f"2001:db8:1{server[:3]}:1{server[3:6]}:1{server[6:9]}::1"
        if random.random() < 0.3:
            rented = random.randrange(self.shops // 20 + 1)
            ip = f"198.{18 + rented // 65536 % 2}.{rented // 256 % 256}.{rented % 256}"
        hosts = "domaincontrol.com" if provider % 3 else "dns.example"
        return {
            "ga4": f"G-{word(0.5)[:10].upper()}"
            if new_ids
            else analytics_id_of(name, owner, program.size),
            "email": f"{word(1)}@gmail.com" if random.random() < 0.1 else f"help@{name}",
            "address": f"12 {word(0.2)} road springfield" if random.random() < 0.5 else "",
            "ip": ip,
            "name_servers": f"a{provider}.{hosts} b{provider}.{hosts}",
        }


def build(
    folder: Path, shops: int, *, files: bool = False, traits: bool = False, seed: int = 0
) -> None:
    """Store the shops, as seen over the last 30 days, and the analysts' work. Cluster nothing."""
    began = now().replace(microsecond=0) - timedelta(days=31)
    web = InventedWeb(shops, seed, files, traits, began.isoformat())

    models: dict[tuple[int, bool], str] = {}
    twins: list[tuple[str, str]] = []

    def visits() -> Iterator[tuple[str, datetime, Features]]:
        for name in track(web.programs, "Storing shops", shops):
            may_be_twin = shops > _MOST_WITHOUT_TWINS and not _doorways(name)
            if may_be_twin and (model := models.setdefault(web.profile(name), name)) != name:
                twins.append((name, model))
            else:
                yield name, web.time_of(name), web.features(name, web.time_of(name))

    with Workspace(folder, create=True) as workspace:
        save_brands(workspace.db, BRANDS)
        _store(workspace, web, nights.NightKind.IMPORT, visits())
        for pragma in _IN_BULK:
            sql.value(workspace.db, f"PRAGMA {pragma}")
        starts = range(0, len(twins), _TWINS_AT_ONCE)
        for start in track(starts, "Copying shops", len(starts)):
            _store_twins(workspace, web, twins[start : start + _TWINS_AT_ONCE])
        index_traits(workspace.db)
        sql.value(workspace.db, "PRAGMA journal_mode = WAL")
        _decide(workspace, web)
    web.save(folder)


def change_by_a_night(workspace: Workspace, share: float = 0.01) -> None:
    """Store a night's visits to this share of the shops, and mend the labels. Cluster nothing.

    Of ten, two are new in known programs and two new on their own. Three have changed their pages,
    one has moved to another program, one has other IDs and one is down.
    """
    web = InventedWeb.of(workspace.path)
    web.nights += 1
    random, names = Random(f"{web.seed} night {web.nights}"), list(web.programs)
    members = [program for program in web.programs.values() if program.name]

    def visits() -> Iterator[tuple[str, datetime, Features]]:
        at = now().replace(microsecond=0)
        for number, known in enumerate(random.sample(names, round(share * len(names)))):
            turn = number % 10
            name = name_of(len(web.programs)) if turn < 4 else known
            if turn < 5:
                web.programs[name] = _LONE if turn < 2 else random.choice(members)
            edition, new_ids = (0, web.nights) if turn == 8 else (web.nights, 0)
            found = web.features(name, at, edition, new_ids)
            yield name, at, Features(State.DOWN, "no answer") if turn == 9 else found

    _store(workspace, web, nights.NightKind.RUN, visits())
    web.save(workspace.path)


def true_labels(folder: Path) -> dict[str, str]:
    """Each shop's program, or its own name."""
    _, *lines = (folder / LABELS).read_text().splitlines()
    return dict(line.split(",") for line in lines)


def open_cases(workspace: Workspace) -> None:
    """Cluster, and name the largest programs."""
    cluster_workspace(workspace)
    for number, program in enumerate([*islice(list_programs(workspace.db), 20)], 1):
        annotate(workspace.db, program.label, author=_ANALYST, name=f"Case {number}", notes="Open.")


@lru_cache(2000)
def _kit(owner: str) -> Parts:
    return invent_kit(Random(owner))


@lru_cache(30_000)
def _drawn_kit(owner: str) -> Kit:
    return draw_kit(Random(owner))


def _number(name: str) -> int:
    return int(name[1:].partition(".")[0])


def _doorways(name: str) -> dict[str, str]:
    number = _number(name)
    return (
        {f"d{name}": f"https://d{name}/sale"}
        if number % 50 == 2 and number < _MOST_WITH_EXTRAS
        else {}
    )


def _identifier_rows(values: dict[str, str]) -> list[tuple[str, str, str]]:
    return [
        (kind, value, "dns" if kind in ("ip", "name_servers") else "home")
        for kind, value in sorted(values.items())
        if value
    ]


def _key(name: str, night: int) -> str:
    return xxh3_128_hexdigest(f"{name} {night}".encode())


def _store_twins(workspace: Workspace, web: InventedWeb, twins: list[tuple[str, str]]) -> None:
    """Each is a shop's name with its model's. A twin and its capture get one ID."""
    db = workspace.db
    columns = "id INTEGER PRIMARY KEY, name, model, key, manifest, on_pages, ip, servers"
    sql.connection(db).create_function("tokens_of", 1, web.tokens)
    with db.writing():
        sql.execute(db, f"CREATE TEMP TABLE twin ({columns})")
        first, identifiers = 1 + sql.value(db, "SELECT max(id) FROM shops"), []
        for twin_id, (name, model) in enumerate(twins, first):
            key, values = _key(name, 0), web.values(name)
            manifest, rows = f"{key}{key}.json", _identifier_rows(values)
            if web.files:
                capture, blank = (
                    _capture(web, name, web.time_of(name), values),
                    Features(State.LIVE),
                )
                saved = captures.save_files(workspace.files, capture, blank, blank)
                key, manifest = saved.content, saved.manifest
            identifiers += [(twin_id, *row) for row in rows]
            on_pages = json.dumps([row for row in rows if row[2] != "dns"])
            hosting = values["ip"], json.dumps(values["name_servers"].split())
            row = twin_id, name, model, key, manifest, on_pages, *hosting
            sql.execute(db, "INSERT INTO twin VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
            if web.traits or _number(name) < _MOST_WITH_EXTRAS:
                queue_traits(db, key, web.packed_traits(name))
        for table, of_model in _OF_MODEL.items():
            differing = _OF_TWIN | ({"id": "NULL"} if table == "listings" else {})
            names = sql.column(db, "SELECT name FROM pragma_table_info(?)", (table,))
            sql.execute(
                db,
                f"""INSERT INTO {table}
                    SELECT {", ".join(differing.get(one, f"old.{one}") for one in names)} FROM twin
                    CROSS JOIN shops model ON model.name = twin.model AND model.current
                    CROSS JOIN captures seen ON seen.id = model.capture_id
                    CROSS JOIN {table} old ON {of_model}""",
            )
        query = """INSERT INTO identifiers
                   SELECT id, ?2, ?3, ?4, id, last_live, last_live, TRUE FROM shops WHERE id = ?1"""
        sql.execute_many(db, query, identifiers)
        sql.execute(db, "DROP TABLE twin")


def _store(
    workspace: Workspace,
    web: InventedWeb,
    kind: nights.NightKind,
    visits: Iterable[tuple[str, datetime, Features]],
) -> None:
    db, statuses, waiting = workspace.db, StatusUpdater(workspace), iter(visits)
    statuses.refresh_if_rules_changed()
    night = nights.begin_night(db, kind)
    while batch := list(islice(waiting, _BATCH)):
        with db.writing():
            seen = []
            for name, at, found in batch:
                saved = _saved(workspace, web, name, at, found)
                origin = Origin.SEARCH if saved.hits else Origin.LIST
                capture_id = captures.add_capture(db, night, saved, origin)
                watches.watch(db, saved.url, capture_id, saved.content, at)
                seen += captures.shops_on_the_way(db, night, capture_id)
            statuses.refresh(seen)
        index_traits(db)
    nights.set_outcome(db, night, nights.NightOutcome.SOUND)
    nights.finish_night(db, night)


def _saved(
    workspace: Workspace, web: InventedWeb, name: str, at: datetime, found: Features
) -> captures.SavedCapture:
    """A fifth of the shops were found by a search, and some through a doorway."""
    url, number, brand = f"https://{name}/", _number(name), found.title.partition(" ")[0]
    hit = Hit(url, brand, f"{brand} outlet", "brave", 1 + number % 47)
    hits = (hit,) if brand and number % 5 == 2 else ()
    on_pages = tuple(one for one in found.identifiers if one.source != "dns")
    extracted = replace(found, identifiers=on_pages, registration=Registration())
    if web.files:
        values = {one.kind: one.value for one in found.identifiers}
        capture = _capture(web, name, at, values) if values else Capture(url, at, failure="down")
        return captures.save_files(workspace.files, replace(capture, hits=hits), extracted, found)
    key = _key(name, web.nights)
    return captures.SavedCapture(
        manifest=f"{key}{key}.json",
        content=key,
        url=url,
        at=at,
        chain=_doorways(name),
        cloaked=frozenset(),
        hits=hits,
        notes=(),
        left_out=(),
        screenshot=None,
        sources=_SOURCES,
        extracted=extracted,
        features=found,
    )


def _capture(web: InventedWeb, name: str, at: datetime, values: dict[str, str]) -> Capture:
    url, texts = f"https://{name}/", pages_of(web.shop(name, web.nights))
    texts["home"] += "".join(f"<p>{value}</p>" for value in values.values())
    pages = {
        PageKind(kind): Page(url + kind.removeprefix("home"), raw=text.encode(), status=200)
        for kind, text in texts.items()
    }
    hops = tuple(map(Hop, _doorways(name).values()))
    lookups = Lookups({"NS": tuple(values["name_servers"].split())}, answered_at={"dns": at})
    return Capture(url, at, hops, pages, ips=(values["ip"],), lookups=lookups)


def _decide(workspace: Workspace, web: InventedWeb) -> None:
    """One decision for each 20 shops, and 1,000 at most. No shop is named in two of them."""
    db, random, most = workspace.db, Random(web.seed), min(web.shops // 20, 1000)
    names = random.sample(list(web.programs), min(web.shops, 20 * most))
    honest = list(filter(web.is_honest, names))
    fakes = [name for name in names if not web.is_honest(name)]
    confirmed, rest = fakes[: most * 6 // 10], iter(fakes[most:])
    strangers = [tuple(islice(rest, 2)) for _ in range(most // 5)]
    strangers = [(a, b) for a, b in strangers if web.programs[a] != web.programs[b]]
    ips = {web.values(name)["ip"] for name in islice(rest, most // 30)}
    removed = list(islice(rest, most // 50))
    by_program: dict[str, list[str]] = {}
    for name in rest:
        by_program.setdefault(web.programs[name].name, []).append(name)
    mates = [shops[:2] for program, shops in by_program.items() if program and len(shops) > 1]
    subjects: dict[DecisionKind, Sequence[Sequence[str]]] = {
        DecisionKind.FAKE: [[name] for name in confirmed],
        DecisionKind.LEGITIMATE: [[name] for name in honest[: most // 10]],
        DecisionKind.REMOVE: [[name] for name in removed],
        DecisionKind.SAME: mates[: most // 8],
        # A few of them part shops that were made from one kit.
        DecisionKind.DIFFERENT: [*strangers[: most // 8], *mates[most // 8 :][: most // 100]],
    }
    made = [(kind, shops, "") for kind, some in subjects.items() for shops in some]
    made += [(DecisionKind.IGNORE, [], ip) for ip in sorted(ips)]
    random.shuffle(made)
    with db.writing():
        for kind, shops, value in made:
            ids, revision = [get_shop(db, name).id for name in shops], decisions.next_revision(db)
            decisions.add_decision(
                db, kind, ids, revision=revision, author=_ANALYST, reason="checked", value=value
            )
        StatusUpdater(workspace).refresh(decisions.copy_verdicts(db, decisions.in_force(db)))
    for start in range(0, len(confirmed) // 2, 10):
        reported, to = confirmed[start : start + 10], f"Registrar {start % 7}"
        log_action(workspace, *reported, recipient=to, ticket=f"T-{start}", author=_ANALYST)
        log_action(workspace, reported[0], outcome=Takedown.TAKEN_DOWN, author=_ANALYST)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shops", type=int, help="build a new workspace with so many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--files", action="store_true", help="store pages and manifests")
    parser.add_argument("--traits", action="store_true", help="store every trait and listing")
    parser.add_argument("--cluster", action="store_true", help="cluster, and name some programs")
    parser.add_argument("--night", action="store_true", help="then change 1%% of the shops")
    options = parser.parse_args()
    if shops := options.shops:
        started = time.process_time()
        build(options.folder, shops, files=options.files, traits=options.traits, seed=options.seed)
        print(f"Stored at {1000 * (time.process_time() - started) / shops:.2f} ms a shop")
    with Workspace(options.folder) as workspace:
        if options.cluster:
            open_cases(workspace)
        if options.night:
            change_by_a_night(workspace)


if __name__ == "__main__":
    main()

"""The sites that `scale_workspace` stores: their programs, values, features and captures."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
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
from shoptrace.features.searchable import pack
from shoptrace.pages.brands import phrases_of
from shoptrace.records import (
    Brand,
    Capture,
    Features,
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

LABELS, RECIPE = "labels.csv", "invented.json"
BRANDS = [
    Brand(f"{start}{end}", official_sites=(f"{start}{end}.example".lower(),))
    for start in ("Vel", "Mor", "Quin", "Zan", "Tor")
    for end in ("dora", "bello", "vexa", "mundi")
]
LONE = Program("", 1, 1)
MOST_WITH_EXTRAS = 100_000  # later shops have no doorway, and no traits unless all are wanted
_PROFILES, _MOST_WITHOUT_TWINS = 2000, 20_000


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
        web.programs = {name: known.get(p, LONE) for name, p in true_labels(folder).items()}
        return web

    def save(self, folder: Path) -> None:
        (folder / RECIPE).write_text(json.dumps(asdict(self)))
        lines = (f"{name},{program.name or name}\n" for name, program in self.programs.items())
        (folder / LABELS).write_text("shop,program\n" + "".join(lines))

    @property
    def has_twins(self) -> bool:
        return self.shops > _MOST_WITHOUT_TWINS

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
        if not self.has_twins:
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
        return number_of(name) % _PROFILES, self.is_honest(name)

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
            identifiers=tuple(Identifier(*row) for row in identifier_rows(values)),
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


def true_labels(folder: Path) -> dict[str, str]:
    """Each shop's program, or its own name."""
    _, *lines = (folder / LABELS).read_text().splitlines()
    return dict(line.split(",") for line in lines)


@lru_cache(2000)
def _kit(owner: str) -> Parts:
    return invent_kit(Random(owner))


@lru_cache(30_000)
def _drawn_kit(owner: str) -> Kit:
    return draw_kit(Random(owner))


def number_of(name: str) -> int:
    return int(name[1:].partition(".")[0])


def doorways_of(name: str) -> dict[str, str]:
    number = number_of(name)
    return (
        {f"d{name}": f"https://d{name}/sale"}
        if number % 50 == 2 and number < MOST_WITH_EXTRAS
        else {}
    )


def identifier_rows(values: dict[str, str]) -> list[tuple[str, str, str]]:
    return [
        (kind, value, "dns" if kind in ("ip", "name_servers") else "home")
        for kind, value in sorted(values.items())
        if value
    ]


def capture_of(web: InventedWeb, name: str, at: datetime, values: dict[str, str]) -> Capture:
    url, texts = f"https://{name}/", pages_of(web.shop(name, web.nights))
    texts["home"] += "".join(f"<p>{value}</p>" for value in values.values())
    pages = {
        PageKind(kind): Page(url + kind.removeprefix("home"), raw=text.encode(), status=200)
        for kind, text in texts.items()
    }
    hops = tuple(map(Hop, doorways_of(name).values()))
    lookups = Lookups({"NS": tuple(values["name_servers"].split())}, answered_at={"dns": at})
    return Capture(url, at, hops, pages, ips=(values["ip"],), lookups=lookups)

"""The complicit queries: what someone types who would not mind buying a fake."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from shoptrace.basics.sequences import round_robin
from shoptrace.basics.text import fold
from shoptrace.pages.brands import is_particle
from shoptrace.pages.words import languages
from shoptrace.records import Brand
from shoptrace.settings.search import SearchSettings


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    brand: str
    country: str
    language: str

    @property
    def locale(self) -> str:
        """A buyer's browser: in the country's own language, even if the query is in English."""
        spoken = {code: one for code, one in languages().items() if code != "en"}
        own = (code for code, one in spoken.items() if one.country == self.country.upper())
        language = next(own, "en") if self.language == "en" else self.language
        return f"{language}-{self.country.upper()}"


def plan_queries(brands: Sequence[Brand], settings: SearchSettings) -> list[Query]:
    """The brands take turns, so that a budget or a deadline cuts them all alike."""
    return list(dict.fromkeys(round_robin(_brand_queries(brand, settings) for brand in brands)))


def _brand_queries(brand: Brand, settings: SearchSettings) -> Iterator[Query]:
    templates = {code: one.search.queries for code, one in languages().items()} | settings.templates
    unwanted = "".join(f" -{_quoted(one)}" for one in brand.exclusions)
    for name in _search_names(brand):
        for country in brand.countries or settings.countries:
            for language in _languages(country, settings):
                for template in templates.get(f"{language}-{country}", templates.get(language, ())):
                    text = template.replace("{brand}", name) + unwanted
                    yield Query(text, brand.name, country, language)


def _search_names(brand: Brand) -> list[str]:
    """What stands for the brand in a query. A name such as On finds nothing by itself."""
    if brand.query_words:
        return [
            words if _holds_name(words, brand) else f"{brand.name} {words}"
            for words in brand.query_words
        ]
    return (
        [name for name in (brand.name, *brand.aliases) if not is_particle(name)]
        or [f"{brand.name} {line}" for line in brand.product_lines]
        or [f'"{brand.name}" brand']
    )


def _holds_name(words: str, brand: Brand) -> bool:
    return any(f" {fold(name)} " in f" {fold(words)} " for name in (brand.name, *brand.aliases))


def _quoted(words: str) -> str:
    return words if words.isalnum() else '"' + words.replace('"', "") + '"'


def _languages(country: str, settings: SearchSettings) -> list[str]:
    usual = [code for code, language in languages().items() if country in language.search.countries]
    added = [key.partition("-")[0] for key in settings.templates if key.endswith(f"-{country}")]
    return list(dict.fromkeys([*usual, *added])) or ["en"]

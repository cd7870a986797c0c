from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from shoptrace.settings.section import BaseUrl, Country, Section

EngineName = Literal["serper", "serpapi", "brave", "searxng", "ddgs"]


def _names_the_brand(template: str) -> str:
    if "{brand}" not in template:
        raise ValueError("a template must hold {brand}")
    return template


Template = Annotated[str, AfterValidator(_names_the_brand)]
Locale = Annotated[str, Field(pattern="^[a-z]{2}(-[a-z]{2})?$")]


class SearchSettings(Section):
    """How shops are found."""

    engines: tuple[EngineName, ...] = ()
    """Any of serper, serpapi, brave, searxng and ddgs. Empty means each one that has its key
    (SERPER_API_KEY, SERPAPI_API_KEY, BRAVE_API_KEY in the environment) or URL, or else ddgs."""

    searxng_url: BaseUrl = ""
    """A SearXNG that has the JSON format enabled, such as "http://localhost:8888"."""

    serper_url: BaseUrl = "https://google.serper.dev"
    """Where Serper's API is."""

    serpapi_url: BaseUrl = "https://serpapi.com"
    """Where SerpApi's API is."""

    brave_url: BaseUrl = "https://api.search.brave.com"
    """Where Brave's API is."""

    countries: tuple[Country, ...] = Field(default=("us",), min_length=1)
    """Where to search, in lower-case ISO codes, for a brand whose row names no countries."""

    templates: dict[Locale, tuple[Template, ...]] = {}  # noqa: RUF012
    """Queries in place of the built-in ones, by language ("de") or language and country ("de-ch"),
    such as en = ["{brand} replica"]."""

    results_per_query: int = Field(default=100, ge=1, le=1000)
    """Paging stops once an engine has given this many results."""

    budget: int = Field(default=1000, ge=1)
    """The most requests that one engine gets in a night. Paid engines charge for each."""

    pause_seconds: float = Field(default=1.0, ge=0)
    """The least time between two requests to one engine; back-off starts from it."""

    skipped_sites: tuple[str, ...] = ()
    """Domains whose hits are dropped, beside official sites and the built-in marketplaces."""

"""What the templates of the workbench, the report and the evidence packs share."""

from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from shoptrace.analyst import wording
from shoptrace.basics.display import clean
from shoptrace.basics.pictures import is_safe_picture
from shoptrace.features.identifiers.kinds import is_analysts, label

_WORDS = (
    label,
    wording.bridge_effect,
    wording.bridge_name,
    wording.counted,
    wording.answer_times,
    wording.lookup_facts,
    wording.defanged,
    wording.found,
    wording.link_effect,
    wording.unindexed,
    wording.hop_cause,
    wording.minute,
    wording.price,
    wording.registration_facts,
    wording.sources,
    wording.when_shown,
)


def templates_of(package: str) -> Environment:
    templates = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_inert,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"number": "{:,}".format, **{word.__name__: word for word in _WORDS}}
    templates.filters["isolated"] = isolated
    templates.tests["shown_as_image"] = is_safe_picture
    templates.tests["analysts"] = is_analysts
    return templates


def isolated(texts: str | Iterable[object], separator: str = ", ") -> Markup:
    """Each text in an element of its own. Otherwise a name in a right-to-left script would turn
    round the phone number that follows it."""
    if isinstance(texts, Markup):
        return texts
    parts = [texts] if isinstance(texts, str) else texts
    return Markup(separator.join([f"<bdi>{escape(part)}</bdi>" for part in parts if part]))


def _inert(value: object) -> object:
    """What shops wrote loses its control characters here, and its markup by escaping."""
    if isinstance(value, Markup):
        return Markup(clean(value))
    return "" if value is None else clean(str(value))

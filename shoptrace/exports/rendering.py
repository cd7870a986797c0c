"""What the HTML report and the pages of an evidence pack share."""

from collections.abc import Iterator

from shoptrace import __version__
from shoptrace.analyst.templating import templates_of
from shoptrace.exports.accusing import grounds
from shoptrace.exports.selection import CAUTION, program_title
from shoptrace.workspace.packs import attachment_path

_TEMPLATES = templates_of("shoptrace.exports")
_TEMPLATES.globals |= {"caution": CAUTION, "version": __version__}
_TEMPLATES.filters |= {
    "time": lambda stamp: stamp.replace("T", " ").replace("Z", " UTC") if stamp else "undated",
    "score": lambda score: "" if score is None else f"{score:.2f}",
    "grounds": grounds,
    "attachment_path": attachment_path,
    "program_title": program_title,
}


def render(template: str, **values: object) -> Iterator[str]:
    return _TEMPLATES.get_template(template).generate(**values)

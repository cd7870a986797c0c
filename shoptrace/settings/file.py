"""Reads and writes `shoptrace.toml`."""

import ast
import inspect
import json
import re
import textwrap
import tomllib
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from shoptrace.basics.errors import InputError
from shoptrace.basics.text import decode
from shoptrace.settings import Settings
from shoptrace.settings.evidence import LISTS

_SLIPS = (
    (r"=[\s\[]*[“”„‘’]", "Use straight quotes"),
    (r'=\s*"[^"\n]*\\', "Put a text with a backslash in single quotes"),
    (r"(?m)^```", "Delete the lines with ```"),
)


def read_settings(path: Path) -> Settings:
    """The settings in a file, or the defaults if there is none."""
    try:
        text = decode(path.read_bytes(), "cp1252") if path.exists() else ""
        settings = _validated(tomllib.loads(re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")))
    except tomllib.TOMLDecodeError as error:
        advice = "".join(f". {words}" for slip, words in _SLIPS if re.search(slip, text))
        raise InputError(f"{path} is not valid TOML: {error}{advice}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    lists = settings.evidence.lists or (LISTS if (path.parent / LISTS).is_dir() else None)
    return overridden(settings, "evidence", lists=lists and path.parent / lists.expanduser())


def overridden(settings: Settings, table: str, **values: object) -> Settings:
    """A copy with some values of one table replaced."""
    tables = settings.model_dump()
    return _validated(tables | {table: tables[table] | values})


def settings_text(settings: Settings) -> str:
    """All settings with their comments. Those at their default are commented out."""
    defaults = Settings().model_dump(mode="json")
    lines = ["# Settings of a shoptrace workspace. To change one, remove the # before it."]
    for table, values in settings.model_dump(mode="json").items():
        section = type(getattr(settings, table))
        docstrings = _docstrings(section)
        lines += ["", "", *_comment(inspect.getdoc(section)), f"[{table}]"]
        for name, value in values.items():
            mark = "#" if value == defaults[table][name] else ""
            lines += ["", *_comment(docstrings[name])]
            lines.append(f"{mark}{name} = {_toml(value)}")
    return "\n".join(lines) + "\n"


def _docstrings(section: type) -> dict[str, str]:
    """Of its fields. Pydantic could read them, but would at the start of every command."""
    [definition] = ast.parse(inspect.getsource(section)).body
    return {
        ast.unparse(field.target): ast.literal_eval(following.value)
        for field, following in pairwise(ast.iter_child_nodes(definition))
        if isinstance(field, ast.AnnAssign) and isinstance(following, ast.Expr)
    }


def _validated(tables: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(tables)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: "
            + ("there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        )
        raise InputError("; ".join(faults)) from None


def _comment(text: str | None) -> list[str]:
    words = " ".join((text or "").split())
    return textwrap.wrap(words, 100, initial_indent="# ", subsequent_indent="# ")


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps("" if value is None else value, ensure_ascii=False)

"""What the tables of `shoptrace.toml` have in common."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


def _is_base_url(url: str) -> str:
    if url and not url.startswith(("http://", "https://")):
        raise ValueError("it must start with http:// or https://")
    return url.rstrip("/")


BaseUrl = Annotated[str, AfterValidator(_is_base_url)]
Country = Annotated[str, Field(pattern="^[a-z]{2}$")]
OptionalPath = Annotated[Path | None, BeforeValidator(lambda text: text or None)]


class Section(BaseModel):
    """A table of settings. The docstring below a field is its comment in the file."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

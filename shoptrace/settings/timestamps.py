from pydantic import Field

from shoptrace.settings.section import OptionalPath, Section


class TimestampSettings(Section):
    """Who vouches for the time of captures and evidence packs. It is sent nothing but a hash."""

    authority: str = Field(default="", pattern=r"^(https?://\S+)?$", repr=False)
    """The URL of an RFC 3161 timestamp authority, with user:password@ if it needs them. Empty means
    that nothing is stamped."""

    certificates: OptionalPath = None
    """A PEM file with the root certificates of this authority and of those used before. A relative
    path starts at the workspace. Empty means Mozilla's list of public roots."""

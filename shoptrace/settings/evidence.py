from pathlib import Path

from pydantic import Field

from shoptrace.settings.section import OptionalPath, Section

LISTS = Path("reference-lists")  # in the workspace


class EvidenceSettings(Section):
    """Which shared values link shops."""

    ip_days: int = Field(default=30, ge=0)
    """An IP address links only sightings at most this many days apart: addresses are reassigned."""

    backend_shops: int = Field(default=10, ge=2)
    """A back-end host with a throwaway name is a hard link once this many suspects load from it."""

    lists: OptionalPath = None
    """A folder of files that extend the bundled lists, such as shared-addresses-aws.txt. A relative
    path starts at the workspace. Empty means its folder reference-lists, if there is one."""

"""What a night is asked to search for and to visit."""

from collections.abc import Sequence

from shoptrace.lists import checked_brand, checked_urls
from shoptrace.records import Brand
from shoptrace.workspace.brands import (
    adopt_given_brands,
    adopt_own_brands,
    load_brands,
    read_own_brands,
)
from shoptrace.workspace.folder import BRANDS_FILE, Workspace


def read_request(
    workspace: Workspace, brands: Sequence[Brand], urls: Sequence[str]
) -> tuple[list[Brand], Sequence[str], Sequence[str]]:
    """The brands, the URLs and what is left undone. URLs alone make no search."""
    adopt_own_brands(workspace)
    wanted = list(map(checked_brand, brands)) if brands or urls else read_own_brands(workspace.path)
    wanted = adopt_given_brands(workspace, wanted)
    if urls:
        listed = checked_urls(urls)
        return wanted, listed.urls, listed.skipped
    is_list_missing = not wanted and load_brands(workspace.db)
    return wanted, (), [no_brands(workspace)] if is_list_missing else []


def no_brands(workspace: Workspace) -> str:
    path = workspace.path / BRANDS_FILE
    missing = "" if path.exists() else " (`shoptrace init` makes it)"
    return (
        f"no brands to search for: write them in {path}{missing}, "
        "or give --brands FILE or --urls FILE"
    )

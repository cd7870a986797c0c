"""One domain a line, below a few `#` comments."""

from pathlib import Path

from shoptrace.basics.display import one_line
from shoptrace.basics.errors import ShoptraceError
from shoptrace.basics.hosts import host_of, is_address
from shoptrace.exports.selection import Selection
from shoptrace.workspace.shops import select_shops


def write(selection: Selection, path: Path) -> None:
    """URLs stand in comments: a DNS blocker cannot block a page, and might block its host."""
    shops = list(select_shops(selection.db, selection.wanted))
    urls = sorted(url for shop in shops for url in shop.planted_urls)
    hosts = {host_of(shop.name) for shop in shops if not shop.planted_url}
    domains = sorted(host for host in hosts if not is_address(host))
    if not (domains or urls):
        raise ShoptraceError("nothing was written: these shops have IP addresses, but no domains")
    if bare := len(hosts) - len(domains):
        selection.notes.append(f"Also left out: {bare:,} with an IP address but no domain.")
    comments = [f"{selection.title}, by shoptrace at {selection.at}", selection.rule]
    if urls:
        comments += ["Fake pages on other people's sites. Block only these URLs:", *urls]
        selection.notes.append(
            f"Domains: {len(domains):,}. Pages on other people's sites, whose URLs stand in "
            f"comments and so block nothing: {len(urls):,}."
        )
    lines = [*(f"# {one_line(comment)}" for comment in comments), *domains]
    path.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")

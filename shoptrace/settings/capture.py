from pydantic import Field

from shoptrace.settings.section import Section


class CaptureSettings(Section):
    """How shops are visited."""

    browser: str = ""
    """The Chromium to use, by path or name. Empty means one on PATH, or else Playwright's."""

    sandbox: bool = True
    """Open shops only in Chromium's sandbox. Root's browser runs as the user nobody for that."""

    referrer: str = "https://www.google.com/"
    """Where a visit claims to come from. Many doorways lead on only from a search engine."""

    locale: str = Field(default="en-US", pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")
    """The browser's language and country at a site that no search has found."""

    obey_robots_txt: bool = False
    """Skip what robots.txt forbids. Off, we open the few pages that a visitor would."""

    second_visits: bool = True
    """When cloaking is likely, look again as a phone and without a referrer."""

    add_to_cart: bool = True
    """Put one item in a suspect's cart where its checkout needs one. Nothing is ever ordered."""

    processes: int = Field(default=0, ge=0)
    """Crawling processes on this machine, each with a browser. 0 means one for every two cores."""

    batch_size: int = Field(default=200, ge=1)
    """Shops that one process visits before a fresh one takes over."""

    shops_at_once: int = Field(default=8, ge=1)
    """Visits that one process makes at the same time."""

    visits_per_host: int = Field(default=1, ge=1)
    """How many of those may ask one host for a page at the same time."""

    visits_per_address: int = Field(default=4, ge=1)
    """How many of those may start at one IP address."""

    delay_seconds: float = Field(default=0, ge=0)
    """The least time between two page requests to one host."""

    page_seconds: float = Field(default=20, gt=0)
    """How long a host has to answer, and then how long its page has to load."""

    shop_seconds: float = Field(default=90, gt=0)
    """The longest visit. The pages that were captured by then are kept."""

    max_hops: int = Field(default=15, ge=0)
    """The longest chain of redirects that is followed."""

    max_page_megabytes: float = Field(default=10, gt=0)
    """The largest page that is kept, as served (after decompression) or as rendered."""

    max_load_megabytes: float = Field(default=60, gt=0)
    """What one page may load, with its images and scripts, before it is stopped."""

    max_elements: int = Field(default=100_000, ge=1)
    """The largest rendered page that is kept, in elements."""

    max_image_megapixels: int = Field(default=50, ge=1)
    """Larger images are scaled down or left blank by the browser."""

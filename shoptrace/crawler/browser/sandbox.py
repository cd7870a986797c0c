"""Which pages need Chromium's sandbox, why it does not start, and what mends that."""

from contextlib import suppress
from pathlib import Path

from shoptrace.basics.hosts import is_loopback
from shoptrace.crawler.browser.locating import is_root
from shoptrace.crawler.proxy.addresses import endpoint
from shoptrace.settings.network import NetworkSettings

AS_NOBODY = Path(__file__).with_name("as-nobody.sh")
# Ubuntu sets this from 23.10 on. Only a program with a profile may then make user namespaces.
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_PLAYWRIGHTS_OWN = "/home/*/.cache/ms-playwright/**/*headless?shell"
_RESERVED = (".example", ".invalid", ".localhost", ".test")  # RFC 2606: nobody can register these


def is_own_host(host: str) -> bool:
    """Can it only be a server that the user has set up?"""
    return is_loopback(host) or host.endswith(_RESERVED)


def is_test_web(network: NetworkSettings) -> bool:
    """Does every connection end on this machine?"""
    ends = [endpoint(to, port)[0] for port, to in network.connect_to.items()]
    return bool(ends) and all(map(is_loopback, ends)) and not network.proxy


def sandbox_advice(browser: Path | None) -> str:
    advice = (
        "Allow user namespaces or install chromium-sandbox. In a container that holds nothing "
        "else, you may set sandbox = false under [capture]."
    )
    if _apparmor_restricts_sandbox():
        program = browser.resolve() if browser else _PLAYWRIGHTS_OWN
        advice = (
            "AppArmor keeps user namespaces from a browser that has no profile. As root, save this "
            "as /etc/apparmor.d/shoptrace, and run `apparmor_parser -r /etc/apparmor.d/shoptrace`: "
            f'abi <abi/4.0>, profile shoptrace "{program}" flags=(unconfined) {{ userns, }}'
        )
    as_root = "As root, it must be on PATH or in the settings, and open to the user nobody. "
    return as_root * is_root() + advice


def _apparmor_restricts_sandbox() -> bool:
    with suppress(OSError):
        return APPARMOR_SWITCH.read_text().strip() == "1"
    return False

"""Asks an authority for an RFC 3161 timestamp, and checks one as section 2.2 demands."""

import hashlib
import logging
import secrets
import time
import warnings
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

import certifi
import httpx
from anyio.from_thread import start_blocking_portal
from asn1crypto import cms, core, pem, tsp, x509

from shoptrace.basics.clock import stamp
from shoptrace.basics.errors import ShoptraceError

with warnings.catch_warnings(action="ignore"):  # it imports DSA, which cryptography deprecates
    from pyhanko.sign.validation.generic_cms import get_signing_cert_attr, validate_tst_signed_data
    from pyhanko.sign.validation.status import TimestampSignatureStatus
    from pyhanko_certvalidator import ValidationContext

_SECONDS = 20
_LARGEST_ANSWER = 1_000_000  # bytes; one with its whole chain has about 6,000
_GRANTED = ("granted", "granted_with_mods")

# They log, with tracebacks, what they also return.
for _library in ("pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


class TimestampError(ShoptraceError):
    """No timestamp was given, or it proves nothing."""


class UntrustedTimestampError(TimestampError):
    """It fits its content, but anyone may have signed it."""


@dataclass(frozen=True, slots=True)
class Timestamp:
    at: str
    authority: str  # the name in its certificate
    token: bytes  # the whole TimeStampResp, as `openssl ts -verify -in` reads it


class _TimeStampResp(core.Sequence):
    """The library's own cannot read a refusal, which has no token."""

    _fields = [  # noqa: RUF012
        ("status", tsp.PKIStatusInfo),
        ("token", cms.ContentInfo, {"optional": True}),
    ]


def request_timestamp(content: bytes, url: str, roots: Path | None) -> Timestamp:
    """The URL may hold a password, so no message shows it."""
    nonce, digest = secrets.randbits(64), hashlib.sha256(content).digest()
    imprint = {"hash_algorithm": {"algorithm": "sha256"}, "hashed_message": digest}
    query = {"version": "v1", "message_imprint": imprint, "nonce": nonce, "cert_req": True}
    return check_timestamp(content, _post(url, tsp.TimeStampReq(query).dump()), roots, nonce)


def check_timestamp(
    content: bytes, token: bytes, roots: Path | None, nonce: int | None = None
) -> Timestamp:
    """Certificates must have been valid at the stamped time. Revocations are not looked up."""
    trusted = _read_roots(_pem_file(roots or Path(certifi.where())))
    try:
        return _check(content, token, trusted, nonce)
    except (ValueError, TypeError, LookupError, AttributeError, NotImplementedError) as error:
        cause = str(error).partition("\n")[0]
        raise TimestampError(f"it is no valid RFC 3161 timestamp ({cause:.150})") from None


def _post(url: str, query: bytes) -> bytes:
    headers = {"Content-Type": "application/timestamp-query", "Accept-Encoding": "identity"}
    answer, deadline = b"", time.monotonic() + 2 * _SECONDS
    try:
        with httpx.stream("POST", url, content=query, headers=headers, timeout=_SECONDS) as reply:
            if not reply.is_success:
                raise TimestampError(f"the authority answered with status {reply.status_code}")
            for part in reply.iter_bytes():
                answer += part
                if len(answer) > _LARGEST_ANSWER or time.monotonic() > deadline:
                    raise TimestampError("the authority's answer did not end")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = type(error).__name__
        raise TimestampError(f"the authority could not be reached ({cause})") from None
    return answer


def _check(
    content: bytes, token: bytes, roots: list[x509.Certificate], nonce: int | None
) -> Timestamp:
    answer = _TimeStampResp.load(token, strict=True)  # type: ignore[no-untyped-call]
    if (status := answer["status"].native)["status"] not in _GRANTED:
        reasons = [*(status["status_string"] or ()), *sorted(status["fail_info"] or ())]
        raise TimestampError(
            f"the authority refused: {'; '.join(reasons) or status['status']:.200}"
        )
    signed = answer["token"]["content"]
    info = signed["encap_content_info"]["content"].parsed
    if nonce is not None and info["nonce"].native != nonce:
        raise TimestampError("the authority's answer is to another request")
    imprint, at = info["message_imprint"].native, info["gen_time"].native
    digest = hashlib.sha256(content).digest()
    if (imprint["hash_algorithm"]["algorithm"], imprint["hashed_message"]) != ("sha256", digest):
        raise TimestampError("it was given for other content")

    async def validate(moment: datetime) -> TimestampSignatureStatus:
        context = ValidationContext(trust_roots=roots, moment=moment, allow_fetching=False)
        facts = await validate_tst_signed_data(signed, context, lambda _: digest)
        return TimestampSignatureStatus(**facts)

    with start_blocking_portal() as portal:  # the caller may be inside an event loop
        found = portal.call(validate, at)
    if not (found.intact and found.valid):
        raise TimestampError("its signature is wrong")
    # The library compares this attribute with the certificate, but does not insist on it.
    if not get_signing_cert_attr(signed["signer_infos"][0]["signed_attrs"]):
        raise TimestampError("it does not identify its signer's certificate")
    certificate = found.signing_cert
    name = certificate.subject.native.get("common_name") or certificate.subject.human_friendly
    if "extended_key_usage" not in certificate.critical_extensions or (
        certificate.extended_key_usage_value.native != ["time_stamping"]
    ):
        raise TimestampError(f"the certificate of {name} is not for timestamps alone")  # 2.3
    if not found.trusted:
        raise UntrustedTimestampError(
            f"the certificate of {name} does not lead to a trusted root, or was not valid then"
        )
    return Timestamp(stamp(at), str(name), token)


def _pem_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UntrustedTimestampError(f"{path} cannot be read ({error.strerror})") from None


@cache
def _read_roots(file: bytes) -> list[x509.Certificate]:

    try:
        blocks = pem.unarmor(file.removeprefix(b"\xef\xbb\xbf"), multiple=True)
        forms = [der for *_, der in blocks] if pem.detect(file) else [file]
        roots = [x509.Certificate.load(der) for der in forms]
        if all(root.subject.native for root in roots):
            return roots
    except (ValueError, TypeError):
        pass
    raise UntrustedTimestampError("the file of root certificates holds none in PEM or DER form")

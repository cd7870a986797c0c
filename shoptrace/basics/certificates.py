"""Self-signed TLS certificates, for the shared workbench and the demo web."""

import ssl
from collections.abc import Iterable
from datetime import timedelta
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from shoptrace.basics.clock import now
from shoptrace.basics.hosts import is_address


def write_self_signed(certificate: Path, key: Path, hosts: Iterable[str]) -> None:
    secret, day = ec.generate_private_key(ec.SECP256R1()), timedelta(days=1)
    name = x509.Name.from_rfc4514_string("CN=shoptrace")
    names = [x509.IPAddress(ip_address(h)) if is_address(h) else x509.DNSName(h) for h in hosts]
    unsigned = x509.CertificateBuilder(
        name,
        name,
        secret.public_key(),
        x509.random_serial_number(),
        now() - day,
        now() + 3650 * day,
    ).add_extension(x509.SubjectAlternativeName(names), critical=False)
    key.touch(0o600)
    key.write_bytes(secret.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    certificate.write_bytes(unsigned.sign(secret, SHA256()).public_bytes(Encoding.PEM))


def fingerprint(certificate: Path) -> str:
    """Its SHA-256, as browsers show it."""
    return x509.load_pem_x509_certificate(certificate.read_bytes()).fingerprint(SHA256()).hex()


def self_signed_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with TemporaryDirectory() as folder:  # `ssl` loads keys from files only
        files = Path(folder, "certificate"), Path(folder, "key")
        write_self_signed(*files, ["localhost"])
        context.load_cert_chain(*files)
    return context

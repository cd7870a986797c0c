import pytest

from shoptrace.basics.errors import InputError
from shoptrace.basics.reference_lists import load_lists


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "Bücher.example\nvendor.example\n",
        "https://www.bücher.example/cart\r\nhxxps://vendor[.]example/\r\n",
        '"*.bücher.example";"www.vendor.example"\n',
        "bücher.example\tvendor.*  # ours\n",
    ],
)
def test_own_domains_as_people_write_them(tmp_path, text, encoding):
    (tmp_path / "services-ours.txt").write_bytes(text.encode(encoding))
    services = load_lists(tmp_path).services
    assert "cdn.xn--bcher-kva.example" in services and "vendor.example" in services
    assert "other.example" not in services


@pytest.mark.parametrize(
    ("content", "cause"), [(b"ftp://a.example", "not a web address"), (b"PK\3\4\0\0", "plain text")]
)
def test_what_could_never_match_is_refused(tmp_path, content, cause):
    (tmp_path / "services-ours.txt").write_bytes(content)
    with pytest.raises(InputError, match=rf"services-ours\.txt: .*{cause}"):
        load_lists(tmp_path)

import io
import zipfile
from datetime import timedelta

import pytest

import shoptrace
from shoptrace.basics import clock
from shoptrace.settings.file import overridden
from shoptrace.workspace import attachments
from shoptrace.workspace.backup import back_up
from shoptrace.workspace.pruning import prune
from shoptrace.workspace.restoring import restore
from tests.builders import filled, rule, shop
from tests.commands import invoke

RECEIPT = b"%PDF-1.4 a receipt"


@pytest.fixture
def workspace(tmp_path):
    shops = [shop(f"{n}.example", email=f"seller{n in 'ab'}@163.com") for n in "abcd"]
    with filled(tmp_path / "workspace", shops) as opened:
        opened.settings = overridden(opened.settings, "export", pdf=False)
        yield opened


@pytest.fixture
def receipt(tmp_path):
    (tmp_path / "Reçu 1.pdf").write_bytes(RECEIPT)
    return tmp_path / "Reçu 1.pdf"


def packed(workspace, **options):
    done = shoptrace.export(workspace, workspace.path.with_name("a.zip"), min_score=0, **options)
    pack = zipfile.ZipFile(done.path)
    return {name: pack.read(name) for name in pack.namelist() if name.startswith("attachments/")}


def program(workspace, name):
    return shoptrace.shop(workspace, name).program


def test_the_commands(workspace, receipt, tmp_path):
    def run(line):
        return invoke(f"{line} -w {workspace.path}")

    for _ in ("once", "again"):
        assert "Attachment 1" in run(f"attach a.example '{receipt}' --note 'Order 7'").out
    assert "Order 7" in run("show a.example").out
    assert "Order 7" in run(f"attachments --save {tmp_path / 'out'}").out
    assert (tmp_path / "out/1-Reçu 1.pdf").read_bytes() == RECEIPT
    assert "Nothing is attached" in run("attachments b.example").out
    assert packed(workspace) == {"attachments/1-Reçu 1.pdf": RECEIPT}
    assert not shoptrace.verify(workspace, tmp_path / "a.zip").faults
    assert [run("detach 1").code for _ in range(2)] == [0, 1]
    assert packed(workspace) == {}
    assert "no shop x.example" in run(f"attach x.example '{receipt}'").err


def test_a_case_keeps_its_files_through_a_merge_and_its_undo(workspace, receipt):
    labels = [program(workspace, name) for name in ("a.example", "c.example")]
    first, second = (shoptrace.attach(workspace, one, receipt, note=one) for one in labels)
    assert list(packed(workspace, program=labels[1])) == ["attachments/2-Reçu 1.pdf"]
    rule(workspace, "same", "a.example", "c.example")
    assert [shoptrace.attachments(workspace, one) for one in labels] == [[first, second]] * 2
    assert len(packed(workspace, program=program(workspace, "a.example"))) == 2
    shoptrace.undo(workspace)
    assert [shoptrace.attachments(workspace, one) for one in labels] == [[first], [second]]


def test_prune_backup_and_verify_keep_them(workspace, receipt, tmp_path):
    one = shoptrace.attach(workspace, "a.example", receipt)
    assert prune(workspace, 0).unaccounted == 0
    back_up(workspace, tmp_path / "backup")
    workspace.files.path(one.file).write_bytes(b"damaged")
    [fault] = shoptrace.verify(workspace).faults
    assert fault.startswith("changed") and one.name in fault
    assert packed(workspace) == {}
    assert back_up(workspace, tmp_path / "backup").mended == 1
    restore(tmp_path / "backup", tmp_path / "restored")
    with shoptrace.Workspace(tmp_path / "restored") as restored:
        assert shoptrace.read_attachment(restored, one.id) == RECEIPT


def test_a_backup_with_a_file_of_its_own_is_not_overwritten(workspace, receipt, tmp_path):
    back_up(workspace, tmp_path / "backup")
    with shoptrace.Workspace(tmp_path / "backup") as copy:
        shoptrace.attach(copy, "a.example", receipt)
    with pytest.raises(shoptrace.InputError, match="worked in"):
        back_up(workspace, tmp_path / "backup")


@pytest.mark.parametrize(("size", "cause"), [(0, "is empty"), (50 * 10**6 + 1, "limit is 50 MB")])
def test_the_limits(workspace, receipt, size, cause):
    with receipt.open("wb") as file:
        file.truncate(size)
    with pytest.raises(shoptrace.InputError, match=cause):
        shoptrace.attach(workspace, "a.example", receipt)
    assert not shoptrace.attachments(workspace)


def test_names_are_made_safe(workspace):
    names = {
        "../../a.pdf": "a.pdf",
        "C:\\Users\\me\\Photo.JPG": "Photo.JPG",
        "order.html": "order.html.txt",
        "bill\u202efdp.exe": "billfdp.exe.txt",
        'a"\r\nb:c.png. ': "a_ b_c.png",
        "..": "attachment.txt",
        "領" * 99 + ".pdf": "領" * 38 + ".pdf",
    }
    for name, safe in names.items():
        content = io.BytesIO(b"x")
        one = attachments.attach_content(workspace, "a.example", name, content, note="", author="")
        assert one.safe_name == safe


def test_a_cases_files_stay_out_of_a_pack_of_some_of_its_shops(workspace, receipt):
    for subject in (program(workspace, "a.example"), "a.example", "b.example"):
        shoptrace.attach(workspace, subject, receipt)
    assert list(packed(workspace, shops=["a.example"])) == ["attachments/2-Reçu 1.pdf"]
    assert len(packed(workspace, program=program(workspace, "a.example"))) == 3


def test_a_mistake_is_erased_at_once_but_not_another_shops_copy(workspace, receipt):
    first, second = (shoptrace.attach(workspace, f"{n}.example", receipt) for n in "ab")
    shoptrace.detach(workspace, first.id)
    assert shoptrace.read_attachment(workspace, second.id) == RECEIPT
    assert "and erased it" in invoke(f"detach {second.id} -w {workspace.path}").out
    assert not workspace.files.path(second.file).exists()
    assert not shoptrace.verify(workspace).faults


def test_a_colleagues_file_is_not_erased_at_once(workspace, receipt):
    one = shoptrace.attach(workspace, "a.example", receipt, author="Ann")
    shoptrace.detach(workspace, one.id, author="Bob")
    assert workspace.files.is_whole(one.file)


@pytest.mark.parametrize("was_packed", [False, True])
def test_an_older_file_waits_and_a_packed_one_stays(workspace, receipt, monkeypatch, was_packed):
    def travel(days):
        for module in (attachments, clock):
            monkeypatch.setattr(module, "now", lambda: today + timedelta(days))

    today = clock.now()
    one = shoptrace.attach(workspace, "a.example", receipt)
    assert not was_packed or packed(workspace)
    travel(2)
    shoptrace.detach(workspace, one.id)
    for days, is_kept in [(31, True), (33, was_packed)]:
        travel(days)
        attachments.erase_detached(workspace)
        assert workspace.files.is_whole(one.file) == is_kept

import re
from pathlib import Path

import pytest

from shoptrace.basics.errors import InputError
from shoptrace.settings import Settings
from shoptrace.settings.file import overridden, read_settings, settings_text
from shoptrace.workspace.folder import Workspace


def read(tmp_path, content):
    path = tmp_path / "shoptrace.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_settings(path)


def test_the_template_gives_the_defaults_with_or_without_its_marks(tmp_path):
    text = settings_text(Settings())
    assert read(tmp_path, text) == Settings()
    assert read(tmp_path, re.sub(r"(?m)^#(?=\w)", "", text)) == Settings()


def test_changed_settings_survive_writing(tmp_path):
    settings = overridden(Settings(), "network", connect_to={80: "127.0.0.1:1"})
    assert read(tmp_path, settings_text(settings)) == settings != Settings()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_from_windows(tmp_path, encoding):
    text = "# café\r\n[night]\r\nfree_disk_mb = 7\r\n"
    assert read(tmp_path, text.encode(encoding)).night.free_disk_mb == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[night]\nfree_disk = 1", "night.free_disk: there is no such setting"),
        ("[night]\nfree_disk_mb = 'much'", "night.free_disk_mb: .*integer"),
        ("[night\n", "not valid TOML.*line 1"),
        ("[capture]\nlocale = “de”", "line 2.*straight quotes"),
        ('[capture]\nbrowser = "C:\\Users\\me"', "line 2.*single quotes"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_relative_folder_starts_at_the_workspace(tmp_path):
    assert read(tmp_path, "[evidence]\nlists = 'own'").evidence.lists == tmp_path / "own"


def test_the_example_is_valid():
    assert read_settings(Path(__file__).parents[2] / "data" / "shoptrace.toml") != Settings()


def test_a_new_workspace_is_closed_to_other_users(tmp_path):
    with Workspace(tmp_path / "new", create=True) as workspace:
        assert not workspace.path.stat().st_mode & 0o007


def test_text_that_was_pasted_from_a_page(tmp_path):
    assert read(tmp_path, "[night]\r\xa0free_disk_mb\xa0=\xa07\r").night.free_disk_mb == 7

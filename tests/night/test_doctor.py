import pytest

from shoptrace.night.doctor import Health, examine


def findings(folder, check):
    return [(one.health, one.text) for one in examine(folder) if one.check == check]


@pytest.fixture
def folder(tmp_path):
    """A workspace whose browser ends at once."""
    browser = tmp_path / "browser"
    browser.write_text("#!/bin/sh\necho 'FATAL: no such library' >&2\nexit 1\n")
    browser.chmod(0o755)
    (tmp_path / "shoptrace.toml").write_text(f"[capture]\nbrowser = '{browser}'\n")
    return tmp_path


def test_says_what_the_webhook_gets(folder, monkeypatch):
    monkeypatch.setenv("SHOPTRACE_WEBHOOK", "https://discord.com/api/webhooks/1/s3cret")
    assert findings(folder, "webhook")[0][1].startswith("Discord gets")
    monkeypatch.setenv("SHOPTRACE_WEBHOOK", "hooks.example/s3cret")
    assert findings(folder, "webhook")[0][0] is Health.FAULT


def test_a_broken_browser_is_not_blamed_on_the_sandbox(folder):
    [(health, text)] = findings(folder, "browser")
    assert health is Health.FAULT and "does not start" in text

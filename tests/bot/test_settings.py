import json
import logging
from pathlib import Path

import pytest

from bot import settings as module
from bot.config import parse_config
from bot.logs import JsonFormatter, log_fields
from bot.settings import AppCredentials, Settings, SettingsError, Variables, store_credentials

APP = AppCredentials("7", "the-private-key", "the-webhook-secret", "id", "the-client-secret")


@pytest.fixture
def read(home):
    return lambda **given: Settings.from_environment({"REPROBOT_HOME": str(home), **given})


def test_stored_credentials_are_private_and_variables_override_them(home, read):
    path = store_credentials(home, APP, "https://git.example/api/v3", "https://bot.example")
    assert path.stat().st_mode & 0o777 == 0o600
    assert (read().app, read().public_url) == (APP, "https://bot.example")
    assert read(REPROBOT_WEBHOOK_SECRET="new").app.webhook_secret == "new"
    assert "the-" not in repr(read(GITHUB_TOKEN="the-token"))


@pytest.mark.parametrize(
    ("api", "site"),
    [
        ("", "https://github.com"),
        ("https://api.corp.example/api/v3/", "https://api.corp.example"),
        ("https://api.acme.ghe.com", "https://acme.ghe.com"),
    ],
)
def test_the_site_follows_from_the_api(read, api, site):
    assert read(REPROBOT_GITHUB_API_URL=api).web_url == site


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("REPROBOT_APP_ID", "7", "REPROBOT_PRIVATE_KEY_FILE is not set"),
        ("REPROBOT_PRIVATE_KEY_FILE", "nowhere.pem", "can't read"),
        ("REPROBOT_PRIVATE_KEY_FILE", __file__.replace("test_settings", "__init__"), "PEM"),
        ("REPROBOT_GITHUB_API_URL", "git.example", "must be an http"),
        ("REPROBOT_MAX_SECONDS", "5m", "whole number above 0"),
        ("REPROBOT_WRITES_PER_HOUR", "0", "whole number above 0"),
    ],
)
def test_a_bad_variable_is_named(read, name, value, said):
    with pytest.raises(SettingsError, match=said):
        read(**{name: value})


def test_the_operator_caps_limits_and_packages(read):
    settings = read(REPROBOT_MAX_SECONDS="20", REPROBOT_ALLOWED_PACKAGES="Einops, flax")
    run = settings.cap(parse_config("run: {seconds: 90, allow: [einops, leftpad]}")).run
    assert (run.seconds, run.allow, run.packaging) == (20, ("einops",), False)
    assert settings.cap(parse_config("package: numpy")).stages.run
    assert not settings.cap(parse_config("package: leftpad")).stages.run


def test_a_given_environment_replaces_the_processes_own(read, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "outer")
    monkeypatch.setenv("REPROBOT_MAX_SECONDS", "never")
    settings = read(REPROBOT_MAX_BUDGET=" 60 ", REPROBOT_ALLOWED_ACCOUNTS=" ")
    assert (settings.token, settings.allowed_accounts) == (None, None)
    assert (settings.limits.max_seconds, settings.limits.max_budget) == (300, 60)
    assert read(GITHUB_TOKEN="inner").token == "inner"


def test_every_variable_is_documented():
    source = Path(module.__file__)
    named = {f"REPROBOT_{name.upper()}" for name in Variables.model_fields}
    named = named - {"REPROBOT_TOKEN"} | {"GITHUB_TOKEN"}
    page = (source.parents[1] / "docs/configuration.md").read_text("utf-8")
    assert [name for name in named if f"`{name}`" not in page] == []


def test_a_log_line_has_the_delivery_and_no_secret(home):
    said = "the-webhook-secret ghs_7_eyJa.b-c postgresql://bot:hunter2@db/x /tar?token=AB12\nend"
    record = logging.LogRecord("bot", logging.INFO, "", 0, said, (), None)
    with log_fields(delivery="guid-1"):
        line = json.loads(JsonFormatter(Settings(home, "", APP)).format(record))
    assert line["delivery"] == "guid-1"
    assert (
        line["message"] == "[secret] [secret] postgresql://[secret]@db/x /tar?token=[secret]\nend"
    )

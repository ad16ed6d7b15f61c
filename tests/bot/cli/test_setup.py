import html
import re
from urllib.parse import urljoin

import pytest
import requests
from click.testing import CliRunner

from bot.cli.main import main
from bot.github.access import Access
from bot.settings import Settings
from tests.processes import running


def test_the_manifest_flow_leaves_working_private_credentials(github, home, tmp_path):
    options = ["--url", "https://bot.example/", "--org", "acme", "--port", "0", "--no-browser"]
    with running(tmp_path, "setup", *options, REPROBOT_GITHUB_API_URL=github.api_url) as setup:
        address = setup.said(r"Open (\S+)")
        forged = requests.get(address.partition("?")[0] + "registered?code=x&state=y", timeout=10)
        assert forged.status_code == 403
        page = requests.get(address, timeout=10).text
        sheets = re.findall(r'rel="stylesheet" href="([^"]*)"', page)
        assert sheets and all(requests.get(urljoin(address, s), timeout=10).ok for s in sheets)
        action, manifest = map(html.unescape, re.findall(r'(?:action|value)="([^"]*)"', page))
        assert "is registered" in requests.post(action, {"manifest": manifest}, timeout=10).text
        assert setup.process.wait(30) == 0
        assert "PRIVATE KEY" not in setup.output
    [(organization, sent)] = github.manifests
    assert (organization, sent["default_permissions"]["issues"]) == ("acme", "write")
    assert sent["hook_attributes"]["url"] == "https://bot.example/webhook"
    assert (home / "app.json").stat().st_mode & 0o777 == 0o600
    assert Access(Settings.from_environment()).registration["slug"] == "reprobot"
    assert "--force" in CliRunner().invoke(main, ["setup", *options]).output


@pytest.mark.parametrize("url", ["https://bot.example/triage", "https://bot.example/?key=1"])
def test_an_address_below_the_root_is_refused(url):
    refused = CliRunner().invoke(main, ["setup", "--url", url, "--no-browser"])
    assert refused.exit_code == 1 and "give --url https://bot.example\n" in refused.output

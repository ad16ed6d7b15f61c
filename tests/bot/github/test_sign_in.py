from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from bot.github import sign_in
from bot.github.errors import GitHubError
from tests.installed_app import REPO

BACK, VERIFIER = "https://bot.example/auth/callback", "v" * 60


@pytest.fixture
def code(github, app_settings):
    github.signed_in = "theo"
    url = sign_in.authorize_url(app_settings, BACK, "state", VERIFIER)
    location = requests.get(url, allow_redirects=False, timeout=10).headers["location"]
    return parse_qs(urlsplit(location).query)["code"][0]


def test_a_person_sees_their_own_repositories_and_roles(github, app_settings, code):
    github.add_repo("acme/secret", private=True)
    token = sign_in.exchange_code(app_settings, code, BACK, VERIFIER)
    assert sign_in.user_login(app_settings, token.access) == "theo"
    assert sign_in.user_repositories(app_settings, token.access) == {
        github.repos[REPO].id: "triage"
    }


def test_a_refusal_that_arrives_as_200_is_an_error(app_settings, code):
    with pytest.raises(GitHubError, match="refused the sign-in"):
        sign_in.exchange_code(app_settings, code, BACK, "another verifier")

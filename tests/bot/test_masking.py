import json
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from bot.cli.main import main
from bot.masking import masked
from bot.repro.evidence import Evidence
from bot.triage.compose import compose
from bot.triage.contract import triage_to_json
from classifiers.reading.findings import Failure
from tests.bot.triage.test_comment import BUG

BODY = "q7Zr2Lm9Xc4Vb8Nt5Kw3Hy6Jd1Fs0Ga7Pe2Ru"  # made up, and joined to each prefix below


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("connect('postgresql://app:{}@db/main')", "c0rrect-horse"),
        ("Redis('redis://:{}@cache')", "p@ss!w0rd"),
        ("Github('{}')", f"ghp_{BODY[:36]}"),
        ("Github('{}')", f"github_pat_{BODY}_{BODY}"),
        ("login('{}')", "hf_" + "aBcDeFgHiJkLmNoPq" * 2),
        ("boto3.client('s3', '{}')", "AKIA" + BODY[:16].upper()),
        ("Gitlab(url, '{}')", f"glsoat-{BODY[:24]}"),
        ("Client('{}')", f"xoxb-1234-5678-{BODY[:20].lower()}"),
        ("decode('{}')", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
        ("get(url, headers={{'Authorization': 'Bearer {}'}})", BODY),
        ("os.environ['WANDB_API_KEY'] = '{}'", "0123456789abcdef" * 2),
        ("export SERVICE_TOKEN={}", BODY),
        ("connect(host, password='{}')", "swordfish"),
        ("get('https://files.example/a.csv?sig={}&v=2')", "a1%2Bb2"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", BODY),
    ],
)
def test_only_the_secret_is_masked(text, secret):
    assert masked(text.format(secret)) == text.format("REDACTED")


@pytest.mark.parametrize(
    "text",
    [
        "get('http://127.0.0.1:8080/a@b')",
        "url = f'mysql://{user}:{password}@db'",
        "password = os.environ['PASSWORD']",
        "errors = {'password': 'This field is required.'}",
        "token = tokenizer.convert_ids_to_tokens_v2(ids)",
        "Seq('GGACCATTGACGTTAGCCATGGATCCA')",
        "digest = '9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08'",
        "pwd = '/home/user/project'",
    ],
)
def test_ordinary_code_is_left_as_it_is(text):
    assert masked(text) == text


@given(st.text(" \n'\"(,=", max_size=9), st.integers(0, 5000))
def test_a_token_is_found_anywhere_in_a_long_line(around, offset):
    text = masked(f"{'.' * offset}{around}ghp_{BODY[:36]}{around}")
    assert BODY[:8] not in text and masked(text) == text


def test_a_password_that_an_error_repeats_is_masked_in_the_comment_and_the_json():
    error = Failure("LoginError", "refused Tr0ub4dor", "LoginError: refused Tr0ub4dor")
    script = "connect('mysql://app:Tr0ub4dor@db')\n"
    evidence = Evidence("reproduced", package="shop", version="1", error=error, script=script)
    triage = compose(BUG, evidence)
    assert "connect('mysql://app:REDACTED@db')" in triage.comment and "revoke it" in triage.comment
    assert "Tr0ub4dor" not in json.dumps(triage_to_json(triage))
    assert "revoke" not in compose(BUG, replace(evidence, script="connect()\n")).comment


def test_an_export_is_masked(tmp_path):
    issue = {"repo": "o/shop", "number": 1, "title": "Login", "body": f"I use ghp_{BODY[:36]} here"}
    (tmp_path / "issues.jsonl").write_text(json.dumps(issue))
    CliRunner().invoke(main, ["import", str(tmp_path / "issues.jsonl")])
    assert json.loads(CliRunner().invoke(main, ["export"]).stdout)["body"] == "I use REDACTED here"

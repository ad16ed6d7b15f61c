import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.installed_app import REPO


def doctor(*arguments):
    return CliRunner().invoke(main, ["doctor", *arguments])


def lines_about(subject, result):
    return [line for line in result.output.splitlines() if f" {subject}: " in line]


def test_a_sound_installation_passes(app_settings, tmp_path):
    (tmp_path / "app.pem").chmod(0o600)
    result = doctor(REPO)
    for subject in ("credentials", "GitHub", "database", REPO):
        assert {line[:2] for line in lines_about(subject, result)} == {"ok"}
    assert lines_about("sandbox", result) and lines_about("disk", result)


def test_each_fault_is_named_with_its_remedy(app, github, tmp_path, monkeypatch):
    (tmp_path / "app.pem").chmod(0o644)
    github.permissions["issues"] = "read"
    github.open_issue(REPO, "Unheard")
    github.deliveries[0].status = 401
    app.configure("labels: {verdicts: {reproduced: confirmed}}")
    monkeypatch.setenv("REPROBOT_DATABASE_URL", "mysql://nowhere")
    result = doctor(REPO)
    assert result.exit_code == 1
    for said in (
        "chmod 600",
        "issues: write",
        "secret and",
        "no label 'confirmed'",
        "DATABASE_URL",
    ):
        assert said in result.output


def test_a_wrong_app_id_and_a_broken_configuration_fail(app, monkeypatch):
    app.configure("shadwo: true")
    assert "did you mean `shadow`" in doctor(REPO).output
    monkeypatch.setenv("REPROBOT_APP_ID", "8")
    assert "Check the App's id and key" in doctor().output


@pytest.mark.parametrize(
    ("text", "status", "said"), [("shadow: on", 0, '{"shadow":true}'), ("x", 1, "mine.yml")]
)
def test_a_configuration_file_is_checked_alone(tmp_path, text, status, said):
    (tmp_path / "mine.yml").write_text(text)
    result = doctor("--config", str(tmp_path / "mine.yml"))
    assert (result.exit_code, said in result.output) == (status, True)

"""Marks the tests that `make test-quick` leaves out, mostly by the fixtures that they use."""

import pytest

# marker: (fixtures or their parameters, parts of a test's id)
MARKED = {
    "index": (
        {"sandbox", "lab", "programs", "sentence_model"}
        | {"postgres_server", "postgres_url", "postgresql"},
        (
            "test_demo.py",
            "test_real_suites.py",
            "test_a_backup_restores_whole",
            "test_doctor.py",
            "test_contract.py",
            "repro/test_lab.py",
            "test_action.py",
            "test_rules.py::test_check_proves",
            "test_rules.py::test_check_says",
            "on_real_tensorflow",
            "test_causes.py::test_a_wrong_result_is_owned",
            "test_causes.py::test_another_issues_patch",
        ),
    ),
    "slow": (
        {"github", "desk", "browser"},
        (
            "test_serve.py",
            "test_setup.py",
            "test_backup.py",
            "test_restore.py",
            "test_database.py",
            "test_trying_settings.py",
            "history/test_learning.py",
            "labels/test_training.py",
            "triage/knowledge/",
            "minimise/test_writing.py",
        ),
    ),
}


def mark(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    chosen = (value for name, value in parameters.items() if name.endswith("_url"))
    used = {*item.fixturenames, *chosen}
    for name, (fixtures, parts) in MARKED.items():
        if used & fixtures or any(part in item.nodeid for part in parts):
            item.add_marker(getattr(pytest.mark, name))

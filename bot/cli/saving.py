"""Writes what a person or a coding agent needs in order to fix a report."""

import json
from pathlib import Path

from bot.errors import ReprobotError
from bot.masking import masked
from bot.repro.evidence import Minimised
from bot.triage.contract import triage_to_json
from bot.triage.values import Triage
from classifiers.issue_format import thread_to_json
from classifiers.thread import Thread

_RESULT = "triage.json"


def check_folder(folder: Path) -> None:
    if folder.is_dir() and any(folder.iterdir()) and not (folder / _RESULT).exists():
        raise ReprobotError(f"{folder} has other files; name a new or an empty folder for --save")


def save_triage(folder: Path, thread: Thread, triage: Triage) -> None:
    evidence = masked(triage).evidence
    made = evidence.minimised if evidence and evidence.minimised else Minimised()
    files = {
        _RESULT: json.dumps(triage_to_json(triage), indent=2),
        "issue.json": json.dumps(masked(thread_to_json(thread)), indent=2),
        "repro.py": evidence and evidence.script,
        "minimal.py": made.example and made.example.script,
        **({made.test.file_name: made.test.source} if made.test else {}),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        if isinstance(text, str):
            (folder / name).write_text(text.rstrip("\n") + "\n", "utf-8", "replace")
        else:
            (folder / name).unlink(missing_ok=True)  # an earlier run's

import gzip
import json
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from bot.cli.issue_files import decoding, read_threads
from bot.cli.main import main

ISSUES = [
    {"repo": "acme/widgets", "number": n, "title": f"Größe {n}", "body": "a\u2028b\n"}
    for n in (1, 2, 3)
]
ROWS = [json.dumps(issue, ensure_ascii=False) for issue in ISSUES]
LINES = "\n".join(ROWS) + "\n"


def read(folder, content, name="issues.jsonl"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    faults = []
    threads = list(read_threads(str(folder / name), None, faults.append))
    return threads, [fault.removeprefix(str(folder / name)) for fault in faults]


def reprobot(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), **options)


SPELLINGS = {
    "utf-8 mark": LINES.encode("utf-8-sig"),
    "files joined": b"".join((row + "\n").encode("utf-8-sig") for row in ROWS),
    "powershell": LINES.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": LINES.encode("utf-16-be"),
    "utf-32": LINES.encode("utf-32"),
    "blank lines": "\n \n" + "\n\n".join(ROWS),
    "gzip": gzip.compress(LINES.encode("utf-16"), mtime=0),
    "array": json.dumps(ISSUES),
    "indented array": json.dumps(ISSUES, indent=2),
    "jq": "\n".join(json.dumps(issue, indent=2) for issue in ISSUES),
    "pages": json.dumps(ISSUES[:2]) + json.dumps([{"title": "p", "pull_request": {}}, ISSUES[2]]),
    "slurped pages": json.dumps([ISSUES[:2], ISSUES[2:]]),
    "search": json.dumps({"total_count": 3, "items": ISSUES}),
    "graphql": json.dumps({"data": {"repository": {"issues": {"nodes": [*ISSUES, None]}}}}),
    "graphql edges": json.dumps({"data": {"found": {"edges": [{"node": i} for i in ISSUES]}}}),
    "project": json.dumps({"items": [{"title": "t", "content": issue} for issue in ISSUES]}),
}


@pytest.mark.parametrize("name", ["issues.jsonl", "ISSUES.JSON", "issues"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_issues_read_the_same_however_they_were_saved(tmp_path, spelling, name):
    threads, faults = read(tmp_path, SPELLINGS[spelling], name)
    assert faults == []
    assert [(t.number, t.title, t.body) for t in threads] == [
        (issue["number"], issue["title"], issue["body"]) for issue in ISSUES
    ]


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"title": "cut', "cut short"),
        (b"{'title': 1}", "not valid JSON at column 2"),
        (b'{"title": "caf\xe9"}', "byte 0xe9 is not UTF-8"),
        (b'{"title": "t", "number": -1}', "number must be"),
        (b'{"name": "t"}', "neither title nor body"),
        (b"null", "must be an object, not null"),
        (b'{"fix":' * 100_000, "nested too deeply"),
        (b'{"number": ' + b"9" * 5000 + b"}", "too many digits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_and_costs_no_other(tmp_path, bad, cause, place):
    rows = [row.encode() for row in ROWS]
    threads, [fault] = read(tmp_path, b"\n".join([*rows[:place], bad, *rows[place:]]))
    assert [thread.number for thread in threads] == [1, 2, 3]
    assert fault.startswith(f":{place + 1}: ") and cause in fault


def test_a_break_in_an_array_is_placed(tmp_path):
    text = json.dumps(ISSUES, indent=2).replace('"number": 2', '"number": two')
    threads, [fault] = read(tmp_path, text, "issues.json")
    assert [thread.number for thread in threads] == [1]
    assert fault.startswith(":10: not valid JSON at column 15") and "was not read" in fault


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b" \n", "it is empty"),
        ("a.json", b'[{"title": "t", "url": "https://x.test/a/b/pull/1"}]', "only pull requests"),
        ("a.json", b'[{"title": "t", "headRefName": "fix"}]', "only pull requests"),
        ("a.json", b'{"data": {"a": {"pullRequest": {"title": "t"}}}}', "only pull requests"),
        ("a.json", b'[{"body": "b", "issue_url": "u"}]', "a comment, not an issue"),
        ("a.json", b'[{"body": "b", "tag_name": "v1"}]', "a release, not an issue"),
        ("a.json", b'{"message": "Not Found", "status": "404"}', "'Not Found'"),
        ("a.json", b'{"data": {"a": null}, "errors": [{"message": "No such"}]}', "'No such'"),
        ("a.txt", b"12\tOPEN\tGears slip\tbug\t2024-05-17\n", "tables, markup"),
        ("a.txt", b"title:\tt\nauthor:\ta\nreviewers:\t\n--\nb", "a pull request"),
        ("a.txt", b"author:\ta\nassociation:\tnone\n--\nb\n--", "comments without their issue"),
        ("a.md", b"---\ntitle: Bug: it slips\n---\nb", "front matter can't be read: line 2"),
        ("a", b"<!DOCTYPE html>\n<html>", "tables, markup"),
        ("a", b"HTTP/2.0 200 OK\r\nServer: x\r\n\r\n[]", "with headers or colours"),
        ("a", b"\x1b[1;38m[\x1b[m\n", "with headers or colours"),
        ("a.txt", b"{\\rtf1 Gears slip}", "markup"),
        ("a.json", json.dumps(ISSUES)[:-1].encode(), "cut short"),
        ("a.txt", b"Title\n\ncaf\xe9", ":3: byte 0xe9"),
        ("a.csv", b"title,body\n", "tables, markup"),
        ("a.xlsx", b"PK\x03\x04rest", "binary file"),
        ("a.bin", bytes(40) + b"\x01", "binary file"),
        ("a.jsonl.gz", gzip.compress(b" " * 20_000_000), "more than 200 times its size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(tmp_path, name, content, cause):
    _, [fault] = read(tmp_path, content, name)
    assert cause in fault


def test_a_cut_download_yields_what_came_before_the_cut(tmp_path):
    rows = "".join(json.dumps({"number": n, "title": str(n**9)}) + "\n" for n in range(2000))
    threads, [fault] = read(tmp_path, gzip.compress(rows.encode())[:-200], "a.jsonl.gz")
    assert len(threads) > 1900
    assert fault == f":{len(threads) + 1}: the gzip data is damaged or cut short"


def test_an_overlong_line_costs_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_LINE", 200)
    threads, [fault] = read(tmp_path, "\n".join([ROWS[0], "x" * 999, ROWS[1]]))
    assert [thread.number for thread in threads] == [1, 2]
    assert fault.startswith(":2: the line is longer than the limit")


@given(st.binary(max_size=40) | st.text('{}[]":,\n title1', max_size=40).map(str.encode))
def test_any_bytes_give_an_issue_or_a_message(content):
    with tempfile.TemporaryDirectory() as folder:
        assert any(read(Path(folder), content, "issues")) or b"[" in content  # an empty list


@pytest.mark.parametrize("text", ["[]", '{"items": []}', '{"data": {"issues": {"nodes": []}}}'])
def test_an_empty_list_is_no_fault(text):
    done = reprobot("import", "-", input=text)
    assert (done.exit_code, done.stdout) == (0, "There were no issues to import.\n")


@pytest.mark.parametrize("together", [True, False])
def test_one_repositorys_issue_never_overwrites_anothers(together):
    rows = [json.dumps({"title": r, "url": f"https://x.test/{r}/issues/1"}) for r in ("a/b", "a/c")]
    for text in ["\n".join(rows)] if together else rows:
        done = reprobot("import", "-", "--repo", "a/all", input=text)
    assert done.exit_code == 1 and "a/c#1 would overwrite another issue, 'a/b'" in done.stderr
    assert json.loads(reprobot("export").stdout)["title"] == "a/b"
    assert "2 new" in reprobot("import", "-", input="\n".join(rows)).stdout


def test_a_later_copy_of_an_issue_updates_it():
    rows = [json.dumps({**ISSUES[0], "title": title}) for title in ("Old", "New")]
    assert reprobot("import", "-", input="\n".join(rows)).exit_code == 0
    assert json.loads(reprobot("export").stdout)["title"] == "New"


def test_export_gives_back_what_import_took(tmp_path):
    issues = [
        {**ISSUES[0], "duplicate_of": None, "fix": {"version": "2"}, "labels_as_of": "2024-01"},
        {"repo": "acme/widgets", "title": "No number", "body": "\0"},
        {"repo": "tracker", "number": 9, "title": "No owner, no body"},
    ]
    lines = "\n".join(map(json.dumps, issues))
    assert "3 new" in reprobot("import", "-", input=lines).stdout
    assert reprobot("export", "-o", tmp_path / "all.jsonl.gz").exit_code == 0
    assert "3 unchanged" in reprobot("import", tmp_path / "all.jsonl.gz").stdout
    assert list(map(json.loads, reprobot("export").stdout.splitlines())) == issues
    assert json.loads(reprobot("export", "TRACKER").stdout) == issues[2]
    assert "nothing is stored for other" in reprobot("export", "other").stderr


def test_import_reads_a_folder_and_reports_what_it_could_not_store(tmp_path):
    folder = tmp_path / "inbox"
    folder.mkdir()
    (folder / "pasted.md").write_text("# Gears slip\n\nThey do.", encoding="utf-16")
    (folder / "issues.jsonl").write_text(LINES, encoding="utf-8")
    (folder / "._issues.jsonl").write_bytes(bytes(99))
    first = reprobot("import", tmp_path / "absent", folder)
    assert first.exit_code == 1 and "3 new" in first.stdout
    assert "no such file" in first.stderr and "pasted.md: the issue names no repo" in first.stderr
    second = reprobot("import", folder, "--repo", "acme/widgets")
    assert second.exit_code == 0 and "1 new, 0 updated, 3 unchanged" in second.stdout

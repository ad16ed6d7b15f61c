import pytest

from classifiers.reading.findings import CodeLink
from classifiers.reading.links import cited_issues, code_links
from classifiers.thread import Thread

SITE, GIST = "git.corp.example", "0123456789abcdef0123456789abcdef"
FILE = CodeLink(f"https://{SITE}/ada/lab/blob/main/a.py", "github_file")
ATTACHED = f"{SITE}/user-attachments/files/7/case.zip"


def saying(body):
    return Thread("acme/widgets", 9, "It crashes", body, "ada")


@pytest.mark.parametrize(
    ("address", "link"),
    [
        (f"{SITE}/ada/lab/blob/main/a.py", FILE),
        (f"raw.{SITE}/ada/lab/main/a.py", FILE),
        (f"{SITE}/raw/ada/lab/refs/heads/main/a.py", FILE),
        (f"gist.{SITE}/ada/{GIST}", CodeLink(f"https://{SITE}/gist/ada/{GIST}", "gist")),
        (f"{SITE}/gist/ada/{GIST}", CodeLink(f"https://{SITE}/gist/ada/{GIST}", "gist")),
        (ATTACHED, CodeLink(f"https://{ATTACHED}", "attachment")),
        (f"{SITE}/acme/widgets/blob/main/widgets/core.py", None),
        (f"{SITE}/ada/lab/blob/main/a.py#L12", None),
        (f"{SITE}/docs/guide.py", None),
    ],
)
def test_code_is_found_with_and_without_subdomain_isolation(address, link):
    assert code_links(saying(f"See https://{address}.")) == ((link,) if link else ())


def test_an_issue_is_cited_by_its_address():
    assert cited_issues(saying(f"Like https://{SITE}/acme/widgets/issues/4")) == (4,)

"""In the Action, which keeps nothing between runs."""

from bot.github.issues import signed
from tests.bot.jobs.test_recall import LOGIN, workflow
from tests.installed_app import REPO, VAGUE

__all__ = ["workflow"]

SCRIPT = '```python\nlogin("marzipan")\n```'


def closed_with_a_quote(workflow):
    """Returns the bot's comment."""
    comment = workflow.github.comment(REPO, 1, signed(f"I ran this:\n\n{SCRIPT}"), LOGIN)
    workflow.github.edit_issue(REPO, 1, action="closed", state="closed")
    return comment


def test_text_that_was_edited_out_leaves_the_comment(workflow):
    workflow.open(f"{VAGUE}\n\n{SCRIPT}")
    comment = closed_with_a_quote(workflow)
    workflow.edit(f"{VAGUE}\n\n{SCRIPT.replace('marzipan', '')}")
    assert 'login("[removed]")' in comment.body


def test_a_deleted_comment_leaves_it_too(workflow):
    workflow.open(VAGUE)
    said = workflow.github.comment(REPO, 1, SCRIPT, "reporter")
    comment = closed_with_a_quote(workflow)
    workflow.github.delete_comment(REPO, 1, said, "reporter")
    workflow.run()
    assert "marzipan" not in comment.body and "[removed]" in comment.body

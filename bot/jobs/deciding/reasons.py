"""Why an action was refused or has failed, in words for the dashboard and the command line."""

from bot.store.decisions.actions import Action

REASONS = {
    "changed": "it has changed since it was run or shown, so look again",
    "running": "its triage or run is not finished",
    "untriaged": "it has not been triaged",
    "held": "it is held, and is released only from its own page",
    "muted": "a maintainer said /triage off",
    "newer": "a newer triage did not find it fixed",
    "not_fixed": "the sweep did not find it fixed",
    "closed": "it has been closed since",
    "locked": "the issue is locked",
    "archived": "the repository is archived",
    "no_label": "the repository has no such label, and labels.create is off",
    "no_access": "reprobot has no access to this repository on GitHub",
    "needs_review": "that would make something public, so read it and post it from its page",
    "superseded": "a later decision has taken its place",
    "refused": "GitHub refused",
    "retrying": "trying again",
    "gave_up": "it was tried many times",
}
# Trying again can't help with these: somebody has to look at the issue.
NEED_A_LOOK = ("changed", "held", "newer", "not_fixed", "closed")


def reason_of(action: Action) -> str:
    return ": ".join(filter(None, [REASONS.get(action.reason or ""), action.detail]))

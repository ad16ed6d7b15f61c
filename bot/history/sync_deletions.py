"""Finds the stored issues that were deleted or transferred without a webhook to say so.

GitHub lists no deletions, so this is a roll call: it lists every issue, and then asks for each
stored one that was not listed. Only the answer to that drops one, so a short listing drops none.
"""

import time
from collections.abc import Iterator
from dataclasses import asdict, replace

from bot.github.absence import gone_issues
from bot.github.client import Client
from bot.github.history import Cursor, changed_items, count_issues
from bot.history.erasure import forget_issues
from bot.store.core import Database
from bot.store.tracker.issues import issue_numbers
from bot.store.tracker.roll_calls import RollCall, get_roll_call, save_roll_call

_TRUSTED_SECONDS = 7 * 24 * 3600  # equal counts can hide one issue too many and one too few
_BATCH = 20


def is_roll_call_due(db: Database, client: Client, repo: str) -> bool:
    """Of a copy that has just caught up: it is not if GitHub counts as many issues as it holds."""
    call = get_roll_call(db, repo)
    if call.in_doubt or call.present or not 0 <= time.time() - call.finished_at < _TRUSTED_SECONDS:
        return True
    return count_issues(client, repo) != len(issue_numbers(db, repo))


def note_roll_call_done(db: Database, repo: str) -> None:
    save_roll_call(db, repo, RollCall(time.time()))


def roll_call_steps(db: Database, client: Client, repo: str) -> Iterator[int]:
    """Yields how many issues each step dropped. Calling it again resumes where it stopped."""
    call = get_roll_call(db, repo)
    present = int(call.present or "0", 16)

    def advance(new: RollCall) -> bool:
        """False if a restore has asked meanwhile for the roll call to begin again."""
        nonlocal call
        if get_roll_call(db, repo) != call:
            return False
        save_roll_call(db, repo, call := new)
        return True

    if not call.listed:
        start, path = Cursor(**call.cursor), f"/repos/{repo}/issues"
        for page, place, last in changed_items(client, path, start, by_cursor=True, state="all"):
            present |= sum({1 << issue["number"] for issue in page})
            if not advance(
                replace(call, cursor=asdict(place), present=f"{present:x}", listed=last)
            ):
                return
            yield 0
    numbers = issue_numbers(db, repo)
    absent = [number for number in numbers if number > call.asked and not present >> number & 1]
    witness = present.bit_length() - 1 if present else None
    for first in range(0, len(absent), _BATCH):
        batch = absent[first : first + _BATCH]
        if gone := gone_issues(client, repo, batch, witness):
            forget_issues(db, repo, gone)
        if not advance(replace(call, asked=batch[-1])):
            return
        yield len(gone)
    advance(RollCall(time.time()))

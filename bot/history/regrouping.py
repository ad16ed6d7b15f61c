"""A maintainer's merges and splits of error groups. They hold for later reports too."""

import secrets
from collections.abc import Collection

from bot.history.recurring import Errors, RecurringError, merged_into
from bot.store.core import Database
from bot.store.decisions import audit
from bot.store.decisions.error_groups import delete_last_moves, save_moves


def merge_groups(db: Database, repo: str, groups: Collection[RecurringError], by: str) -> str:
    """Merges the groups into the largest, and returns its key."""
    largest = max(groups, key=lambda group: group.count)
    save_moves(db, repo, {group.key for group in groups} - {largest.key}, largest.key, by)
    audit.record(db, repo, None, by, f"merged {len(groups)} groups of errors", largest.headline)
    return largest.key


def split_group(
    db: Database, repo: str, group: RecurringError, subjects: Collection[str], by: str
) -> str:
    """Moves subjects (`issue-NUMBER`, or a `part_key`) to a new group, and returns its key."""
    key = secrets.token_hex(6)
    save_moves(db, repo, subjects, key, by)
    audit.record(db, repo, None, by, "split a group of errors", group.headline)
    return key


def moves_into(errors: Errors, group: RecurringError) -> list[str]:
    moves = errors.moves
    return [each for each, target in moves.items() if merged_into(target, moves) == group.key]


def undo_moves(db: Database, repo: str, errors: Errors, group: RecurringError, by: str) -> None:
    """Takes back the last merge into the group, or the split that made it."""
    delete_last_moves(db, repo, moves_into(errors, group))
    audit.record(db, repo, None, by, "undid the last change to a group of errors", group.headline)

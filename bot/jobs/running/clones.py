"""Keeps each repository's clone up to date, on every machine that runs code."""

import shutil
import tempfile
import uuid
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from bot.github.clones import BareClone, CloneError
from bot.jobs.context import Context, RepoScope
from bot.repro.sandbox.cache import Cache, default_cache_folder
from bot.store.tracker import packs
from bot.store.tracker.checkouts import save_problem
from bot.store.tracker.repositories import get_repository, list_repositories
from bot.triage.records import stored_project

_LAST_PACK = "reprobot-pack"  # a file in the clone, with that pack's serial and name


def keeps_clone(context: Context, repo: str) -> bool:
    return stored_project(context.db, repo).config.stages.commits


def fetch_clone(context: Context, scope: RepoScope, more: Sequence[str] = ()) -> dict[str, str]:
    """Fetches the repository's clone, and returns its refs. Raises CloneError."""
    repository, most = scope.repository, context.settings.limits.max_clone_mb
    if repository.size_kb > most << 10:
        raise CloneError(f"it is larger than REPROBOT_MAX_CLONE_MB, {most} MB")
    clone = _clone(context, repository.id)
    with _lock(clone):
        last = _catch_up(context, scope.repo, clone)
        url = f"{context.settings.web_url}/{scope.repo}.git"
        clone.fetch(url, scope.client.token(), repository.default_branch, more)
        refs, branch = clone.refs(), repository.default_branch
        # With SQLite every worker is on this machine.
        if context.db.engine.name != "sqlite" and not (
            last and (last.refs, last.branch) == (refs, branch)
        ):
            pack = packs.Pack(last.serial + 1 if last else 1, uuid.uuid4().hex, branch, refs)
            with tempfile.TemporaryFile(dir=clone.path) as file:
                clone.write_pack(last.refs.values() if last else (), file)
                file.seek(0)
                packs.save_pack(context.db, scope.repo, pack, file)
            _note(clone, pack)
    return refs


def try_fetching_clone(context: Context, scope: RepoScope, more: Sequence[str] = ()) -> None:
    """Without it the releases are still run, so a failure is only noted."""
    problem = None
    try:
        fetch_clone(context, scope, more)
    except CloneError as error:
        problem = f"the repository can't be cloned: {error}"
    save_problem(context.db, scope.repo, problem)


def local_clone(context: Context, repo: str) -> Path | None:
    """This machine's copy of the clone, updated from the store. None if none was fetched."""
    stored = get_repository(context.db, repo)
    if stored is None or stored.github_id is None or not keeps_clone(context, repo):
        return None
    remove_unused_clones(context)  # the hourly job runs on only one machine
    clone = _clone(context, stored.github_id)
    with _lock(clone):
        _catch_up(context, repo, clone)
        return clone.path if clone.exists else None


def remove_unused_clones(context: Context) -> None:
    present = list((context.settings.home / "clones").glob("*.git"))
    wanted = {_clone(context, r.github_id or 0).path for r in list_repositories(context.db)}
    for path in present:
        if path not in wanted:
            shutil.rmtree(path, ignore_errors=True)


def _clone(context: Context, github_id: int) -> BareClone:
    return BareClone(context.settings.home / "clones" / f"{github_id}.git")


def _lock(clone: BareClone) -> AbstractContextManager[None]:
    return Cache(default_cache_folder()).lock(f"clone-{clone.path.stem}")


def _catch_up(context: Context, repo: str, clone: BareClone) -> packs.Pack | None:
    """Adds the stored packs that it lacks, and returns the last."""
    note = clone.path / _LAST_PACK
    serial, _, name = (note.read_text("ascii") if note.exists() else "").partition(" ")
    last = packs.get_pack(context.db, repo, int(serial or 0))
    last = last if last and last.name == name else None
    while pack := packs.get_pack(context.db, repo, last.serial + 1 if last else 1):
        clone.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=clone.path) as file:
            packs.read_pack(context.db, repo, pack, file)
            file.seek(0)
            clone.add_pack(file, pack.refs, pack.branch)
        _note(clone, last := pack)
    return last


def _note(clone: BareClone, pack: packs.Pack) -> None:
    (clone.path / _LAST_PACK).write_text(f"{pack.serial} {pack.name}", "ascii")

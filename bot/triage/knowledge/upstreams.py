"""Which of a repository's upstreams may be linked to."""

import re

from bot.store.core import Database
from bot.store.tracker.repositories import find_repository, get_repository
from bot.triage.values import Problem, Project
from classifiers.thread import Thread


def usable_upstreams(db: Database, repo: str, project: Project) -> tuple[list[str], list[Problem]]:
    """The upstreams that GitHub has called public, or that like the repository were imported.

    A private upstream and a missing one get the same words: a maintainer may name any repository,
    and must not learn that it exists.
    """
    usable: list[str] = []
    problems = []
    for name in project.config.upstreams:
        upstream, own = find_repository(db, name), get_repository(db, repo)
        local = project.labels is None and (own is None or own.private is None)
        if upstream and (upstream.private is False or (upstream.private is None and local)):
            usable += [upstream.repo] if upstream.repo not in (repo, *usable) else []
        else:
            reason = (
                f"upstream {name} is not stored as a public repository; run `reprobot sync {name}`"
            )
            problems.append(Problem("related", reason))
    return usable, problems


def cited_in(thread: Thread, upstream: str) -> list[int]:
    pattern = rf"{re.escape(upstream)}(?:#|/issues/)(\d{{1,9}})"
    return [int(n) for post in thread.reporter_posts for n in re.findall(pattern, post, re.I)]

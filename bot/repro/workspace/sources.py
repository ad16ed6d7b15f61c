"""The readings that a search starts from: each place in a thread that code can be taken from."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from packaging.version import InvalidVersion, Version

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.runner import Runner
from bot.repro.workspace.backends import on_backends
from bot.repro.workspace.metadata import commands_of
from bot.repro.workspace.proposers import Reading
from classifiers.reading.code import readings
from classifiers.reading.code.fragments import fragments, from_reply
from classifiers.reading.code.launching import given_to
from classifiers.reading.code.steps import RUN_COMMAND
from classifiers.reading.code.syntax import imported_modules, undefined_names
from classifiers.reading.distributions import distributions_of
from classifiers.reading.workspace import Workspace

_MOST_OF_A_POST = 6


def sources(runner: Runner, spec: EnvironmentSpec) -> list[tuple[Iterator[Reading], float]]:
    """Each source with what its first reading costs. The likeliest reading costs nothing."""
    request, posts = runner.request, runner.request.posts
    pasted = request.report.snippet
    script = pasted if pasted and not pasted.flaw else None

    def on(workspaces: Iterable[Workspace], spec: EnvironmentSpec = spec) -> Iterator[Reading]:
        sound = (each for each in workspaces if not each.flaw)
        return (Reading(*on_backends(runner, spec, each)[0]) for each in sound)

    replied = (each for author, text in request.others for each in from_reply(posts, author, text))
    found = [(on(replied), 1.5)]
    if request.reads_posts:
        found += [(on(_other_blocks(runner, spec)), 1), (on(fragments(posts, script)), 2)]
    if script:
        known = [*_given_to(runner.profiles.of(spec.package).command, script), script]
        pairs = (pair for each in known for pair in on_backends(runner, spec, each))
        found += [
            ((Reading(*pair) for pair in pairs), 0),
            (on(_given_to_own_command(runner, spec, script)), 0.8),
            ((each for old in _release_before(runner, spec) for each in on(known, old)), 1.3),
        ]
    return found


def _other_blocks(runner: Runner, spec: EnvironmentSpec) -> Iterator[Workspace]:
    posts = runner.request.posts
    if "$ " in posts.body:  # only then is it worth an environment
        posts = replace(posts, commands=frozenset(commands_of(runner.environment(spec))))
    yield from islice(readings(posts), _MOST_OF_A_POST)


def _given_to(line: str | None, script: Workspace) -> list[Workspace]:
    """Checkers' users leave out the command."""
    if not line or RUN_COMMAND in script.code or script.transcript:
        return []
    return [given_to(script, line).guess(f"ran `{line.split()[0]}` on the code")]


def _given_to_own_command(
    runner: Runner, spec: EnvironmentSpec, script: Workspace
) -> Iterator[Workspace]:
    """Code that never uses the library may be what its command is given."""
    is_used = spec.package in distributions_of(imported_modules(script.code))
    if not is_used and not (runner.is_slow(spec) or len(undefined_names(script.code)) > 2):
        for command in commands_of(runner.environment(spec))[:1]:
            if command in spec.package:
                yield from _given_to(f"{command} {{file}}", script)


def _release_before(runner: Runner, spec: EnvironmentSpec) -> Iterator[EnvironmentSpec]:
    """A development build stands for the release after it, which may already have the fix."""
    try:
        named = Version(runner.request.report.versions.get(spec.package, ""))
    except InvalidVersion:
        return
    earlier = [v for v in runner.lab.releases(spec.package) if Version(v) < named]
    if (named.is_prerelease or named.local) and earlier and earlier[-1] != spec.version:
        yield replace(spec, version=earlier[-1])

"""Drafts a profile from what an installed library shows of itself."""

import re
from collections import Counter

from bot.repro.environments.source_tree import modules_in
from bot.repro.environments.spec import Environment
from bot.repro.workspace.metadata import commands_of
from bot.repro.workspace.usage import IN_EXAMPLE, usage_in
from classifiers.profile import Definition, Profile
from classifiers.reading.code.syntax import imported_modules

_MOST = 12
_USUAL = 2 * IN_EXAMPLE


def draft_profile(environment: Environment) -> Profile:
    usage, own, package = usage_in(environment), set(modules_in(environment)), environment.package
    aliases, places = Counter[tuple[str, str]](), Counter[str]()
    for name, statements in usage.imports.items():
        [(statement, count)] = statements.most_common(1)
        verb, module, *_ = statement.split()
        is_own = module.partition(".")[0] in own
        aliases[name, statement] += count * (" as " in statement and verb == "import")
        places[module] += count * (is_own and verb == "from")
    objects = Counter({name: made.most_common(1)[0][1] for name, made in usage.objects.items()})
    definitions = []
    for name in (name for name, count in objects.most_common(_MOST) if count >= _USUAL):
        imports, _, made = next(iter(usage.usual_objects(name)), "").rpartition("\n")
        if made.startswith(f"{name} = ") and own & set(imported_modules(imports)):
            definitions.append(Definition(names=re.escape(name), value=made.partition(" = ")[2]))
    command = next((name for name in commands_of(environment) if name in package), None)
    asks = f"import importlib.metadata as m; print(m.version('{package}'))"
    return Profile(
        show_versions=f'python -c "{asks}"',
        imports=dict(pair for pair, count in aliases.most_common(_MOST) if count >= IN_EXAMPLE),
        namespaces=tuple(name for name, count in places.most_common(_MOST) if count >= _USUAL),
        definitions=tuple(definitions),
        command=f"{command} {{file}}" if command and not definitions else None,
    )

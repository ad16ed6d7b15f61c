"""What is known of one library. docs/profiles.md explains each key."""

from typing import Annotated

from packaging.specifiers import SpecifierSet
from pydantic import AfterValidator, BaseModel, ConfigDict

from classifiers.reading.suggestion import Rewrite
from classifiers.signatures.patterns import checked_pattern, rewritten

Pattern = Annotated[str, AfterValidator(checked_pattern)]
Versions = Annotated[str, AfterValidator(lambda text: str(SpecifierSet(text)))]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Substitution(_Entry):
    pattern: Pattern
    replacement: str = ""

    def apply(self, text: str) -> str:
        return rewritten(text, [Rewrite(self.pattern, self.replacement)])


class Rename(Substitution):
    """An old spelling that the releases in `versions` no longer have."""

    versions: Versions


class Repair(Substitution):
    """A change that lets code run in the sandbox."""

    says: str  # completes "I ..."
    when: Pattern = ""
    unless: Pattern | None = None
    define: str = ""  # code that the replacement needs
    stand_in: str | None = None  # what is then ours, so that no run clears the report
    guess: bool = False  # it may differ from the reporter's set-up, so it can only reproduce


class Definition(_Entry):
    """The customary meaning of a name that the code leaves undefined."""

    names: Pattern
    value: str  # an expression, with {name}


class Arrays(_Entry):
    """Where a model's code gives away the shape of the data that it leaves undefined."""

    input_shape: Pattern
    output_size: Pattern
    integer_targets: Pattern


class Companion(_Entry):
    when: Pattern  # found in the code
    install: tuple[str, ...]


class _ForVersions(_Entry):
    versions: Versions = ""

    def covers(self, version: str) -> bool:
        return version in SpecifierSet(self.versions, prereleases=True)


class Backends(_ForVersions):
    variable: str
    choices: dict[str, Pattern]  # by distribution, the words that name it; the default first


class Legacy(_ForVersions):
    """A way to keep old behaviour on new releases."""

    name: str
    versions: Versions
    when: Pattern
    install: tuple[str, ...]
    variables: dict[str, str]


class Equivalent(_Entry):
    """Other forms of the same values."""

    type: Pattern  # a class, as in `numpy.ndarray`; or `iterator`, or `numbers` for a list of them
    to: tuple[str, ...]  # expressions, with {value}


class Switch(Substitution):
    """Another way for the library to compute the same: an edit, a line to add or variables."""

    says: str  # completes "It does not happen ..."
    when: Pattern = ""
    pattern: Pattern = ""
    add: str = ""
    variables: dict[str, str] = {}


class Dependency(_Entry):
    """One that no package declares."""

    package: Pattern = ".*"  # the library under test
    versions: Versions = ""
    beside: Pattern = ".*"  # any distribution of the environment
    unless: Pattern | None = None
    install: str | None = None
    drop: str | None = None


class Range(_Entry):
    """The versions of a companion that suit a library, where the date alone would mislead."""

    package: Pattern
    versions: Versions = ""
    companion: Pattern
    range: str  # with {major}, {minor} or a sum such as {minor+1}


class Profile(_Entry):
    package: str = ""
    show_versions: str | None = None
    aliases: dict[str, str] = {}  # import statements that any report may take for granted
    imports: dict[str, str] = {}  # those that only reports about this library do
    prelude: str | None = None
    definitions: tuple[Definition, ...] = ()
    namespaces: tuple[str, ...] = ()
    is_tool: bool = False  # it is run as a command, and its spellings hold only for its output
    command: str | None = None  # with {file}
    displays: tuple[str, ...] = ()  # expressions, with {value}
    spellings: tuple[Substitution, ...] = ()
    noise: tuple[Pattern, ...] = ()
    renamed: tuple[Rename, ...] = ()
    repairs: tuple[Repair, ...] = ()
    arrays: Arrays | None = None
    companions: tuple[Companion, ...] = ()
    backends: Backends | None = None
    legacy: Legacy | None = None
    equivalents: tuple[Equivalent, ...] = ()
    switches: tuple[Switch, ...] = ()
    options: tuple[str, ...] = ()  # keywords that choose how a result is computed, and not which
    slow_import: bool = False
    cpu_builds: dict[str, str] = {}
    dependencies: tuple[Dependency, ...] = ()
    ranges: tuple[Range, ...] = ()

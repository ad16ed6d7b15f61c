"""What a backtest found."""

from dataclasses import dataclass

FORMAT = 1


@dataclass(frozen=True)
class LabelResult:
    """Counted on the issues where people's labels can prove this one wrong."""

    name: str
    given: int  # by people
    applied: int  # by the bot
    right: int  # by both
    precision: float | None  # right / applied
    coverage: float | None  # right / given


@dataclass(frozen=True)
class DuplicateResult:
    marked: int  # issues that people marked as duplicates of an earlier stored one
    recall_at_1: float | None
    recall_at_3: float | None
    recall_at_10: float | None
    caught: int  # marked issues whose original the comment would have shown
    linked: int  # issues whose comment would have shown any link
    called: int  # links that the bot would have called duplicates
    called_right: int


@dataclass(frozen=True)
class SampleComment:
    number: int
    title: str
    comment: str  # Markdown


@dataclass(frozen=True)
class Activity:
    """On how many of the replayed issues each happened. None where the history doesn't say."""

    comments: int | None = None
    questions: int | None = None
    waiting_labels: int | None = None


@dataclass(frozen=True)
class FirstDays:
    """Of past bugs that were run, each as on the day that it was opened."""

    run: int
    reproduced: int
    with_fix: int  # a verified one, other than an upgrade
    with_condition: int
    with_suspects: int


@dataclass(frozen=True)
class Backtest:
    repo: str
    made_at: str
    issues: int
    first_number: int
    last_number: int
    wanted_precision: float
    precision: float | None  # of all applied labels but versions
    coverage: float | None  # share of labelled issues that would have had a right label
    labels: tuple[LabelResult, ...]
    duplicates: DuplicateResult
    commented: int  # without running any code
    samples: tuple[SampleComment, ...]
    format: int = FORMAT
    by_bot: Activity = Activity()
    by_people: Activity = Activity()
    asked_by_both: int = 0
    proposed_config: str = ""  # YAML
    first_days: FirstDays | None = None

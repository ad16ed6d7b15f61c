"""A repository's settings, as written in `.github/reprobot.yml`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from classifiers.reading.findings import Detail


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Stages(Section):
    labels: bool = True
    related: bool = True
    ask: bool = True
    run: bool = True
    bisect: bool = True
    fixes: bool = True
    comment: bool = True


class VerdictLabels(Section):
    reproduced: str | None = None
    regression: str | None = None
    fixed_in_newest: str | None = None


class Labels(Section):
    precision: float = Field(0.9, ge=0.5, le=1)
    map: dict[str, str] = {}
    waiting: str | None = None
    version: Literal["reported", "newest_reproducing"] = "reported"
    verdicts: VerdictLabels = VerdictLabels()
    clear: str | None = None
    create: bool = False


class Ask(Section):
    details: tuple[Detail, ...] = ("version", "python", "os", "hardware", "code", "traceback")
    maintainers: bool = False


class Run(Section):
    allow: tuple[str, ...] = ()
    who: Literal["everyone", "triage", "write"] = "everyone"
    seconds: int = Field(60, ge=1)
    memory_mb: int = Field(4096, ge=64)
    nightly: str | None = None


class Skip(Section):
    bots: bool = True
    titles: tuple[str, ...] = ()


class Sweep(Section):
    on_release: bool = False
    minutes: int = Field(60, ge=1)


class Config(Section):
    package: str | None = None
    shadow: bool = False
    upstreams: tuple[str, ...] = ()
    stages: Stages = Stages()
    labels: Labels = Labels()
    ask: Ask = Ask()
    run: Run = Run()
    skip: Skip = Skip()
    sweep: Sweep = Sweep()

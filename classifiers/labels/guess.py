"""A label that the bot would give."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LabelGuess:
    name: str
    score: float
    apply: bool  # sure enough to set
    why: str

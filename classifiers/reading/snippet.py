"""The script made from what a reporter pasted."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Snippet:
    code: str
    repairs: tuple[str, ...] = ()  # each completes the sentence "I ..."
    arguments: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    wrong_output: str | None = None
    expected_output: str | None = None
    flaw: str | None = None  # why it cannot be made to parse
    guessed: bool = False  # a repair may have changed its meaning, so a clean run clears nothing
    stand_in: str | None = None  # what is ours and not theirs, so no run on any release clears it
    alternatives: tuple["Snippet", ...] = ()  # other readings, to try if this one shows nothing

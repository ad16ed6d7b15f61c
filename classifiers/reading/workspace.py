"""The files and steps made from what a reporter pasted."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workspace:
    """Each step is a top-level statement of one script, a command or a request too."""

    code: str
    repairs: tuple[str, ...] = ()  # each completes the sentence "I ..."
    arguments: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    files: tuple[tuple[str, str], ...] = ()  # beside the script: each one's path and text
    transcript: bool = False  # typed at a prompt, where an exception stops nothing
    states_expected: bool = False  # the post shows what the result should have been
    flaw: str | None = None  # why it cannot be made to parse
    guessed: bool = False  # a repair may have changed its meaning, so a clean run clears nothing
    stand_in: str | None = None  # what is ours and not theirs, so no run on any release clears it
    alternatives: tuple["Workspace", ...] = ()  # other readings, to try if this one shows nothing

    @property
    def sources(self) -> str:
        """All of its Python, for finding what it imports."""
        return "\n".join([self.code, *(text for name, text in self.files if name.endswith(".py"))])

"""The files and steps made from what a reporter pasted."""

from dataclasses import dataclass, replace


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
    bold: bool = False  # so much is guessed that only a message quoted in full can bear it out
    author: str | None = None  # of the reply that it comes from, if that is not the reporter

    @property
    def sources(self) -> str:
        """All of its Python, for finding what it imports."""
        return "\n".join([self.code, *(text for name, text in self.files if name.endswith(".py"))])

    def guess(self, repair: str, code: str | None = None, bold: bool = False) -> "Workspace":
        """This workspace after a repair that may have changed its meaning."""
        repairs, bold = (*self.repairs, repair), bold or self.bold
        return replace(self, code=code or self.code, repairs=repairs, guessed=True, bold=bold)

"""What a reporter wrote, as far as code can be taken from it."""

from dataclasses import dataclass
from functools import cached_property

from classifiers.reading.code.pieces import Piece, piece_from, read_pieces
from classifiers.reading.findings import Failure


@dataclass(frozen=True)
class Posts:
    title: str
    body: str
    replies: tuple[str, ...] = ()  # the reporter's own
    linked: tuple[str, ...] = ()  # the code that the report's links lead to
    error: Failure | None = None
    package: str | None = None
    commands: frozenset[str] = frozenset()  # that the library is known to install

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}"

    @cached_property
    def pieces(self) -> list[Piece]:
        # A reply that shows what works is a fix, not the reproduction.
        replied = (p for reply in self.replies for p in read_pieces(reply) if p.role != "working")
        repairs = ("fetched the code from the report's link",)
        linked = (piece_from(source, repairs=repairs) for source in self.linked)
        return [*read_pieces(self.body), *replied, *linked]

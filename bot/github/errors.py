"""How a request to GitHub can fail, by what the caller should do next."""

from bot.errors import ReprobotError


class GitHubError(ReprobotError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class UnavailableError(GitHubError):
    """No answer, or a 5xx. A write may have taken effect all the same."""


class RefusedError(GitHubError):
    """GitHub understood and said no; the same request would get the same answer."""


class NotFoundError(RefusedError):
    """404, or 410 for what was deleted."""


class InstallationGoneError(GitHubError):
    """The App was uninstalled (404) or suspended (403) there."""


class RateLimitedError(GitHubError):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message, 429)
        self.seconds = seconds

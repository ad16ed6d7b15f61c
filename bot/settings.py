"""The operator's settings: environment variables, and what `reprobot setup` stored."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

from bot.config import Config
from bot.errors import ReprobotError
from bot.repro.environments.allow_list import is_allowed

GITHUB_API = "https://api.github.com"
CREDENTIALS_FILE = "app.json"


class SettingsError(ReprobotError):
    """A variable, or the stored credentials, can't be used."""


@dataclass(frozen=True)
class AppCredentials:
    id: str
    private_key: str = field(repr=False)
    webhook_secret: str | None = field(default=None, repr=False)  # a worker needs none
    client_id: str | None = None
    client_secret: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class OperatorLimits:
    """Each is set by its name in capitals, after REPROBOT_."""

    max_seconds: int = 300
    max_budget: int = 1800
    max_memory_mb: int = 8192
    max_clone_mb: int = 2048
    concurrent_runs: int = 2  # on each worker
    author_triages_per_hour: int = 60
    repository_triages_per_hour: int = 1000
    author_runs_per_hour: int = 10
    repository_runs_per_hour: int = 60
    writes_per_minute: int = 70  # GitHub allows 80 and 500
    writes_per_hour: int = 450


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str = field(repr=False)
    app: AppCredentials | None = None
    api_url: str = GITHUB_API
    token: str | None = field(default=None, repr=False)
    public_url: str | None = None  # where browsers and GitHub reach `serve`
    allowed_accounts: frozenset[str] | None = None  # in lower case; None allows all
    allowed_packages: frozenset[str] | None = None  # beyond the default; None allows all
    nightly_indexes: frozenset[str] = frozenset()  # that a repository may name
    metrics_token: str | None = field(default=None, repr=False)
    limits: OperatorLimits = OperatorLimits()

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] | None = None) -> "Settings":
        given = os.environ if environment is None else environment
        env = {name: value.strip() for name, value in given.items() if value.strip()}
        home = Path(env.get("REPROBOT_HOME") or user_data_path("reprobot")).expanduser().absolute()
        stored = _stored_credentials(home / CREDENTIALS_FILE)
        api_url = env.get("REPROBOT_GITHUB_API_URL") or stored.get("api_url") or GITHUB_API
        public_url = env.get("REPROBOT_PUBLIC_URL") or stored.get("public_url")
        return cls(
            home=home,
            database_url=env.get("REPROBOT_DATABASE_URL") or f"sqlite:///{home / 'reprobot.db'}",
            app=_app(env, stored),
            api_url=web_address("REPROBOT_GITHUB_API_URL", api_url),
            token=env.get("GITHUB_TOKEN"),
            public_url=web_address("REPROBOT_PUBLIC_URL", public_url) if public_url else None,
            allowed_accounts=_names(env.get("REPROBOT_ALLOWED_ACCOUNTS")),
            allowed_packages=_names(env.get("REPROBOT_ALLOWED_PACKAGES")),
            nightly_indexes=frozenset(
                url.rstrip("/")
                for url in env.get("REPROBOT_NIGHTLY_INDEXES", "").replace(",", " ").split()
            ),
            metrics_token=env.get("REPROBOT_METRICS_TOKEN"),
            limits=_limits(env),
        )

    @property
    def web_url(self) -> str:
        """The site that belongs to `api_url`: github.com, a ghe.com tenant or a server."""
        url = urlsplit(self.api_url)
        host = url.netloc if url.path else url.netloc.removeprefix("api.")
        return f"{url.scheme}://{host}"

    def allows(self, account: str) -> bool:
        return self.allowed_accounts is None or account.lower() in self.allowed_accounts

    def permits(self, package: str) -> bool:
        return self.allowed_packages is None or is_allowed(package, tuple(self.allowed_packages))

    def cap(self, config: Config) -> Config:
        """A repository's configuration, within the operator's limits."""
        run, package = config.run, config.package
        within = {
            "seconds": min(run.seconds, self.limits.max_seconds),
            "budget": min(run.budget, self.limits.max_budget),
            "minimise_seconds": min(run.minimise_seconds, self.limits.max_budget),
            "memory_mb": min(run.memory_mb, self.limits.max_memory_mb),
            "allow": tuple(filter(self.permits, run.allow)),
            "packaging": run.packaging and self.allowed_packages is None,
            "nightly": run.nightly if run.nightly and self.permits(run.nightly) else None,
        }
        if run.nightly_index and run.nightly_index.rstrip("/") not in self.nightly_indexes:
            within |= {"nightly": None, "nightly_index": None}
        changes: dict[str, object] = {"run": run.model_copy(update=within)}
        if package and not self.permits(package):
            changes["stages"] = config.stages.model_copy(update={"run": False})
        return config.model_copy(update=changes)


def store_credentials(home: Path, app: AppCredentials, api_url: str, public_url: str) -> Path:
    """Write the App's credentials where only their owner can read them."""
    document = {"format": 1, **vars(app), "api_url": api_url, "public_url": public_url}
    return write_credentials(home, json.dumps(document, indent=2))


def write_credentials(home: Path, text: str) -> Path:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path, draft = home / CREDENTIALS_FILE, home / f"{CREDENTIALS_FILE}.new"
    draft.unlink(missing_ok=True)
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(text)
    draft.replace(path)
    return path


def web_address(name: str, value: str) -> str:
    try:
        url = urlsplit(value)
        usable = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise SettingsError(f"{name} must be an http:// or https:// address, not {value!r}")
    return value.rstrip("/")


def _stored_credentials(path: Path) -> dict[str, str]:
    try:
        document = json.loads(path.read_bytes())
        return {key: str(value) for key, value in document.items() if value is not None}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, AttributeError) as error:
        raise SettingsError(f"can't read the App's credentials in {path}: {error}") from error


def _app(env: Mapping[str, str], stored: Mapping[str, str]) -> AppCredentials | None:
    app_id = env.get("REPROBOT_APP_ID") or stored.get("id")
    if app_id != stored.get("id"):
        stored = {}  # another App's
    key_file = env.get("REPROBOT_PRIVATE_KEY_FILE")
    key = _read_key(Path(key_file).expanduser()) if key_file else stored.get("private_key")
    if not app_id and not key:
        return None
    if not app_id or not key:
        unset = "REPROBOT_PRIVATE_KEY_FILE" if app_id else "REPROBOT_APP_ID"
        raise SettingsError(f"the App needs both its id and its key, and {unset} is not set")
    return AppCredentials(
        id=app_id,
        private_key=key,
        webhook_secret=env.get("REPROBOT_WEBHOOK_SECRET") or stored.get("webhook_secret"),
        client_id=env.get("REPROBOT_CLIENT_ID") or stored.get("client_id"),
        client_secret=env.get("REPROBOT_CLIENT_SECRET") or stored.get("client_secret"),
    )


def _read_key(path: Path) -> str:
    try:
        key = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise SettingsError(
            f"REPROBOT_PRIVATE_KEY_FILE: can't read that file: {error.strerror}"
        ) from error
    if "PRIVATE KEY-----" not in key:
        raise SettingsError(f"REPROBOT_PRIVATE_KEY_FILE: {path} is not a private key in PEM form")
    return key


def _names(value: str | None) -> frozenset[str] | None:
    return None if value is None else frozenset(value.lower().replace(",", " ").split())


def _limits(env: Mapping[str, str]) -> OperatorLimits:
    given = {}
    for limit in fields(OperatorLimits):
        name = f"REPROBOT_{limit.name.upper()}"
        if (value := env.get(name)) is None:
            continue
        if not (value.isascii() and value.isdigit() and 0 < int(value[:12]) < 10**10):
            raise SettingsError(f"{name} must be a whole number above 0, not {value!r}")
        given[limit.name] = int(value)
    return OperatorLimits(**given)

"""The operator's settings: environment variables, and what `reprobot setup` stored."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from bot.config import Config, Model
from bot.errors import ReprobotError
from bot.repro.environments.allow_list import is_allowed
from bot.text_encoding import decode

GITHUB_API = "https://api.github.com"
CREDENTIALS_FILE = "app.json"

_Limit = Annotated[int, Field(gt=0, lt=10**10)]
_List = Annotated[
    frozenset[str] | None, NoDecode, BeforeValidator(lambda text: text.replace(",", " ").split())
]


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
class ModelEndpoint:
    url: str
    name: str
    key: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class OperatorLimits:
    """Each is set by its name in capitals, after REPROBOT_."""

    max_seconds: _Limit = 300
    max_budget: _Limit = 1800
    max_memory_mb: _Limit = 8192
    max_clone_mb: _Limit = 2048
    concurrent_runs: _Limit = 2  # on each worker
    author_triages_per_hour: _Limit = 60
    repository_triages_per_hour: _Limit = 1000
    author_runs_per_hour: _Limit = 10
    repository_runs_per_hour: _Limit = 60
    writes_per_minute: _Limit = 70  # GitHub allows 80 and 500
    writes_per_hour: _Limit = 450
    model_seconds: _Limit = 120  # for one answer
    model_tokens_per_issue: _Limit = 60_000
    model_tokens_per_day: _Limit = 2_000_000


class Variables(BaseSettings, OperatorLimits):
    """The environment variables."""

    model_config = SettingsConfigDict(env_prefix="REPROBOT_", validate_default=False)

    home: Path | None = None
    database_url: str | None = None
    app_id: str | None = None
    private_key_file: Path | None = None
    webhook_secret: str | None = None
    client_id: str | None = None
    client_secret: str | None = None
    github_api_url: str | None = None
    token: str | None = Field(None, validation_alias="GITHUB_TOKEN")
    public_url: str | None = None
    allowed_accounts: _List = None
    allowed_packages: _List = None
    nightly_indexes: _List = None
    metrics_token: str | None = None
    model_url: str | None = None
    model_name: str = "default"
    model_key: str | None = None

    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, *_: Any, **sources: Any) -> Any:
        """Read the `environment` argument in place of os.environ."""
        source, given = EnvSettingsSource(cls), sources["init_settings"].init_kwargs["environment"]
        source.env_vars = {k.lower(): v.strip() for k, v in given.items() if v.strip()}
        return (source,)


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
    metrics_token: str | None = field(default=None, repr=False)
    limits: OperatorLimits = OperatorLimits()
    nightly_indexes: frozenset[str] = frozenset()  # that a repository may name
    model: ModelEndpoint | None = None

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] | None = None) -> "Settings":
        env = _variables(os.environ if environment is None else environment)
        home = (env.home or user_data_path("reprobot")).expanduser().absolute()
        stored = _stored_credentials(home / CREDENTIALS_FILE)
        api_url = env.github_api_url or stored.get("api_url") or GITHUB_API
        public_url = env.public_url or stored.get("public_url")
        model = env.model_url and web_address("REPROBOT_MODEL_URL", env.model_url)
        return cls(
            home=home,
            model=ModelEndpoint(model, env.model_name, env.model_key) if model else None,
            database_url=env.database_url or f"sqlite:///{home / 'reprobot.db'}",
            app=_app(env, stored),
            api_url=web_address("REPROBOT_GITHUB_API_URL", api_url),
            token=env.token,
            public_url=web_address("REPROBOT_PUBLIC_URL", public_url) if public_url else None,
            allowed_accounts=_lowered(env.allowed_accounts),
            allowed_packages=_lowered(env.allowed_packages),
            nightly_indexes=frozenset(url.rstrip("/") for url in env.nightly_indexes or ()),
            metrics_token=env.metrics_token,
            limits=OperatorLimits(**{f.name: getattr(env, f.name) for f in fields(OperatorLimits)}),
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
            "diagnose_seconds": min(run.diagnose_seconds, self.limits.max_budget),
            "minimise_seconds": min(run.minimise_seconds, self.limits.max_budget),
            "memory_mb": min(run.memory_mb, self.limits.max_memory_mb),
            "allow": tuple(filter(self.permits, run.allow)),
            "packaging": run.packaging and self.allowed_packages is None,
            "nightly": run.nightly if run.nightly and self.permits(run.nightly) else None,
        }
        if run.nightly_index and run.nightly_index.rstrip("/") not in self.nightly_indexes:
            within |= {"nightly": None, "nightly_index": None}
        seconds = min(config.verify.test_seconds, self.limits.max_budget)
        changes: dict[str, object] = {
            "run": run.model_copy(update=within),
            "verify": config.verify.model_copy(update={"test_seconds": seconds}),
            "model": config.model if self.model else Model(),
        }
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


def _app(env: Variables, stored: Mapping[str, str]) -> AppCredentials | None:
    app_id = env.app_id or stored.get("id")
    if app_id != stored.get("id"):
        stored = {}  # another App's
    key_file = env.private_key_file
    key = _read_key(key_file.expanduser()) if key_file else stored.get("private_key")
    if not app_id and not key:
        return None
    if not app_id or not key:
        unset = "REPROBOT_PRIVATE_KEY_FILE" if app_id else "REPROBOT_APP_ID"
        raise SettingsError(f"the App needs both its id and its key, and {unset} is not set")
    return AppCredentials(
        id=app_id,
        private_key=key,
        webhook_secret=env.webhook_secret or stored.get("webhook_secret"),
        client_id=env.client_id or stored.get("client_id"),
        client_secret=env.client_secret or stored.get("client_secret"),
    )


def _read_key(path: Path) -> str:
    try:
        key = decode(path.read_bytes()).replace("\r\n", "\n")
    except OSError as error:
        raise SettingsError(
            f"REPROBOT_PRIVATE_KEY_FILE: can't read that file: {error.strerror}"
        ) from error
    if "PRIVATE KEY-----" not in key:
        raise SettingsError(f"REPROBOT_PRIVATE_KEY_FILE: {path} is not a private key in PEM form")
    return key


def _lowered(names: frozenset[str] | None) -> frozenset[str] | None:
    return names and frozenset(map(str.lower, names))


def _variables(environment: Mapping[str, str]) -> Variables:
    try:
        return Variables(environment=environment)  # type: ignore[call-arg]
    except ValidationError as error:  # only a limit can be invalid
        mistake = error.errors()[0]
        name, value = f"REPROBOT_{mistake['loc'][0]}".upper(), mistake["input"]
        raise SettingsError(f"{name} must be a whole number above 0, not {value!r}") from None

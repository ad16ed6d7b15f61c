from tests.installed_app import app, app_settings, empty_database, github
from tests.postgres import postgres_server, postgres_url

__all__ = ["app", "app_settings", "empty_database", "github", "postgres_server", "postgres_url"]

"""An empty database with the tables of a released version: 0.1.0's, unless another is named."""

from contextlib import contextmanager
from pathlib import Path

from alembic import command, config

from bot.store import core, database
from bot.store import schema as schemas


@contextmanager
def released_database(url, schema="0004"):
    with core.Database(database._engine(url)) as db:
        if db.path:
            schemas._create_file(db.path)
        with db.begin() as connection:
            settings = config.Config(attributes={"connection": connection})
            scripts = Path(database.__file__).with_name("migrations")
            settings.set_main_option("script_location", str(scripts))
            command.upgrade(settings, schema)
        yield db

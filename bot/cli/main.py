"""The `reprobot` command. Subcommands load on use, so that `--help` answers at once."""

import gc
import importlib
import os
from typing import Any

import click

from bot.errors import ReprobotError

# name: (module in this package, summary)
COMMANDS = {
    "triage": ("triage", "Triage issues and print the result."),
    "verify": ("verify", "Judge whether a patch fixes an issue."),
    "demo": ("demo", "Triage a few sample issues with real TensorFlow."),
    "import": ("import_issues", "Store issues from files."),
    "export": ("export", "Write stored issues in the format that import reads."),
    "sync": ("sync", "Fetch a repository's history from GitHub."),
    "train": ("train", "Learn labels and duplicates from stored issues."),
    "backtest": ("backtest", "Show how the bot would have done on past issues."),
    "sweep": ("sweep", "Run the open backlog against the newest release."),
    "rules": ("rules", "List, check and draft rules for known errors."),
    "profile": ("profile", "Draft a profile from an installed library."),
    "setup": ("setup", "Register the GitHub App and store its credentials."),
    "doctor": ("doctor", "Check the installation and say how to mend it."),
    "backup": ("backup", "Copy the database and credentials, even while serving."),
    "restore": ("restore", "Put a backup in place of the database."),
    "serve": ("serve", "Serve the webhook and the dashboard, and work the queues."),
    "worker": ("worker", "Work the queues, without serving."),
    "action": ("action", "Triage the issue of a GitHub Actions event."),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        gc.disable()  # importing makes no garbage, and each collection would walk all so far
        command: click.Command = importlib.import_module(f"bot.cli.{COMMANDS[cmd_name][0]}").command
        gc.freeze()
        gc.enable()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("REPROBOT_DEBUG"):
                raise
            raise click.ClickException(_explain(error)) from error


def _explain(error: Exception) -> str:
    if isinstance(error, ReprobotError | OSError):
        return str(error)
    return f"unexpected {type(error).__name__}: {error} (REPROBOT_DEBUG=1 shows the traceback)"


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="reprobot")
def main() -> None:
    """Triage GitHub issues by running their code."""

"""What the bot answers to a command that it did not simply carry out."""

from typing import Literal

from bot.triage.slash_commands import VERBS, Command

Refusal = Literal[
    "unknown",
    "role",
    "muted",
    "no_such_issue",
    "run_off",
    "no_such_pull",
    "run_who",
    "needs_review",
]

_WHY: dict[Refusal, str] = {
    "role": "needs the triage role or higher. Whoever opened the issue can use `/triage` alone.",
    "muted": "was not run, as I am switched off on this issue. A maintainer can say `/triage on`.",
    "no_such_issue": "needs the number of another issue in this repository.",
    "run_off": "was not run, as `stages.run` is off in this repository's settings.",
    "no_such_pull": "was not run: I can't read a pull request of that number here.",
    "run_who": "needs the write role to run a pull request's code, as `run.who` says.",
    "needs_review": "was not run: release it in the dashboard, where the result can be read first.",
}


def command_list() -> str:
    rows = [f"| `{verb.usage}` | {verb.meaning} |" for verb in VERBS.values()]
    who = (
        "Write a command on a line of its own. Anyone can ask for help, and whoever opened the "
        "issue can use `/triage`; the rest need the triage role or higher."
    )
    return "\n".join(["| Command | What it does |", "|---|---|", *rows, "", who])


def refusal(command: Command, why: Refusal) -> str:
    """Quotes the bot's own words for the command, and nothing that was typed."""
    if why != "unknown":
        return f"`{VERBS[command.verb].usage}` {_WHY[why]}"
    guess = f" Did you mean `{VERBS[command.meant].usage}`?" if command.meant else ""
    return f"I don't know that command.{guess} `/triage help` lists them."

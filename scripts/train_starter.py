"""Trains the models in data/starter from a folder of NAME.train.jsonl.gz files.

usage: .venv/bin/python scripts/train_starter.py DATA_FOLDER

No other file in the folder is read. data/starter/README.md credits the data.
"""

import os
import sys
from collections import defaultdict
from pathlib import Path

import click

from bot.cli.issue_files import read_threads
from bot.resources import resource
from bot.triage.knowledge import embedding
from classifiers.duplicates.starter_training import fit_link_starter
from classifiers.labels.starter import KINDS, Starter
from classifiers.labels.starter_training import fit_starter
from classifiers.thread import Thread

CREDIT = "Trained on public issues as their projects' people labelled them; see README.md here."


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    files = sorted(folder.glob("*.train.jsonl.gz"))
    if not files:
        raise click.ClickException(f"{folder} holds no NAME.train.jsonl.gz")
    os.environ.setdefault(embedding.VARIABLE, "on")
    if (embed := embedding.embedder()) is None:
        raise click.ClickException(embedding.embedding_problem() or "the sentence model is off")
    trackers: dict[str, list[Thread]] = defaultdict(list)
    for file in files:
        for thread in read_threads(str(file), None, sys.exit):
            trackers[thread.repo].append(thread)

    kinds = fit_starter(thread for threads in trackers.values() for thread in threads)
    packed = kinds.to_bytes(CREDIT)
    resource("data/starter/kinds.npz").write_bytes(packed)
    _describe(kinds, len(packed))
    packed = fit_link_starter(trackers, Starter.from_bytes(packed), embed).to_bytes(CREDIT)
    resource("data/starter/links.npz").write_bytes(packed)
    click.echo(f"links.npz: {len(packed) / 1e6:.2f} MB")


def _describe(starter: Starter, size: int) -> None:
    record = starter.record
    click.echo(
        f"kinds.npz: {size / 1e6:.2f} MB; {record.right.mean():.1%} of {len(record.right):,} "
        "issues right, each with its whole tracker left out of training"
    )
    for number, kind in enumerate(KINDS):
        guessed = record.labels == number
        applied = guessed & (record.scores >= starter.threshold(kind, 0.9))
        click.echo(
            f"  {kind}: {record.right[guessed].sum()}/{guessed.sum()} guesses right; "
            f"at 90% precision, {record.right[applied].sum()}/{applied.sum()} applied"
        )


if __name__ == "__main__":
    main()

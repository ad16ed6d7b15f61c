"""Asks for each detail, with the command that prints it or in the project's own words."""

import textwrap
from collections.abc import Sequence

from bot.config import Config
from bot.repro.evidence import Evidence
from bot.repro.profiles import Profiles
from bot.triage.comment.markdown import listed, plain, span
from bot.triage.values import Assessment
from classifiers.reading.findings import Detail
from classifiers.reading.report import Report

DETAIL_NAMES: dict[Detail, str] = {
    "version": "the version that you use",
    "python": "your Python version",
    "os": "your operating system",
    "hardware": "your GPU and its libraries",
    "code": "a short script that shows the problem when run by itself",
    "traceback": "the full error and its traceback",
}


def questions(
    assessment: Assessment, evidence: Evidence | None, asked: Sequence[Detail]
) -> str | None:
    if not asked:
        return None
    items = [_question(detail, assessment) for detail in asked]
    will_run = assessment.config.stages.run and not (evidence and evidence.obstacle == "sandbox")
    follow_up = "and I will look again" if will_run else "and I will update this comment"
    if len(items) == 1:
        return f"**Please add** {items[0]}\n\nEdit the issue or reply, {follow_up}."
    bullets = "\n".join(
        f"- {item[0].upper()}{textwrap.indent(item, '  ')[3:]}".rstrip() for item in items
    )
    return f"**Could you add these?** Edit the issue or reply, {follow_up}.\n{bullets}"


def no_such_version(assessment: Assessment) -> str | None:
    unknown = assessment.unknown_version
    if unknown is None or not assessment.config.stages.ask:
        return None
    package = plain(assessment.report.package or "")
    return (
        f"There is no release {span(unknown.given)} of {package} on the package index; "
        f"the newest is {plain(unknown.newest)}."
    )


def reminder(config: Config, asked: Sequence[Detail]) -> str:
    own_words = config.ask.reminder
    wanted = listed([DETAIL_NAMES[detail] for detail in asked])
    return own_words or f"This report still needs {wanted}. Edit the issue or reply when you can."


def _question(detail: Detail, assessment: Assessment) -> str:
    report = assessment.report
    what = DETAIL_NAMES[detail]
    if detail == "version":
        what = f"your {plain(report.package or 'package')} version"
    if how := assessment.config.ask.how.get(detail):
        return f"{what}:\n\n{how}" if "\n" in how else f"{what}: {how}"
    return {
        "version": f"{what}: {_version_command(assessment)}",
        "python": f"{what}: `python --version`",
        "os": f'{what}: `python -c "import platform; print(platform.platform())"`',
        "hardware": _hardware_question(report),
        "code": f"{what}, imports included.{_about_links(report)}",
        "traceback": f"{what}, as text.",
    }[detail]


def _version_command(assessment: Assessment) -> str:
    report = assessment.report
    command = Profiles(assessment.config.profile).of(report.package or "").show_versions
    if command is None or "install" in report.topics:  # the library's own needs it to load
        command = f"python -m pip show {report.package}"
    return span(command, 400)


def _about_links(report: Report) -> str:
    kinds = {link.kind for link in report.code_links}
    if kinds == {"drive"}:
        return (
            " I can't open Drive links; in Colab, *File → Save a copy as a GitHub Gist* "
            "gives a link that I can."
        )
    return " I did not get any code from your link." * bool(kinds)


def _hardware_question(report: Report) -> str:
    platform = report.platform
    parts = {
        "GPU model and driver (`nvidia-smi`)": platform.gpu,
        "CUDA version (`nvcc --version`)": platform.cuda,
        "cuDNN version (`pip list` or `conda list`)": platform.cudnn,
    }
    return f"your {listed([part for part, given in parts.items() if not given])}."

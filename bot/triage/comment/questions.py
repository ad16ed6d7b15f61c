"""Asks for exactly what is missing, with the command that prints it."""

from bot.repro.evidence import Evidence
from bot.triage.comment.markdown import listed, plain, span
from bot.triage.values import Assessment
from classifiers.reading.findings import Detail
from classifiers.reading.report import Report


def questions(assessment: Assessment, evidence: Evidence | None) -> str | None:
    if not assessment.missing:
        return None
    items = [_question(detail, assessment.report) for detail in assessment.missing]
    will_run = assessment.config.stages.run and not (evidence and evidence.obstacle == "sandbox")
    follow_up = "and I will look again" if will_run else "and I will update this comment"
    if len(items) == 1:
        return f"**Please add** {items[0]}\n\nEdit the issue or reply, {follow_up}."
    bullets = "\n".join(f"- {item[0].upper()}{item[1:]}" for item in items)
    return f"**Could you add these?** Edit the issue or reply, {follow_up}.\n{bullets}"


def _question(detail: Detail, report: Report) -> str:
    if detail == "version":
        return f"your {plain(report.package or 'package')} version: {_version_command(report)}"
    if detail == "code":
        return _code_question(report)
    return {
        "python": "your Python version: `python --version`",
        "os": 'your operating system: `python -c "import platform; print(platform.platform())"`',
        "hardware": _hardware_question(report),
        "traceback": "the full error and its traceback, as text.",
    }[detail]


def _version_command(report: Report) -> str:
    # TensorFlow is installed under several names, so pip is asked only when the import fails.
    if report.package == "tensorflow" and "install" not in report.topics:
        return '`python -c "import tensorflow as tf; print(tf.__version__)"`'
    return span(f"python -m pip show {report.package}")


def _code_question(report: Report) -> str:
    question = "a short script that shows the problem when run by itself, imports included."
    kinds = {link.kind for link in report.code_links}
    if kinds == {"drive"}:
        return (
            f"{question} I can't open Drive links; in Colab, *File → Save a copy as a GitHub Gist* "
            "gives a link that I can."
        )
    return question + " I did not get any code from your link." * bool(kinds)


def _hardware_question(report: Report) -> str:
    platform = report.platform
    parts = {
        "GPU model and driver (`nvidia-smi`)": platform.gpu,
        "CUDA version (`nvcc --version`)": platform.cuda,
        "cuDNN version (`pip list` or `conda list`)": (platform.cudnn),
    }
    return f"your {listed([part for part, given in parts.items() if not given])}."

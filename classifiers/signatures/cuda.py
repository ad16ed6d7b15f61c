"""Compares a reporter's CUDA and cuDNN with those that their TensorFlow was built against."""

import re

from classifiers.reading.report import Report

# From the "tested build configurations" in TensorFlow's install guide.
# (first release, last release, CUDA, cuDNN)
_TESTED = (
    ((1, 5), (1, 12), "9.0", "7"),
    ((1, 13), (2, 0), "10.0", "7.4"),
    ((2, 1), (2, 3), "10.1", "7.6"),
    ((2, 4), (2, 4), "11.0", "8.0"),
    ((2, 5), (2, 11), "11.2", "8.1"),
    ((2, 12), (2, 13), "11.8", "8.6"),
    ((2, 14), (2, 14), "11.8", "8.7"),
    ((2, 15), (2, 15), "12.2", "8.9"),
    ((2, 16), (2, 17), "12.3", "8.9"),
    ((2, 18), (2, 18), "12.5", "9.3"),
)
_FINAL_RELEASE = re.compile(r"(\d+)\.(\d+)(?:\.\d+)?")
_MINOR_VERSIONS_COMPATIBLE_FROM = 11


def cuda_mismatch(report: Report) -> str | None:
    """A sentence, if the versions given are unlikely to work together. Silent when unsure."""
    release = _FINAL_RELEASE.fullmatch(report.versions.get("tensorflow", ""))
    if release is None:
        return None
    series = int(release[1]), int(release[2])
    tested = next((row[2:] for row in _TESTED if row[0] <= series <= row[1]), None)
    if tested is None:
        return None
    cuda, cudnn = report.platform.cuda, report.platform.cudnn
    theirs = []
    if cuda and not _cuda_serves(_numbers(cuda), _numbers(tested[0])):
        theirs.append(f"CUDA {cuda}")
    if cudnn and not _at_least_within_major(_numbers(cudnn), _numbers(tested[1])):
        theirs.append(f"cuDNN {cudnn}")
    if not theirs:
        return None
    return (
        f"TensorFlow {series[0]}.{series[1]} is tested with CUDA {tested[0]} and "
        f"cuDNN {tested[1]}; your report shows {' and '.join(theirs)}."
    )


def _cuda_serves(given: tuple[int, ...], tested: tuple[int, ...]) -> bool:
    if given[0] >= _MINOR_VERSIONS_COMPATIBLE_FROM:
        return _at_least_within_major(given, tested)
    return given == tested[: len(given)]


def _at_least_within_major(given: tuple[int, ...], tested: tuple[int, ...]) -> bool:
    return given[0] == tested[0] and given >= tested[: len(given)]


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version)[:2]) or (0,)

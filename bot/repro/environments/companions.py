"""What the TensorFlow family needs of each other but doesn't declare."""

from collections.abc import Collection

from packaging.version import Version

_SAME_MINOR = ("tf-keras", "tensorflow-text", "tf-models-official")
# Their 0.(n+8) was made for TensorFlow 2.n.
_EIGHT_AHEAD = ("tensorflow-addons", "tensorflow-probability")
_KERAS_ADD_ONS = ("keras-cv", "keras-hub", "keras-nlp", "keras-tuner", "scikeras")
_BACKENDS = ("tensorflow", "jax", "torch")
_SMALLER_BUILDS = {"tensorflow": "tensorflow-cpu", "tf-nightly": "tf-nightly-cpu"}


def smaller_build(distribution: str) -> str | None:
    """The same library without its GPU code."""
    return _SMALLER_BUILDS.get(distribution)


def with_undeclared(package: str, version: Version, companions: Collection[str]) -> list[str]:
    """The companions to install: those asked for, and those they can't be imported without."""
    names = {package, *companions}
    if package == "tensorflow" and version >= Version("2.5.0a0"):
        names.discard("keras")  # it brings its own
    if any(name.startswith(("tensorflow-", "tf-")) for name in names):
        names.add("tensorflow")
    if names & {"keras", *_KERAS_ADD_ONS} and (
        names.isdisjoint(_BACKENDS) or _is_keras_2(package, version)
    ):
        names.add("tensorflow")
    if "jax" in names:
        names.add("jaxlib")
    if _needs_legacy_keras(package, version, names):
        names.add("tf-keras")
    return sorted(names - {package})


def matching_range(companion: str, package: str, version: Version) -> str | None:
    """The versions of a companion that suit the library, where the date alone would mislead."""
    if package == "tensorflow":
        return _range_for_tensorflow(companion, version)
    if companion != "tensorflow":
        return None
    if _is_keras_2(package, version):
        if version >= Version("2.6.0a0"):
            return f"==2.{version.minor}.*"
        return ">=2.2,<2.5" if version >= Version("2.4") else "==1.15.*"
    if package == "keras":
        return ">=2.16"  # earlier ones insist on Keras 2
    if package in _SAME_MINOR:
        return f"=={version.major}.{version.minor}.*"
    if package in _EIGHT_AHEAD and 9 <= version.minor <= 24:
        return f"==2.{version.minor - 8}.*"
    return None


def variables_for(installed: Collection[str]) -> tuple[tuple[str, str], ...]:
    backend = next((name for name in _BACKENDS if name in installed), "tensorflow")
    return (("KERAS_BACKEND", backend),) if "keras" in installed and backend != "tensorflow" else ()


def _range_for_tensorflow(companion: str, version: Version) -> str | None:
    minor = version.minor if version.major == 2 else 0
    if companion == "keras":
        return "==2.4.*" if minor >= 2 else "==2.3.*" if version.major == 2 else ">=2.2.4,<2.4"
    if companion in _SAME_MINOR:
        return f"<{version.major}.{version.minor + 1}"
    if companion == "tensorflow-addons" and minor == 0:
        return "<0.7"
    if companion in _EIGHT_AHEAD and minor <= 17:
        return f"<0.{min(minor, 16) + 9}"
    return None


def _is_keras_2(package: str, version: Version) -> bool:
    return package == "keras" and version.major < 3


def _needs_legacy_keras(package: str, version: Version, names: Collection[str]) -> bool:
    if package == "tensorflow-probability":
        return version >= Version("0.24")
    users = ("tensorflow-probability", "tensorflow-model-optimization", "tensorflow-recommenders")
    beside_keras_3 = package == "tensorflow" and version >= Version("2.16.0a0")
    return beside_keras_3 and any(name in names for name in users)

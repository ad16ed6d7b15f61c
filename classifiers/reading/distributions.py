"""Maps import names and nicknames to the names that packages are installed by."""

import re
import sys
from collections.abc import Iterable
from functools import lru_cache

from packaging.utils import canonicalize_name

# distribution: its top-level modules, where they are not simply its name
_MODULES = {
    "absl-py": ("absl",),
    "apache-beam": ("apache_beam",),
    "attrs": ("attrs", "attr"),
    "beautifulsoup4": ("bs4",),
    "biopython": ("Bio",),
    "cython": ("Cython",),
    "djangorestframework": ("rest_framework",),
    "dm-sonnet": ("sonnet",),
    "dm-tree": ("tree",),
    "gitpython": ("git",),
    "grpcio": ("grpc",),
    "imbalanced-learn": ("imblearn",),
    "ipython": ("IPython",),
    "matplotlib": ("matplotlib", "mpl_toolkits", "pylab"),
    "opencv-python": ("cv2",),
    "pillow": ("PIL",),
    "protobuf": ("google.protobuf",),
    "pycryptodome": ("Crypto",),
    "pygithub": ("github",),
    "pyjwt": ("jwt",),
    "pymupdf": ("pymupdf", "fitz"),
    "pyopenssl": ("OpenSSL",),
    "pyserial": ("serial",),
    "pytest": ("pytest", "_pytest"),
    "python-dateutil": ("dateutil",),
    "python-docx": ("docx",),
    "python-dotenv": ("dotenv",),
    "pywavelets": ("pywt",),
    "pyyaml": ("yaml",),
    "pyzmq": ("zmq",),
    "ruamel-yaml": ("ruamel.yaml",),
    "scikit-image": ("skimage",),
    "scikit-learn": ("sklearn",),
    "setuptools": ("setuptools", "pkg_resources"),
    "tensorflow": ("tensorflow", "tensorflow_core"),
    "umap-learn": ("umap",),
}
_BY_MODULE = {module.lower(): name for name, modules in _MODULES.items() for module in modules}

# Other builds of the same library, and what people call it.
_NICKNAMES = {
    "keras-nightly": "keras",
    "opencv": "opencv-python",
    "opencv-python-headless": "opencv-python",
    "pytorch": "torch",
    "cpython": "python",
    "python2": "python",
    "python3": "python",
    "py": "python",
    "tf": "tensorflow",
    "tfa": "tensorflow-addons",
    "tfds": "tensorflow-datasets",
    "tfp": "tensorflow-probability",
    "tfp-nightly": "tensorflow-probability",
}
# Builds that differ only in the hardware or display they need, and names that were given up.
_SAME_AS = {
    "tensorflow-cpu": "tensorflow",
    "tensorflow-gpu": "tensorflow",
    "tensorflow-intel": "tensorflow",
    "tensorflow-macos": "tensorflow",
    "opencv-python": "opencv-python-headless",
    "sklearn": "scikit-learn",
}
_TENSORFLOW_BUILD = re.compile(
    r"(intel-)?(tensorflow|tf)(-(cpu|gpu|macos|intel|rocm|aarch64|aws|nightly|2-0|preview))*"
)

# Names that mean a package even in the middle of a sentence.
_WELL_KNOWN_NAMES = """
    aiohttp astropy cupy dask django fastapi flask flax gast h5py httpx jax jaxlib jinja2 joblib
    keras keras-cv keras-hub keras-nlp keras-tuner lightgbm lxml marshmallow ml-dtypes mypy networkx
    nltk numba numpy onnx onnxruntime optax pandas polars pyarrow pydantic pylint scipy seaborn
    shapely spacy sphinx sqlalchemy statsmodels sympy tensorboard tensorflow-addons
    tensorflow-datasets tensorflow-estimator tensorflow-hub tensorflow-io tensorflow-metal
    tensorflow-model-optimization tensorflow-probability tensorflow-text tf-keras torch torchvision
    transformers urllib3 werkzeug xarray xgboost
"""
WELL_KNOWN = frozenset((*_WELL_KNOWN_NAMES.split(), *_MODULES))
_IMPORT = re.compile(
    r"^(?:>>> |In \[\d+\]: |[ \t]{0,16})"
    r"(?:import(?= [\w.]+(?: as \w+|, [\w.]+)* *(?:[#\r]|; |$))"
    r"|from(?= [\w.]+ import)) ([A-Za-z]\w*)",
    re.M,
)
_ORDINARY_WORDS = frozenset({"attr", "bio", "crypto", "git", "github", "serial", "tree"})


@lru_cache(maxsize=8192)
def canonical(name: str) -> str:
    """A distribution's name as the index spells it, with `tensorflow-gpu` and its like folded."""
    name = canonicalize_name(name)
    return "tensorflow" if _TENSORFLOW_BUILD.fullmatch(name) else name


def install_name(distribution: str) -> str:
    """The name to install a distribution by. Unlike `canonical`, it keeps nightlies apart."""
    name: str = canonicalize_name(distribution)
    return _SAME_AS.get(name, name)


def distribution_of(module: str) -> str:
    """The distribution that provides a module, such as scikit-learn for `sklearn.svm`."""
    parts = module.lower().split(".")
    known = _BY_MODULE.get(".".join(parts[:2])) or _BY_MODULE.get(parts[0])
    return known or parts[0].strip("_").replace("_", "-")


def modules_of(distribution: str) -> tuple[str, ...]:
    """The modules that a distribution provides, the usual one first."""
    name = canonical(distribution)
    return _MODULES.get(name, (name.replace("-", "_"),))


def distributions_of(modules: Iterable[str]) -> set[str]:
    """The distributions that provide these modules, the standard library's aside."""
    outside = (m for m in modules if m.partition(".")[0] not in sys.stdlib_module_names)
    return set(map(distribution_of, outside))


def imported_distributions(text: str) -> set[str]:
    """Those that code in the text imports, whether or not it parses."""
    return distributions_of(_IMPORT.findall(text) if "import " in text else ())


def distribution_called(word: str) -> str:
    """The distribution that somebody means by a word, such as `sklearn` or `TF`."""
    lowered = word.lower()
    if lowered in _BY_MODULE and lowered not in _ORDINARY_WORDS:
        return _BY_MODULE[lowered]
    name = canonical(word)
    return _NICKNAMES.get(name, name)

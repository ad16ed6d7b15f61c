"""The distributions that an issue's imports may bring in beside the library under test."""

from collections.abc import Iterable

from packaging.utils import canonicalize_name

_WELL_KNOWN = """
    tensorflow tensorflow-addons tensorflow-datasets tensorflow-estimator tensorflow-hub
    tensorflow-io tensorflow-model-optimization tensorflow-probability tensorflow-text
    tensorflow-recommenders tensorboard tf-keras ai-edge-litert keras keras-applications keras-cv
    keras-hub keras-nlp keras-preprocessing keras-tuner scikeras

    jax jaxlib flax optax chex torch torchaudio torchvision onnx onnxruntime tf2onnx einops
    transformers tokenizers safetensors sentencepiece

    scikit-learn scikit-image imbalanced-learn xgboost lightgbm statsmodels patsy joblib
    threadpoolctl nltk gymnasium

    numpy scipy sympy mpmath networkx numba numexpr bottleneck ml-dtypes opt-einsum astropy
    pandas polars pyarrow xarray dask h5py tables netcdf4 zarr openpyxl xlrd lxml sqlalchemy

    matplotlib seaborn plotly pillow imageio opencv-python-headless pydot graphviz

    absl-py attrs cattrs click cloudpickle dill dm-tree flatbuffers hypothesis ipython jinja2
    markupsafe packaging protobuf psutil pydantic pytest python-dateutil pytz pyyaml requests rich
    setuptools six tabulate toolz tqdm typing-extensions tzdata wrapt

    antlr4-python3-runtime cftime cython h5netcdf httpx mock pytest-asyncio pytest-mock pytest-xdist
    python-multipart
"""
ALLOWED = frozenset(_WELL_KNOWN.split())

# Builds that differ only in the hardware or display they need, and names that were given up.
_SAME_AS = {
    "tensorflow-cpu": "tensorflow",
    "tensorflow-gpu": "tensorflow",
    "tensorflow-intel": "tensorflow",
    "tensorflow-macos": "tensorflow",
    "opencv-python": "opencv-python-headless",
    "sklearn": "scikit-learn",
}


def normal_name(distribution: str) -> str:
    """The name under which a distribution is asked for and listed as installed."""
    name: str = canonicalize_name(distribution)
    return _SAME_AS.get(name, name)


def is_allowed(distribution: str, extra: Iterable[str] = ()) -> bool:
    name = normal_name(distribution)
    return name in ALLOWED or name in map(normal_name, extra)

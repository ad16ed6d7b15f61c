"""The distributions that an issue's imports may bring in beside the library under test."""

from collections.abc import Iterable

from classifiers.reading.distributions import install_name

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


def is_allowed(distribution: str, extra: Iterable[str] = ()) -> bool:
    name = install_name(distribution)
    return name in ALLOWED or name in map(install_name, extra)

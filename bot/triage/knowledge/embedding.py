"""The sentence model of the `embeddings` extra, where the operator has turned it on."""

import os
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from classifiers.duplicates.meaning import Embed
from classifiers.terms import Floats

VARIABLE = "REPROBOT_EMBEDDINGS"
# The starter's weights were fitted to this model's cosines.
MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MOST_TOKENS = 128
_REMEMBERED = 20_000  # texts, at about 3 kB each


def embedder() -> Embed | None:
    return _load(os.environ.get(VARIABLE, "").strip())[0]


def embedding_problem() -> str | None:
    """Why it is not in use, though it was asked for."""
    return _load(os.environ.get(VARIABLE, "").strip())[1]


@cache
def _load(source: str) -> tuple[Embed | None, str | None]:
    if source in ("", "off"):
        return None, None
    try:
        return _open(*_files(source)), None
    except ImportError:
        return None, f'{VARIABLE} needs the extra: run `pip install ".[embeddings]"`'
    except Exception as error:  # these libraries share no base class, and links must go on
        return None, f"{VARIABLE}: {MODEL} can't be loaded: {str(error).partition(chr(10))[0]}"


def _files(source: str) -> list[str]:
    if source != "on":
        return [str(Path(source, name).expanduser().resolve(strict=True)) for name in _FILES]
    from huggingface_hub import hf_hub_download

    return [hf_hub_download(MODEL, name, revision=_REVISION) for name in _FILES]


def _open(weights: str, vocabulary: str) -> Embed:
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other cores are the sandbox's
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(vocabulary)
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)

    @lru_cache(maxsize=_REMEMBERED)
    def embed(text: str) -> Floats:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        vector: Floats = session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    return embed

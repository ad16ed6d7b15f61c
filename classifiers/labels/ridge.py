"""Kernel ridge regression in time order."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from classifiers.labels.model import BASELINE
from classifiers.terms import Floats

_NOISE = 0.2
_AGEING = 1000  # an example this many issues old is trusted half as much
_BLOCK = 1000


def similarities(vectors: sparse.csc_array) -> Floats:
    """Every pair's dot product. Common terms go through BLAS, which is many times faster."""
    count = vectors.shape[0]
    common = np.diff(vectors.indptr) > count / 40
    dense, rare = vectors[:, common].toarray(), vectors[:, ~common].tocsr()
    kernel: Floats = dense @ dense.T
    transposed = rare.T.tocsr()
    for start in range(0, count, _BLOCK):
        kernel[start : start + _BLOCK] += (rare[start : start + _BLOCK] @ transposed).toarray()
    return kernel


def fit_ridge(
    kernel: Floats, truth: NDArray[np.bool_], known: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """Each example's influence on each label, and its scores as seen from earlier examples only.

    Forward substitution through a Cholesky factor yields each row's error when predicted from
    the rows before it. So one factorisation replays the whole history, with no refitting.
    """
    influence, scores = np.zeros((2, *truth.shape), np.float32)
    noise = _NOISE * (1 + np.arange(len(truth))[::-1] / _AGEING)
    alike = defaultdict(list)
    for label in range(truth.shape[1]):
        alike[known[:, label].tobytes()].append(label)
    for labels in alike.values():
        rows = np.flatnonzero(known[:, labels[0]])
        cells = np.ix_(rows, np.array(labels))
        system = kernel[np.ix_(rows, rows)]
        system += BASELINE
        system[np.diag_indices(len(rows))] += noise[rows]
        lower = linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
        targets = truth[cells].astype(np.float32)
        surprises = linalg.solve_triangular(lower, targets, lower=True, check_finite=False)
        scores[cells] = targets - np.diag(lower)[:, None] * surprises
        influence[cells] = linalg.solve_triangular(
            lower, surprises, lower=True, trans="T", check_finite=False
        )
    return influence, scores

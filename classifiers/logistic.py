"""Logistic regression that starts from known weights, and leaves them only as far as data asks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def sigmoid(scores: NDArray[Any]) -> NDArray[np.float64]:
    probabilities: NDArray[np.float64] = 0.5 + 0.5 * np.tanh(scores / 2)
    return probabilities


def softmax(scores: NDArray[Any]) -> NDArray[np.float64]:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    probabilities: NDArray[np.float64] = raised / raised.sum(axis=-1, keepdims=True)
    return probabilities


def fit_logistic(
    features: NDArray[Any],
    truth: NDArray[Any],
    prior: NDArray[np.float64],
    pull: float,
    counts: NDArray[Any] | float = 1.0,
) -> NDArray[np.float64]:
    """Fits weights pulled towards a prior. scikit-learn can only pull them towards zero."""
    from scipy.optimize import minimize

    features = features.astype(np.float64)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores, away = features @ weights, weights - prior
        value = np.sum(counts * (np.logaddexp(0, scores) - scores * truth)) + pull / 2 * away @ away
        return value, (counts * (sigmoid(scores) - truth)) @ features + pull * away

    def curvature(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        chances = sigmoid(features @ weights)
        bends = (features.T * (counts * chances * (1 - chances))) @ features
        return np.asarray(bends + pull * np.eye(len(prior)))

    return np.asarray(minimize(loss, prior, jac=True, hess=curvature, method="trust-exact").x)

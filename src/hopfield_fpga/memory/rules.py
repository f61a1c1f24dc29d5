"""The classical learning rules, in floating point. Each gives a zero diagonal."""

import numpy as np

from hopfield_fpga.core.network import ROUNDING, Floats, Spins


def hebb(patterns: Spins, rate: float = 1.0) -> Floats:
    rows = patterns.astype(np.float64)
    return _hollow(rate * (rows.T @ rows))


def storkey(patterns: Spins) -> Floats:
    """Hebb's step, less what each pair's local fields (without the pair) already say."""
    size = patterns.shape[1]
    weights = np.zeros((size, size))
    for pattern in patterns.astype(np.float64):
        pair = np.stack([pattern, (pattern / 2 - weights @ pattern) / size])
        weights *= 1 + 2 / size
        weights += pair.T @ pair[::-1]
        np.fill_diagonal(weights, 0)
    return _hollow(weights)


def projection(patterns: Spins, ridge: float = 0.0) -> Floats:
    """The projector onto the patterns' span, which they need not be independent to have.

    A `ridge` shrinks the directions that the patterns barely span.
    """
    _, singular, directions = np.linalg.svd(patterns.astype(np.float64), full_matrices=False)
    spanned = singular > ROUNDING * singular[0]
    power, basis = singular[spanned] ** 2, directions[spanned]
    weights = (basis.T * (power / (power + ridge))) @ basis
    weights[np.abs(weights) < ROUNDING] = 0
    return _hollow(weights)


def _hollow(weights: Floats) -> Floats:
    upper = np.triu(weights, 1)
    return upper + upper.T

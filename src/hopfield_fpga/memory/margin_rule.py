"""The default rule: widen every margin, as seen through the quantiser.

Noise in a cue disturbs a neuron's field in proportion to the length of its row, so what counts is
the margin over that length. Gradient descent on exp(-SHARPNESS * margin) raises the smallest
ones. Margins come from the rounded weights, and steps go to unrounded ones kept beside them.
"""

import numpy as np
from numpy.typing import NDArray

from hopfield_fpga.core.network import Floats, Spins
from hopfield_fpga.memory.rules import projection
from hopfield_fpga.support.progress import progress_bar

Singles = NDArray[np.float32]

STEPS = 100
SHARPNESS = 6.0
FIRST_STEP = 0.05  # of the weight range; steps shrink to nothing
MOMENTUM = 0.9
DITHER = 1.0  # steps of the quantiser, from end to end
RIDGE = 0.01  # of a pattern's squared length: keeps the start useful when patterns span everything
AMPLE_MARGIN = 4.0  # a cue with 10% noise then misleads one neuron in twenty million
TINY = 1e-12
BAND = 16


def margin_rule(patterns: Spins, weight_bits: int, weight_max: int) -> Floats:
    """Whole weights up to `weight_max`; with one bit, -1 or +1."""
    rows = patterns.astype(np.float32)
    latent = projection(patterns, RIDGE * rows.shape[1]).astype(np.float32)
    # Coarse weights do best with the range well filled, at the cost of clipping the largest.
    latent *= (0.7 if weight_bits == 2 else 0.4) / (float(latent.std()) + TINY)
    # Pixels that agree in every pattern would otherwise round alike and move alike for ever.
    dither = np.triu(np.random.default_rng(0).random(latent.shape, np.float32) - 0.5, 1)
    latent += (dither + dither.T) * (DITHER / weight_max)
    reach = 1 + 0.49 / weight_max
    velocity = np.zeros_like(latent)
    best, best_score = latent, (np.inf, np.inf)
    with progress_bar(STEPS, "steps") as bar:
        for step in range(STEPS):
            np.clip(latent, -reach, reach, out=latent)
            weights = _rounded(latent, weight_bits, weight_max)
            lengths = np.sqrt(np.einsum("ij,ij->i", weights, weights)).clip(min=1)
            margins = rows * (rows @ weights) / lengths
            if (score := _score(margins)) <= best_score:
                best, best_score = weights, score
            if margins.min() >= AMPLE_MARGIN:
                break
            velocity *= MOMENTUM
            velocity += _direction(rows, weights, margins, lengths)
            latent += velocity * ((1 - MOMENTUM) * FIRST_STEP * (1 - step / STEPS))
            bar.update()
    return best.astype(np.float64)


def _rounded(latent: Singles, weight_bits: int, weight_max: int) -> Singles:
    if weight_bits == 1:
        weights = np.copysign(np.float32(1), latent)
    else:
        weights = np.rint(latent * weight_max).clip(-weight_max, weight_max)
    np.fill_diagonal(weights, 0)
    return weights


def _score(margins: Singles) -> tuple[float, float]:
    """Lower is better: first the patterns that are not stable, then the loss."""
    loss = np.exp(-SHARPNESS * margins.clip(0, 2 * AMPLE_MARGIN)) - SHARPNESS * margins.clip(max=0)
    return float((margins < 0).any(axis=1).sum()), float(loss.sum(dtype=np.float64))


def _direction(rows: Singles, weights: Singles, margins: Singles, lengths: Singles) -> Singles:
    """Downhill, symmetric, and of about unit size in every row."""
    # A negative margin pulls no harder than a zero one, since it may be beyond help.
    pull = np.exp(-SHARPNESS * (margins - margins.min().clip(min=0)).clip(0, 3))
    pull /= lengths
    gradient = rows.T @ (pull * rows)
    gradient -= weights * (np.einsum("ki,ki->i", pull, margins) / lengths)
    gradient += _transposed(gradient)
    np.fill_diagonal(gradient, 0)
    # Scaling by rows stops one neuron that cannot be satisfied from stalling all the others.
    sizes = np.sqrt(np.einsum("ij,ij->i", gradient, gradient) / len(gradient)) + TINY
    gradient /= np.maximum.outer(sizes, sizes)
    return gradient


def _transposed(square: Singles) -> Singles:
    """In bands: where the side is a power of two, a whole column falls in one set of the cache."""
    result = np.empty_like(square)
    for first in range(0, len(square), BAND):
        result[:, first : first + BAND] = square[first : first + BAND].T
    return result

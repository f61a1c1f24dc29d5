"""A network in the user's own units, and its image in a core's integers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.support.errors import InputError

Floats = NDArray[np.float64]
Spins = NDArray[np.int8]

ROUNDING = 1e-9  # relative differences below this are floating-point noise


def real_array(name: str, values: ArrayLike) -> Floats:
    """A finite copy, so that the caller's array is never changed or kept."""
    try:
        array = np.asarray(values).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a rectangular array of real numbers") from None
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(f"{name} must be finite, but entry {where} is {array[tuple(where)]}")
    return array


def as_spins(name: str, values: ArrayLike, neurons: int) -> Spins:
    """Rows of -1 and +1, from one or many rows of -1/+1, 0/1 or booleans."""
    rows = np.atleast_2d(real_array(name, values))
    if rows.ndim != 2 or rows.shape[1] != neurons:
        raise InputError(
            f"{name} must have {neurons} values each, one for each neuron, "
            f"but the shape is {np.shape(values)}"
        )
    high = rows == 1
    if not ((high | (rows == -1)).all() or (high | (rows == 0)).all()):
        raise InputError(f"{name} must be all -1/+1, all 0/1, or booleans")
    return 2 * high.astype(np.int8) - 1


class Network:
    """Symmetric weights W and biases b, with energy E = -s'Ws / 2 - b's."""

    def __init__(self, weights: ArrayLike, biases: ArrayLike | None = None) -> None:
        matrix = real_array("weights", weights)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
            raise InputError(f"weights must be a square matrix, not of shape {matrix.shape}")
        if not np.array_equal(matrix, matrix.T):
            skew = np.abs(matrix - matrix.T)
            if skew.max() > 1e-6 * np.abs(matrix).max():  # beyond single-precision rounding
                i, j = np.unravel_index(skew.argmax(), skew.shape)
                raise InputError(
                    f"weights must be symmetric, but W[{i}, {j}] = {matrix[i, j]:g} "
                    f"and W[{j}, {i}] = {matrix[j, i]:g}"
                )
            matrix = (matrix + matrix.T) / 2
        self.weights = matrix
        self.biases = np.zeros(len(matrix)) if biases is None else real_array("biases", biases)
        if self.biases.shape != (len(matrix),):
            raise InputError(f"biases must have shape ({len(matrix)},), not {self.biases.shape}")

    @classmethod
    def trusted(cls, weights: Floats) -> Self:
        """Takes over a matrix that is known to be finite and symmetric, with no copy or check."""
        network = cls.__new__(cls)
        network.weights, network.biases = weights, np.zeros(len(weights))
        return network

    @property
    def neurons(self) -> int:
        return len(self.weights)

    def energy(self, states: ArrayLike) -> Floats:
        spins = as_spins("states", states, self.neurons).astype(np.float64)
        return -np.einsum("ki,ki->k", spins @ self.weights, spins) / 2 - spins @ self.biases


@dataclass(frozen=True)
class Quantised:
    """The integers that a core holds: the network times `scale`, rounded and clipped."""

    weights: NDArray[np.int16]
    biases: NDArray[np.int32]
    scale: float
    error: float  # root of the squared error over the squared size, of weights and biases together
    clipped: int  # coefficients beyond the range
    zeroed: int  # coefficients too small to survive

    @property
    def neurons(self) -> int:
        return len(self.weights)

    @property
    def lossless(self) -> bool:
        return self.error < ROUNDING

    def __str__(self) -> str:
        if self.lossless:
            return "exact"
        return (
            f"rounded with {100 * self.error:.2g}% RMS error "
            f"({self.clipped:,} coefficients clipped, {self.zeroed:,} lost to zero)"
        )


def common_step(magnitudes: Floats, most_steps: int) -> float | None:
    """The largest step of which all the positive `magnitudes` are multiples, if few enough do."""
    largest = step = float(magnitudes.max())
    while step * most_steps >= largest * (1 - ROUNDING):
        step = largest / round(largest / step)  # stops rounding errors from compounding
        remainders = np.abs(magnitudes - np.rint(magnitudes / step) * step)
        remainders = remainders[remainders > ROUNDING * largest]
        if not remainders.size:
            return step
        step = _euclid(step, float(remainders.min()), ROUNDING * largest)
    return None


def _euclid(a: float, b: float, tolerance: float) -> float:
    while b > tolerance:
        a, b = b, abs(a - round(a / b) * b)
    return a


def quantise(network: Network, config: CoreConfig, scale: float | None = None) -> Quantised:
    """Fits a network to a core: exactly if any scale allows it, else with the least error."""
    _check_fit(network, config)
    sources = network.weights, network.biases
    places = [np.flatnonzero(source != 0) for source in sources]
    present = [source.take(place) for source, place in zip(sources, places, strict=True)]
    weights, biases = map(np.abs, present)
    if scale is None:
        scale = _exact_scale(weights, biases, config) or _best_scale(weights, biases, config)
    elif not 0 < scale < np.inf:
        raise InputError(f"scale must be a positive number, not {scale!r}")

    pairs = []
    for values, limit in ((weights, config.weight_max), (biases, config.bias_max)):
        signs_only = config.weight_bits == 1 and values is weights
        pairs.append((values * scale, np.clip(np.rint(values * scale), int(signs_only), limit)))
    ideal, held = (np.concatenate(part) for part in zip(*pairs, strict=True))
    matrix = np.zeros(network.weights.shape, np.int16)
    vector = np.zeros(network.neurons, np.int32)
    targets: list[NDArray[Any]] = [matrix, vector]
    for target, place, signs, (_, levels) in zip(targets, places, present, pairs, strict=True):
        target.ravel()[place] = np.copysign(levels, signs)
    return Quantised(
        matrix,
        vector,
        scale,
        error=float(np.sqrt(np.square(ideal - held).sum() / (np.square(ideal).sum() or 1))),
        clipped=int(np.count_nonzero(np.rint(ideal) > held)),
        zeroed=int(np.count_nonzero(held == 0)),
    )


def _check_fit(network: Network, config: CoreConfig) -> None:
    size = network.neurons
    if size > config.neurons:
        raise InputError(f"the network has {size} neurons, but the core only {config.neurons}")
    if network.weights.diagonal().any() and not config.self_feedback:
        raise InputError("the weights have a non-zero diagonal, but the core has no self_feedback")
    if config.weight_bits == 1 and np.count_nonzero(network.weights) < size * (size - 1):
        raise InputError("some weights are zero, which one bit cannot hold: use 2 weight bits")


def _scale_limit(values: Floats, limit: int) -> float:
    return limit / float(values.max()) if values.size else np.inf


def _exact_scale(weights: Floats, biases: Floats, config: CoreConfig) -> float | None:
    magnitudes = np.concatenate([weights, biases])
    native = 2.0**config.fractional_bits
    if not magnitudes.size:
        return native
    step = common_step(magnitudes, max(config.weight_max, config.bias_max))
    if step is None:
        return None
    limit = min(_scale_limit(weights, config.weight_max), _scale_limit(biases, config.bias_max))
    on_native_grid = abs(step * native - round(step * native)) < ROUNDING * step * native
    scales = [native, 1 / step] if on_native_grid else [1 / step]
    return next((scale for scale in scales if scale <= limit * (1 + ROUNDING)), None)


def _best_scale(weights: Floats, biases: Floats, config: CoreConfig) -> float:
    """Clipping a few large weights leaves more levels for the rest. Biases are never clipped."""
    ceiling = _scale_limit(biases, config.bias_max)
    if not weights.size:
        return ceiling
    stride = weights.size // 50_000 + 1
    sample: NDArray[Any] = np.sort(weights)[::-stride]
    unclipped = _scale_limit(weights, config.weight_max)
    scales = np.minimum(unclipped * np.geomspace(1, 16, 49), ceiling)
    floor = int(config.weight_bits == 1)

    def error(scale: float) -> float:
        levels = np.clip(np.rint(sample * scale), floor, config.weight_max)
        return float(np.linalg.norm(sample - levels / scale))

    return float(min(scales, key=error))

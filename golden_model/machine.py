"""What the compiled kernel works on: the core's memories, and one run's settings."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hopfield_fpga.core.activation import level_edges
from hopfield_fpga.core.config import WORD_BITS, CoreConfig, ceil_div

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])
VECTOR = 64  # bytes in a cache line, and in the widest vector register


def compiled(function: F) -> F:
    """Kernel code allocates nothing, and reference counts would cost more than a flip does."""
    return njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, error_model="numpy")(  # type: ignore[call-overload]
        function
    )


REPLICA = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("energy", "best_energy", "at_best", "flips", "sweeps", "status"),
            *("neuron", "pending", "first", "changed", "done"),  # the scanner's next turn
            *("count", "walk", "stride", "key"),  # its random order
        )
    ],
    align=True,
)
SCALARS = np.dtype(
    [("generator", np.uint64)]
    + [
        (name, np.int64)
        for name in (
            *("temperature", "trace_length", "trace_wait", "learned", "events"),
            *("noise_cycle", "noise_fill", "coolings_due", "coolings_done"),
            "spread",
        )
    ],
    align=True,
)
CIRCUIT = np.dtype(
    [(name, np.int64) for name in ("potential", "level", "drive", "leak", "step")], align=True
)
# One row-add, for the cycle-by-cycle comparison. `step` is what the neuron's output moves by.
EVENT = np.dtype(
    [(name, np.int64) for name in ("cycle", "replica", "neuron", "step", "cue", "field", "energy")],
    align=True,
)


class Machine(NamedTuple):
    weights: Array
    sums: Array  # W s, for each replica
    offsets: Array  # bias plus external input
    states: Array  # -1 or +1
    best_states: Array  # out of date while `at_best`
    cues: Array
    frozen: Array
    wants: Array  # a block's decisions; between sweeps, the last sweep's
    replicas: Array
    scalars: Array
    trace: Array  # neuron and energy
    samples: Array  # noise, oldest first
    coolings: Array  # cycles at which the temperature is due to fall
    circuit: Array  # the continuous neurons
    edges: Array  # of their output levels
    events: Array
    event_sums: Array  # the replica's, after each event

    @classmethod
    def blank(cls, config: CoreConfig, events: int = 0) -> "Machine":
        # Whole vectors, with room to look at a word of lanes from the start of the last window.
        padded = ceil_div(config.neurons + WORD_BITS - config.window, VECTOR) * VECTOR
        plane = (config.replicas, padded)
        narrow = config.weight_bits <= 8 and config.sum_bits <= 16
        return cls(
            weights=_aligned((config.neurons, padded), np.int8 if narrow else np.int16),
            sums=_aligned(plane, np.int16 if narrow else np.int32),
            offsets=_aligned(plane, np.int32),
            states=np.full(plane, -1, np.int8),
            best_states=np.full(plane, -1, np.int8),
            cues=np.full(plane, -1, np.int8),
            frozen=np.zeros(plane, np.bool_),
            wants=np.zeros(padded, np.bool_),
            replicas=np.zeros(config.replicas, REPLICA),
            scalars=np.zeros(1, SCALARS),
            trace=np.zeros((config.trace_depth, 2), np.int64),
            samples=np.zeros(2048, np.int32),
            coolings=np.zeros(64, np.int64),
            circuit=np.zeros(config.neurons, CIRCUIT),
            edges=np.array(level_edges(config.levels), np.int64),
            events=np.empty(events, EVENT),
            event_sums=np.empty((events, padded), np.int32),
        )


def _aligned(shape: tuple[int, int], dtype: type) -> Array:
    """Zeros that start on a cache line, where rows add in half the time."""
    size = shape[0] * shape[1] * np.dtype(dtype).itemsize
    memory = np.zeros(size + VECTOR, np.uint8)
    return memory[-memory.ctypes.data % VECTOR :][:size].view(dtype).reshape(shape)


class Run(NamedTuple):
    """Registers, mode and timetable. Controllers act on ticks, which come every `pace` cycles."""

    neurons: int
    active: int  # replicas
    built: int  # replicas whose sums are valid; the rest are rebuilt
    load: int
    update: int
    tie: int
    metropolis: int
    trace_sweeps: int
    sweep_limit: int
    hot_sweeps: int
    block: int
    cooling: int
    trace_skip: int
    margin: int
    rate: int
    narrowing: int
    tolerance: int
    fresh: int  # a continuous run starts from outputs of zero

    window: int
    ring: int
    weight_max: int
    sweep_bits: int
    neuron_bits: int
    fresh_samples: int
    levels: int
    field_bits: int
    potential_bits: int

    pace: int
    lag: int  # beats after the first
    encoder: int
    field: int
    want: int
    choice: int
    decided: int
    loop: int
    integrated: int
    settled: int


@compiled
def ticks(run: Run, cycles: int) -> int:
    return -(-cycles // run.pace)

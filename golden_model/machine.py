"""The memories that a run works on, and the settings that every rule shares."""

from typing import Any, NamedTuple, Self

import numpy as np

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.golden_model.cpu.vectors import (
    Array,
    aligned_zeros,
    narrowest_types,
    padded_length,
)


def record(*names: str, **other_types: type) -> np.dtype[Any]:
    """The type of a record of integers. Compiled code can change a record, but not a tuple."""
    return np.dtype([*((name, np.int64) for name in names), *other_types.items()], align=True)


REPLICA = record(
    "energy",  # twice E, which is an integer even with self-feedback
    "best_energy",
    "at_best",  # the present state is the best one
    "flips",
    "sweeps",
    "status",
    "score",  # the annealer's running average of the energy
)
CIRCUIT = record(
    "potential",
    "level",  # the output, from -levels to levels
    "drive",  # the weight of the field in an Euler step
    "leak",  # the weight of the potential
)
SCALARS = record(
    "temperature",
    "inertia",
    "spread",  # u0, the reciprocal of a continuous neuron's gain
    "learned",  # the last pattern corrected a neuron
    "trace_length",
    "trace_wait",  # entries still to pass over
    "events",
    "timed_events",  # those that the timetable has given a cycle
    generator=np.uint64,  # the state of the random generator
    twin=np.uint64,  # and that of a second one, which only the widest window needs
)
# One move of a neuron, as the monitor port shows it. With a step of 0 it is a cloning instead,
# and `neuron` is the replica that was copied.
EVENT = record(
    "cycle",
    "replica",
    "neuron",
    "step",  # what its output moved by
    "cue",  # the move was part of loading a cue
    "field",
    "energy",
)


class Machine(NamedTuple):
    weights: Array  # W, by [neuron, neuron]

    # By [replica, neuron].
    states: Array  # s, which is -1 or +1
    sums: Array  # W s, which the accumulators hold
    offsets: Array  # the bias plus any external input
    cues: Array  # the states to start from
    clamped: Array  # the neurons that may not flip in this run
    best_states: Array  # out of date while the replica is `at_best`

    just_flipped: Array  # by [replica, window]: a bit for each lane that flipped at its last visit
    scales: Array  # of the annealer's noise, for each lane of the window
    replicas: Array  # a REPLICA for each
    circuit: Array  # a CIRCUIT for each continuous neuron
    scalars: Array  # one SCALARS

    trace: Array  # a neuron and an energy in each row
    events: Array  # the last run's first EVENTs, for comparing with the Verilog
    event_sums: Array  # the replica's W s after each of them

    @classmethod
    def blank(cls, config: CoreConfig, events: int = 0) -> Self:
        length = padded_length(config)
        shape = (config.replicas, length)
        weight_type, sum_type = narrowest_types(config)
        return cls(
            weights=aligned_zeros((config.neurons, length), weight_type),
            states=np.full(shape, -1, np.int8),
            sums=aligned_zeros(shape, sum_type),
            offsets=aligned_zeros(shape, np.int32),
            cues=np.full(shape, -1, np.int8),
            clamped=np.zeros(shape, np.bool_),
            best_states=np.full(shape, -1, np.int8),
            just_flipped=np.zeros((config.replicas, config.window_count), np.int64),
            scales=np.zeros(config.window, np.int32),
            replicas=np.zeros(config.replicas, REPLICA),
            circuit=np.zeros(config.neurons, CIRCUIT),
            scalars=np.zeros(1, SCALARS),
            trace=np.zeros((config.trace_depth, 2), np.int64),
            events=np.empty(events, EVENT),
            event_sums=np.empty((events, length), np.int32),
        )


class Run(NamedTuple):
    """The settings that every rule shares. Each rule has a tuple of its own for the rest."""

    neurons: int
    replicas: int
    tie: int  # a `protocol.Tie`
    sweep_limit: int
    hot_sweeps: int  # the opening sweeps, which have noise or a rising gain
    from_cues: bool  # the run begins by loading the cues
    keeps_best: bool  # the best state is the lowest so far, not just the latest
    trace_sweeps: bool  # the trace has an entry for each sweep, not for each flip
    trace_skip: int

"""Issue slots, in which a run's time is counted.

An operation adds one row of weights to a replica, or none, and then compares one window. A
controller may issue one in each slot. A slot is one cycle, unless a row takes several beats or the
noise needs time to be renewed. Slot 0 is the first cycle of the run.
"""

from typing import NamedTuple, Self

from hopfield_fpga.core.timing import Timing
from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.machine import Machine


class Timetable(NamedTuple):
    pace: int  # cycles in a slot
    lag: int  # cycles from a row's first beat to its last
    window: int
    vector_lanes: int

    # As in `Timing`.
    encoder: int
    field: int
    choice: int
    decided: int
    loop: int
    integrated: int
    settled: int

    @classmethod
    def of(cls, timing: Timing, neurons: int, independent: bool) -> Self:
        """With `independent`, slots are so long that no two comparisons share a noise sample."""
        beats = timing.beats(neurons)
        return cls(
            pace=max(beats, timing.noise_refill) if independent else beats,
            lag=beats - 1,
            window=timing.config.window,
            vector_lanes=timing.config.vector_lanes,
            encoder=timing.encoder,
            field=timing.field,
            choice=timing.choice,
            decided=timing.decided,
            loop=timing.loop,
            integrated=timing.integrated,
            settled=timing.settled,
        )


def run_cycles(timing: Timing, time: Timetable, done: int) -> int:
    """The length of a run whose controller is done by slot `done`. The pipeline then drains."""
    return done * time.pace + 1 + timing.settled


@compiled
def slots(time: Timetable, cycles: int) -> int:
    """The slots that it takes to wait for `cycles` cycles."""
    return (cycles + time.pace - 1) // time.pace


@compiled
def time_moves(machine: Machine, time: Timetable, cycle: int, moves: int) -> None:
    """Notes when the next `moves` events are offered to the pipeline: a slot apart from `cycle`."""
    scalars = machine.scalars[0]
    for index in range(min(moves, scalars.events - scalars.timed_events)):
        machine.events[scalars.timed_events].cycle = cycle + index * time.pace
        scalars.timed_events += 1

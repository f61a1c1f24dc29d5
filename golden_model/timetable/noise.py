"""Which random bits each comparison gets, and at which temperature.

The generator steps once in every cycle of a sequential run. Each state makes a few thresholds,
which go into a shift register. They reach the window's top lanes TO_WINDOW cycles later, and then
move down to lane 0. The temperature that scales them is read on the way, after TO_PRODUCT cycles.

The annealer's thresholds stay in their lanes instead. Each of a cycle's samples has an equal
share of the lanes, and renews the next of them, round and round, TO_LANE cycles later.
"""

from typing import NamedTuple, Self

import numpy as np

from hopfield_fpga.core.timing import Timing
from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.cpu.shift_register import ShiftRegister, shift_in
from hopfield_fpga.golden_model.cpu.vectors import Array
from hopfield_fpga.golden_model.machine import Machine, record
from hopfield_fpga.golden_model.rules.annealer import Annealer, renew_thresholds
from hopfield_fpga.golden_model.rules.noise import Noise, cool, sample_bits, threshold, xorshift

TO_PRODUCT = Timing.NOISE_TO_PRODUCT
TO_WINDOW, TO_LANE = Timing.NOISE_TO_WINDOW, Timing.NOISE_TO_LANE
MAX_COOLINGS = 64  # more than can be on their way at once
PROGRESS = record("next_cycle", "coolings_due", "coolings_done")


class NoiseStream(NamedTuple):
    noise: Noise
    fresh_samples: int  # thresholds made in a cycle
    refill: int  # cycles in which every lane gets a new one
    thresholds: ShiftRegister
    coolings: Array  # the cycles in which the temperature is due to fall, as a circular queue
    progress: Array  # one PROGRESS

    @classmethod
    def of(cls, timing: Timing, noise: Noise) -> Self:
        return cls(
            noise=noise,
            fresh_samples=timing.fresh_samples,
            refill=timing.noise_refill,
            thresholds=ShiftRegister.blank(TO_WINDOW * timing.fresh_samples + timing.config.window),
            coolings=np.zeros(MAX_COOLINGS, np.int64),
            progress=np.zeros(1, PROGRESS),
        )


@compiled
def run_through(machine: Machine, stream: NoiseStream, last: int) -> None:
    """Steps the generator up to and including cycle `last`, and leaves that cycle's thresholds.

    Every cooling up to TO_PRODUCT cycles after `last` must already be known.
    """
    scalars, progress = machine.scalars[0], stream.progress[0]
    state, twin = scalars.generator, scalars.twin
    for cycle in range(progress.next_cycle, last + 1):
        if cycle > last - TO_WINDOW - stream.refill:  # earlier ones would be shifted out unseen
            _cool_to(machine, stream, cycle + TO_PRODUCT)
            temperature = scalars.temperature
            for sample in range(stream.fresh_samples):
                bits = sample_bits(state, twin, sample)
                shift_in(stream.thresholds, threshold(stream.noise, temperature, bits))
        state, twin = xorshift(state), xorshift(twin)
    scalars.generator, scalars.twin, progress.next_cycle = state, twin, last + 1


@compiled
def renew_through(machine: Machine, stream: NoiseStream, rule: Annealer, last: int) -> None:
    """As `run_through`, but leaves the annealer's thresholds of TO_LANE cycles after `last`."""
    scalars, progress = machine.scalars[0], stream.progress[0]
    state, twin = scalars.generator, scalars.twin
    for cycle in range(progress.next_cycle, last + 1):
        if cycle > last - stream.refill:
            _cool_to(machine, stream, cycle + TO_PRODUCT)
            turn = cycle & stream.refill - 1
            for sample in range(stream.fresh_samples):
                bits = sample_bits(state, twin, sample)
                renew_thresholds(machine, rule, stream.noise, sample * stream.refill + turn, bits)
        state, twin = xorshift(state), xorshift(twin)
    scalars.generator, scalars.twin, progress.next_cycle = state, twin, last + 1


@compiled
def bits_at(machine: Machine, stream: NoiseStream, cycle: int) -> int:
    """The state that the generator will have in `cycle`."""
    state = machine.scalars[0].generator
    for _ in range(stream.progress[0].next_cycle, cycle):
        state = xorshift(state)
    return int(np.int64(state))


@compiled
def cool_at(stream: NoiseStream, cycle: int) -> None:
    progress = stream.progress[0]
    stream.coolings[progress.coolings_due % MAX_COOLINGS] = cycle
    progress.coolings_due += 1


@compiled
def _cool_to(machine: Machine, stream: NoiseStream, cycle: int) -> None:
    progress = stream.progress[0]
    while (
        progress.coolings_done < progress.coolings_due
        and stream.coolings[progress.coolings_done % MAX_COOLINGS] <= cycle
    ):
        cool(machine, stream.noise)
        progress.coolings_done += 1

"""Noise and random order, flip by flip, against the textbook with the same random numbers.

The textbook knows only energies and probabilities. `Dice` deals it the core's random numbers. It
works them out from the seed, with none of the model's code and none of its results.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import pytest
import textbook
from hypothesis import given, settings
from hypothesis import strategies as st
from random_numbers import Samples, draw_seed, uniform

from hopfield_fpga import CoreConfig, protocol
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.golden_model.core import Core
from hopfield_fpga.protocol import Mode, Opcode, Status, Tie, Update
from hopfield_fpga.protocol.program import Program

CORES = [
    CoreConfig(neurons=21, replicas=4, window=8),
    CoreConfig(neurons=40, replicas=18),  # more replicas than the loop has cycles
    CoreConfig(neurons=24, lanes=8, window=4, replicas=3, weight_bits=16),
    CoreConfig(neurons=33, pipeline="short"),  # three new samples in each cycle
    CoreConfig(neurons=32, lanes=8, window=1, field_memory="registers"),
]


@dataclass(frozen=True)
class Job:
    config: CoreConfig = CORES[0]
    seed: int = 1
    size: int = 19
    replicas: int = 3
    rule: str = "metropolis"
    update: str = "random"
    hot_sweeps: int = 4
    limit: int = 9
    temperature: float = 16  # this and `cooling` are multiples of 1/256
    cooling: float = 1
    tie: str = "hold"
    clamp: bool = False
    independent: bool = False

    def problem(self):
        """Weights, biases, cues, clamps, and the generator's first state."""
        rng = np.random.default_rng(self.seed)
        weights, biases = textbook.random_network(rng, self.size, 7)
        cues = rng.choice([-1, 1], (self.replicas, self.size))
        clamps = (rng.random(cues.shape) < 0.3) & self.clamp
        return weights, biases, cues, clamps, draw_seed(rng)


class Dice:
    """One replica's random numbers. They follow its clock: a round for each group and each flip."""

    def __init__(self, job, replica, samples, coolings):
        self.job, self.samples, self.coolings = job, samples, coolings
        self.timing = timing = Timing(job.config)
        beats = timing.beats(job.size)
        slot = max(beats, timing.noise_refill * job.independent)
        self.round = slot * max(job.replicas, math.ceil((timing.loop + beats - 1) / slot))
        self.cycle = (replica + 1) * slot + beats - 1  # the last beat of the latest operation
        self.sweep_ends = []

    def order(self):
        size, window = self.job.size, self.job.config.window
        if self.job.update == "random":
            groups = [[neuron] for neuron in self.permutation()]
        else:
            groups = [range(start, start + window) for start in range(0, size, window)]
        for group in groups:
            self.cycle += self.round
            yield from (neuron for neuron in group if neuron < size)
        self.sweep_ends.append(self.cycle + self.timing.decided)

    def permutation(self):
        bits = self.samples.bits(self.cycle + self.timing.choice - 1, 0)
        width = (self.job.config.neurons - 1).bit_length()
        length = 2 ** (self.job.size - 1).bit_length()
        origin, stride, key = bits, bits >> width | 1, bits >> 2 * width
        walk = [(origin + k * stride) % length for k in range(length)]
        neurons = [place ^ place >> 1 ^ key % length for place in walk]
        assert sorted(neurons) == list(range(length))
        return neurons

    def flipped(self):
        self.cycle += self.round

    def draw(self, neuron):
        job, timing, window = self.job, self.timing, self.job.config.window
        arrived = (self.cycle + timing.field - timing.NOISE_TO_WINDOW + 1) * timing.fresh_samples
        cycle, place = divmod(arrived - window + neuron % window, timing.fresh_samples)
        falls = sum(due <= cycle + timing.NOISE_TO_PRODUCT for due in self.coolings)
        temperature = job.temperature - falls * job.cooling
        return uniform(self.samples.bits(cycle, place), job.rule), temperature


def by_the_textbook(job, dice=Dice):
    """For each replica: its state, status, sweeps and flips, and its best state and energy."""
    weights, biases, cues, clamps, seed = job.problem()
    samples, coolings = Samples(seed), []
    # Each replica's hot sweeps cool all the others. A cooling only affects later cycles, so each
    # pass gets at least one more of their times right.
    while True:
        all_dice = [dice(job, replica, samples, coolings) for replica in range(job.replicas)]
        runs = [
            textbook.anneal(
                weights, biases, cue, own, job.rule, job.hot_sweeps, job.limit, job.tie, list(clamp)
            )
            for cue, clamp, own in zip(cues, clamps, all_dice, strict=True)
        ]
        ends = [end for own in all_dice for end in own.sweep_ends[: job.hot_sweeps]]
        if ends == coolings:
            break
        coolings = ends

    outcomes = []
    for cue, (state, status, sweeps, flips) in zip(cues, runs, strict=True):
        energies = [textbook.energy(weights, biases, cue), *(energy for _, energy in flips)]
        best = cue.copy()
        for neuron, _ in flips[: np.argmin(energies)]:
            best[neuron] *= -1
        outcomes.append((state.tolist(), status, sweeps, flips, best.tolist(), min(energies)))
    return outcomes


def by_the_model(job):
    weights, biases, cues, clamps, seed = job.problem()
    config, replicas = job.config, range(job.replicas)
    program, unit = Program(config, job.size), 2 ** (8 + config.sweep_bits)
    program.load(weights, biases)
    program.set(seed=seed, hot_sweeps=job.hot_sweeps, sweep_limit=job.limit)
    program.set(temperature=int(job.temperature * unit), cooling=int(job.cooling * unit))
    vectors = {Opcode.CUE: protocol.pack_bits(cues > 0), Opcode.CLAMP: protocol.pack_bits(clamps)}
    program.send_vectors(replicas, vectors)
    program.run(
        Mode(
            last_replica=job.replicas - 1,
            update=Update[job.update.upper()],
            tie=Tie[job.tie.upper()],
            clamp=job.clamp,
            metropolis=job.rule == "metropolis",
            independent=job.independent,
        )
    )
    for replica in replicas:
        for opcode in (Opcode.READ_RESULT, Opcode.READ_STATE, Opcode.READ_BEST):
            program.read(opcode, replica)

    core = Core(config, events=job.replicas * job.size * (job.limit + 1))
    replies = program.sort(core.exchange(program.words, program.replies))
    results = protocol.result_record(config).unpack(replies[Opcode.READ_RESULT])
    states, bests = (
        np.where(protocol.unpack_bits(replies[opcode], job.size), 1, -1).tolist()
        for opcode in (Opcode.READ_STATE, Opcode.READ_BEST)
    )
    events = core.machine.events[: core.machine.scalars[0]["events"]]
    outcomes = []
    for r in replicas:
        own = events[(events["replica"] == r) & (events["cue"] == 0)]
        flips = list(zip(own["neuron"], own["energy"] / 2, strict=True))
        status, sweeps = str(Status(results["status"][r])), results["sweeps"][r]
        outcomes.append((states[r], status, sweeps, flips, bests[r], results["best_energy"][r] / 2))
    return outcomes


@st.composite
def jobs(draw):
    config = draw(st.sampled_from(CORES))
    replicas = draw(st.sampled_from([config.replicas, 1, min(2, config.replicas)]))
    hot_sweeps, cooling = draw(st.integers(0, 4)), draw(st.integers(0, 256)) / 256
    return Job(
        config=config,
        seed=draw(st.integers(0, 2**32)),
        size=config.neurons - draw(st.integers(0, config.neurons - 1)),
        replicas=replicas,
        hot_sweeps=hot_sweeps,
        limit=draw(st.integers(max(1, hot_sweeps), 8)),
        temperature=draw(st.integers(1, 4000)) / 256 + replicas * hot_sweeps * cooling,
        cooling=cooling,
        tie=draw(st.sampled_from(["hold", "up", "down"])),
        clamp=draw(st.booleans()),
        independent=draw(st.booleans()),
    )


@pytest.mark.parametrize("update", ["sequential", "random"])
@pytest.mark.parametrize("rule", ["metropolis", "gibbs"])
@settings(max_examples=25)
@given(job=jobs())
def test_every_flip_under_noise_is_the_textbooks(rule, update, job):
    job = replace(job, rule=rule, update=update)
    assert by_the_model(job) == by_the_textbook(job)


@given(job=jobs())
def test_every_flip_of_a_descent_in_random_order_is_the_textbooks(job):
    job = replace(job, update="random", hot_sweeps=0, limit=20)
    assert by_the_model(job) == by_the_textbook(job)


@pytest.mark.parametrize("update", ["sequential", "random"])
@pytest.mark.parametrize("rule", ["metropolis", "gibbs"])
def test_the_widest_window_takes_its_fourth_sample_from_a_second_generator(rule, update):
    config = CoreConfig(neurons=70, replicas=3, window=64, annealer=True)
    job = Job(config, size=70, rule=rule, update=update, temperature=40)
    assert by_the_model(job) == by_the_textbook(job)


class NextLane(Dice):
    def draw(self, neuron):
        return super().draw(neuron + 1)


class CoolsEarly(Dice):
    shift = -1  # cycles

    def __init__(self, job, replica, samples, coolings):
        super().__init__(job, replica, samples, [due + self.shift for due in coolings])


class CoolsLate(CoolsEarly):
    shift = 1


class Backwards(Dice):
    def permutation(self):
        return super().permutation()[::-1]


@pytest.mark.parametrize(
    ("changes", "dice"),
    [
        ({"rule": "gibbs"}, Dice),
        ({"update": "sequential"}, Dice),
        ({"temperature": 17}, Dice),
        ({"cooling": 0.75}, Dice),
        ({"hot_sweeps": 5}, Dice),
        ({}, NextLane),
        ({}, Backwards),
    ],
)
def test_the_comparison_notices_a_wrong_textbook(changes, dice):
    model = by_the_model(Job())
    assert model == by_the_textbook(Job())
    assert model != by_the_textbook(Job(**changes), dice)


def test_the_temperature_falls_in_the_right_cycle():
    """A cooling that is one cycle out seldom changes a flip. With this seed it does, either way."""
    job = Job(CORES[1], seed=33, size=32, replicas=18, update="sequential", temperature=18.5)
    job = replace(job, hot_sweeps=1, limit=1)
    model = by_the_model(job)
    assert model == by_the_textbook(job)
    assert model != by_the_textbook(job, CoolsEarly)
    assert model != by_the_textbook(job, CoolsLate)

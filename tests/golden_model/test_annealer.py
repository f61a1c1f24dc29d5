"""The annealer: flip by flip, against a textbook with the same samples, and in distribution."""

from dataclasses import replace

import numpy as np
import pytest
import textbook
from hypothesis import given, settings
from hypothesis import strategies as st
from textbook_annealer import Annealer, Job

from hopfield_fpga import CoreConfig, Network, protocol
from hopfield_fpga.boltzmann.exact import exact_distribution, frequencies, total_variation
from hopfield_fpga.golden_model.core import Core
from hopfield_fpga.protocol import Mode, Opcode, Status, Tie, Update
from hopfield_fpga.protocol.program import Program

CORES = [
    CoreConfig(21, replicas=4, window=8, annealer=True, two_flips=True),
    CoreConfig(40, replicas=18, annealer=True),  # more replicas than the loop has cycles
    CoreConfig(70, replicas=3, window=64, annealer=True, two_flips=True),  # two generators
    CoreConfig(9, 16, pipeline="deep", window=1, annealer=True, two_flips=True),
]
USUAL = Job(CORES[0])


def prepared(job, weights, biases, cues, clamps, scales, seed):
    """The commands that come before RUN, and its mode."""
    program, unit = Program(job.config, job.size), 2 ** (8 + job.config.sweep_bits)
    program.load(weights, biases)
    program.set(seed=seed, hot_sweeps=job.hot_sweeps, sweep_limit=job.limit)
    program.set(together=int(job.together), clone_period=job.clone_period)
    for name in ("temperature", "cooling", "inertia", "easing"):
        program.set(**{name: int(getattr(job, name) * unit)})
    for lane in range(job.config.window):
        program.send(Opcode.SCALE, lane << 8 | int(scales[lane]))
    vectors = {Opcode.CUE: protocol.pack_bits(cues > 0), Opcode.CLAMP: protocol.pack_bits(clamps)}
    program.send_vectors(range(job.replicas), vectors)
    return program, Mode(
        last_replica=job.replicas - 1,
        update=Update.ANNEAL,
        tie=Tie[job.tie.upper()],
        clamp=job.clamp,
        metropolis=job.rule == "metropolis",
    )


def run_and_read(job, program, mode):
    program.run(mode)
    for replica in range(job.replicas):
        for opcode in (Opcode.READ_RESULT, Opcode.READ_STATE, Opcode.READ_BEST):
            program.read(opcode, replica)


def answers(core, program):
    """Every result, state and best state that the program reads."""
    replies = program.sort(core.exchange(program.words, program.replies))
    states, bests = (
        np.where(protocol.unpack_bits(replies[opcode], program.neurons), 1, -1)
        for opcode in (Opcode.READ_STATE, Opcode.READ_BEST)
    )
    return protocol.result_record(core.config).unpack(replies[Opcode.READ_RESULT]), states, bests


def by_the_model(job):
    core = Core(job.config, events=2 * job.replicas * (job.size + 1) * (job.limit + 1))
    program, mode = prepared(job, *job.problem())
    run_and_read(job, program, mode)
    results, states, bests = answers(core, program)
    events = core.machine.events[: core.machine.scalars[0]["events"]]
    outcomes = []
    for r in range(job.replicas):
        own = events[(events["replica"] == r) & (events["cue"] == 0)]
        flips = [
            (event["neuron"] if event["step"] else "copy", event["energy"] / 2) for event in own
        ]
        assert results["flips"][r] == np.count_nonzero(own["step"])
        ending = str(Status(results["status"][r])), results["sweeps"][r]
        best = bests[r].tolist(), results["best_energy"][r] / 2
        outcomes.append((states[r].tolist(), *ending, flips, *best))
    return outcomes


@st.composite
def jobs(draw, config):
    fraction = st.integers(0, 256).map(lambda n: n / 256)
    replicas = draw(st.sampled_from([config.replicas, 1, min(2, config.replicas)]))
    hot_sweeps, cooling, easing = (
        draw(st.sampled_from([7, 4, 1, 0])),
        draw(fraction),
        draw(fraction),
    )
    return Job(
        config=config,
        seed=draw(st.integers(0, 2**32)),
        size=config.neurons - draw(st.integers(0, config.neurons - 1)),
        replicas=replicas,
        rule=draw(st.sampled_from(["metropolis", "gibbs"])),
        hot_sweeps=hot_sweeps,
        limit=draw(st.integers(max(1, hot_sweeps - 2), 10)),
        temperature=draw(st.integers(1, 8000)) / 256 + replicas * hot_sweeps * cooling,
        cooling=cooling,
        inertia=draw(st.integers(0, 4000)) / 256 + replicas * hot_sweeps * easing,
        easing=easing,
        clone_period=draw(st.sampled_from([1, 2, 0])),
        tie=draw(st.sampled_from(["hold", "up", "down"])),
        clamp=draw(st.booleans()),
    )


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("config", CORES, ids=str)
@settings(max_examples=20)
@given(data=st.data())
def test_every_flip_and_cloning_is_the_textbooks(config, together, data):
    job = replace(data.draw(jobs(config)), together=together)
    assert by_the_model(job) == Annealer(job).run()


class NextLane(Annealer):
    def noise_and_inertia(self, lane, cycle):
        return super().noise_and_inertia((lane + 1) % self.window, cycle)


class InertiaReversed(Annealer):
    def noise_and_inertia(self, lane, cycle):
        x, r = super().noise_and_inertia(lane, cycle)
        return x, -r


class KeepsTheWorst(Annealer):
    def pick(self, scores):
        return super().pick(scores)[::-1]


class Unsmoothed(Annealer):
    def forgotten(self, score):
        return score


@pytest.mark.parametrize(
    ("changes", "annealer"),
    [
        ({"rule": "gibbs"}, Annealer),
        ({"together": False}, Annealer),
        ({"cooling": 0.75}, Annealer),
        ({"easing": 0.25}, Annealer),
        ({"clone_period": 3}, Annealer),
        ({"config": replace(CORES[0], two_flips=False)}, Annealer),
        *(({}, wrong) for wrong in (NextLane, InertiaReversed, KeepsTheWorst, Unsmoothed)),
    ],
)
def test_the_comparison_notices_a_wrong_textbook(changes, annealer):
    model = by_the_model(USUAL)
    assert model == Annealer(USUAL).run()
    assert model != annealer(replace(USUAL, **changes)).run()


@given(job=st.sampled_from(CORES).flatmap(jobs), together=st.booleans())
def test_the_energies_are_those_of_the_states_after_each_resumed_leg(job, together):
    """With no record of events, as a user runs the model."""
    job = replace(job, together=together)
    weights, biases, *rest = job.problem()
    program, mode = prepared(job, weights, biases, *rest)
    for leg in range(3):
        run_and_read(job, program, mode._replace(resume=leg > 0))
    results, states, bests = answers(Core(job.config), program)
    for name, spins in (("energy", states), ("best_energy", bests)):
        assert results[name].tolist() == [2 * textbook.energy(weights, biases, s) for s in spins]
    assert (results["best_energy"] <= results["energy"]).all()
    assert (np.diff(results["best_energy"].reshape(3, -1), axis=0) <= 0).all()
    first_leg = zip(states.tolist(), bests.tolist(), Annealer(job).run(), strict=False)
    assert all((state, best) == (own[0], own[4]) for state, best, own in first_leg)


# No weight joins two neurons of the same pair, so a window of two may flip together.
PAIRS = np.array([[0, 0, 5, -3, 2], [0, 0, -4, -6, 1], [0, 0, 0, 0, -7], [0, 0, 0, 0, 4], [0] * 5])
NETWORK = Network(PAIRS + PAIRS.T, np.array([2, -5, 1, 3, -4]))


@pytest.mark.parametrize(
    ("window", "changes", "boltzmann"),
    [
        (8, {"together": False}, True),
        (2, {"together": True}, True),
        (8, {"together": True}, False),
        (8, {"together": False, "inertia": 8}, False),
        (8, {"together": False, "temperature": 20}, False),
    ],
)
def test_with_no_inertia_and_no_cloning_it_is_metropolis_at_the_scaled_temperature(
    window, changes, boltzmann
):
    config = CoreConfig(8, replicas=16, window=window, annealer=True, two_flips=True)
    job = Job(config, size=5, replicas=16, hot_sweeps=5, limit=5, temperature=16, cooling=0)
    job = replace(job, **{"inertia": 0, "easing": 0, "clone_period": 0} | changes)
    _, _, cues, clamps, _, seed = job.problem()
    network = NETWORK.weights.astype(int), NETWORK.biases.astype(int)
    program, mode = prepared(job, *network, cues, clamps, [192] * window, seed)
    for leg in range(1500):
        run_and_read(job, program, mode._replace(resume=leg > 0))
    seen = frequencies(answers(Core(config), program)[1])
    distance = total_variation(seen, exact_distribution(NETWORK, 16 * 192 / 256))
    assert distance < 0.025 if boltzmann else distance > 0.05

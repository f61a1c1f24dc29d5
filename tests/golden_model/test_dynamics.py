import numpy as np
import pytest
import textbook
from hypothesis import given, settings
from hypothesis import strategies as st

from hopfield_fpga import CoreConfig, Device, Network

CORES = [
    CoreConfig(neurons=37, replicas=3, window=8),
    CoreConfig(neurons=40, lanes=12, weight_bits=16),
    CoreConfig(neurons=64, lanes=32, window=1, field_memory="registers"),
]
seeds = st.integers(0, 2**32)


def loaded(weights, biases=None, config=CORES[0]):
    device = Device(config)
    assert device.load(Network(weights, biases)).lossless
    return device


def test_the_flip_flop_has_two_stable_states_and_oscillates_in_parallel():
    device = loaded([[0, -1], [-1, 0]])
    held = device.recall([[1, -1], [-1, 1]])
    assert held.states.tolist() == [[1, -1], [-1, 1]]
    assert held.statuses == ["stable"] * 2 and held.flips.tolist() == [0, 0]
    assert device.recall([1, 1], update="parallel").statuses == ["two-cycle"]


def test_fausett_example_3_22():
    pattern, cue = np.array([1, 1, 1, -1]), [-1, -1, 1, -1]
    device = loaded(np.outer(pattern, pattern) - np.eye(4))
    result = device.recall(cue, trace=True)
    assert result.states.tolist() == [pattern.tolist()]
    assert result.traces[0].energies.tolist() == [2, 0, -6]
    assert device.recall(cue, update="parallel").statuses == ["two-cycle"]


@settings(max_examples=150)
@given(
    seed=seeds,
    config=st.sampled_from(CORES),
    size=st.integers(1, 37),
    top=st.sampled_from([1, 7]),
    update=st.sampled_from(["sequential", "parallel", "hybrid"]),
    tie=st.sampled_from(["hold", "up", "down"]),
    limit=st.integers(1, 12),
    options=st.sets(st.sampled_from(["diagonal", "input", "clamp"])),
)
def test_every_flip_is_the_textbooks(seed, config, size, top, update, tie, limit, options):
    rng = np.random.default_rng(seed)
    weights, biases = textbook.random_network(rng, size, top, "diagonal" in options)
    cues, known, clamps = rng.choice([-1, 1], (3, 4, size))
    block = {"sequential": 1, "parallel": size, "hybrid": int(rng.integers(1, size + 1))}[update]
    gain = 2 * ("input" in options)
    job = {"update": update, "tie": tie, "max_sweeps": limit, "input_gain": gain, "known": known}
    job |= {"block": block} if update == "hybrid" else {}
    job |= {"clamp": clamps} if "clamp" in options else {}
    device = loaded(weights, biases, config)
    batch, traced = device.recall(cues, **job), device.recall(cues, trace=True, **job)

    for row, cue in enumerate(cues):
        offsets = biases + gain * cue * (known[row] > 0)
        clamp = (clamps[row] > 0).tolist() if "clamp" in options else None
        state, status, sweeps, flips = textbook.relax(
            weights, offsets, cue, block, tie, limit, clamp, cycles=update != "sequential"
        )
        for result in (batch, traced):
            assert result.states[row].tolist() == state.tolist()
            assert (result.statuses[row], result.sweeps[row]) == (status, sweeps)
            assert result.flips[row] == len(flips)
            assert result.energies[row] == textbook.energy(weights, offsets, state)
        trace = traced.traces[row]
        assert trace.energies[0] == textbook.energy(weights, offsets, cue)
        assert list(zip(trace.neurons, trace.energies[1:], strict=True)) == flips


@given(seed=seeds, size=st.integers(1, 37))
def test_random_order_descends_to_a_local_minimum(seed, size):
    rng = np.random.default_rng(seed)
    weights, biases = textbook.random_network(rng, size, 7)
    cue = rng.choice([-1, 1], size)
    result = loaded(weights, biases).recall(cue, update="random", seed=seed, trace=True)
    state = result.states[0].astype(int)
    assert result.statuses == ["stable"] and (np.diff(result.traces[0].energies) < 0).all()
    assert (state * (weights @ state + biases) >= 0).all()


def test_random_order_visits_each_neuron_once_a_sweep_in_a_fresh_order():
    device = loaded(-np.eye(21))  # every neuron flips whenever it is visited
    result = device.recall(np.ones(21), update="random", max_sweeps=20, trace=True)
    orders = result.traces[0].neurons.reshape(20, 21)
    assert (np.sort(orders) == np.arange(21)).all()
    assert len(np.unique(orders, axis=0)) == 20


@given(seed=seeds)
def test_parallel_updates_settle_when_the_weights_are_positive_semidefinite(seed):
    rng = np.random.default_rng(seed)
    patterns = rng.choice([-1, 1], (7, 30))
    result = loaded(patterns.T @ patterns).recall(rng.choice([-1, 1], (9, 30)), update="parallel")
    assert set(result.statuses) == {"stable"}


@given(seed=seeds, rule=st.sampled_from(["gibbs", "metropolis"]))
def test_annealing_reports_the_energy_of_its_best_state(seed, rule):
    weights, biases = textbook.random_network(np.random.default_rng(seed), 30, 7, diagonal=True)
    device = loaded(weights, biases)
    result = device.anneal((30, 20), sweeps=30, reads=5, rule=rule, seed=seed, trace=True)
    assert result.energies.tolist() == Network(weights, biases).energy(result.states).tolist()
    assert result.energies[0] <= result.traces[0].energies.min()


def test_annealing_finds_the_ground_state_whatever_the_diagonal():
    weights, biases = textbook.random_network(np.random.default_rng(1), 12, 3)
    every = np.array(np.meshgrid(*[[-1, 1]] * 12)).reshape(12, -1).T
    plain = loaded(weights, biases).anneal((8, 1), sweeps=200, reads=6)
    fed_back = loaded(weights + 7 * np.eye(12), biases).anneal((8, 1), sweeps=200, reads=6)
    assert plain.energies.min() == Network(weights, biases).energy(every).min()
    assert fed_back.states.tolist() == plain.states.tolist()


@pytest.mark.parametrize("rule", ["hebb", "error-driven"])
def test_learning_is_a_saturating_hebb_step_on_the_wrong_neurons(rule):
    patterns = np.random.default_rng(2).choice([-1, 1], (12, 19))
    device = Device(CoreConfig(neurons=24, lanes=8, window=4, learning=True))
    device.erase(19)
    device.learn(patterns, rule=rule, rate=2, margin=9)
    weights = np.zeros((19, 19), int)
    for x in patterns:
        wrong = (x * (weights @ x) < 9) | (rule == "hebb")
        moving = np.logical_or.outer(wrong, wrong) & ~np.eye(19, dtype=bool)
        weights = np.clip(weights + 2 * np.outer(x, x) * moving, -7, 7)
    assert device.read_weights().tolist() == weights.tolist()


def test_a_small_network_pays_for_its_own_size():
    weights, _ = textbook.random_network(np.random.default_rng(3), 16, 7)
    costs = [
        loaded(weights, config=CoreConfig(neurons=n, lanes=16)).recall(np.ones(16)).cost.cycles
        for n in (16, 2048)
    ]
    assert costs[0] == costs[1]


def test_a_lone_cue_streams_a_row_a_cycle():
    size = 512
    device = loaded(np.ones((size, size)) - np.eye(size), config=CoreConfig(neurons=size))
    cycles = {}
    for wrong in (32, 192):
        cue = np.ones(size)
        cue[np.arange(wrong) * 32 % (size - 1)] = -1  # spread over every window
        cycles[wrong] = device.recall(cue, update="parallel").cost.cycles
    assert cycles[192] - cycles[32] == 160 and cycles[32] < 1.4 * size

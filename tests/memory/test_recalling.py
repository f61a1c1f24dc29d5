from itertools import product

import numpy as np
import pytest

from hopfield_fpga import InputError, Memory, Network, letters, recall, train


def test_fausetts_example():
    memory, cue = train([1, 1, 1, -1], "hebb"), [-1, -1, 1, -1]
    done = recall(memory, cue, trace=True)
    assert done.results.traces[0].energies.tolist() == [2, 0, -6]
    assert done.path(0).tolist() == [cue, [1, -1, 1, -1], [1, 1, 1, -1]]
    assert done.lower_bounds() == pytest.approx([-6])
    assert recall(memory, cue, update="parallel").results.statuses == ["two-cycle"]


def test_stored_inverse_and_spurious():
    patterns = np.random.default_rng(0).choice([-1, 1], (3, 200))
    mixture = np.sign(patterns.sum(axis=0))
    matches = recall(train(patterns, "hebb"), [patterns[1], -patterns[2], mixture]).matches
    assert [match.kind for match in matches] == ["stored", "inverse", "spurious"]
    assert [match.pattern for match in matches[:2]] == [1, 2]
    assert matches[2].overlap == pytest.approx((patterns @ mixture).max() / 200)


def test_a_stored_inverse_is_named_as_itself():
    pattern = np.array([1, 1, -1, 1, -1])
    (match,) = recall(train([pattern, -pattern]), -pattern).matches
    assert (match.kind, match.pattern) == ("stored", 1)


def test_half_a_pattern_is_completed_at_high_load():
    patterns = np.random.default_rng(0).choice([-1, 1], (50, 128))
    cues = np.where(np.arange(128) < 64, patterns, np.nan)
    before = cues.copy()
    assert (recall(train(patterns), cues).results.states == patterns).all(axis=1).mean() > 0.9
    assert np.array_equal(cues, before, equal_nan=True)


def test_clamps_and_inputs_act_on_known_pixels_only():
    memory = train([1] * 8, "hebb")
    cue, kept = [1, 1, 1, 1, 1, -1, 0, 0], [1, 1, 1, 1, 1, -1, 1, 1]
    assert recall(memory, cue).results.states.tolist() == [[1] * 8]
    assert recall(memory, cue, clamp=True).results.states.tolist() == [kept]
    driven = recall(memory, cue, input_gain=8).results
    assert driven.states.tolist() == [kept]
    assert driven.energies[0] == memory.network.energy(kept)[0] - 6 * 8


@pytest.mark.parametrize("gain", [0, 3])
def test_no_state_is_below_the_lower_bound(gain):
    random = np.random.default_rng(1)
    half = np.triu(random.integers(-7, 8, (6, 6)))
    memory = Memory.of(Network(half + half.T, random.integers(-9, 9, 6)))
    done = recall(memory, list(product([-1, 1], repeat=6)), input_gain=gain)
    assert done.matches == []
    assert (done.lower_bounds() <= done.results.energies).all()


def test_a_batch_gives_what_lone_cues_give_in_fewer_cycles():
    memory, cues = train(letters()), letters().noisy(0.2)
    batch, alone = recall(memory, cues).results, recall(memory, cues, trace=True).results
    assert (batch.states == alone.states).all()
    assert batch.cost.cycles < alone.cost.cycles / 2


def test_a_cue_of_the_wrong_size():
    with pytest.raises(InputError, match="63 pixels, not 8 x 8"):
        recall(train(letters("A")), np.ones(63))

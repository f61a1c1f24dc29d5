import unittest

import dimod
import dimod.testing
import numpy as np
import pytest

from hopfield_fpga import CoreConfig, Device, HopfieldSampler, InputError


@dimod.testing.load_sampler_bqm_tests(HopfieldSampler)
class TestDimodSuite(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(HopfieldSampler())


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_any_labels_and_the_offset(vartype):
    labels = ["z", 3, ("a", 1), 0, frozenset("b"), "y", -2.5, "w"]
    bqm = dimod.generators.gnp_random_bqm(labels, 0.7, vartype, random_state=1)
    bqm.add_linear_from((label, -0.6) for label in labels)
    bqm.offset = 100.25
    samples = HopfieldSampler().sample(bqm, num_reads=20, num_sweeps=50)
    assert len(samples) == 20 and samples.info["cycles"] > 0
    assert samples.first.energy == pytest.approx(dimod.ExactSolver().sample(bqm).first.energy)


def test_initial_states_are_matched_by_label():
    bqm = dimod.BQM.from_ising({}, {("a", "b"): -1, ("c", "d"): 1})
    starts = [{"d": 1, "c": -1, "b": 1, "a": 1}, {"d": -1, "c": 1, "b": -1, "a": -1}]
    samples = HopfieldSampler().sample(
        bqm, initial_states=starts, initial_states_generator="tile", num_reads=4, num_sweeps=0
    )
    assert [dict(sample) for sample in samples.samples(sorted_by=None)] == starts * 2


def test_beta_range_sets_the_temperatures():
    bqm = dimod.generators.ran_r(1, 40, seed=0)
    sampler = HopfieldSampler(Device(CoreConfig(neurons=40, weight_bits=2, replicas=16)))
    hot, cool = (sampler.sample(bqm, beta_range=b, num_sweeps=99) for b in ((1e-9, 0.01), (0.2, 2)))
    assert cool.info["temperatures"][::16] == pytest.approx((5, 0.5))
    assert cool.record.energy.mean() < hot.record.energy.mean()
    assert cool.info["cycles"] < hot.info["cycles"]


def test_unknown_keywords_only_warn():
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning, match="chain_strength"):
        samples = HopfieldSampler().sample(dimod.BQM({"a": 1}, {}, 0, "SPIN"), chain_strength=2)
    assert samples.first.energy == -1


def knapsack(items):
    model = dimod.generators.random_knapsack(items, seed=3)
    return dimod.cqm_to_bqm(model)[0]


def test_every_sample_of_a_knapsack_is_a_local_minimum_that_beats_the_empty_one():
    bqm = knapsack(30)
    samples = HopfieldSampler().sample(bqm, num_reads=16, num_sweeps=200)
    record, flips = samples.record, np.eye(len(bqm.variables), dtype=np.int8)
    assert (record.energy < 0).all() and (record.energy <= record.core_energy).all()
    assert samples.info["host_improved"] == (record.energy < record.core_energy).sum() > 0
    for sample, energy in zip(record.sample, record.energy, strict=True):
        assert bqm.energies((sample ^ flips, samples.variables)).min() >= energy


def test_a_device_that_cannot_hold_the_model_needs_lossy():
    sampler = HopfieldSampler(Device(CoreConfig(neurons=40, weight_bits=2)))
    with pytest.raises(InputError, match=r"The preset wide holds it.*lossy=True"):
        sampler.sample(knapsack(20))
    assert "100% RMS error" in sampler.sample(knapsack(20), num_reads=2, lossy=True).info["loss"]


def test_initial_states_survive_merging():
    bqm = dimod.BQM.from_ising({}, {(0, 1): 1e9, (1, 2): -1, (2, 3): -1, (3, 0): 1})
    starts = [{0: -1, 1: 1, 2: 1, 3: 1}, {0: 1, 1: -1, 2: -1, 3: -1}]
    samples = HopfieldSampler().sample(bqm, initial_states=starts, num_sweeps=0)
    assert [dict(sample) for sample in samples.samples(sorted_by=None)] == starts


def test_calls_differ_unless_seeded():
    bqm, sampler = dimod.generators.ran_r(1, 40, seed=0), HopfieldSampler()
    runs = [sampler.sample(bqm, num_sweeps=2, seed=seed).record.sample for seed in (None, None, 0)]
    assert np.array_equal(runs[0], runs[2]) and not np.array_equal(runs[0], runs[1])


@pytest.mark.parametrize(
    ("bqm", "settings", "cause"),
    [
        (dimod.BQM({0: np.nan}, {}, 0, "SPIN"), {}, "finite"),
        (dimod.BQM(5000, "SPIN"), {}, "5,000 variables"),
        (dimod.BQM(2, "SPIN"), {"beta_range": (2, 1)}, "beta_range"),
        (dimod.BQM(2, "SPIN"), {"num_reads": 0}, "num_reads"),
    ],
)
def test_refusals(bqm, settings, cause):
    with pytest.raises(InputError, match=cause):
        HopfieldSampler().sample(bqm, **settings)

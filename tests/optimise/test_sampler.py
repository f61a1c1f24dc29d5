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

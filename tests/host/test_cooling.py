import numpy as np
import pytest

from hopfield_fpga import Annealer, CoreConfig, Device, InputError, Network
from hopfield_fpga.host.cooling import Line, cooling_lines
from hopfield_fpga.protocol import Opcode


def loaded(network, **settings):
    device = Device(CoreConfig(**{"neurons": 16, "replicas": 16, "annealer": True} | settings))
    device.load(network)
    return device


def pinned(neurons=16):
    """Neurons with no couplings, each held at +1 by a bias of 4."""
    return Network(np.zeros((neurons, neurons)), np.full(neurons, 4))


def test_the_lines_share_the_sweeps_the_inertia_and_the_clonings():
    lines = cooling_lines((80, 20, 10), 101, Annealer((40, 0), clonings=9), int)
    assert lines == [Line(50, (80, 20), (40, 20), 4), Line(51, (20, 10), (20, 0), 5)]
    assert Line(51, (2000, 1000), (400, 0), 5).registers(replicas=2, annealer=True) == {
        **{"temperature": 2000, "cooling": 10, "hot_sweeps": 51},
        **{"inertia": 400, "easing": 4, "clone_period": 9},
    }


@pytest.mark.parametrize("scales", [1.0, 3.0, [0.5] * 8 + [2.0] * 8])
def test_a_scale_multiplies_its_lanes_temperature(scales):
    """Under Metropolis a neuron leaves its bias with chance p, and then returns at once."""
    result = loaded(pinned()).anneal((4,), sweeps=2000, annealer=Annealer(scales=scales))
    chances = np.exp(-2 * 4 / (4 * np.asarray(scales)))
    assert result.flips.mean() / 2000 / 16 == pytest.approx(
        np.mean(2 * chances / (1 + chances)), rel=0.03
    )


def test_inertia_is_in_the_temperatures_units():
    """With no noise, a neuron leaves its bias only if the scaled inertia is as large."""

    def flips(inertia):
        annealer, job = Annealer((inertia, inertia), scales=2), {"initial_states": [1] * 16}
        return loaded(pinned()).anneal((0,), sweeps=9, annealer=annealer, **job).flips[0]

    assert flips(1.9) == 0 < flips(2)


def test_neighbours_that_flip_together_swap_for_ever():
    device, job = loaded([[0, -1], [-1, 0]]), {"sweeps": 10, "initial_states": [1, 1]}
    one, both = (device.anneal((0,), annealer=Annealer(together=t), **job) for t in (False, True))
    assert (one.flips[0], both.flips[0]) == (1, 2 * 10 + 1)
    assert both.energies.tolist() == [-1]


def test_the_scales_are_sent_once_a_job(monkeypatch):
    device, sent = loaded(pinned()), []
    exchange = device._transport.exchange
    monkeypatch.setattr(
        device._transport, "exchange", lambda words, n: sent.extend(words) or exchange(words, n)
    )
    device.anneal((2, 1), sweeps=5000, reads=48, annealer=Annealer())
    assert [word >> 24 for word in sent].count(Opcode.SCALE) == 16


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"inertia": (0, 1)}, "inertia must be two numbers that fall"),
        ({"inertia": 1}, "inertia must be two numbers"),
        ({"scales": [1, 2]}, "one for each lane"),
        ({"scales": 0}, "positive"),
        ({"scales": np.nan}, "finite"),
        ({"clonings": -1}, "clonings"),
    ],
)
def test_bad_settings(settings, cause):
    with pytest.raises(InputError, match=cause):
        loaded(pinned()).anneal((2, 1), annealer=Annealer(**settings))


def test_it_needs_the_feature_and_sequential_updates():
    with pytest.raises(InputError, match="built with annealer"):
        loaded(pinned(), annealer=False).anneal((2, 1), annealer=Annealer())
    with pytest.raises(InputError, match="not random ones"):
        loaded(pinned()).anneal((2, 1), update="random", annealer=Annealer())

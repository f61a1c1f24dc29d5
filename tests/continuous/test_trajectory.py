import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.special import xlog1py

from hopfield_fpga import CoreConfig, Device, InputError, Network, relax


def run(seed, gain, output_bits, **options):
    """A random network, with a different R and C for each neuron."""
    random = np.random.default_rng(seed)
    upper = np.triu(random.integers(-7, 8, (6, 6))) / 16
    network = Network(upper + upper.T, random.integers(-7, 8, 6) / 16)
    r, c, start = *random.uniform(0.7, 1.4, (2, 6)), random.uniform(-1, 1, 6)
    device = Device(CoreConfig(neurons=6, weight_bits=8, continuous=True, output_bits=output_bits))
    options |= {"resistance": r, "capacitance": c, "step": 1 / 512, "max_steps": 1200}
    path = relax(network, None, device, potentials=start, gain=gain, record=1, **options)

    def slope(_, u):
        return (network.weights @ np.tanh(gain * u) + network.biases - u / r) / c

    times = path.trajectories[0].times
    exact = solve_ivp(slope, times[[0, -1]], start, t_eval=times, rtol=1e-9, atol=1e-9)
    return path.trajectories[0], exact.y.T


@settings(max_examples=6)
@given(st.integers(0, 1000), st.sampled_from([0.3, 1, 3]), st.sampled_from([2, 4, 6]))
def test_the_bounds_hold(seed, gain, output_bits):
    path, exact = run(seed, gain, output_bits)
    assert (np.abs(path.potentials - exact) <= path.error_bound()).all()
    assert np.abs(path.outputs - np.tanh(gain * path.potentials)).max() < 0.5 / path.levels + 1e-3
    assert (np.diff(path.lyapunov) <= path.rise_bound() + 1e-12).all()


def test_the_bound_is_small_where_the_equations_contract():
    path, exact = run(0, 0.3, 6)
    assert path.error_bound().max() < 0.1 * np.ptp(exact)
    assert np.abs(path.potentials - exact).max() < 0.01 * np.ptp(exact)


def test_a_high_gain_still_follows_the_equations():
    path, exact = run(2, 3, 6)
    assert np.abs(path.potentials - exact).max() < 0.02 * np.ptp(exact)


def test_the_lyapunov_function_is_hopfields():
    path, _ = run(1, 2, 6)
    v, network = path.outputs, path.network
    integrals = (xlog1py(1 + v, v) + xlog1py(1 - v, -v)) / 2
    energies = -np.einsum("ki,ij,kj->k", v, network.weights, v) / 2 - v @ network.biases
    smooth = energies + integrals @ (0.5 / path.circuit.resistance)
    assert path.lyapunov == pytest.approx(smooth, abs=0.02)
    assert path.lyapunov[-1] < path.lyapunov[0] - 0.5


def test_a_lone_neuron_charges_with_its_time_constant():
    options = {"gain": 1, "resistance": 2e3, "time_constant": 1e-3, "step": 1e-5, "record": 10}
    (path,) = relax(Network([[0]], [1e-3]), potentials=[0], **options).trajectories
    assert path.potentials[:, 0] == pytest.approx(2 - 2 * np.exp(-path.times / 1e-3), abs=0.005)
    with pytest.raises(InputError, match="every step"):
        path.error_bound()

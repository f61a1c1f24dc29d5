import numpy as np
import pytest

from hopfield_fpga import CoreConfig, Device, InputError, solve
from hopfield_fpga.cli import main
from hopfield_fpga.optimise.restarts import parents


def spin_glass(side):
    """A square lattice with couplings of either sign, where good regions are worth keeping."""
    sites, matrix = np.arange(side**2).reshape(side, side), np.zeros((side**2,) * 2)
    for axis in (0, 1):
        signs = np.random.default_rng(axis).choice([-1, 1], sites.shape)
        matrix[sites, np.roll(sites, 1, axis)] = signs
    return matrix + matrix.T


def test_each_familys_worst_third_goes_on_from_its_best():
    energies = np.array([*range(16, 0, -1), 7, 5, 6], float)
    assert parents(energies) == [11, 12, 13, 14, 15, *range(5, 16), 17, 17, 18]


def test_restarts_lift_the_worst_reads():
    def worst(restarts):
        answer = solve("maxcut", spin_glass(20), reads=320, sweeps=200, restarts=restarts)
        return np.reshape(answer.reads, (20, 16)).min(axis=1).mean()

    assert worst(4) > worst(0) + 1


@pytest.mark.parametrize("replicas", [1, 16, 20])
def test_success_counts_families(replicas):
    device = Device(CoreConfig(neurons=100, weight_bits=2, replicas=replicas))
    answer = solve("maxcut", spin_glass(10), device=device, reads=70, sweeps=10, restarts=2)
    bests = [max(answer.reads[first : first + 16]) for first in range(0, 70, 16)]
    success = answer.success(answer.objective)
    assert (success.hits, success.reads) == (bests.count(answer.objective), 5)
    assert success.cycles_to_solution >= answer.cost.cycles / 5


def test_the_best_state_outlives_every_restart():
    graph = spin_glass(10)
    best = solve("maxcut", graph)
    starts = np.random.default_rng(0).integers(0, 2, (16, 100))
    starts[7] = best.solution
    hot = {"sweeps": 12, "temperatures": (50, 50), "restarts": 5, "reads": 16}
    assert solve("maxcut", graph, initial_states=starts, **hot).objective == best.objective
    assert solve("maxcut", graph, **hot).objective < best.objective


def test_the_legs_follow_the_whole_schedule(monkeypatch):
    device, legs = Device(CoreConfig(neurons=16, replicas=16)), []
    anneal = device.anneal

    def noted(knots, **options):
        legs.append((knots, options["sweeps"]))
        return anneal(knots, **options)

    monkeypatch.setattr(device, "anneal", noted)
    options = {"reads": 16, "sweeps": 101, "temperatures": (8, 2, 1), "trace": True}
    answer = solve("maxcut", spin_glass(4), device=device, restarts=1, **options)
    assert legs == [([8, 5, 2], 50), ([2, 1.5, 1], 51)]
    assert len(answer.runs[0].trace.energies) > 101


def test_ctrl_c_keeps_the_legs_that_have_ended(monkeypatch):
    device, calls = Device(CoreConfig(neurons=16, replicas=16)), iter(range(4))
    anneal = device.anneal

    def interrupted(*args, **options):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return anneal(*args, **options)

    monkeypatch.setattr(device, "anneal", interrupted)
    answer = solve("maxcut", spin_glass(4), device=device, reads=64, restarts=2)
    assert (answer.interrupted, len(answer.reads)) == (True, 32)


@pytest.mark.parametrize("options", [{"restarts": -1}, {"restarts": 1, "update": "continuous"}])
def test_refusals(options):
    with pytest.raises(InputError, match="restarts"):
        solve("rooks", 4, **options)


def test_the_command_line_says_what_it_counts(capsys):
    main(["solve", "rooks", "5", "--restarts", "3", "--reads", "32", "--target", "5"])
    assert "reached by 2 families of reads" in capsys.readouterr().out

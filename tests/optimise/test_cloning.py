import dimod
import numpy as np
import pytest

from hopfield_fpga import CoreConfig, Device, HopfieldSampler, InputError, solve
from hopfield_fpga.cli import main


def spin_glass(side):
    """A square lattice with couplings of either sign, where good regions are worth keeping."""
    sites, matrix = np.arange(side**2).reshape(side, side), np.zeros((side**2,) * 2)
    for axis in (0, 1):
        signs = np.random.default_rng(axis).choice([-1, 1], sites.shape)
        matrix[sites, np.roll(sites, 1, axis)] = signs
    return matrix + matrix.T


def core(**settings):
    usual = {"neurons": 100, "weight_bits": 2, "replicas": 16, "annealer": True}
    return Device(CoreConfig(**usual | settings))


@pytest.mark.parametrize("options", [{}, {"temperatures": (1, 0.3)}, {"rule": "gibbs"}])
def test_restarts_lift_the_worst_reads(options):
    def worst(restarts):
        job = {"reads": 320, "sweeps": 200, "restarts": restarts}
        answer = solve("maxcut", spin_glass(20), **job, **options)
        assert answer.batch == (16 if restarts else 1)
        return np.reshape(answer.reads, (20, 16)).min(axis=1).mean()

    assert worst(30) > worst(0) + 1


@pytest.mark.parametrize(("replicas", "batches"), [(1, 70), (16, 5), (20, 4)])
def test_success_counts_batches(replicas, batches):
    answer = solve("maxcut", spin_glass(10), device=core(replicas=replicas), reads=70, sweeps=10)
    bests = [max(answer.reads[first : first + replicas]) for first in range(0, 70, replicas)]
    success = answer.success(answer.objective)
    assert answer.batch == replicas
    assert (success.hits, success.reads) == (bests.count(answer.objective), batches)
    assert success.cycles_to_solution >= answer.cost.cycles / batches


def test_independent_reads_count_singly_but_take_a_whole_batch_of_time():
    answer = solve("maxcut", spin_glass(4), reads=32, restarts=0)
    success = answer.success(answer.objective)
    assert (success.reads, success.cycles_to_solution) == (32, answer.cost.cycles / 2)


def test_the_best_state_outlives_every_restart():
    graph = spin_glass(10)
    best = solve("maxcut", graph)
    starts = np.random.default_rng(0).integers(0, 2, (16, 100))
    starts[7] = best.solution
    hot = {"sweeps": 12, "temperatures": (50, 50), "restarts": 5, "reads": 16}
    assert solve("maxcut", graph, initial_states=starts, **hot).objective == best.objective
    assert solve("maxcut", graph, **hot).objective < best.objective


@pytest.mark.parametrize(
    ("settings", "update"),
    [({"annealer": False}, "sequential"), ({"replicas": 1}, "sequential"), ({}, "random")],
)
def test_restarts_that_the_core_cannot_make_are_left_out_with_a_warning(settings, update, caplog):
    job = {"device": core(**settings), "reads": 16, "sweeps": 20, "update": update}
    without = solve("maxcut", spin_glass(10), restarts=0, **job)
    assert not caplog.text
    answer = solve("maxcut", spin_glass(10), restarts=4, **job)
    assert (answer.reads, answer.batch) == (without.reads, 1)
    assert "runs without them" in caplog.text


def test_the_sampler_gives_independent_reads_if_asked():
    bqm, sampler = dimod.generators.ran_r(1, 80, seed=0), HopfieldSampler()
    cloned, apart = (
        sampler.sample(bqm, num_reads=160, num_sweeps=31, independent_reads=wanted)
        for wanted in (False, True)
    )
    assert (cloned.info["batch"], apart.info["batch"]) == (16, 1)
    within = [samples.record.energy.reshape(10, 16).std(axis=1) for samples in (cloned, apart)]
    assert within[0].mean() < 0.7 * within[1].mean()


@pytest.mark.parametrize("options", [{"restarts": -1}, {"restarts": 1, "update": "continuous"}])
def test_refusals(options):
    with pytest.raises(InputError, match="restarts"):
        solve("rooks", 4, **options)


def test_the_command_line_says_what_it_counts(capsys, hopfield):
    job = ["solve", "rooks", "5", "--restarts", "3", "--reads", "32", "--target", "5"]
    assert hopfield(*job)["batch"] == 16
    main(job)
    assert "reached by 2 batches of 16 reads" in capsys.readouterr().out

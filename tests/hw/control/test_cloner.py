from block_bench import high, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.cloner import Cloner

CONFIG = CoreConfig(8, window=4, replicas=4, annealer=True)
TIMING = Timing(CONFIG)
BETWEEN = 70  # the cycle in which the next round is due


def after_three_sweeps(period, cooled=0):
    sweep = {"anneal": 1, "first": 1, "hot": 1}
    ops = {0: {"start": 1}, 16: sweep, 17: sweep | {"replica": 1}, 32: sweep, 48: sweep}
    ranks = {"ranks.best": 2, "ranks.worst": 3, "ranks.window": 1, "pause.cooled": cooled}
    inputs = {
        0: ranks | {"settings.clone_period": period, "settings.last_window": 1},
        BETWEEN: {"pause.between": 1},
    }
    seen = run(Cloner(CONFIG), BETWEEN + 50, inputs, ops)
    own = [op for cycle, op in seen["ops"].items() if cycle > BETWEEN]
    return own, high(seen["pause.hold"][BETWEEN:])


def test_it_saves_and_copies_each_window_and_then_chooses_in_the_best_ones_place():
    ops, held = after_three_sweeps(period=2)
    kinds = [next(kind for kind in ("save", "copy", "choose") if kind in op) for op in ops]
    assert kinds == ["save", "copy", "save", "copy", "choose"]
    assert [op["replica"] for op in ops] == [3] * 5
    assert [op["source"] for op in ops] == [3, 2, 3, 2, 2]
    assert [op.get("neuron", 0) for op in ops] == [0, 0, 4, 4, 4]
    assert held == list(range(TIMING.settled + TIMING.loop + 1 + 2 * 2))


def test_it_lets_go_if_a_replica_has_cooled():
    assert after_three_sweeps(period=2, cooled=1) == ([], list(range(TIMING.settled + 1)))


def test_it_waits_for_a_whole_period_and_for_ever_if_that_is_zero():
    assert after_three_sweeps(period=3) == after_three_sweeps(period=0) == ([], [])

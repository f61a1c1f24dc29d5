import numpy as np
from block_bench import high, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.annealer import Annealer

CONFIG = CoreConfig(8, window=4, replicas=2, annealer=True, two_flips=True)
TIMING = Timing(CONFIG)
NONE = {"found": 0, "pair": 0, "stays": 0, "lane": 0, "pair_lane": 0}
# What the chooser answers to each operation: neurons 0, 1 and 3 are to flip, and then 6.
CHOICES = [
    {},
    {"found": 1, "pair": 1, "stays": 1, "lane": 0, "pair_lane": 3},
    {"found": 1, "lane": 1},
    {"found": 1, "lane": 2},
]


def one_hot_sweep(held=()):
    def inputs(cycle, ops):
        choices = dict(zip(ops, CHOICES, strict=False))
        choice = NONE | choices.get(cycle - TIMING.choice, {})
        settings = {"update": {"anneal": 1}, "last_window": 1, "together": 1}
        return (
            {"control.slot": 1, "control.go": cycle == 1, "pause.hold": cycle in held}
            | {"sweep.next_hot": 1, "sweep.at_limit": 1}
            | {f"settings.{name}": value for name, value in settings.items()}
            | {f"choice.{name}": value for name, value in choice.items()}
        )

    return run(Annealer(CONFIG), 7 * TIMING.loop, inputs)


def test_a_windows_last_flips_share_an_operation_with_the_next_look():
    seen = one_hot_sweep()
    ops = list(seen["ops"].values())
    rows = {"add": "row", "pair": "pair_row"}
    flips = [[op.get(row, 0) for flag, row in rows.items() if flag in op] for op in ops]
    assert flips == [[], [], [0, 3], [1], [6]]
    assert [op.get("neuron", 0) if "look" in op else None for op in ops] == [None, 0, None, 4, None]
    assert ["judge" in op for op in ops] == [False, True, False, True, True]
    assert set(np.diff(list(seen["ops"]))) == {TIMING.loop}
    assert sum(seen["sweep.ends"]) == sum(seen["cool"]) == 1
    assert high(seen["pause.cooled"]) and not seen["control.busy"][-1]


def test_no_round_begins_while_the_cloner_holds_it():
    free = list(one_hot_sweep()["ops"])
    due = free[2] - 1
    seen = one_hot_sweep(held=range(due - 3, due + 5))
    assert list(seen["ops"]) == free[:2] + [cycle + 5 for cycle in free[2:]]
    assert seen["pause.between"][due - 1 : due + 7] == [0, 1, 1, 1, 1, 1, 1, 0]

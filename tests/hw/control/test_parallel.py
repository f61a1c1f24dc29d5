from block_bench import high, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.parallel import Parallel

CONFIG = CoreConfig(8, window=4)


def operations(start, wants, block_last=7):
    """The same neurons want to flip in every sweep."""

    def inputs(cycle, ops):
        neuron = ops.get(cycle - Timing(CONFIG).want, {}).get("neuron", 0)
        settings = {"update": {"blocks": 1}, "last_neuron": 7, "block_last": block_last}
        verdict = {"verdict.wants": wants >> (neuron & 4) & 15, "verdict.in_range": 15}
        control = {"control.slot": 1, start: cycle == 1}
        return control | verdict | {f"settings.{name}": value for name, value in settings.items()}

    seen = run(Parallel(CONFIG), 100, inputs)
    assert not seen["control.busy"][-1]
    names = [f"{'flip' if 'flip' in op else 'compare'} {op.get('neuron', 0)}" for op in ops(seen)]
    return seen, ", ".join(names)


def ops(seen):
    return list(seen["ops"].values())


def test_a_block_is_compared_before_any_flip_and_a_repeat_is_a_two_cycle():
    seen, names = operations("control.go", 0b0100_0110)
    assert names == ", ".join(["compare 0, compare 4, flip 1, flip 2, flip 6"] * 2)
    assert [seen["sweep.two_cycle"][cycle] for cycle in high(seen["sweep.ends"])] == [0, 1]


def test_hybrid_blocks_are_applied_one_after_another():
    _, names = operations("control.go", 0b0100_0010, block_last=3)
    assert names == ", ".join(["compare 0, flip 1, compare 4, flip 6"] * 2)


def test_stale_sums_are_cleared_and_take_each_row_once():
    seen, _ = operations("load", 0xFF)
    flips = [op for op in ops(seen) if "flip" in op]
    assert [op.get("row", 0) for op in flips if "half" in op and "cue" in op] == [*range(8)]
    assert high("clear" in op for op in flips) == [0] and not any(seen["sweep.ends"])

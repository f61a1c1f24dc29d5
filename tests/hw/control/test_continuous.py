from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.continuous import Continuous


def test_moves_wait_for_the_end_of_their_step_and_a_still_step_ends_the_run():
    config, moves = CoreConfig(4, continuous=True, output_bits=2), [(0, 1), (2, 0), (1, 1)]

    def inputs(cycle, ops):
        op = ops.get(cycle - Timing(config).integrated, {})
        result = {"neuron": op.get("neuron", 0), "moves": 0, "last": 0}
        if "integrate" in op:
            result["last"] = "last" in op
            if moves and moves[0][0] == result["neuron"]:
                result |= {"moves": 1, "rises": moves.pop(0)[1]}
        control = {"control.slot": 1, "control.go": cycle == 1, "settings.last_neuron": 2}
        control["settings.update"] = {"continuous": 1}
        return control | {f"integration.{name}": value for name, value in result.items()}

    seen = run(Continuous(config), 90, inputs)
    ops = list(seen["ops"].values())
    names = [f"{op.get('neuron', 0)}{'-+'['up' in op] * ('add' in op)}" for op in ops]
    assert " ".join(names) == "0 1 2 0+ 2- 0 1 2 1+ 0 1 2"
    assert ["cue" in op for op in ops] == [True] * 5 + [False] * 7  # the frozen step
    assert sum(seen["sweep.ends"]) == 2 and not seen["control.busy"][-1]

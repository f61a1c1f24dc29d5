from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.host.reporter import Reporter

CONFIG = CoreConfig(12, window=4, replicas=2, pipeline="short")


def reply(opcode, values):
    """To a host that is ready in every third cycle. `values` is given the latest operation."""

    def inputs(cycle, ops):
        decoded = {"decoded.starts": {opcode: int(cycle == 0)}, "decoded.holds": {opcode: 1}}
        field = Timing(CONFIG).field
        op = ops.get(max((when for when in ops if when <= cycle - field), default=None), {})
        return decoded | {"reply.ready": int(cycle % 3 == 0), "settings.replica": 1} | values(op)

    seen = run(Reporter(CONFIG), 100, inputs)
    assert not seen["busy"][-1] and {op["replica"] for op in seen["ops"].values()} == {1}
    return [seen["reply.payload"][n] for n in range(0, 100, 3) if seen["reply.valid"][n]]


def test_a_record_has_a_word_for_each_value_with_signs_extended():
    values = {"status": 2, "sweeps": 9, "flips": 40, "energy": -6, "best_energy": 8}
    values = {f"result.{name}": value for name, value in values.items()}
    assert reply("read_result", lambda op: values) == [2, 9, 40, 2**32 - 6, 8]


def test_a_state_is_put_together_from_its_windows():
    def window(op):
        index = op.get("neuron", 0) // 4
        states = {"window.states": [0xA, 0xB, 0xF][index], "window.in_range": [15, 15, 3][index]}
        return states | {"settings.last_window": 2}

    assert reply("read_state", window) == [0x3BA]

from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.monitor.trace import Trace


def test_it_keeps_every_other_flip_of_replica_0_until_it_is_full():
    config = CoreConfig(16, replicas=2, trace_depth=3, pipeline="short")
    ops = {n: {"flip": 1, "replica": n % 2, "neuron": n} for n in range(16)}
    inputs = {n + Timing(config).energy: {"new_energy": -n} for n in ops}
    inputs |= {0: {"settings.trace_skip": 1}, 31: {"index": 1}, 32: {"index": 2}}
    seen = run(Trace(config), 36, inputs | {34: {"decoded.starts": {"run": 1}}}, ops)
    assert seen["entry.neuron"][31:34] == [0, 4, 8]
    assert seen["entry.energy"][31:34] == [0, -4, -8]
    assert seen["length"][34:] == [3, 0]

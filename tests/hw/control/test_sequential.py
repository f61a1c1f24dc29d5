import numpy as np
import pytest
from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.sequential import Sequential


@pytest.mark.parametrize("pipeline", ["short", "deep"])
def test_each_replica_flips_its_first_wanting_neuron_and_stops_after_a_quiet_sweep(pipeline):
    config = CoreConfig(8, window=4, replicas=2, pipeline=pipeline)
    timing, wanting = Timing(config), [{1, 3, 6}, set()]

    def inputs(cycle, ops):
        op = ops.get(cycle - timing.want, {})
        neuron, neurons = op.get("neuron", 0), wanting[op.get("replica", 0)]
        neurons -= {neuron} if "flip" in op else set()
        wants = sum(1 << n % 4 for n in neurons if n // 4 == neuron // 4 and n >= neuron)
        settings = {"update": {"sequential": 1}, "replica": 1, "last_window": 1}
        control = {"control.slot": 1, "control.go": cycle == 1, "verdict.wants": wants}
        return control | {f"settings.{name}": value for name, value in settings.items()}

    seen = run(Sequential(config), 10 * timing.loop, inputs)
    first = {cycle: op for cycle, op in seen["ops"].items() if "replica" not in op}
    visits = [(op.get("neuron", 0), "flip" in op) for op in first.values()]
    assert visits == [(0, 0), (0, 0), (1, 1), (3, 1), (4, 0), (6, 1), (0, 0), (4, 0)]
    assert set(np.diff(list(first))) == {timing.loop}
    assert len(seen["ops"]) - len(first) == 3
    assert sum(seen["sweep.ends"]) == 3 and not seen["control.busy"][-1]

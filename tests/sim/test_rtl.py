import re

import numpy as np
import textbook

from hopfield_fpga import CoreConfig, Device, Network
from hopfield_fpga.hw.datapath.floorplan import bank_count
from hopfield_fpga.sim.rtl import cached_verilog
from hopfield_fpga.sim.verilated import MANY_BANKS

CONFIG = CoreConfig(neurons=24, replicas=3, window=8, learning=True, trace_depth=64)


def everything(backend):
    rng = np.random.default_rng(0)
    cues = rng.choice([-1, 1], (7, 23))
    with Device(CONFIG, backend) as device:
        device.load(Network(*textbook.random_network(rng, 23, 7, diagonal=True)))
        results = [
            device.recall(cues, update=update, max_sweeps=9, input_gain=2, trace=update == "hybrid")
            for update in ("sequential", "random", "parallel", "hybrid")
        ]
        results.append(device.anneal((25, 10, 2), sweeps=300, reads=5, seed=7, trace=True))
        results.append(device.anneal((25, 2), rule="gibbs", update="random"))
        device.erase(23)
        device.learn(cues, margin=20, epochs=5)
        rows = [
            [r.states.tolist(), r.energies.tolist(), r.statuses, r.flips.tolist(), r.cost]
            + [trace.energies.tolist() for trace in r.traces]
            for r in results
        ]
        return rows, device.read_weights().tolist(), device.cost


def test_the_rtl_gives_the_models_answers_and_cycle_counts():
    assert everything("rtl") == everything("model")


def test_banks_that_share_their_code_stay_apart():
    """The last bank is narrower, and so a module of its own."""
    bare = dict.fromkeys(("noise", "random_order", "inputs", "parallel", "readback"), False)
    config = CoreConfig(258, 2, replicas=2, window=8, trace_depth=0, **bare)
    verilog = cached_verilog(config)
    assert bank_count(config) >= MANY_BANKS
    assert re.findall(r"^module \w+(bank\d+)\(", verilog, re.MULTILINE) == ["bank0", "bank64"]

    def recalled(backend):
        rng = np.random.default_rng(0)
        with Device(config, backend) as device:
            device.load(Network(*textbook.random_network(rng, 258, 1)))
            results = device.recall(rng.choice([-1, 1], (5, 258)))
        return results.states.tolist(), results.energies.tolist(), results.cost

    assert recalled("rtl") == recalled("model")

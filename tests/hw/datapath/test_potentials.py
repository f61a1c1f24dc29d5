import pytest
from block_bench import high, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.potentials import Potentials

CONFIG = CoreConfig(4, continuous=True, sweep_bits=4)
TIMING, HALF = Timing(CONFIG), 1 << 15


@pytest.mark.parametrize(
    ("field", "frozen", "potential", "level"), [(6, 0, 1268, 1), (-8, 0, -524, -1), (6, 1, 1000, 1)]
)
def test_an_euler_step_moves_the_potential_and_then_the_output(field, frozen, potential, level):
    """From 1,000, half of it leaks away, and half of 256 times the field is added."""
    first = {"field": field, "integration.frozen": frozen}
    for port, word in {"new_potentials": 1000, "new_circuits": HALF << 16 | HALF}.items():
        first |= {f"{port}.enable": 1, f"{port}.neuron": 2, f"{port}.data": word}
    inputs = {0: first, 1: {"new_potentials.enable": 0}}
    ops = {0: {"neuron": 2, "integrate": 1, "last": 1}}
    seen = run(Potentials(CONFIG), 20, inputs, ops)
    assert high(seen["integration.moves"]) == high(seen["integration.last"]) == [TIMING.integrated]
    assert seen["integration.rises"][TIMING.integrated] == (level > 0)
    assert any(seen["integration.drifts"]) != frozen
    assert seen["word"][-1] == level % 2**6 << 26 | potential % 2**26

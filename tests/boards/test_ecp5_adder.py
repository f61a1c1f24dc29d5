"""The adder that `build` makes from ECP5 carry cells, simulated with Yosys's model of the cell."""

import pytest
from amaranth import Module, Signal
from amaranth.back import verilog

from hopfield_fpga.boards.netlist import cell_models
from hopfield_fpga.hw.lib.ecp5 import gated_add
from hopfield_fpga.sim.tools import run_tool

OPERAND_BITS = 3
BENCH = """
module bench;
  reg keep, carry;
  reg signed [{bits} - 1:0] held, expected;
  reg signed [{operand_bits} - 1:0] operand;
  wire signed [{bits} - 1:0] total;
  integer n, wrong = 0;
  adder dut(.keep(keep), .carry(carry), .held(held), .operand(operand), .total(total));
  initial begin
    for (n = 0; n < 4 << {bits} + {operand_bits}; n = n + 1) begin
      {{keep, carry, held, operand}} = n;
      expected = (keep ? held : 0) + operand + (carry ? 1 : 0);
      #1 wrong = wrong + (total !== expected);
    end
    $display("%0d %0d", n, wrong);
  end
endmodule
"""


def wrong_sums(bits, folder, change=str):
    """Of all that there are."""
    m, widths = Module(), dict(keep=1, carry=1, held=bits, operand=OPERAND_BITS, total=bits)
    *inputs, total = (Signal(width, name=name) for name, width in widths.items())
    m.d.comb += total.eq(gated_add(m, *inputs))
    adder = verilog.convert(m, "adder", ports=[*inputs, total], emit_src=False)
    bench = BENCH.format(bits=bits, operand_bits=OPERAND_BITS)
    (folder / "all.v").write_text(
        "`define NO_INCLUDES\n" + cell_models("ecp5") + change(adder) + bench
    )
    run_tool("iverilog", ["iverilog", "-g2012", "-s", "bench", "-o", "bench", "all.v"], folder)
    tried, wrong = map(int, run_tool("iverilog", ["vvp", "-n", "bench"], folder).split())
    assert tried == 4 << bits + OPERAND_BITS
    return wrong


@pytest.mark.parametrize("bits", [3, 6, 7])  # a cell holds two bits, so odd and even differ
def test_every_sum_is_right(bits, tmp_path):
    assert wrong_sums(bits, tmp_path) == 0


@pytest.mark.parametrize(("good", "bad"), [("16'h6a6a", "16'h6666"), ("16'h000a", "16'h0000")])
def test_a_cell_that_ignores_keep_or_the_carry_is_noticed(good, bad, tmp_path):
    assert wrong_sums(6, tmp_path, lambda adder: adder.replace(good, bad, 1)) > 0

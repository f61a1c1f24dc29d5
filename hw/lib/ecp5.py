"""ECP5 primitives, for what Yosys does not infer."""

from amaranth import Const, Instance, Module, Signal, Value
from amaranth.build import Platform
from amaranth.vendor import LatticePlatform


def is_ecp5(platform: Platform | None) -> bool:
    return isinstance(platform, LatticePlatform) and platform.family == "ecp5"


def gated_add(m: Module, keep: Value, carry: Value, held: Value, operand: Value) -> Value:
    """(held if keep else 0) + operand + carry, with the gate inside the carry chain's own LUTs.

    Yosys would spend a further LUT on each bit, which is a quarter of the whole core.
    """
    # Each half of a CCU2C passes the carry on if its LUT4 is 1, and else carries out its low LUT2.
    # That LUT2 is A in both tables. The LUT4 is 0 when carrying in, and A ^ (B & C) when adding.
    carrying_in, adding = 0x000A, 0x6A6A
    halves = [(carrying_in, carry, 0)]
    halves += [(adding, operand[min(n, len(operand) - 1)], held[n]) for n in range(len(held))]
    halves += [(adding, 0, 0)] * (len(halves) % 2)
    sums, carries = Signal(len(halves), name="chain_sum"), Signal(len(halves) // 2, name="chain")
    for cell in range(len(carries)):
        # nextpnr spends a cell on each end of a chain that is connected.
        ports = {"i_CIN": carries[cell - 1]} if cell else {}
        ports |= {"o_COUT": carries[cell]} if cell < len(carries) - 1 else {}
        for n, (table, a, b) in enumerate(halves[2 * cell :][:2]):
            ports |= {f"i_A{n}": a, f"i_B{n}": b, f"i_C{n}": keep if table == adding else 1}
            ports |= {f"i_D{n}": 1, f"o_S{n}": sums[2 * cell + n]}
            ports |= {f"p_INIT{n}": Const(table, 16), f"p_INJECT1_{n}": "NO"}
        m.submodules += Instance("CCU2C", **ports)
    return sums[1:]

"""iCE40 primitives, for what Yosys does not infer."""

from amaranth import Cat, ClockSignal, Const, Instance, Module, Signal, Value

SPRAM_BITS = 16


def spram(m: Module, address: Value, data: Value, enable: Value) -> Value:
    """The UP5K's single-port RAM, which synthesis does not infer from an initialised memory."""
    outputs = []
    for start in range(0, len(data), SPRAM_BITS):
        outputs.append(Signal(SPRAM_BITS, name="spram_data"))
        m.submodules += Instance(
            "SB_SPRAM256KA",
            i_ADDRESS=Cat(address, Const(0, 14))[:14],
            i_DATAIN=Cat(data[start:], Const(0, SPRAM_BITS))[:SPRAM_BITS],
            i_MASKWREN=Const(0b1111, 4),
            i_WREN=enable,
            i_CHIPSELECT=1,
            i_CLOCK=ClockSignal(),
            i_STANDBY=0,
            i_SLEEP=0,
            i_POWEROFF=1,  # active low
            o_DATAOUT=outputs[-1],
        )
    return Cat(outputs)[: len(data)]

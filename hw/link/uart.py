"""A half-duplex 8N1 UART. The two directions share one timer and one shift register."""

from fractions import Fraction

from amaranth import Cat, Module, Mux, Signal
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from hopfield_fpga.hw.lib.counting import successor
from hopfield_fpga.hw.link.signatures import BYTE_STREAM

STOP, IDLE, START, DATA = 0, 1, 7, 8  # data bits are steps 8 to 15, which wrap to STOP


class Uart(wiring.Component):
    """Turns a serial line into two streams of bytes. It listens only while it has nothing to send.

    Members:
        rx, tx: the line.
        received: the bytes that arrive. The line cannot wait, so each must be taken within two
            bit times.
        sent: the bytes to send. Each is taken as its start bit begins.
        busy: a byte is on the line, in either direction.

    Latency: a byte is offered a cycle after its last data bit has been sampled.
    Throughput: a byte in ten bit times. A bit takes `clocks_per_bit` cycles, at least four.
    """

    def __init__(self, clocks_per_bit: Fraction) -> None:
        self._clocks_per_bit = clocks_per_bit
        super().__init__(
            {
                "rx": In(1, init=1),
                "tx": Out(1, init=1),
                "received": Out(BYTE_STREAM),
                "sent": In(BYTE_STREAM),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        rx = Signal(init=1)
        m.submodules.synchroniser = FFSynchronizer(self.rx, rx, init=1)

        # The timer keeps its remainder, so a bit need not be a whole number of clocks.
        period, stride = self._clocks_per_bit.as_integer_ratio()
        timer = Signal(range(-stride, period - stride))
        bit_due = timer[-1]
        m.d.sync += timer.eq(timer + Mux(bit_due, period - stride, -stride))

        step, sending = Signal(4, init=IDLE), Signal(reset_less=True)
        byte, in_data = Signal(8, reset_less=True), step[3]
        m.d.comb += [
            self.received.payload.eq(byte),
            self.sent.ready.eq((step == IDLE) & bit_due),
            self.busy.eq(step != IDLE),
        ]
        with m.If(step == IDLE):
            with m.If(self.sent.valid & bit_due):
                m.d.sync += [step.eq(DATA), sending.eq(1), self.tx.eq(0)]
                m.d.sync += byte.eq(self.sent.payload)
            with m.Elif(~self.sent.valid & ~rx):
                m.d.sync += [step.eq(START), sending.eq(0)]
                m.d.sync += timer.eq(period // 2 - 2 * stride)  # to the middle of the start bit
        with m.Elif(bit_due):
            m.d.sync += [step.eq(successor(step)), self.tx.eq(byte[0] | ~(sending & in_data))]
            with m.If(in_data):
                m.d.sync += byte.eq(Cat(byte[1:], rx))

        arriving = bit_due & step.all() & ~sending
        m.d.sync += self.received.valid.eq(arriving | self.received.valid & ~self.received.ready)
        return m

"""Walks through a frame in either direction: start, control, length, payload and CRC."""

from fractions import Fraction
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.hw.link.uart import Uart
from hopfield_fpga.link.frames import BOARD_START, CHECK, HOST_START

POLYNOMIAL = 0xEDB88320  # CRC-32, reflected


class Framer(wiring.Component):
    """Receives a frame, or sends one when `send` is high between frames.

    A payload byte is at `position`: `store` pulses when it has arrived in `byte`, and
    `send_byte` must follow within four cycles. `intact` pulses after a frame with a good CRC.
    """

    def __init__(self, clocks_per_bit: Fraction, buffer_bytes: int) -> None:
        self.clocks_per_bit = clocks_per_bit
        offset = range(buffer_bytes)
        super().__init__(
            {
                "rx": In(1, init=1),
                "tx": Out(1, init=1),
                "position": Out(offset),
                "byte": Out(8),
                "store": Out(1),
                "control": Out(8),
                "length": Out(offset),
                "intact": Out(1),
                "send": In(1),
                "sending": Out(1),
                "send_control": In(8),
                "send_length": In(offset),
                "send_byte": In(8),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.uart = uart = Uart(self.clocks_per_bit)
        m.d.comb += [
            uart.rx.eq(self.rx),
            self.tx.eq(uart.tx),
            uart.send.eq(self.sending),
            self.byte.eq(uart.incoming),
        ]
        # A byte that was on its way in when sending began belongs to no frame.
        done = uart.done & (uart.sending == self.sending)
        arrived = uart.done & ~self.sending
        crc = Signal(32, reset_less=True)
        damaged, checking, at_end = Signal(), Signal(), Signal()
        checked = Signal(range(CHECK.size))

        # One bit at a time, which is a third of the size of the library's CRC and its byte mux.
        differs = uart.incoming[7] ^ crc[0]
        with m.If(uart.shifted):
            m.d.sync += crc.eq(Cat(crc[1:], 1) ^ Mux(checking | differs, 0, POLYNOMIAL))
            m.d.sync += damaged.eq(checking & (damaged | differs))
        m.d.sync += [at_end.eq(self.position == self.length), self.intact.eq(0)]

        def field(outgoing: Any, following: str, register: Any = None) -> None:
            m.d.sync += uart.outgoing.eq(outgoing)
            with m.If(done):
                m.next = following
            if register is not None:
                with m.If(arrived):
                    m.d.sync += register.eq(self.byte)

        with m.FSM():
            with m.State("start"):
                m.d.sync += [crc.eq(0), self.position.eq(0), uart.outgoing.eq(BOARD_START)]
                with m.If(done & (self.sending | (self.byte == HOST_START))):
                    m.next = "control"
                with m.Elif(self.send):
                    m.d.sync += self.sending.eq(1)
                with m.If(self.sending):
                    m.d.sync += self.length.eq(self.send_length)
            with m.State("control"):
                field(self.send_control, "low", self.control)
            with m.State("low"):
                field(self.length[:8], "high", self.length[:8])
            with m.State("high"):
                field(self.length[8:], "compare", self.length[8:])
            with m.State("compare"):
                m.next = "branch"
            with m.State("branch"):
                m.d.sync += checking.eq(at_end)
                with m.If(at_end):
                    m.next = "check"
                with m.Else():
                    m.next = "payload"
            with m.State("payload"):
                field(self.send_byte, "compare")
                m.d.comb += self.store.eq(arrived)
                with m.If(done):
                    m.d.sync += self.position.eq(self.position + 1)
            with m.State("check"):
                m.d.sync += uart.outgoing.eq(crc)
                with m.If(done):
                    m.d.sync += checked.eq(checked + 1)
                    with m.If(checked.all()):
                        m.d.sync += self.intact.eq(~(self.sending | damaged | differs))
                        m.d.sync += [self.sending.eq(0), checking.eq(0)]
                        m.next = "start"
        return m

"""Stands in for the host: plays commands from a ROM, and shows on LEDs whether recall worked."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from amaranth import Cat, Module, Signal
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from hopfield_fpga import protocol
from hopfield_fpga.core.config import WORD_BITS, CoreConfig, index_bits
from hopfield_fpga.core.network import Spins
from hopfield_fpga.hw.link.signatures import WORD_STREAM
from hopfield_fpga.protocol import Mode, Opcode
from hopfield_fpga.protocol.program import Program

LEDS = 8


class Step(IntEnum):
    SEND = 0  # a command word
    EXPECT = 1  # a reply word
    SHOW = 2  # a number, beside whether the replies were as expected; then wait
    REPEAT = 3


Script = Sequence[tuple[Step, int]]


def recall_script(config: CoreConfig, cues: Spins, patterns: Spins) -> Script:
    """Relaxes each cue in turn, and compares the result with its pattern."""
    script: list[tuple[Step, int]] = []
    for number, (cue, pattern) in enumerate(zip(cues, patterns, strict=True)):
        program = Program(config, len(cue))
        program.set(last_neuron=len(cue) - 1)
        program.send(Opcode.CUE, payload=protocol.pack_bits(cue > 0))
        program.run(Mode())
        program.read(Opcode.READ_STATE)
        script += [(Step.SEND, int(word)) for word in program.words]
        script += [(Step.EXPECT, int(word)) for word in np.ravel(protocol.pack_bits(pattern > 0))]
        script.append((Step.SHOW, number))
    return [*script, (Step.REPEAT, 0)]


class Player(wiring.Component):
    """Plays `script` for ever, and waits at least `pause_cycles` after each SHOW.

    Members:
        command, reply: the core's two streams.
        leds: LED 0 lights if the replies since the last SHOW were as expected. The others
            give that step's number in binary.

    Latency: the first word is offered three cycles after a reset.
    Throughput: a word in four cycles, in either direction.
    """

    def __init__(self, script: Script, pause_cycles: int) -> None:
        self._script = script
        self._pause_cycles = pause_cycles
        super().__init__(
            {
                "command": Out(WORD_STREAM),
                "reply": In(WORD_STREAM),
                "leds": Out(LEDS),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        init = [step << WORD_BITS | word for step, word in self._script]
        m.submodules.rom = rom = Memory(shape=WORD_BITS + 2, depth=len(init), init=init)
        read = rom.read_port()
        address = Signal.like(read.addr)
        word, step = Signal(WORD_BITS, reset_less=True), Signal(2, reset_less=True)
        equal, wrong = Signal(), Signal()
        pause = Signal(index_bits(self._pause_cycles) + 1)
        m.d.comb += [read.addr.eq(address), self.command.payload.eq(word)]
        m.d.sync += equal.eq(self.reply.payload == word)

        with m.FSM():
            with m.State("fetch"):
                m.next = "latch"
            with m.State("latch"):
                m.d.sync += [Cat(word, step).eq(read.data), address.eq(address + 1), pause.eq(0)]
                m.next = "decode"
            with m.State("decode"), m.Switch(step):
                with m.Case(Step.SEND):
                    m.d.sync += self.command.valid.eq(1)
                    m.next = "send"
                with m.Case(Step.EXPECT), m.If(self.reply.valid):
                    m.d.sync += self.reply.ready.eq(1)
                    m.next = "compare"
                with m.Case(Step.SHOW):
                    m.d.sync += [self.leds.eq(Cat(~wrong, word)), wrong.eq(0)]
                    m.next = "pause"
                with m.Case(Step.REPEAT):
                    m.d.sync += address.eq(0)
                    m.next = "fetch"
            with m.State("send"), m.If(self.command.ready):
                m.d.sync += self.command.valid.eq(0)
                m.next = "fetch"
            with m.State("compare"):
                m.d.sync += [self.reply.ready.eq(0), wrong.eq(wrong | ~equal)]
                m.next = "fetch"
            with m.State("pause"):
                m.d.sync += pause.eq(pause + 1)
                with m.If(pause[-1]):
                    m.next = "fetch"
        return m

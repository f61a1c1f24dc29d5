"""Moves the payload of a command into the weights, the biases or a plane of one bit a neuron."""

from typing import Any

from amaranth import Cat, Elaboratable, Module, Mux, Signal

from hopfield_fpga.core.config import WORD_BITS, CoreConfig, index_bits
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.lib.logic import gated, named, one_hot
from hopfield_fpga.hw.weight_ram import WeightWrite
from hopfield_fpga.protocol import Opcode


class Loader(Elaboratable):
    """Takes weights and biases at a word a cycle, and writes planes at a window a cycle."""

    def __init__(self, config: CoreConfig, decoder: Decoder, command: Any, random: Any) -> None:
        self._config, self._decoder, self._command, self._random = config, decoder, command, random
        self.busy = Signal()
        self.ready = Signal()
        self.drawing = Signal()  # steps the generator
        self.weights = WeightWrite(config, config.tile_lanes, "load")
        self.reflecting = Signal()  # `weights` stands for a column of the square just written
        self._neuron_enable = Signal()
        self.plane_enable = Signal()
        self.neuron = Signal(range(config.neurons), reset_less=True)  # that `word` is for
        self.plane_address = Signal(index_bits(config.window_count) + len(decoder.replica))
        self.word = Signal(WORD_BITS, reset_less=True)  # a plane's window is at the bottom

    def elaborate(self, platform: Any) -> Module:
        m, config, decoder, command = Module(), self._config, self._decoder, self._command
        row = Signal(range(config.neurons), reset_less=True)
        last_row = named(m, row == decoder.last_neuron, "last_row")
        word = Signal.like(self.weights.word)
        window = Signal(range(config.window_count), reset_less=True)
        last_window = named(m, window == decoder.last_window, "last_window")
        place = window[: index_bits(WORD_BITS // config.window)]

        m.d.sync += [self.weights.enable.eq(0), self._neuron_enable.eq(0), self.neuron.eq(row)]
        m.d.sync += [self.weights.row.eq(row), self.weights.word.eq(word)]
        m.d.sync += self.weights.data.eq(self._weights(m, row, word))
        m.d.sync += self.word.eq(command.payload)
        m.d.comb += self.plane_address.eq(Cat(window, decoder.replica))
        with m.FSM() as fsm:
            with m.State("idle"):
                m.d.sync += [row.eq(0), word.eq(0), window.eq(0)]
                with m.If(decoder.starts(Opcode.WEIGHTS)):
                    m.next = "weights"
                if config.mirrored:
                    with m.If(decoder.starts(Opcode.TRIANGLE)):
                        m.next = "square"
                with m.If(decoder.starts(Opcode.BIASES, Opcode.POTENTIALS, Opcode.CIRCUIT)):
                    m.next = "neurons"
                with m.If(decoder.starts(Opcode.CUE, Opcode.KNOWN, Opcode.CLAMP)):
                    m.next = "take"
                if config.noise:
                    with m.If(decoder.starts(Opcode.RANDOM_CUE)):
                        m.next = "draw"
            with m.State("weights"):
                m.d.comb += self.ready.eq(1)
                with m.If(command.valid):
                    m.d.sync += [self.weights.enable.eq(1), word.eq(word + 1)]
                    with m.If(word == decoder.last_neuron[index_bits(config.tile_lanes) :]):
                        m.d.sync += [word.eq(0), row.eq(row + 1)]
                        with m.If(last_row):
                            m.next = "idle"
            if config.mirrored:
                self._triangle(m, row, word)
            with m.State("neurons"):
                m.d.comb += self.ready.eq(1)
                with m.If(command.valid):
                    m.d.sync += [self._neuron_enable.eq(1), row.eq(row + 1)]
                    with m.If(last_row):
                        m.next = "idle"
            with m.State("take"):
                m.d.comb += self.ready.eq(1)
                with m.If(command.valid):
                    m.next = "shift"
            with m.State("shift"):
                m.d.comb += self.plane_enable.eq(1)
                m.d.sync += [self.word.eq(self.word[config.window :]), window.eq(window + 1)]
                with m.If(last_window):
                    m.next = "idle"
                with m.Elif(place.all()):
                    m.next = "take"
            if config.noise:
                with m.State("draw"):
                    m.d.comb += [self.plane_enable.eq(1), self.drawing.eq(1)]
                    m.d.sync += window.eq(window + 1)
                    with m.If(last_window):
                        m.next = "idle"
        m.d.comb += self.busy.eq(~fsm.ongoing("idle"))
        if config.mirrored:
            m.d.sync += self.reflecting.eq(fsm.ongoing("reflect"))
        return m

    def _triangle(self, m: Module, row: Any, word: Any) -> None:
        """Each square up to the diagonal is taken, then gone over again for the mirror."""
        shift = index_bits(self._config.tile_lanes)
        line, band = row[:shift], row[shift:]
        with m.State("square"):
            m.d.comb += self.ready.eq(1)
            with m.If(self._command.valid):
                m.d.sync += [self.weights.enable.eq(1), line.eq(line + 1)]
                with m.If(line.all()):
                    m.next = "reflect"
        with m.State("reflect"):
            m.d.sync += [self.weights.enable.eq(1), line.eq(line + 1)]
            with m.If(line.all()):
                m.d.sync += word.eq(word + 1)
                m.next = "square"
                with m.If(word == band):
                    m.d.sync += [word.eq(0), band.eq(band + 1)]
                    with m.If(band == self._decoder.last_neuron[shift:]):
                        m.next = "idle"

    def stores(self, opcode: Opcode) -> Any:
        """Whether `word` is this command's word for `neuron`."""
        return self._neuron_enable & self._decoder.holds(opcode)

    @property
    def plane_data(self) -> Any:
        window = self._config.window
        if not self._config.noise:
            return self.word[:window]
        return Mux(self.drawing, self._random[:window], self.word[:window])

    def _weights(self, m: Module, row: Any, word: Any) -> Any:
        """The word's weights, kept to the symmetric range and to a diagonal the core allows."""
        config = self._config
        bits, shift = config.weight_bits, index_bits(config.tile_lanes)
        codes = [
            self._command.payload[config.weight_stride * lane :][:bits]
            for lane in range(config.tile_lanes)
        ]
        if bits == 1:
            return Cat(codes)
        codes = [Cat(code[0] | (code == 1 << bits - 1), code[1:]) for code in codes]
        if not config.self_feedback:
            own = gated(word == row[shift:], one_hot(row[:shift], config.tile_lanes))
            own = named(m, own, "own")
            codes = [Mux(own[lane], 0, code) for lane, code in enumerate(codes)]
        return Cat(codes)

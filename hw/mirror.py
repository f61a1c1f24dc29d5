"""Fills in the half of a symmetric matrix that the host did not send."""

from typing import Any

from amaranth import Cat, Elaboratable, Module, Mux, Signal

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.loader import Loader
from hopfield_fpga.hw.weight_ram import WeightWrite


class Mirror(Elaboratable):
    """Passes the loader's writes on, and keeps the last square of weights, one host word wide.

    The square is shifted in by rows and out by columns, which transposes it.
    """

    def __init__(self, config: CoreConfig, decoder: Decoder, loader: Loader) -> None:
        self._config, self._decoder, self._loader = config, decoder, loader
        self.weights = WeightWrite(config, config.tile_lanes, "mirrored")

    def elaborate(self, platform: Any) -> Module:
        m, config, write = Module(), self._config, self._loader.weights
        bits, shift = config.weight_bits, index_bits(config.tile_lanes)
        reflecting = self._loader.reflecting
        square = [Signal.like(write.data, name="square") for _ in range(config.tile_lanes)]
        with m.If(reflecting):
            m.d.sync += [line.eq(line[bits:]) for line in square]
        with m.Elif(write.enable):
            m.d.sync += Cat(square).eq(Cat(*square[1:], write.data))
        column = Cat(line[:bits] for line in square)
        row = Mux(reflecting, Cat(write.row[:shift], write.word), write.row)
        m.d.sync += [
            self.weights.row.eq(row),
            self.weights.word.eq(Mux(reflecting, write.row[shift:], write.word)),
            self.weights.data.eq(Mux(reflecting, column, write.data)),
            self.weights.enable.eq(write.enable & (row <= self._decoder.last_neuron)),
        ]
        return m

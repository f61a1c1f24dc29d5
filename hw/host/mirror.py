"""Fills in the half of a symmetric matrix that the host did not send."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.hw.host.ports import settings_signature, weight_write_signature
from hopfield_fpga.hw.lib.logic import output_register


class Mirror(wiring.Component):
    """Passes the loader's writes on, and keeps the last square of weights, one host word wide.

    The square is shifted in by rows and out by columns, which transposes it.

    Members:
        settings: rows beyond `last_neuron` are dropped.
        loaded: the loader's writes.
        reflecting: write the square's next column, at the transposed address, in place of `loaded`.
        weights: writes to the weight RAM.

    Latency: one cycle. Throughput: a write a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        write = weight_write_signature(config, config.tile_lanes)
        super().__init__(
            {
                "settings": In(settings_signature(config, "last_neuron")),
                "loaded": In(write),
                "reflecting": In(1),
                "weights": Out(write),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, loaded, weights = Module(), self._config, self.loaded, self.weights
        bits, shift, reflecting = config.weight_bits, index_bits(config.tile_lanes), self.reflecting
        square = [
            Signal(len(loaded.data), name=f"square{line}", reset_less=True)
            for line in range(config.tile_lanes)
        ]
        with m.If(reflecting):
            m.d.sync += [line.eq(line[bits:]) for line in square]
        with m.Elif(loaded.enable):
            m.d.sync += Cat(square).eq(Cat(*square[1:], loaded.data))
        column = Cat(line[:bits] for line in square)
        row = Mux(reflecting, Cat(loaded.row[:shift], loaded.word), loaded.row)
        m.d.sync += [
            output_register(m, weights.row).eq(row),
            output_register(m, weights.word).eq(Mux(reflecting, loaded.row[shift:], loaded.word)),
            output_register(m, weights.data).eq(Mux(reflecting, column, loaded.data)),
            weights.enable.eq(loaded.enable & (row <= self.settings.last_neuron)),
        ]
        return m

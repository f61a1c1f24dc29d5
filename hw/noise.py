"""The random generator, the cooling schedule and the window of noise thresholds."""

from typing import Any

from amaranth import Cat, Const, Elaboratable, Module, Mux, Signal, signed

from hopfield_fpga.core.config import TEMPERATURE_FRACTION_BITS, CoreConfig
from hopfield_fpga.core.noise_table import (
    ENTRY_BITS,
    FRACTION_BITS,
    MANTISSA_BITS,
    NOISE_TABLE,
    SAMPLE_BITS,
    ZERO_BITS,
)
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.lib.logic import Table, first_set, multiply, named, register
from hopfield_fpga.protocol import LEARNING, Register

SHIFT = FRACTION_BITS + TEMPERATURE_FRACTION_BITS


class Noise(Elaboratable):
    """Makes a few thresholds a cycle and shifts them along the window, from the top lane down.

    By a replica's next turn they have all been replaced. Learning shifts in its margin instead.
    """

    def __init__(self, config: CoreConfig, decoder: Decoder) -> None:
        self._config, self._decoder = config, decoder
        self.advance = Signal()  # in: step the generator
        self.cool = Signal()  # in: a replica has ended a hot sweep
        self.random: Any = decoder.registers.get(Register.SEED)
        noise_bits = config.noise * (config.temperature_bits + ENTRY_BITS - SHIFT + 1)
        bits = max(noise_bits, config.learning * config.sum_bits)
        lanes = range(config.window if bits else 0)
        self.thresholds = [Signal(signed(bits), name="threshold", reset_less=True) for _ in lanes]

    def elaborate(self, platform: Any) -> Module:
        m, config, decoder = Module(), self._config, self._decoder
        if self.random is not None:
            self._generate(m)
        if not config.noise:
            if config.learning:
                m.d.comb += [
                    lane.eq(decoder.registers[Register.MARGIN]) for lane in self.thresholds
                ]
            return m

        temperature = decoder.ramp(m, Register.TEMPERATURE, Register.COOLING, self.cool)
        fresh = [self._sample(m, n, temperature) for n in range(Timing(config).fresh_samples)]
        if config.learning:
            margin = decoder.registers[Register.MARGIN]
            fresh = [Mux(decoder.runs(*LEARNING), margin, sample) for sample in fresh]
        shifted = [*self.thresholds, *fresh][len(fresh) :]
        m.d.sync += [lane.eq(value) for lane, value in zip(self.thresholds, shifted, strict=True)]
        return m

    def _generate(self, m: Module) -> None:
        state = self.random
        state = named(m, (state ^ state << 13)[:64], "mixed")
        state = named(m, state ^ state >> 7, "mixed")
        with m.If(self._decoder.starts(Register.SEED)):
            m.d.sync += self.random.eq(Cat(self._decoder.written(Register.SEED)[:-1], Const(1)))
        with m.Elif(self.advance):
            m.d.sync += self.random.eq(state ^ state << 17)

    def _sample(self, m: Module, place: int, temperature: Any) -> Any:
        bits = self.random.word_select(place, SAMPLE_BITS)
        metropolis = self._decoder.mode.metropolis
        _, octave, _ = first_set(m, Cat(bits[:ZERO_BITS], Const(1)), Const(0, ZERO_BITS + 1), 1)
        mantissa = register(m, bits[ZERO_BITS:][:MANTISSA_BITS], "mantissa")
        rom = Table(m, f"rom{place}", ENTRY_BITS, NOISE_TABLE.size, NOISE_TABLE.ravel().tolist())
        entry = register(m, rom.read(Cat(mantissa, octave, metropolis)), "entry")
        size = multiply(m, entry, temperature, "product")[SHIFT:]
        negative = register(m, bits[-1] & ~metropolis, "negative", Timing.NOISE_TO_WINDOW - 1)
        return Cat(size ^ negative.replicate(len(size)), negative).as_signed()

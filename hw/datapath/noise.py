"""The random generator, the cooling schedule and the window of thresholds."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga import protocol
from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.noise_table import (
    ENTRY_BITS,
    FINE_BITS,
    GENERATOR_BITS,
    MANTISSA_BITS,
    NOISE_TABLE,
    SAMPLE_BITS,
    SAMPLES_PER_STATE,
    ZERO_BITS,
)
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.ports import (
    NOISE_FRACTION_BITS,
    RANDOM_BITS,
    samples_signature,
    threshold_shape,
)
from hopfield_fpga.hw.host.ports import decoded_signature, settings_signature
from hopfield_fpga.hw.lib.logic import (
    Table,
    first_set,
    gated,
    multiply,
    named,
    output_register,
    register,
)
from hopfield_fpga.hw.lib.ramp import Ramp, shifted_in
from hopfield_fpga.hw.lib.wires import wire
from hopfield_fpga.protocol import LEARNING, OPERAND_BITS, Register, Update


class Noise(wiring.Component):
    """Makes a few thresholds a cycle and shifts them along the window, from the top lane down.

    By a replica's next operation they have all been replaced. Learning shifts in its margin
    instead. The block holds the registers SEED and TEMPERATURE.

    Members:
        decoded, settings: from the decoder.
        sweeping, drawing: the generator steps for a sequential run, and for a random cue.
        cool: a replica has ended a hot sweep, so the temperature falls.
        random: the state of the generator, which is xorshift64. The widest window has a second.
        thresholds: one for each lane of the window. In a core with the annealer they come a cycle
            early, for `Heat` to pass on, and are zero while the annealer runs.
        samples: for `Heat` to scale, a cycle before they would be thresholds.

    Latency: `Timing.NOISE_TO_WINDOW` cycles from `random` to a threshold.
    Throughput: `Timing.fresh_samples` thresholds a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config, self._registers = config, protocol.registers(config)
        super().__init__(
            {
                "decoded": In(decoded_signature(config)),
                "settings": In(settings_signature(config, "mode", "update", "cooling", "margin")),
                "sweeping": In(1),
                "drawing": In(1),
                "cool": In(1),
                "random": Out(RANDOM_BITS),
                "thresholds": Out(threshold_shape(config)).array(config.window),
                **({"samples": Out(samples_signature(config))} if config.annealer else {}),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config = Module(), self._config
        states = self._generate(m) if Register.SEED in self._registers else []
        if config.noise:
            self._shift_in_samples(m, states)
        elif config.learning:
            m.d.comb += [threshold.eq(self.settings.margin) for threshold in self.thresholds]
        return m

    def _generate(self, m: Module) -> list[Value]:
        """Gives the state of each generator. Together they are the register SEED."""
        bits, reset = self._registers[Register.SEED]
        seeds = [
            Signal(GENERATOR_BITS, init=reset >> low & 2**GENERATOR_BITS - 1, name="seed")
            for low in range(0, bits, GENERATOR_BITS)
        ]
        written = shifted_in(Cat(seeds), self.decoded.operand)
        for n, seed in enumerate(seeds):
            mixed = named(m, (seed ^ seed << 13)[:GENERATOR_BITS], "mixed_once")
            mixed = named(m, mixed ^ mixed >> 7, "mixed_twice")
            with m.If(self.decoded.starts.one_of(Register.SEED)):
                # The top bit is set, because a state of zero would stay zero.
                m.d.sync += seed.eq(Cat(written.word_select(n, GENERATOR_BITS)[:-1], Const(1)))
            with m.Elif(self.sweeping | self.drawing):
                m.d.sync += seed.eq(mixed ^ mixed << 17)
        m.d.comb += self.random.eq(seeds[0])
        return [self.random, *seeds[1:]]

    def _shift_in_samples(self, m: Module, states: list[Value]) -> None:
        config, settings = self._config, self.settings
        ramp = Ramp(len(settings.cooling), config.sweep_bits, OPERAND_BITS)
        m.submodules.temperature = ramp
        m.d.comb += [
            ramp.load.eq(self.decoded.starts.one_of(Register.TEMPERATURE)),
            ramp.part.eq(self.decoded.operand),
            ramp.fall.eq(self.cool),
            ramp.step.eq(settings.cooling),
        ]
        fresh = []
        for n in range(Timing(config).fresh_samples):
            generator, place = divmod(n, SAMPLES_PER_STATE)
            bits = states[generator].word_select(place, SAMPLE_BITS)
            fresh.append(self._sample(m, n, bits, ramp.whole))
        if config.annealer:
            self._share_with_heat(m, fresh)
            return
        if config.learning:
            learning = settings.update.one_of(*LEARNING)
            fresh = [Mux(learning, settings.margin, sample) for sample in fresh]
        lanes = [output_register(m, threshold) for threshold in self.thresholds]
        shifted = [*lanes, *fresh][len(fresh) :]
        m.d.sync += [lane.eq(value) for lane, value in zip(lanes, shifted, strict=True)]

    def _share_with_heat(self, m: Module, fresh: list[Value]) -> None:
        wire(m, fresh, self.samples.fresh)
        m.d.comb += self.samples.running.eq(self.sweeping)
        plain = register(m, ~self.settings.update.one_of(Update.ANNEAL), "plain")
        lanes = [register(m, threshold, "lane") for threshold in self.thresholds[len(fresh) :]]
        wire(m, lanes + [gated(plain, sample >> FINE_BITS) for sample in fresh], self.thresholds)

    def _sample(self, m: Module, n: int, bits: Value, temperature: Value) -> Value:
        """The nth sample of this cycle, times the temperature. The annealer's has a fraction.

        The count of trailing zeros picks an octave of probability, and the mantissa a place in it.
        """
        metropolis = self.settings.mode.metropolis
        _, octave, _ = first_set(m, Cat(bits[:ZERO_BITS], Const(1)), Const(0, ZERO_BITS + 1), 1)
        mantissa = register(m, bits[ZERO_BITS:][:MANTISSA_BITS], f"mantissa{n}")
        rom = Table(m, f"rom{n}", ENTRY_BITS, NOISE_TABLE.size, NOISE_TABLE.ravel().tolist())
        entry = register(m, rom.read(Cat(mantissa, octave, metropolis)), f"entry{n}")
        dropped = NOISE_FRACTION_BITS - FINE_BITS * self._config.annealer
        size = multiply(m, entry, temperature, f"product{n}")[dropped:]
        negative = register(m, bits[-1] & ~metropolis, f"negative{n}", Timing.NOISE_TO_WINDOW - 1)
        return Cat(size ^ negative.replicate(len(size)), negative).as_signed()

"""The annealer's thresholds: noise and inertia, scaled for each lane."""

from amaranth import Module, Mux, Signal, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import SCALE_BITS, TEMPERATURE_FRACTION_BITS, CoreConfig, index_bits
from hopfield_fpga.core.noise_table import FINE_BITS
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.ports import samples_signature, threshold_shape
from hopfield_fpga.hw.host.ports import decoded_signature, settings_signature
from hopfield_fpga.hw.lib.logic import Table, gated, one_hot, output_register, register
from hopfield_fpga.hw.lib.ramp import Ramp
from hopfield_fpga.protocol import OPERAND_BITS, Opcode, Register, Update

# Cycles after a state of the generator.
SAMPLE = Timing.NOISE_TO_WINDOW - 1  # its samples arrive
OPERANDS = SAMPLE + 2  # they are at the multipliers. A spare register lets those lie far away
SCALED = Timing.NOISE_TO_LANE - 2  # both thresholds leave for their lane


class Heat(wiring.Component):
    """Each lane holds g (x + r) and g (x - r), and gives the second to a neuron that just flipped.

    Each fresh sample x renews one lane, so only the samples need multipliers. A sample's lanes are
    neighbours, so that its wires do not cross the whole window. The block holds the
    scales g, and r in the register INERTIA. Under any other rule every g counts as zero, and the
    plain thresholds pass through.

    Members:
        decoded, settings: from the decoder.
        samples, plain: from the noise.
        cool: a replica has ended a hot sweep, so the inertia falls.
        just_flipped: for the operation's window, at stage `gathered`.
        thresholds: for the same window, at stage `field`.

    Latency: `Timing.NOISE_TO_LANE` cycles from the generator to a threshold.
    Throughput: `Timing.fresh_samples` lanes a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config, self._timing = config, Timing(config)
        super().__init__(
            {
                "decoded": In(decoded_signature(config)),
                "settings": In(settings_signature(config, "update", "easing")),
                "samples": In(samples_signature(config)),
                "plain": In(threshold_shape(config)).array(config.window),
                "cool": In(1),
                "just_flipped": In(config.window),
                "thresholds": Out(threshold_shape(config)).array(config.window),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, refill = Module(), self._config, self._timing.noise_refill
        turn = Signal(range(refill), reset_less=True)  # which of its lanes each sample is for
        m.d.sync += turn.eq(gated(self.samples.running, turn + 1))
        turn = register(m, turn, "scale_turn", OPERANDS - 2)
        renew = register(m, turn, "lane_turn", SCALED - OPERANDS + 1)
        renew = register(m, one_hot(renew, refill), "renew")
        inertia, fresh = self._inertia(m), self.samples.fresh

        for n, sample in enumerate(fresh):
            sample = register(m, sample, f"sample{n}", OPERANDS - SAMPLE)
            higher, lower = self._scaled(m, sample, inertia, self._scale(m, n, turn))
            for place, lane in enumerate(range(n * refill, (n + 1) * refill)):
                shape = threshold_shape(config)
                high = Signal(shape, name=f"high{lane}", reset_less=True)
                low = Signal(shape, name=f"low{lane}", reset_less=True)
                with m.If(renew[place]):
                    m.d.sync += [high.eq(higher), low.eq(lower)]
                threshold = Mux(self.just_flipped[lane], low, high) | self.plain[lane]
                m.d.sync += output_register(m, self.thresholds[lane]).eq(threshold)
        return m

    def _inertia(self, m: Module) -> Value:
        """At the multipliers, as it was when the temperature was read for the same sample."""
        easing = self.settings.easing
        m.submodules.inertia = ramp = Ramp(len(easing), self._config.sweep_bits, OPERAND_BITS)
        m.d.comb += [
            ramp.load.eq(self.decoded.starts.one_of(Register.INERTIA)),
            ramp.part.eq(self.decoded.operand),
            ramp.fall.eq(self.cool),
            ramp.step.eq(easing),
        ]
        return register(m, ramp.whole, "late_inertia", OPERANDS - Timing.NOISE_TO_PRODUCT)

    def _scale(self, m: Module, n: int, turn: Value) -> Value:
        """For the nth sample of a cycle, two cycles after `turn`."""
        operand, shift = self.decoded.operand, index_bits(self._timing.noise_refill)
        lane = operand[SCALE_BITS:][: index_bits(self._config.window)]
        table = Table(m, f"scales{n}", SCALE_BITS, self._timing.noise_refill)
        mine = self.decoded.starts.one_of(Opcode.SCALE) & (lane[shift:] == n)
        table.write(
            register(m, lane[:shift], "write_turn"),
            register(m, operand[:SCALE_BITS], "write_scale"),
            register(m, mine, f"write_enable{n}"),
        )
        annealing = register(m, self.settings.update.one_of(Update.ANNEAL), "annealing")
        return register(m, gated(annealing, table.peek(turn)), f"scale{n}", 2)

    def _scaled(self, m: Module, sample: Value, inertia: Value, scale: Value) -> list[Value]:
        """g (x + r) and g (x - r), rounded down."""
        noise = register(m, sample * scale, "scaled_noise", SCALED - OPERANDS - 1)
        noise = noise.shift_left(TEMPERATURE_FRACTION_BITS - FINE_BITS)
        push = register(m, inertia * scale, "scaled_inertia", SCALED - OPERANDS - 1)
        fraction = SCALE_BITS + TEMPERATURE_FRACTION_BITS
        return [
            register(m, total.shift_right(fraction), name)
            for name, total in (("higher", noise + push), ("lower", noise - push))
        ]

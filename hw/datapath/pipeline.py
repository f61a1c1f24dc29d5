"""Carries each operation past the blocks of the datapath."""

from itertools import pairwise

from amaranth import Module, Signal, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.operation import INDICES, Beat, Operation
from hopfield_fpga.hw.host.ports import settings_signature
from hopfield_fpga.hw.lib.logic import any_of, gated, named, pack, split

Stage = dict[str, Signal]  # a register for each field, since only the flags have a reset


class Pipeline(wiring.Component):
    """Takes whichever operation is offered, spreads it over the beats of a row, and passes it on.

    Members:
        settings: the last beat of a row.
        offers: from each controller. At most one is valid, and the others are all zero.
        stages: `stages[n]` is the operation whose last beat is at stage n of `Timing`. Its
            indices stay until the next operation arrives. Stage 0 is the offer itself.
        beats: the same for every beat, as far as the accumulators.

    Latency: n cycles to stage n, and one more for each further beat.
    Throughput: a beat a cycle. It never stalls, so controllers offer only in a slot.
    """

    def __init__(self, config: CoreConfig, controllers: int) -> None:
        self._config, self._timing = config, Timing(config)
        super().__init__(
            {
                "settings": In(settings_signature(config, "last_beat")),
                "offers": In(Operation(config)).array(controllers),
                "stages": Out(Operation(config)).array(self._timing.settled + 1),
                "beats": Out(Beat(config)).array(self._timing.gathered),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config = Module(), self._config
        offered = self.stages[0]
        flags, indices = offered.shape().flags, offered.shape().indices
        m.d.comb += offered.eq(any_of(map(Value.cast, self.offers)))
        m.d.comb += self.beats[0].eq(offered.as_value())

        stages = beats = [self._stage(f"op{n}") for n in range(1, len(self.stages))]
        if config.folded:
            beats = [self._beat_stage(f"beat{n}") for n in range(1, len(self.beats))]
            self._spread(m, beats[0], stages[0])
            _shift(m, beats)
        else:
            m.d.sync += [stages[0][name].eq(offered[name]) for name in flags]
        with m.If(offered.valid):
            m.d.sync += [beats[0][name].eq(offered[name]) for name in indices]
        _shift(m, stages)

        for ports, registers in ((self.stages, stages), (self.beats, beats)):
            for port, stage in zip(ports[1:], registers, strict=False):
                m.d.comb += port.eq(pack(port.shape(), **stage))
        return m

    def _stage(self, name: str) -> Stage:
        return {
            key: Signal(field.shape, name=f"{name}_{key}", reset_less=key in INDICES)
            for key, field in Operation(self._config)
        }

    def _beat_stage(self, name: str) -> Stage:
        number = Signal(range(self._config.beats), name=name, reset_less=True)
        return self._stage(name) | {"beat": number}

    def _spread(self, m: Module, held: Stage, issued: Stage) -> None:
        """Holds the operation while its beats are counted, and issues it with the final one."""
        config, offered, number = self._config, self.stages[0], held["beat"]
        flags, indices = offered.shape().flags, offered.shape().indices
        first, final = 0, number == self.settings.last_beat
        if config.learning and not config.shifts_sums:  # learning needs only its window's beat
            window = named(m, offered.neuron[index_bits(config.window) :], "window")
            first = gated(offered.learn, split(window, config.lanes // config.window)[0])
            final |= held["learn"]
        final = named(m, final, "final")
        with m.If(offered.valid | final):
            m.d.sync += [held[name].eq(offered[name]) for name in flags]
            m.d.sync += number.eq(first)
        with m.Elif(held["valid"]):
            m.d.sync += number.eq(number + 1)
        m.d.comb += [issued[name].eq(held[name] & final) for name in flags]
        m.d.comb += [issued[name].eq(held[name]) for name in indices]


def _shift(m: Module, stages: list[Stage]) -> None:
    for earlier, later in pairwise(stages):
        m.d.sync += [later[name].eq(earlier[name]) for name in later]

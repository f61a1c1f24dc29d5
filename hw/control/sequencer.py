"""One RUN command: load the cues, hand over to a controller, and drain the pipeline."""

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.ports import CONTROL
from hopfield_fpga.hw.host.ports import decoded_signature, settings_signature
from hopfield_fpga.hw.lib.logic import any_of, named, register
from hopfield_fpga.protocol import INVALIDATING, LEARNING, VECTORS, Opcode, Update


class Sequencer(wiring.Component):
    """Starts the controllers, spaces their slots, and knows whose sums are valid.

    Members:
        decoded, settings: from the decoder.
        controllers: one for each controller.
        load: the parallel controller starts to load the cues.
        loaded: this run began with a load.
        valid_replicas: this many replicas, from 0 on, have valid sums.
        invalidated: a command makes every sum stale.
        running, cycles: a run is in progress, and the cycles that it has taken.

    Latency: the load or the controller starts a cycle after RUN does. `running` falls
    `Timing.settled` cycles after the first slot in which no controller is busy.
    Throughput: a slot for each row's beats, or fewer if replicas must not share noise.
    """

    def __init__(self, config: CoreConfig, controllers: int) -> None:
        self._config, self._timing = config, Timing(config)
        settings = ("mode", "update", "replica", "last_beat", "input_gain")
        super().__init__(
            {
                "decoded": In(decoded_signature(config)),
                "settings": In(settings_signature(config, *settings)),
                "controllers": Out(CONTROL).array(controllers),
                "load": Out(1),
                "loaded": Out(1),
                "valid_replicas": Out(range(config.replicas + 1)),
                "invalidated": Out(1),
                "running": Out(1),
                "cycles": Out(self._timing.cycle_bits),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, settings, starts = Module(), self.settings, self.decoded.starts
        learning = settings.update.one_of(*LEARNING)
        continuous = settings.update.one_of(Update.CONTINUOUS)
        slot = self._slots(m)
        go = Signal()
        for controller in self.controllers:
            m.d.comb += [controller.slot.eq(slot), controller.go.eq(go)]
        free = named(m, slot & ~any_of(each.busy for each in self.controllers), "free")
        stale = named(m, self.valid_replicas <= settings.replica, "stale")
        draining = Signal(range(self._timing.settled))

        with m.FSM():
            with m.State("idle"), m.If(starts.one_of(Opcode.RUN)):
                m.d.sync += self.loaded.eq(~continuous & (~settings.mode.resume | stale | learning))
                m.d.sync += [self.running.eq(1), self.cycles.eq(0)]
                m.next = "begin"
            with m.State("begin"):
                m.d.comb += [self.load.eq(self.loaded), go.eq(~self.loaded)]
                m.next = "work"
                with m.If(self.loaded):
                    m.next = "load"
            with m.State("load"), m.If(free):
                m.d.comb += go.eq(1)
                m.next = "work"
            with m.State("work"), m.If(free):
                m.d.sync += draining.eq(self._timing.settled - 1)
                with m.If(learning | continuous):
                    m.d.sync += self.valid_replicas.eq(0)
                with m.Elif(stale):
                    m.d.sync += self.valid_replicas.eq(settings.replica + 1)
                m.next = "drain"
            with m.State("drain"):
                m.d.sync += draining.eq(draining - 1)
                with m.If(draining == 0):
                    m.d.sync += self.running.eq(0)
                    m.next = "idle"
        with m.If(self.running):
            m.d.sync += self.cycles.eq(self.cycles + 1)

        invalidated = starts.one_of(*INVALIDATING)
        if self._config.inputs:
            invalidated |= starts.one_of(*VECTORS) & settings.input_gain.any()
        m.d.comb += self.invalidated.eq(invalidated)
        with m.If(self.invalidated):
            m.d.sync += self.valid_replicas.eq(0)
        return m

    def _slots(self, m: Module) -> Value:
        """High once the last operation has had its beats, and the noise its time to refill."""
        config, refill, gap = self._config, self._timing.noise_refill, self.settings.last_beat
        if config.noise and refill > 1:
            independent = self.settings.mode.independent
            if config.annealer:
                independent &= ~self.settings.update.one_of(Update.ANNEAL)
            gap = Mux(independent & (gap < refill), refill - 1, gap)
        elif not config.folded:
            return Const(1)
        waited = Signal(range(max(config.beats, refill)))
        due = named(m, ~self.running | (waited == gap), "due")
        m.d.sync += waited.eq(Mux(due, 0, waited + 1))
        return register(m, due, "slot", reset=True)

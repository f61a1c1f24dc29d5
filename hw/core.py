"""The whole core: the blocks of the datasheet's diagram, wired together."""

from typing import Any

from amaranth import Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga import protocol
from hopfield_fpga.core.config import WORD_BITS, CoreConfig
from hopfield_fpga.core.network import Quantised
from hopfield_fpga.hw.accumulators import Accumulators
from hopfield_fpga.hw.best import Best
from hopfield_fpga.hw.comparators import Comparators
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.fields import Fields
from hopfield_fpga.hw.integrator import Integrator
from hopfield_fpga.hw.learner import Learner
from hopfield_fpga.hw.lib.logic import any_of
from hopfield_fpga.hw.loader import Loader
from hopfield_fpga.hw.mirror import Mirror
from hopfield_fpga.hw.monitor import Monitor, monitor_signature
from hopfield_fpga.hw.noise import Noise
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.hw.potentials import Potentials
from hopfield_fpga.hw.reporter import Reporter, record_words
from hopfield_fpga.hw.scanner import Scanner
from hopfield_fpga.hw.sequencer import Sequencer
from hopfield_fpga.hw.stepper import Stepper
from hopfield_fpga.hw.sweeps import Sweeps
from hopfield_fpga.hw.trace import Trace
from hopfield_fpga.hw.weight_ram import WeightRam
from hopfield_fpga.protocol import LEARNING, Opcode, Record, Update
from hopfield_fpga.support.errors import InputError


class Core(wiring.Component):
    """A Hopfield core behind two streams of 32-bit words; `protocol` gives their meaning.

    `busy` is high while a command is in progress, and `running` while the cycle counter counts.
    `network` is held from power-up. A reset restores the registers and keeps the memories.
    """

    def __init__(self, config: CoreConfig, network: Quantised | None = None) -> None:
        if network and config.weight_memory == "spram":
            raise InputError("SPRAM cannot be preloaded: use a core with block RAM for a network")
        self.config, self._network = config, network
        super().__init__(
            {
                "command": In(stream.Signature(WORD_BITS)),
                "reply": Out(stream.Signature(WORD_BITS)),
                "busy": Out(1),
                "running": Out(1),
                "monitor": Out(monitor_signature(config)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, config, network = Module(), self.config, self._network

        def add(block: Any) -> Any:
            m.submodules[type(block).__name__.lower()] = block
            return block

        decoder = add(Decoder(config, self.command, (network or config).neurons))
        sequencer = add(Sequencer(config, decoder))
        pipeline = add(Pipeline(config, decoder.last_beat))
        noise = add(Noise(config, decoder))
        loader = add(Loader(config, decoder, self.command, noise.random))
        fields = add(Fields(config, pipeline, decoder, loader, network))
        comparators = add(Comparators(config, pipeline, decoder, fields, noise.thresholds))
        sweeps = add(Sweeps(config, pipeline, decoder))

        tick, go = sequencer.tick, sequencer.go
        scanner = add(Scanner(config, pipeline, decoder, comparators, sweeps, tick, noise.random))
        stepper = add(Stepper(config, pipeline, decoder, comparators, sweeps, tick))
        controllers, learned_weights = [scanner, stepper], None
        status = {"error": decoder.error, "cycles": sequencer.cycles}
        if config.learning:
            learner = add(Learner(config, pipeline, decoder, fields, comparators, tick))
            m.d.comb += learner.start.eq(go & decoder.runs(*LEARNING))
            controllers.append(learner)
            learned_weights, status["learned"] = learner.weights, learner.learned

        source = add(Mirror(config, decoder, loader)) if config.mirrored else loader
        weights = add(WeightRam(config, pipeline, source.weights, learned_weights, network))
        add(Accumulators(config, pipeline, weights.tiles, fields.sums))
        monitor = add(Monitor(config, pipeline, fields, weights.own, self.monitor))
        reporter = add(Reporter(config, pipeline, decoder, self.reply, fields.sums))

        sweepers = [scanner, stepper]
        if config.continuous:
            potentials = add(Potentials(config, pipeline, decoder, loader, monitor.field))
            integrator = add(Integrator(config, pipeline, decoder, sequencer, potentials, sweeps))
            m.d.comb += integrator.start.eq(go & decoder.runs(Update.CONTINUOUS))
            controllers.append(integrator)
            sweepers.append(integrator)
            reporter.records[Opcode.READ_POTENTIALS] = [potentials.word]

        energy = self.monitor.energy
        result = {"status": sweeps.status, "sweeps": sweeps.count, "flips": monitor.flips}
        reporter.planes[Opcode.READ_STATE] = fields.states & fields.in_range
        if config.noise:
            best = add(Best(config, pipeline, fields, energy, sequencer.loaded))
            reporter.planes[Opcode.READ_BEST] = best.states & fields.in_range
            result["best_energy"] = best.energy
        if config.trace_depth:
            trace = add(Trace(config, pipeline, decoder, energy, reporter.entry))
            status["trace_length"] = trace.length
            reporter.records[Opcode.READ_TRACE] = record_words(
                protocol.trace_record(config), neuron=trace.neuron, energy=trace.energy
            )
        if config.readback:
            reporter.records[Opcode.READ_FIELDS] = record_words(
                Record({"field": config.field_bits}), field=self.monitor.field
            )
        reporter.records |= {
            Opcode.READ_STATUS: record_words(protocol.status_record(config), **status),
            Opcode.READ_RESULT: record_words(
                protocol.result_record(config), energy=energy, **result
            ),
        }

        m.d.comb += [
            self.command.ready.eq(decoder.fetching | loader.ready),
            self.busy.eq(~decoder.fetching),
            self.running.eq(sequencer.running),
            decoder.blocks_busy.eq(loader.busy | sequencer.running | reporter.busy),
            sequencer.controller_busy.eq(any_of(controller.busy for controller in controllers)),
            scanner.start.eq(go & decoder.runs(Update.SEQUENTIAL, Update.RANDOM)),
            stepper.load.eq(sequencer.load),
            stepper.relax.eq(go & decoder.runs(Update.BLOCKS)),
            stepper.built.eq(sequencer.built),
            fields.end.eq(stepper.end),
            sweeps.ends.eq(any_of(sweeper.ends for sweeper in sweepers)),
            sweeps.stable.eq(any_of(sweeper.stable for sweeper in sweepers)),
            sweeps.two_cycle.eq(stepper.two_cycle),
            noise.advance.eq(scanner.busy | loader.drawing),
            noise.cool.eq(scanner.cool),
        ]
        return m

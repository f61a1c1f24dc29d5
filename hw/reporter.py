"""Answers the commands that read. Every word is fetched by looks through the pipeline."""

from typing import Any

from amaranth import Array, Cat, Const, Elaboratable, Module, Mux, Signal, Value

from hopfield_fpga import protocol
from hopfield_fpga.core.config import WORD_BITS, CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.lib.logic import any_of, gated, named, register
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.protocol import Opcode, Record

PLANES = (Opcode.READ_STATE, Opcode.READ_BEST)
OF_A_REPLICA = (*PLANES, Opcode.READ_RESULT, Opcode.READ_FIELDS)
READS = (
    *OF_A_REPLICA,
    *(Opcode.IDENTIFY, Opcode.READ_STATUS, Opcode.READ_WEIGHTS, Opcode.READ_TRACE),
    Opcode.READ_POTENTIALS,
)


def record_words(record: Record, **values: Any) -> list[Any]:
    words = []
    for name in record.bits:
        value = values[name]
        fill = value[-1] if name in record.signed else Const(0)
        padded = Cat(value, fill.replicate(WORD_BITS))
        words += [padded.word_select(index, WORD_BITS) for index in range(record.span(name))]
    return words


class Reporter(Elaboratable):
    """With one look in flight, each block's outputs settle on that look's replica and window.

    `records` gives the words of each reply that is a record, and `planes` each plane's window.
    """

    def __init__(
        self, config: CoreConfig, pipeline: Pipeline, decoder: Decoder, reply: Any, sums: list[Any]
    ) -> None:
        self._config, self._decoder, self._reply = config, decoder, reply
        self._arrived = pipeline[Timing(config).settled].report
        probe = ("row", "add", "up", "half", "clear") * config.readback
        self._offer = pipeline.offer("report", "replica", "neuron", "report", *probe)
        self.records: dict[Opcode, list[Any]] = {
            Opcode.IDENTIFY: [Const(word, WORD_BITS) for word in protocol.identity(config)]
        }
        self.planes: dict[Opcode, Any] = {}
        self._sums = sums  # the window's, through which weights come back
        self.entry = Signal(range(max(1, config.trace_depth)))
        self.busy = Signal()

    def elaborate(self, platform: Any) -> Module:
        m, config, decoder, reply = Module(), self._config, self._decoder, self._reply
        neuron, row = Signal(range(config.neurons)), Signal(range(config.neurons))
        index = Signal(range(max(map(len, self.records.values()))))
        window, planar = (
            neuron[index_bits(config.window) :],
            named(m, decoder.holds(*PLANES), "planar"),
        )
        word, done = Signal(WORD_BITS, reset_less=True), Signal()
        m.d.comb += reply.payload.eq(word)

        chosen = [
            gated(decoder.holds(op), _select(words, index)) for op, words in self.records.items()
        ]
        # Only a result is too fresh to wait for a second register.
        chosen = [
            register(m, word, "record", config.deep and op != Opcode.READ_RESULT)
            for op, word in zip(self.records, chosen, strict=True)
        ]
        if config.readback:
            chosen.append(gated(decoder.holds(Opcode.READ_WEIGHTS), self._weights(m, neuron)))
        value = register(m, any_of(chosen), "value", config.deep)
        bits = any_of(gated(decoder.holds(op), bits) for op, bits in self.planes.items())
        bits = named(m, bits, "bits")
        place = window[: index_bits(WORD_BITS // config.window)]
        last_window = named(m, window == decoder.last_window, "last_window")
        last_word = any_of(
            decoder.holds(op) & (index == len(words) - 1) for op, words in self.records.items()
        )
        last_word = register(m, last_word, "last_word")

        with m.FSM() as fsm:
            with m.State("idle"):
                m.d.sync += [counter.eq(0) for counter in (neuron, row, index, self.entry, word)]
                with m.If(decoder.starts(*READS)):
                    m.next = "look"
            with m.State("look"):
                m.next = "wait"
            with m.State("wait"), m.If(self._arrived):
                m.next = "send"
                with m.If(planar):
                    for position in range(2 ** len(place)):
                        with m.If(place == position):
                            m.d.sync += word.word_select(position, config.window).eq(bits)
                    m.d.sync += [window.eq(window + 1), done.eq(last_window)]
                    with m.If(~last_window & ~place.all()):
                        m.next = "look"
                with m.Else():
                    m.d.sync += [word.eq(value), done.eq(last_word)]
                    m.d.sync += index.eq(Mux(last_word, 0, index + 1))
                    self._count(m, neuron, row, last_word, done)
            with m.State("send"):
                m.d.comb += reply.valid.eq(1)
                with m.If(reply.ready):
                    m.d.sync += word.eq(0)
                    m.next = "look"
                    with m.If(done):
                        m.next = "idle"
        m.d.comb += self.busy.eq(~fsm.ongoing("idle"))

        probing = decoder.holds(Opcode.READ_WEIGHTS)
        probe = {"row": row, **dict.fromkeys(("add", "up", "half", "clear"), probing)}
        self._offer.drive(
            m,
            fsm.ongoing("look"),
            replica=gated(decoder.holds(*OF_A_REPLICA), decoder.replica),
            neuron=neuron,
            report=1,
            **(probe if config.readback else {}),
        )
        return m

    def _count(self, m: Module, neuron: Any, row: Any, last_word: Any, done: Any) -> None:
        """Steps through the replies that are longer than one record."""
        config, decoder = self._config, self._decoder
        if config.trace_depth:
            with m.If(decoder.holds(Opcode.READ_TRACE) & last_word):
                final = self.entry == decoder.operand[: len(self.entry)]
                m.d.sync += [self.entry.eq(self.entry + 1), done.eq(final)]
        if config.readback or config.continuous:
            with m.If(decoder.holds(Opcode.READ_FIELDS, Opcode.READ_POTENTIALS)):
                m.d.sync += [neuron.eq(neuron + 1), done.eq(neuron == decoder.last_neuron)]
        if config.readback:
            shift = index_bits(config.readback_lanes)
            with m.If(decoder.holds(Opcode.READ_WEIGHTS)):
                m.d.sync += neuron[shift:].eq(neuron[shift:] + 1)
                with m.If(neuron[shift:] == decoder.last_neuron[shift:]):
                    m.d.sync += [neuron.eq(0), row.eq(row + 1), done.eq(row == decoder.last_neuron)]

    def _weights(self, m: Module, neuron: Any) -> Any:
        config, lanes = self._config, self._config.readback_lanes
        bits, spare = config.weight_bits, config.weight_stride - config.weight_bits
        codes = [
            total[0] & ~total[1] if bits == 1 else Cat(total[:bits], Const(0, spare))
            for total in self._sums
        ]
        words = [Cat(codes[start : start + lanes]) for start in range(0, len(codes), lanes)]
        place = neuron[index_bits(lanes) : index_bits(config.window)]
        return register(m, _select(words, place), "weights", config.deep)


def _select(words: list[Any], index: Any) -> Any:
    return Value.cast(Array(words)[index]) if len(words) > 1 else words[0]

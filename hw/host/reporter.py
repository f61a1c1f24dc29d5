"""Answers the commands that read. Each word is fetched by an operation through the pipeline."""

from amaranth import Array, Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.build import Platform
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga import protocol
from hopfield_fpga.core.config import WORD_BITS, CoreConfig, index_bits
from hopfield_fpga.hw.datapath.operation import Operation, Stages, offer, read_row
from hopfield_fpga.hw.datapath.ports import window_signature
from hopfield_fpga.hw.host.ports import (
    decoded_signature,
    last_step,
    record_signature,
    settings_signature,
)
from hopfield_fpga.hw.lib.logic import any_of, gated, named, output_register, register
from hopfield_fpga.protocol import Opcode

VECTORS = (Opcode.READ_STATE, Opcode.READ_BEST)
OF_A_REPLICA = (*VECTORS, Opcode.READ_RESULT, Opcode.READ_FIELDS)
READS = (
    *OF_A_REPLICA,
    *(Opcode.IDENTIFY, Opcode.READ_STATUS, Opcode.READ_WEIGHTS, Opcode.READ_TRACE),
    Opcode.READ_POTENTIALS,
)


class Reporter(wiring.Component):
    """Offers one operation at a time, so every block's outputs settle on its replica and window.

    Members:
        decoded, settings: from the decoder.
        op, at: the operation that it offers, and its arrival at the end of the pipeline.
        status, result: the values of those records.
        window, best_states: a window of the states, and of the best ones.
        sums: a window of the accumulators, through which the weights come back.
        field, potential: of the operation's neuron.
        trace_index, trace_entry: the entry to read, and its values.
        reply: the words for the host.
        busy: a reply is in progress.

    Latency and throughput: `settled` + 2 cycles for each word, and a cycle for each beat. A bit
    vector needs an operation for each window.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "decoded": In(decoded_signature(config)),
                "settings": In(settings_signature(config, "replica", "last_neuron", "last_window")),
                "op": Out(Operation(config)),
                "at": In(Stages(config, "settled")),
                "status": In(record_signature(protocol.status_record(config))),
                "result": In(record_signature(protocol.result_record(config))),
                "window": In(window_signature(config)),
                "best_states": In(config.window),
                "sums": In(signed(config.sum_bits)).array(config.window),
                "field": In(signed(config.field_bits)),
                "potential": In(WORD_BITS),
                "trace_index": Out(range(max(1, config.trace_depth))),
                "trace_entry": In(record_signature(protocol.trace_record(config))),
                "reply": Out(stream.Signature(WORD_BITS)),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, reply, holds = Module(), self._config, self.reply, self.decoded.holds
        records = self._records()
        neuron = Signal(range(config.neurons))
        row = Signal(range(config.neurons))
        index = Signal(range(max(map(len, records.values()))))  # of the word in its record
        lanes = config.vector_lanes
        window = neuron[index_bits(lanes) :]  # or the half of one that fills a word
        place = window[: index_bits(WORD_BITS // lanes)]  # of the window in its word
        word = output_register(m, reply.payload)
        done = Signal()

        value = self._next_word(m, records, index, neuron)
        bits = self._next_window(m)
        if lanes < config.window:
            bits = bits.word_select(window[0], lanes)
        last_window = named(m, window == last_step(config, self.settings), "last_window")
        last_word = any_of(
            holds.one_of(opcode) & (index == len(words) - 1) for opcode, words in records.items()
        )
        last_word = register(m, last_word, "last_word")

        with m.FSM() as fsm:
            with m.State("idle"):
                m.d.sync += [each.eq(0) for each in (neuron, row, index, self.trace_index, word)]
                with m.If(self.decoded.starts.one_of(*READS)):
                    m.next = "fetch"
            with m.State("fetch"):
                m.next = "wait"
            with m.State("wait"), m.If(self.at.settled.report):
                m.next = "send"
                with m.If(holds.one_of(*VECTORS)):
                    for position in range(2 ** len(place)):
                        with m.If(place == position):
                            m.d.sync += word.word_select(position, lanes).eq(bits)
                    m.d.sync += [window.eq(window + 1), done.eq(last_window)]
                    with m.If(~last_window & ~place.all()):
                        m.next = "fetch"
                with m.Else():
                    m.d.sync += [word.eq(value), done.eq(last_word)]
                    m.d.sync += index.eq(Mux(last_word, 0, index + 1))
                    self._count(m, neuron, row, last_word, done)
            with m.State("send"):
                m.d.comb += reply.valid.eq(1)
                with m.If(reply.ready):
                    m.d.sync += word.eq(0)
                    m.next = "fetch"
                    with m.If(done):
                        m.next = "idle"
        m.d.comb += self.busy.eq(~fsm.ongoing("idle"))

        offer(
            m,
            self.op,
            fsm.ongoing("fetch"),
            replica=gated(holds.one_of(*OF_A_REPLICA), self.settings.replica),
            neuron=neuron,
            report=1,
            **(read_row(row, holds.one_of(Opcode.READ_WEIGHTS)) if config.readback else {}),
        )
        return m

    def _records(self) -> dict[Opcode, list[Value]]:
        """The words of each reply that is a record, or a series of them."""
        config = self._config
        records = {Opcode.IDENTIFY: [Const(word, WORD_BITS) for word in protocol.identity(config)]}
        if config.continuous:
            records[Opcode.READ_POTENTIALS] = [self.potential]
        if config.trace_depth:
            records[Opcode.READ_TRACE] = _record_words(self.trace_entry)
        if config.readback:
            records[Opcode.READ_FIELDS] = _words(self.field)
        records[Opcode.READ_STATUS] = _record_words(self.status)
        records[Opcode.READ_RESULT] = _record_words(self.result)
        return records

    def _next_word(
        self, m: Module, records: dict[Opcode, list[Value]], index: Value, neuron: Value
    ) -> Value:
        config, holds, chosen = self._config, self.decoded.holds, []
        for opcode, words in records.items():
            word = gated(holds.one_of(opcode), _select(words, index))
            # Only a result is too fresh to wait for a second register.
            chosen.append(register(m, word, "record", config.deep and opcode != Opcode.READ_RESULT))
        if config.readback:
            chosen.append(gated(holds.one_of(Opcode.READ_WEIGHTS), self._weights(m, neuron)))
        return register(m, any_of(chosen), "value", config.deep)

    def _next_window(self, m: Module) -> Value:
        vectors = {Opcode.READ_STATE: self.window.states}
        if self._config.noise:
            vectors[Opcode.READ_BEST] = self.best_states
        chosen = [
            gated(self.decoded.holds.one_of(opcode), bits & self.window.in_range)
            for opcode, bits in vectors.items()
        ]
        return named(m, any_of(chosen), "bits")

    def _weights(self, m: Module, neuron: Value) -> Value:
        config, lanes = self._config, self._config.readback_lanes
        bits, spare = config.weight_bits, config.weight_stride - config.weight_bits
        codes = [
            total[0] & ~total[1] if bits == 1 else Cat(total[:bits], Const(0, spare))
            for total in self.sums
        ]
        words = [Cat(codes[start : start + lanes]) for start in range(0, len(codes), lanes)]
        place = neuron[index_bits(lanes) : index_bits(config.window)]
        return register(m, _select(words, place), "weights", config.deep)

    def _count(
        self, m: Module, neuron: Signal, row: Signal, last_word: Value, done: Signal
    ) -> None:
        """Steps through the replies that are longer than one record."""
        config, holds, last = self._config, self.decoded.holds, self.settings.last_neuron
        if config.trace_depth:
            entry = self.trace_index
            with m.If(holds.one_of(Opcode.READ_TRACE) & last_word):
                final = entry == self.decoded.operand[: len(entry)]
                m.d.sync += [entry.eq(entry + 1), done.eq(final)]
        if config.readback or config.continuous:
            with m.If(holds.one_of(Opcode.READ_FIELDS, Opcode.READ_POTENTIALS)):
                m.d.sync += [neuron.eq(neuron + 1), done.eq(neuron == last)]
        if config.readback:
            shift = index_bits(config.readback_lanes)
            with m.If(holds.one_of(Opcode.READ_WEIGHTS)):
                m.d.sync += neuron[shift:].eq(neuron[shift:] + 1)
                with m.If(neuron[shift:] == last[shift:]):
                    m.d.sync += [neuron.eq(0), row.eq(row + 1), done.eq(row == last)]


def _words(value: Value) -> list[Value]:
    """Low word first, and sign-extended if `value` is signed."""
    fill = value[-1] if value.shape().signed else Const(0)
    padded = Cat(value, fill.replicate(WORD_BITS))
    return [padded[start : start + WORD_BITS] for start in range(0, len(value), WORD_BITS)]


def _record_words(record: wiring.PureInterface) -> list[Value]:
    return [word for _, _, value in record.signature.flatten(record) for word in _words(value)]


def _select(words: list[Value], index: Value) -> Value:
    return Value.cast(Array(words)[index]) if len(words) > 1 else words[0]

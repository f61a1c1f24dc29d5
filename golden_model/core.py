"""The core as its host sees it: command words in, reply words out, and the cycles between."""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from hopfield_fpga import protocol
from hopfield_fpga.core.activation import LEVEL_SHIFT, RATE_BITS
from hopfield_fpga.core.config import WORD_BITS, CoreConfig, ceil_div, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.golden_model.machine import Array, Machine, Run
from hopfield_fpga.golden_model.noise import draw_cue
from hopfield_fpga.golden_model.sequencer import execute_run
from hopfield_fpga.protocol import OPERAND_BITS, Mode, Opcode, Register, Update, Words
from hopfield_fpga.support.errors import CheckFailed

OUTCOMES = (Opcode.READ_RESULT, Opcode.READ_STATE, Opcode.READ_BEST)
SELF_UPDATING = {
    Register.SEED: "generator",
    Register.TEMPERATURE: "temperature",
    Register.SPREAD: "spread",
}


class Receive(NamedTuple):
    """Takes `words` payload words. `pause` cycles follow each `burst`, and `final` the last."""

    words: int
    pause: int = 0
    final: int = 0
    burst: int = 1


class Reply(NamedTuple):
    """Sends words. Each takes `delay` cycles to fetch, and the last `final`."""

    words: Any
    delay: int
    final: int


class Work(NamedTuple):
    cycles: int
    running: bool = False


Action = Receive | Reply | Work
Command = Generator[Action, Any, None]


class Core:
    """The golden model. `exchange` runs it at full speed, and `Ports` a cycle at a time."""

    def __init__(
        self, config: CoreConfig, events: int = 0, baked_neurons: int | None = None
    ) -> None:
        self.config = config
        self.timing = Timing(config)
        self.machine = Machine.blank(config, events)
        self.biases = np.zeros(config.neurons, np.int32)
        self.known = np.zeros_like(self.machine.frozen)
        self.clamped = np.zeros_like(self.machine.frozen)
        self._scalars = self.machine.scalars[0]
        self._settings = protocol.registers(config, baked_neurons)
        self._limits = protocol.operand_limits(config)
        self._updates = protocol.updates(config)
        self._status = protocol.status_record(config)
        self._result = protocol.result_record(config)
        self.reset()

    def reset(self) -> None:
        self.registers = dict.fromkeys(Register, 0)
        self.registers |= {name: setting.reset for name, setting in self._settings.items()}
        self.built = self.cycles = self._scalars["trace_length"] = self._scalars["learned"] = 0
        self.error = self.continuing = False
        self._replies: dict[int, Reply] = {}  # by command word; they change only in a run

    def close(self) -> None:
        """The model holds nothing open."""

    @property
    def neurons(self) -> int:
        return self.registers[Register.LAST_NEURON] + 1

    def exchange(self, words: Words, replies: int) -> Words:
        if len(reply := self.answer(words)) != replies:
            raise CheckFailed(f"the core sent {len(reply)} words, not {replies}")
        return reply

    def answer(self, words: Words) -> Words:
        output: list[Any] = [np.zeros(0, np.uint32)]
        position = 0
        while position < len(words):
            word = words.item(position)
            position += 1
            if reply := self._replies.get(word):
                output.append(reply.words)
                continue
            command, payload = self.command(word), None
            while (action := advance(command, payload)) is not None:
                if isinstance(action, Receive):
                    payload = words[position : position + action.words]
                    position += action.words
                elif isinstance(action, Reply):
                    output.append(np.asarray(action.words, np.uint32))
        return np.concatenate(output)

    def legal(self, word: int) -> bool:
        opcode, operand = divmod(word, 1 << OPERAND_BITS)
        if opcode == Opcode.RUN:
            mode = Mode.unpack(operand)
            return mode.last_replica < self.config.replicas and mode.update in self._updates
        if opcode not in self._limits:
            return False
        return (limit := self._limits[opcode]) is None or operand <= limit

    def command(self, word: int) -> Command:
        opcode, operand = divmod(word, 1 << OPERAND_BITS)
        if not self.legal(word):
            self.error = True
        elif opcode in self._settings:
            self._set(Register(opcode), operand)
        elif opcode == Opcode.RUN:
            yield Work(self._run(Mode.unpack(operand)), running=True)
        elif opcode in protocol.VECTORS:
            yield from self._load_plane(opcode, operand)
        elif opcode >= Opcode.WEIGHTS:
            yield from self._load(opcode)
        else:
            yield self._report(opcode, operand)

    def _set(self, register: Register, operand: int) -> None:
        value = (self.registers[register] << OPERAND_BITS | operand) % (
            1 << self._settings[register].bits
        )
        # The generator would never leave zero.
        self.registers[register] = value | (register == Register.SEED) << 63
        if register in protocol.INVALIDATING:
            self._unbuild()

    def _unbuild(self) -> None:
        self.built, self.continuing, self._replies = 0, False, {}

    def _load(self, opcode: int) -> Command:
        config, size = self.config, self.neurons
        circuit = self.machine.circuit[:size]
        if opcode in protocol.INVALIDATING:
            self._unbuild()
        if opcode == Opcode.WEIGHTS:
            words = yield Receive(size * ceil_div(size, config.tile_lanes))
            rows = protocol.unpack_weights(config, words.reshape(size, -1), config.tile_lanes)
            self._store_weights(rows)
        elif opcode == Opcode.TRIANGLE:
            yield from self._load_triangle()
        elif opcode == Opcode.BIASES:
            words = yield Receive(size)
            self.biases[:size] = protocol.low_signed(words, config.bias_bits)
        elif opcode == Opcode.POTENTIALS:
            words = yield Receive(size)
            circuit["potential"], circuit["level"] = (
                protocol.low_signed(words, config.potential_bits),
                0,
            )
            self.continuing = False
        elif opcode == Opcode.CIRCUIT:
            circuit["leak"], circuit["drive"] = np.divmod((yield Receive(size)), 1 << RATE_BITS)

    def _load_plane(self, opcode: int, replica: int) -> Command:
        size, window, registers = self.neurons, self.config.window, self.registers
        windows = ceil_div(size, window)
        if registers[Register.INPUT_GAIN]:
            self._unbuild()
        if opcode == Opcode.RANDOM_CUE:
            yield Work(windows)
            cue = self.machine.cues[replica, : windows * window]
            state = draw_cue(cue, np.uint64(registers[Register.SEED]), window)
            registers[Register.SEED] = int(state)
        else:
            per_word = WORD_BITS // window
            words = yield Receive(ceil_div(size, WORD_BITS), per_word, (windows - 1) % per_word + 1)
            self._store_plane(opcode, replica, protocol.unpack_bits(words, windows * window))

    def _load_triangle(self) -> Command:
        """Each square is stored, and then its transpose on the other side of the diagonal."""
        side = self.config.tile_lanes
        bands = ceil_div(self.neurons, side)
        down, across = np.tril_indices(bands)
        words = yield Receive(len(down) * side, side, side, burst=side)
        squares = protocol.unpack_weights(self.config, words.reshape(-1, side), side)
        squares = squares.reshape(-1, side, side)
        matrix = np.empty((bands, side, bands, side), self.machine.weights.dtype)
        matrix[down, :, across] = squares
        matrix[across, :, down] = squares.swapaxes(1, 2)
        self._store_weights(matrix.reshape(bands * side, -1)[: self.neurons])

    def _store_weights(self, rows: Array) -> None:
        config, rows = self.config, rows[:, : self.config.neurons]
        np.maximum(rows, -config.weight_max, out=rows)
        if not config.self_feedback:
            np.fill_diagonal(rows, 0)
        self.machine.weights[: rows.shape[0], : rows.shape[1]] = rows

    def _store_plane(self, opcode: int, replica: int, bits: Array) -> None:
        if opcode == Opcode.CUE:
            self.machine.cues[replica, : len(bits)] = 2 * bits.view(np.int8) - 1
        else:
            (self.known if opcode == Opcode.KNOWN else self.clamped)[replica, : len(bits)] = bits

    def _refresh_offsets(self) -> None:
        machine = self.machine
        machine.offsets[:, : self.config.neurons] = self.biases
        if gain := self.registers[Register.INPUT_GAIN]:
            machine.offsets[:] += np.int32(gain) * self.known * machine.cues

    def _run(self, mode: Mode) -> int:
        config, timing, registers = self.config, self.timing, self.registers
        active, beats = mode.last_replica + 1, timing.beats(self.neurons)
        flowing = mode.update == Update.CONTINUOUS
        noisy = config.noise and mode.update in (Update.SEQUENTIAL, Update.RANDOM)
        learning = mode.update in protocol.LEARNING
        run = Run(
            neurons=self.neurons,
            active=active,
            built=self.built,
            load=int(not flowing and (not mode.resume or self.built < active or learning)),
            update=mode.update,
            tie=mode.tie,
            metropolis=mode.metropolis,
            trace_sweeps=mode.trace_sweeps,
            sweep_limit=registers[Register.SWEEP_LIMIT],
            hot_sweeps=registers[Register.HOT_SWEEPS] * (noisy or flowing),
            block=registers[Register.BLOCK_LAST] + 1,
            cooling=registers[Register.COOLING],
            trace_skip=registers[Register.TRACE_SKIP],
            margin=registers[Register.MARGIN],
            rate=registers[Register.RATE],
            narrowing=registers[Register.NARROWING],
            tolerance=registers[Register.TOLERANCE],
            fresh=int(not (mode.resume and self.continuing)),
            levels=config.levels,
            field_bits=config.field_bits,
            potential_bits=config.potential_bits,
            window=config.window,
            ring=int(config.shifts_sums),
            weight_max=config.weight_max,
            sweep_bits=config.sweep_bits,
            neuron_bits=index_bits(config.neurons),
            fresh_samples=timing.fresh_samples,
            pace=max(beats, timing.noise_refill * mode.independent * config.noise),
            lag=beats - 1,
            encoder=timing.encoder,
            field=timing.field,
            want=timing.want,
            choice=timing.choice,
            decided=timing.decided,
            loop=timing.loop,
            integrated=timing.integrated,
            settled=timing.settled,
        )
        self._refresh_offsets()
        self.machine.frozen[:] = self.clamped if mode.clamp else False
        for register, name in SELF_UPDATING.items():
            self._scalars[name] = registers[register]
        self.cycles = execute_run(self.machine, run)
        for register, name in SELF_UPDATING.items():
            registers[register] = int(self._scalars[name])
        self.built = 0 if learning or flowing else max(self.built, active)
        self.continuing, self._replies = flowing, {}
        return self.cycles

    def _report(self, opcode: int, operand: int) -> Reply:
        """Every word is fetched through the pipeline: a look, or one for each window it holds."""
        if (word := protocol.command(opcode, operand)) not in self._replies:
            look = self.timing.settled + self.timing.beats(self.neurons) + 1
            if opcode not in OUTCOMES:
                return Reply(self._values(opcode, operand), look, look)
            self._replies.update(enumerate(self._outcomes(opcode, look), word - operand))
        return self._replies[word]

    def _outcomes(self, opcode: int, look: int) -> list[Reply]:
        """Every replica's reply at once, since a short read takes less time than packing one."""
        machine, size, window = self.machine, self.neurons, self.config.window
        if opcode == Opcode.READ_RESULT:
            columns = self._result.pack(**{n: machine.replicas[n] for n in self._result.bits})
            return [Reply(words, look, look) for words in np.array(columns, np.uint32).T]
        current = (opcode == Opcode.READ_STATE) | (machine.replicas["at_best"] > 0)
        states = np.where(current[:, None], machine.states, machine.best_states)[:, :size]
        per_word = WORD_BITS // window
        final = (ceil_div(size, window) - 1) % per_word + 1
        return [Reply(row, look * per_word, look * final) for row in protocol.pack_bits(states > 0)]

    def _values(self, opcode: int, operand: int) -> Any:
        config, machine, size = self.config, self.machine, self.neurons
        if opcode == Opcode.IDENTIFY:
            return protocol.identity(config)
        if opcode == Opcode.READ_STATUS:
            error, self.error = self.error, False
            counts = {name: self._scalars[name] for name in ("trace_length", "learned")}
            return self._status.pack(error=error, cycles=self.cycles, **counts)
        if opcode == Opcode.READ_TRACE:
            record, entries = protocol.trace_record(config), machine.trace[: operand + 1].tolist()
            return [word for n, e in entries for word in record.pack(neuron=n, energy=e)]
        if opcode == Opcode.READ_FIELDS:
            self._refresh_offsets()
            return (machine.sums[operand] + machine.offsets[operand])[:size].astype(np.uint32)
        if opcode == Opcode.READ_POTENTIALS:
            circuit = machine.circuit[:size]
            words = circuit["level"] << LEVEL_SHIFT | circuit["potential"] % (1 << LEVEL_SHIFT)
            return words.astype(np.uint32)
        self._unbuild()  # the weights come back through replica 0's accumulators
        lanes = config.readback_lanes
        rows = machine.weights[:size, : ceil_div(size, lanes) * lanes]
        return protocol.pack_weights(config, rows, lanes).ravel()


def advance(command: Command, payload: Words | None) -> Action | None:
    """The command's next action, given the payload that its last one asked for."""
    try:
        return command.send(payload)
    except StopIteration:
        return None

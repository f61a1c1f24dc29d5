"""A connection to one core: what it holds, what it has cost, and how programs reach it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield_fpga import protocol
from hopfield_fpga.core.config import TEMPERATURE_FRACTION_BITS, CoreConfig
from hopfield_fpga.core.network import Network, Quantised, as_spins, quantise, real_array
from hopfield_fpga.host.backends import connect
from hopfield_fpga.host.results import Cost
from hopfield_fpga.link.frames import wire_bytes
from hopfield_fpga.protocol import Integers, Opcode, Words
from hopfield_fpga.protocol.program import Program
from hopfield_fpga.support.errors import CheckFailed, InputError, whole_number
from hopfield_fpga.support.progress import progress_bar

Replies = dict[Opcode, Words]

# Neuron updates in one exchange: enough to hide a round trip, few enough to show progress.
EXCHANGE_TRIALS = 1_000_000


class Driver:
    """The model, the RTL and a board all get the same command words from here."""

    def __init__(
        self, config: CoreConfig | None = None, backend: str | None = None, port: str | None = None
    ) -> None:
        self._transport = connect(config, backend, port)
        self.config = self._transport.config
        self.cost = Cost(0, 0, self.config.clock_mhz)  # everything since the device was opened
        self._network: Quantised | None = None
        self._diagonal_loaded = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    @property
    def network(self) -> Quantised:
        if self._network is None:
            raise InputError("no network is loaded: call load() first")
        return self._network

    def load(self, network: Network | ArrayLike, scale: float | None = None) -> Quantised:
        """Quantises a network (or a weight matrix), loads it, and says what was lost."""
        self._write(self.adopt(network, scale), diagonal=True)
        return self.network

    def adopt(self, network: Network | ArrayLike, scale: float | None = None) -> Quantised:
        """Takes it that the core holds this network already, as a baked bitstream does."""
        network = network if isinstance(network, Network) else Network(network)
        self._network, self._diagonal_loaded = quantise(network, self.config, scale), True
        return self._network

    def read_weights(self) -> Integers:
        """The integers in the weight RAM."""
        self.require("readback")
        self._use_diagonal(True)
        program = self.program()
        program.read(Opcode.READ_WEIGHTS)
        words = self.execute(program)[Opcode.READ_WEIGHTS].reshape(program.neurons, -1)
        weights = protocol.unpack_weights(self.config, words, self.config.readback_lanes)
        if self.config.weight_bits == 1:
            np.fill_diagonal(weights, 0)
        return weights[:, : program.neurons].astype(np.int64)

    def require(self, feature: str) -> None:
        if not getattr(self.config, feature):
            raise InputError(f"this job needs a core built with {feature}, and this one is not")

    def program(self, seed: int = 0, **settings: int) -> Program:
        """The start of a job, after which nothing depends on the jobs before it."""
        whole_number("seed", seed, 0, 2**64 - 1)
        state = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
        program = Program(self.config, self.network.neurons)
        defaults = {"input_gain": 0, "hot_sweeps": 0, "trace_skip": 0}
        program.set(last_neuron=program.neurons - 1, seed=state, **defaults | settings)
        return program

    def execute(self, program: Program) -> Replies:
        words = program.words
        try:
            reply = self._transport.exchange(words, program.replies)
        except KeyboardInterrupt:
            self._transport.reset()
            raise
        replies = program.sort(reply)
        cycles = 0
        if Opcode.READ_STATUS in replies:
            status = self._status(replies)
            if status["error"].any():
                raise CheckFailed("the core refused a command")
            cycles = int(status["cycles"].sum())
        link_bytes = wire_bytes(self.config, words, program.replies)
        self.cost = replace(
            self.cost,
            cycles=self.cost.cycles + cycles,
            link_bytes=self.cost.link_bytes + link_bytes,
        )
        return replies

    def batches(
        self,
        count: int,
        width: int,
        trials: int,
        add_batch: Callable[[Program, range], None],
        unit: str,
        seed: int,
        settings: dict[str, int],
    ) -> Iterator[Replies]:
        """Runs `count` rows of about `trials` updates each, `width` at a time."""
        per_exchange = width * max(1, EXCHANGE_TRIALS // (width * trials))
        program = self.program(seed, **settings)
        with progress_bar(count, unit) as bar:
            for start in range(0, count, per_exchange):
                rows = range(count)[start : start + per_exchange]
                for first in range(0, len(rows), width):
                    add_batch(program, rows[first : first + width])
                yield self.execute(program)
                bar.update(len(rows))
                program = Program(self.config, program.neurons)

    def temperature_code(self, temperature: float) -> int:
        """The value of the TEMPERATURE register for a temperature in the network's units."""
        config = self.config
        unit = self.network.scale * 2 ** (TEMPERATURE_FRACTION_BITS + config.sweep_bits)
        highest = (2 ** (config.temperature_bits + config.sweep_bits) - 1) / unit
        if not 0 <= real_array("temperature", temperature) <= highest:
            raise InputError(f"a temperature must be from 0 to {highest:.4g}, not {temperature:g}")
        return int(temperature * unit)

    def mask(self, name: str, mask: ArrayLike, count: int) -> Words:
        self.require("inputs")
        rows = as_spins(name, mask, self.network.neurons)
        if len(rows) not in (1, count):
            raise InputError(f"{name} must have one row or {count}, not {len(rows)}")
        return protocol.pack_bits(rows > 0)

    def _write(self, network: Quantised, diagonal: bool) -> None:
        weights = network.weights
        if not diagonal:
            weights = weights - np.diag(weights.diagonal())
        program = Program(self.config, network.neurons)
        program.load(weights, network.biases)
        self._network = None  # an interrupted load leaves no usable network
        self.execute(program)
        self._network, self._diagonal_loaded = network, diagonal

    def _use_diagonal(self, wanted: bool) -> None:
        """Under noise a neuron's own weight takes no part, so it is left out of the RAM."""
        if wanted != self._diagonal_loaded and self.network.weights.diagonal().any():
            self._write(self.network, wanted)

    def _energies(self, doubled: Integers) -> Any:
        left_out = 0 if self._diagonal_loaded else int(self.network.weights.trace())
        return (doubled - left_out) / (2 * self.network.scale)

    def _status(self, replies: Replies) -> dict[str, Integers]:
        return protocol.status_record(self.config).unpack(replies[Opcode.READ_STATUS])

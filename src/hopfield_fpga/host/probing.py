"""Finding out whether a core holds a given network."""

from collections.abc import Callable

import numpy as np

from hopfield_fpga import protocol
from hopfield_fpga.core.config import WORD_BITS, CoreConfig
from hopfield_fpga.core.network import Quantised
from hopfield_fpga.protocol import Integers, Mode, Opcode, Words
from hopfield_fpga.protocol.program import Program

PROBES = 64

Exchange = Callable[[Program], dict[Opcode, Words]]


def holds(config: CoreConfig, exchange: Exchange, network: Quantised) -> bool:
    """Certain on a core with readback. On another, a difference that few cues show may pass."""
    check = _reads_back if config.readback else _behaves_alike
    return check(config, exchange, network)


def weights_read(program: Program, reply: Words) -> Integers:
    """The matrix in the reply to READ_WEIGHTS."""
    config, size = program.config, program.neurons
    weights = protocol.unpack_weights(config, reply.reshape(size, -1), config.readback_lanes)
    if config.weight_bits == 1:
        np.fill_diagonal(weights, 0)
    return weights[:, :size].astype(np.int64)


def _reads_back(config: CoreConfig, exchange: Exchange, network: Quantised) -> bool:
    """The biases cannot be read, but they are what the weights leave unexplained in the fields."""
    program = _sweeps(config, np.ones((1, network.neurons), np.int64))
    program.read(Opcode.READ_FIELDS)
    program.read(Opcode.READ_WEIGHTS)
    replies = exchange(program)
    weights = weights_read(program, replies[Opcode.READ_WEIGHTS])
    biases = replies[Opcode.READ_FIELDS].view(np.int32)[0] - weights @ _states(program, replies)[0]
    return np.array_equal(weights, network.weights) and np.array_equal(biases, network.biases)


def _behaves_alike(config: CoreConfig, exchange: Exchange, network: Quantised) -> bool:
    """One sweep from each of some random cues must give this network's states and energies.

    Some cues cover only the first neurons, so that errors in different rows cannot cancel.
    """
    size, weights = network.neurons, network.weights.astype(np.float64)
    lengths = np.array([*range(1, size), *[size] * PROBES])
    cues = np.random.default_rng(0).choice([-1, 1], (len(lengths), size))
    cues *= np.arange(size) < lengths[:, None]
    states, reported = np.zeros_like(cues), np.zeros_like(lengths)
    for start in range(0, size, WORD_BITS):  # the states in one program have as many words each
        rows = (start < lengths) & (lengths <= start + WORD_BITS)
        program = _sweeps(config, cues[rows, : start + WORD_BITS])
        replies = exchange(program)
        states[rows, : program.neurons] = _states(program, replies)
        results = protocol.result_record(config).unpack(replies[Opcode.READ_RESULT])
        reported[rows] = results["energy"]
    states *= cues != 0
    # When it was updated, a neuron saw the new states before it, and the cue from itself on.
    fields = states @ np.triu(weights, 1) + cues @ np.tril(weights) + network.biases
    followed_fields = np.array_equal(states, np.where(cues * fields < 0, -cues, cues))
    doubled_energies = -(states * (states @ weights + 2 * network.biases)).sum(axis=1)
    return followed_fields and np.array_equal(reported, doubled_energies)


def _sweeps(config: CoreConfig, cues: Integers) -> Program:
    """One sweep from each cue, on as many neurons as it has before its zeros."""
    program = Program(config, cues.shape[1])
    program.set(sweep_limit=1, input_gain=0, hot_sweeps=0)
    for cue in cues:
        program.set(last_neuron=int(np.count_nonzero(cue)) - 1)
        program.send(Opcode.CUE, payload=protocol.pack_bits(cue > 0))
        program.run(Mode())
        for opcode in (Opcode.READ_STATUS, Opcode.READ_RESULT, Opcode.READ_STATE):
            program.read(opcode)
    return program


def _states(program: Program, replies: dict[Opcode, Words]) -> Integers:
    return np.where(protocol.unpack_bits(replies[Opcode.READ_STATE], program.neurons), 1, -1)

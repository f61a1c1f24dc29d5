"""Flashed boards and exported cores speak these words, so they are written out here in full."""

from dataclasses import replace

import numpy as np
import pytest

from hopfield_fpga import CoreConfig, protocol
from hopfield_fpga.protocol import Mode, Opcode, Register, Status, Tie, Update
from hopfield_fpga.protocol.program import Program

UNUSUAL = CoreConfig(
    neurons=2048,
    weight_bits=13,
    fractional_bits=5,
    bias_bits=21,
    lanes=96,
    replicas=33,
    window=8,
    sweep_bits=17,
    trace_depth=65536,
    output_bits=5,
    weight_load="triangle",
)
WIDEST = CoreConfig(window=64, pipeline="deep", annealer=True, two_flips=True)


def text(words):
    return " ".join(f"{int(word):08x}" for word in words)


def numbered(first, names):
    return {name: first + place for place, name in enumerate(names.split())}


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (CoreConfig(), "48460001 02804040 01480082 0007f008"),
        (UNUSUAL, "48460001 054ad800 01121083 0127f600"),
        (WIDEST, "48460001 02804040 01400082 0627f008"),  # a window of 64 is written as 0
    ],
)
def test_the_reply_to_identify(config, words):
    assert text(protocol.identity(config)) == words
    assert protocol.identified([int(word, 16) for word in words.split()]) == config


@pytest.mark.parametrize(
    ("key", "value", "bit"),
    [
        ("parallel", False, 13),
        ("random_order", False, 14),
        ("noise", False, 15),
        ("inputs", False, 16),
        ("self_feedback", False, 17),
        ("readback", False, 18),
        ("learning", True, 19),
        ("continuous", True, 20),
        ("pipeline", "deep", 21),
        ("weight_memory", "spram", 22),
        ("field_memory", "registers", 23),
        ("weight_load", "triangle", 24),
    ],
)
def test_each_features_bit_in_its_last_word(key, value, bit):
    usual, changed = CoreConfig(), replace(CoreConfig(), **{key: value})
    assert protocol.identity(usual)[3] ^ protocol.identity(changed)[3] == 1 << bit


def test_the_annealers_bits_follow_them():
    plain = CoreConfig(pipeline="deep")
    cores = plain, replace(plain, annealer=True), replace(plain, annealer=True, two_flips=True)
    assert [protocol.identity(core)[3] >> 25 for core in cores] == [0b00, 0b01, 0b11]


def test_identify_holds_every_parameter_that_shapes_a_core():
    compared = {name for name, field in CoreConfig.__dataclass_fields__.items() if field.compare}
    assert set(protocol.IDENTITY_BITS) == compared


def test_the_numbers_of_commands_and_of_their_choices():
    assert Opcode.__members__ == numbered(
        0x01,
        "IDENTIFY READ_STATUS READ_RESULT READ_STATE READ_BEST READ_FIELDS READ_WEIGHTS "
        "READ_TRACE READ_POTENTIALS",
    ) | numbered(
        0x10, "WEIGHTS BIASES CUE RANDOM_CUE KNOWN CLAMP POTENTIALS CIRCUIT RUN TRIANGLE SCALE"
    )
    assert Register.__members__ == numbered(
        0x20,
        "LAST_NEURON SWEEP_LIMIT BLOCK_LAST INPUT_GAIN HOT_SWEEPS TEMPERATURE COOLING SEED "
        "TRACE_SKIP MARGIN RATE SPREAD NARROWING TOLERANCE INERTIA EASING TOGETHER CLONE_PERIOD",
    )
    updates = "SEQUENTIAL RANDOM BLOCKS CONTINUOUS HEBB ERROR_DRIVEN ERASE ANNEAL"
    assert Update.__members__ == numbered(0, updates)
    assert Tie.__members__ == numbered(0, "HOLD UP DOWN")
    assert Status.__members__ == numbered(0, "LIMIT STABLE TWO_CYCLE")


def test_the_lowest_bit_of_each_field_of_a_mode():
    lowest = {name: Mode(**{name: 1}).pack().bit_length() - 1 for name in Mode._fields}
    flags = numbered(11, "resume clamp metropolis independent trace_sweeps")
    assert lowest == {"last_replica": 0, "update": 6, "tie": 9, **flags}


def test_a_small_job_word_by_word():
    program = Program(CoreConfig(), 2)
    program.load([[0, -3], [-3, 1]], np.array([5, -1]))
    program.set(seed=0x0123456789ABCDEF)
    program.send_vectors(range(1), {Opcode.CUE: protocol.pack_bits([False, True])})
    program.run(Mode(update=Update.BLOCKS))
    assert text(program.words) == (
        "20000001 10000000 000000d0 0000001d 11000000 00000005 ffffffff "
        "27000123 27456789 27abcdef 12000000 00000002 18000080"
    )


def test_the_widest_window_has_a_seed_of_128_bits():
    program = Program(WIDEST, 2)
    program.set(seed=0xFEDCBA9876543210_0123456789ABCDEF)
    assert text(program.words) == "270000fe 27dcba98 27765432 27100123 27456789 27abcdef"


def test_the_words_of_each_record():
    config = CoreConfig(learning=True)
    status = protocol.status_record(config).pack(
        error=1, cycles=2**32 + 2, trace_length=3, learned=0
    )
    assert status == [1, 2, 1, 3, 0]
    result = protocol.result_record(config).pack(
        status=1, sweeps=2, flips=3, energy=-4, best_energy=5
    )
    assert result == [1, 2, 3, 0xFFFFFFFC, 5]
    assert protocol.trace_record(config).pack(neuron=1, energy=2) == [1, 2]

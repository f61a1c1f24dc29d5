import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopfield_fpga import CoreConfig, verify
from hopfield_fpga.core.config import FEATURES


@st.composite
def cores(draw):
    neurons, bits = draw(st.integers(2, 40)), draw(st.integers(1, 16))
    features = {name: draw(st.booleans()) for name in FEATURES}
    if bits == 1:
        features |= {"learning": False, "self_feedback": False}
    replicas = draw(st.sampled_from([1, 1, 2, 5, 17]))
    wishes = {
        "window": draw(st.sampled_from([1, 2, 4, 8, 32])),
        "field_memory": draw(st.sampled_from(["ram", "registers"])),
    }
    return CoreConfig.from_settings(
        wishes,
        neurons=neurons,
        weight_bits=bits,
        bias_bits=draw(st.integers(2, 24)),
        lanes=draw(st.integers(max(1, neurons // 6), neurons)),
        replicas=replicas,
        sweep_bits=draw(st.integers(4, 24)),
        trace_depth=draw(st.integers(0, 20)),
        output_bits=draw(st.integers(2, 6)),
        pipeline=draw(st.sampled_from(["short", "deep"])),
        weight_load=draw(st.sampled_from(["full", "triangle"])),
        **features,
    )


@pytest.mark.slow
@settings(max_examples=20)
@given(config=cores(), seed=st.integers(0, 2**32))
def test_any_core_matches_the_model(config, seed, tmp_path_factory):
    waveform = tmp_path_factory.mktemp("bench") / "mismatch.vcd"
    assert verify(config, seed=seed, waveform=waveform).mismatch is None

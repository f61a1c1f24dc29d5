import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopfield_fpga import CoreConfig, InputError, protocol
from hopfield_fpga.core.config import presets

ANNEALER = {"replicas": 2, "annealer": True}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"neurons": 1}, "neurons must be a whole number from 2 to 2,048"),
        ({"neurons": 2049}, "neurons must be"),
        ({"neurons": "many"}, "neurons must be"),
        ({"weight_bits": 17}, "weight_bits must be"),
        ({"replicas": True}, "replicas must be"),
        ({"neurons": 8, "lanes": 9}, "lanes .9. cannot exceed neurons"),
        ({"lanes": 12, "window": 8}, "window must be a power of two, at most 4"),
        ({"weight_bits": 1, "learning": True}, "at least 2 weight bits"),
        ({"replicas": 2, "field_memory": "registers"}, "one replica"),
        ({"window": 64}, "more than 32 needs the annealer"),
        ({"annealer": True}, "the annealer needs .*the deep pipeline"),
        (ANNEALER | {"noise": False}, "the annealer needs noise"),
        (ANNEALER | {"lanes": 32}, "a lane for each neuron"),
        (ANNEALER | {"learning": True}, "no learning"),
        (ANNEALER | {"neurons": 32, "window": 64}, "at most 32"),
        ({"two_flips": True}, "two_flips needs the annealer"),
        (ANNEALER | {"two_flips": True, "weight_bits": 1}, "at least 2 weight bits"),
        (ANNEALER | {"two_flips": True, "weight_memory": "spram"}, "block RAM"),
        ({"noise": "yes"}, "true or false"),
        ({"clock_mhz": float("nan")}, "positive number"),
    ],
)
def test_an_impossible_core_is_refused_with_its_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        CoreConfig(**settings)


@pytest.mark.parametrize("name", presets())
def test_a_preset_survives_toml_and_the_identity_reply(name, tmp_path):
    config = CoreConfig.preset(name)
    (tmp_path / "core.toml").write_text(config.to_toml())
    assert CoreConfig.from_toml(tmp_path / "core.toml") == config
    assert protocol.identified(protocol.identity(config)) == config


def test_a_file_may_start_from_a_preset_and_be_saved_on_windows(tmp_path):
    path = tmp_path / "core.toml"
    path.write_bytes(b'\xef\xbb\xbf# mine\r\nPreset = "ULX3S-25F"\r\n\r\nNEURONS = 100\r\n')
    assert CoreConfig.from_toml(path, replicas=2) == CoreConfig(
        100, replicas=2, window=16, weight_load="triangle"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"neurons = 8\nnerons = 9", "unknown key 'nerons'"),
        (b"neurons = 8\nlanes: 4", "line 2"),
        (b"neurons = 8\nlanes = 16", "cannot exceed"),
        (b"preset = 'default'\nlanes = 12\nwindow = 8", "window must be"),
        (b"[core]\nneurons = 8", "unknown key 'core'"),
        (b"", "sets nothing"),
        (b"\xff\xfe", "decode"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(text, cause, tmp_path):
    (tmp_path / "core.toml").write_bytes(text)
    with pytest.raises(InputError, match=f"core.toml: .*{cause}"):
        CoreConfig.from_toml(tmp_path / "core.toml")


def test_an_override_drops_only_a_geometry_that_no_longer_fits():
    assert CoreConfig.preset("icebreaker", neurons=256).lanes == 64
    assert CoreConfig.preset("icebreaker", neurons=20).lanes == 20
    assert CoreConfig.preset("icebreaker", replicas=2).lanes == 64
    assert CoreConfig.preset("icebreaker", lanes=2).field_memory == "registers"


@pytest.mark.parametrize(
    ("change", "key", "value"),
    [
        ({"lanes": 6}, "window", 2),
        ({"window": 32, "neurons": 32}, "lanes", 32),
        ({"replicas": 2}, "field_memory", "ram"),
        ({"weight_bits": 1}, "self_feedback", False),
    ],
)
def test_a_setting_that_a_change_makes_impossible_takes_its_default(change, key, value):
    start = {"lanes": 16, "window": 8, "field_memory": "registers", "self_feedback": True}
    expected = CoreConfig(**start | change | {key: value})
    assert CoreConfig.from_settings(start, **change) == expected


@pytest.mark.parametrize(
    ("change", "annealer", "two_flips", "window"),
    [
        ({"neurons": 100}, True, True, 64),
        ({"neurons": 32}, True, True, 32),
        ({"weight_bits": 1}, True, False, 64),
        ({"lanes": 128}, False, False, 32),
        ({"learning": True}, False, False, 32),
        ({"annealer": False}, False, False, 32),
        ({"neurons": 64, "replicas": 1}, False, False, 32),  # whose pipeline is short
    ],
)
def test_the_annealer_gives_way_and_takes_what_needs_it_along(change, annealer, two_flips, window):
    start = ANNEALER | {"neurons": 256, "window": 64, "two_flips": True}
    config = CoreConfig.from_settings(start, **change)
    assert (config.annealer, config.two_flips, config.window) == (annealer, two_flips, window)


def test_a_change_does_not_excuse_a_misspelt_setting():
    with pytest.raises(InputError, match="field_memory must be one of"):
        CoreConfig.from_settings({"field_memory": "regsiters"}, neurons=8)


@given(st.integers(2, 2048), st.integers(1, 16), st.integers(2, 24), st.booleans())
def test_no_width_can_overflow(neurons, weight_bits, bias_bits, continuous):
    config = CoreConfig(neurons, weight_bits, bias_bits=bias_bits, continuous=continuous)
    output = 7 if continuous else 1
    pull = neurons * output * max(1, 2 ** (weight_bits - 1) - 1)
    offset = 2**bias_bits  # the lowest bias and the largest input
    assert pull < 2 ** (config.sum_bits - 1)
    assert pull + offset < 2 ** (config.field_bits - 1)
    assert neurons * output * (pull + 2 * offset) < 2 ** (config.energy_bits - 1)

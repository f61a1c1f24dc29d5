import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopfield_fpga import InputError, Memory, Network, letters, load_memory, save_memory, train

VERSION_1 = Path(__file__).parent / "data" / "version-1.net"


def rewritten(path, **changes):
    with np.load(VERSION_1) as archive:
        parts = dict(archive)
    header = json.loads(parts["header"].tobytes())
    for name, value in changes.items():
        (parts if name in parts else header)[name] = value
    parts["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with path.open("wb") as file:
        np.savez(file, **parts)
    return path


def test_a_version_1_file_opens():
    memory = load_memory(VERSION_1)
    pattern = [1, 1, 1, -1]
    assert (memory.network.weights == np.outer(pattern, pattern) - np.eye(4)).all()
    assert memory.patterns.tolist() == [pattern]
    assert (memory.shape, memory.weight_bits, memory.rule) == ((2, 2), 2, "hebb")
    assert memory.labels == ("corner",)


@pytest.mark.parametrize("rule", ["margin", "projection"])
def test_round_trip(tmp_path, rule):
    memory = train(letters("ABC"), rule)
    save_memory(tmp_path / "any name", memory)
    back = load_memory(tmp_path / "any name")
    assert (back.network.weights == memory.network.weights).all()
    assert (back.patterns == memory.patterns).all()
    assert (back.shape, back.labels, back.rule) == ((8, 8), ("A", "B", "C"), rule)


def test_a_plain_network_keeps_its_biases_and_gets_the_bits_it_needs(tmp_path):
    save_memory(tmp_path / "n", Network([[0, -4.5], [-4.5, 1]], [0.5, 100]))
    back = load_memory(tmp_path / "n")
    assert back.network.biases.tolist() == [0.5, 100]
    assert (back.patterns.shape, back.weight_bits) == ((0, 2), 5)
    assert Memory.of(Network([[1, np.pi], [np.pi, np.e]])).weight_bits == 16


def test_another_kind_of_file_is_not_overwritten(tmp_path):
    (path := tmp_path / "a.txt").write_text("#.\n.#\n")
    with pytest.raises(InputError, match="left alone"):
        save_memory(path, load_memory(VERSION_1))
    assert path.read_text() == "#.\n.#\n"


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def fill_disk(file, **_):
        file.write(b"PK")
        raise OSError("full")

    (path := tmp_path / "n").write_bytes(VERSION_1.read_bytes())
    monkeypatch.setattr(np, "savez_compressed", fill_disk)
    with pytest.raises(OSError, match="full"):
        save_memory(path, Network(np.eye(2)))
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == VERSION_1.read_bytes()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"format": "other"}, "not a network file"),
        ({"shape": [3, 3]}, "do not match"),
        ({"weights": np.triu(np.ones((4, 4)))}, "symmetric"),
        ({"weights": np.array([{}], object)}, "allow_pickle=False"),
    ],
)
def test_refusals(tmp_path, changes, cause):
    with pytest.raises(InputError, match=f"bad.net: .*{cause}"):
        load_memory(rewritten(tmp_path / "bad.net", **changes))


def test_a_header_that_claims_a_billion_neurons(tmp_path):
    claim = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 10**9)}
    np.lib.format.write_array_header_1_0(claim, header)
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(tmp_path / "n", "w") as new:
        new.writestr("header.npy", old.read("header.npy"))
        new.writestr("weights.npy", claim.getvalue())
    with pytest.raises(InputError, match="damaged"):
        load_memory(tmp_path / "n")


@given(st.integers(0, 600), st.binary(max_size=4), st.integers(0, 4))
def test_damage_is_refused_or_harmless(tmp_path_factory, at, inserted, removed):
    content = VERSION_1.read_bytes()
    path = tmp_path_factory.getbasetemp() / "damaged.net"
    path.write_bytes(content[:at] + inserted + content[at + removed :])
    try:
        weights = load_memory(path).network.weights
    except InputError as error:
        assert "damaged.net" in str(error)
    else:
        assert (weights == load_memory(VERSION_1).network.weights).all()

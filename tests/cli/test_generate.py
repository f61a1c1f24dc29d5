from pathlib import Path

import numpy as np
import pytest

from hopfield_fpga import Network, save_memory
from hopfield_fpga.export.block import read_block

TINY = ("--preset", "icestick", "--neurons", 4, "--lanes", 2)


@pytest.fixture
def network(tmp_path):
    save_memory(tmp_path / "three.net", Network(np.eye(3) - 1))
    return tmp_path / "three.net"


@pytest.fixture
def verify(hopfield, tmp_path):
    quick = ("--simulator", "icarus", "--cycles", 0, "--waveform", tmp_path / "mismatch.vcd")
    return lambda *args, **status: hopfield("verify", *quick, "--verilog", *args, **status)


def test_with_no_core_named_it_fits_the_network(hopfield, network, tmp_path):
    files = hopfield("generate", "-o", tmp_path / "ip", "--network", network)["files"]
    assert sorted(map(Path, files)) == sorted((tmp_path / "ip").iterdir())
    block, _ = read_block(tmp_path / "ip" / "hopfield.v")
    assert (block.config.neurons, block.config.weight_bits, block.baked_neurons) == (3, 2, 3)


def test_verify_needs_only_the_file(hopfield, verify, network, tmp_path):
    options = ("--name", "Mine", "--bus", "wishbone", "--network", network)
    design = Path(hopfield("generate", "-o", tmp_path, *TINY, *options)["files"][0])
    assert verify(design)["mismatches"] == 0
    assert verify(design, "--weight-bits", 3, status=1)["mismatches"] == 1

    # The bench does not see the bridge, and this copy has no testbench beside it.
    copy = tmp_path / "elsewhere" / "copy.v"
    copy.parent.mkdir()
    copy.write_text(design.read_text().replace("wb_cyc_i & wb_stb_i", "wb_cyc_i | wb_stb_i"))
    assert verify(copy, status=1)["first_mismatch"].startswith("FAIL")

    copy.write_text(design.read_text().replace("endmodule", "", 1))
    assert "failed to build" in verify(copy, status=1)
    assert "is missing" in verify(tmp_path / "hopfield_tb.v", status=2)
    copy.write_text(design.read_text().replace("Mine", "$(date)"))
    assert "copy.v: the name" in verify(copy, status=2)


@pytest.mark.parametrize("content", [b"", b"module hopfield; endmodule", bytes(range(256))])
def test_a_file_that_is_not_ours_is_bad_input(content, verify, tmp_path):
    (tmp_path / "other.v").write_bytes(content)
    assert "other.v: not written by" in verify(tmp_path / "other.v", status=2)


def test_bad_input_writes_nothing(hopfield, network, tmp_path):
    def refusal(*options):
        return hopfield("generate", "-o", tmp_path / "ip", *options, status=2)

    assert "the core only 2" in refusal("--network", network, "--neurons", 2)
    assert "SPRAM" in refusal("--network", network, "--preset", "icebreaker-512")
    assert "keyword" in refusal("--name", "module")
    assert not (tmp_path / "ip").exists()
    assert "not a folder" in hopfield("generate", "-o", network, status=2)

import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from amaranth import Cat, Module, Signal
from amaranth.back import rtlil

from hopfield_fpga import Network
from hopfield_fpga.boards.build import PREPARE
from hopfield_fpga.boards.toolchain import run_tool
from hopfield_fpga.hw.lib.logic import Table, fanout_copy
from hopfield_fpga.memory.store import save_memory

ICE40_PREAMBLE = bytes.fromhex("7eaa997e")
STAGES = ["yosys", "nextpnr-ice40", "icepack"]


def build_in_a_process(options):
    command = [sys.executable, "-m", "hopfield_fpga", "build", *options, "--seed", "2"]
    return subprocess.run(command, capture_output=True).returncode


def test_a_real_bitstream_with_a_pll(hopfield, tiny, tmp_path):
    output = tmp_path / "a b" / "core.bin"
    built = hopfield("build", *tiny, "--board", "icebreaker", "--clock-mhz", 25, "-o", output)
    assert ICE40_PREAMBLE in output.read_bytes()[:64]
    assert built["fmax_mhz"] >= built["clock_mhz"] == 24.75  # 12 MHz x 66 / 32
    assert built["utilization"]["block_rams"]["used"] > 0
    # nextpnr works the clock out for itself from the PLL's dividers.
    report = json.loads(Path(built["logs"], "report.json").read_text())
    assert [clock["constraint"] for clock in report["fmax"].values()] == [
        pytest.approx(24.75, 1e-3)
    ]


def test_the_script_keeps_copies_and_adds_no_collision_logic(tmp_path):
    m, source, address, word = Module(), Signal(), Signal(16), Signal(16)
    copies, fetched = Signal(3), Signal(16)
    table = Table(m, "table", 16, 256)
    table.write(address[:8], word, source)
    m.d.comb += copies.eq(Cat(fanout_copy(m, source, "copy", keep=True) for _ in range(3)))
    m.d.comb += fetched.eq(table.read(address[8:]))
    (tmp_path / "top.il").write_text(
        rtlil.convert(m, ports=[source, address, word, copies, fetched])
    )
    script = f"read_rtlil top.il; {PREPARE}; synth_ice40; select -assert-count 3 t:SB_DFF*"
    assert "ERROR" not in run_tool(["yosys", "-p", script], tmp_path).read_text()


def test_a_miss_writes_no_bitstream_and_the_next_seed_is_tried(hopfield, mock_tools, tiny):
    message = hopfield("build", *tiny, "--seed", 1, status=1)
    assert "11.50 MHz, not 12" in message
    assert not list(Path().rglob("*.bin"))
    assert Path(message.split(" are in ")[1].strip(")\n"), "report.json").exists()
    assert hopfield("build", *tiny)["seed"] == 2
    assert Path("build/icestick.bin").read_text() == "whole"
    assert mock_tools() == ["yosys", "nextpnr-ice40", "nextpnr-ice40", "icepack"]


def test_a_large_core_is_placed_once_though_it_misses(hopfield, mock_tools, tiny, monkeypatch):
    monkeypatch.setattr("hopfield_fpga.boards.build.SLOW_TO_PLACE", 1)
    message = hopfield("build", *tiny, "--board", "ulx3s-12f", "--seed", 1, status=1)
    assert "11.50 MHz" in message
    assert mock_tools() == ["yosys", "nextpnr-ecp5", "router", "router", "router"]


def test_the_cache_follows_the_content(hopfield, mock_tools, tiny):
    for name, weight in (("a", 1), ("same", 1), ("b", -1)):
        save_memory(name, Network([[0, weight], [weight, 0]]))
        hopfield("build", *tiny, "--seed", 2, "--network", name)
    assert mock_tools() == 2 * STAGES


@pytest.mark.parametrize(
    ("fault", "message"), [("overflow", "1,300 ICESTORM_LC cells of 1,280"), ("crash", "failed")]
)
def test_a_failure_keeps_its_log_and_is_not_cached(
    hopfield, mock_tools, tiny, monkeypatch, fault, message
):
    monkeypatch.setenv("FAULT", f"nextpnr-ice40:{fault}")
    said = hopfield("build", *tiny, "--seed", 2, status=1)
    assert message in said
    assert Path(said.split("the log is ")[1].strip(")\n")).exists()
    monkeypatch.delenv("FAULT")
    hopfield("build", *tiny, "--seed", 2)


def test_a_killed_build_leaves_nothing_half_written(hopfield, mock_tools, tiny, monkeypatch):
    monkeypatch.setenv("FAULT", "icepack:kill")
    assert build_in_a_process(tiny) < 0
    assert not Path("build").exists()
    monkeypatch.delenv("FAULT")
    assert Path(hopfield("build", *tiny, "--seed", 2)["bitstream"]).read_text() == "whole"


def test_a_full_disk_is_not_cached(hopfield, mock_tools, tiny, monkeypatch):
    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        assert "No space left" in hopfield("build", *tiny, "--seed", 2, status=2)
    hopfield("build", *tiny, "--seed", 2)
    assert mock_tools() == ["yosys", *STAGES]


def test_two_builds_at_once_share_the_work(mock_tools, tiny, monkeypatch):
    monkeypatch.setenv("FAULT", "slow")
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(build_in_a_process, [tiny, tiny])) == [0, 0]
    assert mock_tools() == STAGES
    assert [path.read_text() for path in Path("build").iterdir()] == ["whole"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--board icestick --preset ulx3s-85f", "does not fit icestick.*ulx3s-85f"),
        ("--board ulx3s-85f --preset icebreaker-512", "sprams of 0"),
        ("--board icebreaker --preset icebreaker-512 --network net", "SPRAM cannot be preloaded"),
        ("--board icestick --neurons 2 --network net", "the network has 3 neurons"),
        ("--board icestick --standalone", "trained on patterns"),
        ("--board icestick --clock-mhz 3", "slowest clock is 12 MHz"),
        ("--board icestick --clock-mhz nan", "positive number"),
        ("--board icestick --baud 9600", "baud must be one of"),
        ("--board icestick --uart 1;x 2", "two package pins"),
        ("--board icestick --uart 21 2", "no usable UART"),
        ("--board icestick --seed -1", "seed must be"),
        ("--board icestick --network net -o net", "already reads"),
        ("--board arty", "icebreaker, icesugar"),
    ],
)
def test_refusals_come_before_synthesis(hopfield, mock_tools, options, message):
    save_memory("net", Network(1 - np.eye(3)))
    assert re.search(message, hopfield("build", *options.split(), status=2))
    assert not mock_tools()

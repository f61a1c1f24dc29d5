import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from hopfield_fpga import CoreConfig, Device
from hopfield_fpga.boards import flash
from hopfield_fpga.boards.catalogue import find_board


@pytest.fixture
def iceprog(tmp_path, monkeypatch):
    path = tmp_path / "iceprog"
    path.write_text('#!/bin/sh\necho "$@" > "$0.arguments"\n')
    path.chmod(0o755)
    monkeypatch.setenv("ICEPROG", str(path))
    monkeypatch.setattr(flash, "START_SECONDS", 0)
    return path


@pytest.fixture
def emulated_port(tiny):
    """`hopfield emulate` in a process of its own, with the usual cache and tools."""
    command = [sys.executable, "-m", "hopfield_fpga", "emulate", *tiny, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ.copy()) as process:
        yield json.loads(process.stdout.readline())["port"]
        process.terminate()
    assert process.returncode == 0


def test_flash_programs_and_finds_the_core(hopfield, emulated_port, mock_tools, iceprog, tiny):
    done = hopfield("flash", *tiny, "--port", emulated_port)
    assert (done["target"], done["port"]) == ("flash", emulated_port)
    assert iceprog.with_suffix(".arguments").read_text().strip() == done["bitstream"]
    with Device(CoreConfig.from_toml(tiny[-1]), port=emulated_port) as device:
        device.load([[0, -1], [-1, 0]])
        assert device.recall([1, 1]).states.tolist() == [[-1, 1]]
    other = hopfield("flash", *tiny, "--neurons", 4, "--port", emulated_port, status=1)
    assert "was programmed, but the core" in other


@pytest.mark.parametrize(("persistent", "target"), [(False, "sram"), (True, "flash")])
def test_sram_is_the_default_where_the_board_has_it(iceprog, tmp_path, persistent, target):
    assert flash.program(find_board("hx8k-evn"), tmp_path / "top.bin", persistent) == target
    assert iceprog.with_suffix(".arguments").read_text().startswith("-S") != persistent


def test_a_missing_programmer_is_noticed_before_the_build(hopfield, mock_tools, iceprog, tiny):
    iceprog.unlink()
    assert "apt install fpga-icestorm" in hopfield("flash", *tiny, status=1)
    assert not mock_tools()


def test_a_failing_programmer_is_quoted(hopfield, mock_tools, iceprog, tiny):
    iceprog.write_text("#!/bin/sh\necho 'no FTDI device' >&2\nexit 2\n")
    assert "(no FTDI device). Check that the board" in hopfield("flash", *tiny, status=1)


def test_a_board_with_no_programmer():
    with pytest.raises(ValueError, match="no `flash` command"):
        flash.programmer(replace(find_board("icestick"), flash=()))


def test_doctor(hopfield, mock_tools, iceprog, monkeypatch):
    monkeypatch.setattr("hopfield_fpga.doctor.checks.bridge_ports", list)
    states = {check["name"]: check["state"] for check in hopfield("doctor")["checks"]}
    assert [states[name] for name in ("iceprog", "nextpnr-ecp5", "board")] == ["ok", "ok", "absent"]
    monkeypatch.setenv("YOSYS", "no-such-yosys")
    checks = hopfield("doctor", status=1)["checks"]
    assert [check["name"] for check in checks if check["state"] == "broken"] == ["yosys"]

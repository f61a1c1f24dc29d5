"""A Python on which cocotb is missing, or cannot run."""

import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from hopfield_fpga.cli import VERBS, main
from hopfield_fpga.sim import prerequisites

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
PLACES = [  # system, machine, Python, whether cocotb has a wheel, and the advice without it
    ("Linux", "x86_64", 11, True, "-m pip install 'cocotb~=2.1'"),
    ("Darwin", "arm64", 14, True, "-m pip install 'cocotb~=2.1'"),
    ("Linux", "aarch64", 12, False, "sudo apt install g++ python3.12-dev"),
    ("Linux", "x86_64", 15, False, "under Python 3.11 to 3.14"),
]


@pytest.mark.parametrize(("system", "machine", "minor", "has_wheel", "advice"), PLACES)
def test_cocotb_is_required_only_where_it_has_a_wheel_and_the_advice_fits(
    system, machine, minor, has_wheel, advice, monkeypatch
):
    place = {"sys_platform": system.lower(), "platform_machine": machine}
    place["python_version"] = f"3.{minor}"
    lines = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"]
    needs = [Requirement(line) for line in lines if line.startswith("cocotb")]
    assert [need.marker.evaluate(place) for need in needs] == [has_wheel] * 3

    python = SimpleNamespace(version_info=(3, minor, 0), executable="python")
    monkeypatch.setattr(prerequisites, "sys", python)
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setitem(sys.modules, "cocotb", None)
    assert advice in prerequisites.bench_obstacle()


def test_doctor_and_verify_name_the_missing_shared_library(hopfield, capsys, monkeypatch):
    pytest.importorskip("cocotb")
    monkeypatch.setattr("find_libpython.find_libpython", lambda: None)
    monkeypatch.setattr("hopfield_fpga.doctor.checks.bridge_ports", list)
    monkeypatch.delenv("LIBPYTHON_LOC", raising=False)
    advice = f"sudo apt install libpython3.{sys.version_info.minor}"
    [check] = [check for check in hopfield("doctor")["checks"] if check["name"] == "cocotb"]
    assert check["state"] == "absent" and advice in check["detail"]
    assert main(["verify"]) == 1
    assert advice in capsys.readouterr().err


def test_the_other_verbs_work_without_cocotb(tmp_path):
    script = f"""
import sys
from importlib import import_module
sys.modules.update(dict.fromkeys(["cocotb", "cocotb_tools", "find_libpython"]))
from hopfield_fpga.cli import main
for verb in {list(VERBS)}:
    import_module("hopfield_fpga.cli." + verb)
assert main("generate -o core --preset icestick --neurons 4".split()) == 0
assert main("verify --verilog core/hopfield.v".split()) == 1
assert main(["demo"]) == 0
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "cannot run: cocotb is not installed" in done.stderr
    assert "reply words compared with the golden model: no mismatch" in done.stderr
    assert "8 of 8 letters" in done.stdout and "every clock cycle was left out" in done.stdout

import shutil
from pathlib import Path

import pytest

from hopfield_fpga.sim.tools import run_tool, tool_environment

HERE = Path(__file__).parent


@pytest.mark.parametrize("bus", ["wishbone", "axi4lite"])
def test_the_public_bus_model_runs_a_job(bus, exported, tmp_path, monkeypatch):
    cocotb = pytest.importorskip("cocotb_tools.runner")
    monkeypatch.setenv("PATH", tool_environment("iverilog")["PATH"])
    monkeypatch.syspath_prepend(HERE)
    design, top = exported(bus) / "hopfield.v", f"on_{bus}"
    runner = cocotb.get_runner("icarus")
    runner.build(sources=[design], hdl_toplevel=top, build_dir=tmp_path, build_args=["-g2005"])
    environment = {"DESIGN": str(design), "COCOTB_REWRITE_ASSERTION_FILES": "bus_bench.py"}
    results = runner.test("bus_bench", hdl_toplevel=top, extra_env=environment)
    assert cocotb.get_results(results) == (1, 0)


@pytest.mark.parametrize("bus", ["wishbone", "axi4lite"])
def test_the_c_example_recalls_on_the_verilated_core(bus, exported, tmp_path):
    shutil.copytree(exported(bus), tmp_path, dirs_exist_ok=True)
    shutil.copy(HERE / "system.cpp", tmp_path)
    build = ["verilator", "--cc", "--exe", "--build", "--prefix", "Vtop", "-o", "example"]
    build += ["-CFLAGS", f"-DON_{bus.upper()}"]
    quickly = ["-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0"]
    run_tool("verilator", [*build, *quickly, "hopfield.v", "system.cpp"], tmp_path)
    lines = run_tool("verilator", ["obj_dir/example"], tmp_path).splitlines()
    # Eight neurons in one stored pattern: 2 E is -8 * 7, after mending the one wrong bit.
    assert lines[1].startswith("flips 1,") and lines[1].endswith("twice the energy -56")
    assert lines[2] == "PASS"

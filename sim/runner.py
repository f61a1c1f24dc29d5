"""Has cocotb build or run the bench in the working folder, for the job in $HOPFIELD_BENCH."""

import json
import os
import sys
from pathlib import Path

from cocotb_tools import config
from cocotb_tools.runner import get_runner

from hopfield_fpga.sim.verilated import VERILATOR_FLAGS


def main(action: str) -> None:
    job = json.loads(Path(os.environ["HOPFIELD_BENCH"]).read_text())
    runner, top = get_runner(job["simulator"]), job["top"]
    # make cannot take a path with a space, so cocotb's files are reached through links. The
    # compiled bench looks for its libraries in the folder that it is run in.
    share, libraries = Path("cocotb_share").absolute(), Path("cocotb_libs")
    share.symlink_to(config.share_dir)
    libraries.symlink_to(config.libs_dir)
    if action == "test":
        runner.test(
            "hopfield_fpga.sim.bench",
            hdl_toplevel=top,
            hdl_toplevel_lang="verilog",
            build_dir=job["program"],
            test_dir=".",
            extra_env={"COCOTB_REWRITE_ASSERTION_FILES": "", "OMP_NUM_THREADS": "1"},
        )
        return
    from hopfield_fpga.sim.probes import VISIBLE

    arguments = ["-g2005"]  # under later standards `always @*` outputs start unknown
    if job["simulator"] == "verilator":
        config.share_dir, config.libs_dir = share, libraries
        Path("visible.vlt").write_text(VISIBLE.format(top=top))
        arguments = [*VERILATOR_FLAGS, "--no-public-flat-rw", "visible.vlt"]
        arguments += ["--coverage-line", "--coverage-toggle"] * job["coverage"]
        # Python sets the pace here, so optimising the C++ would only delay the start.
        os.environ["MAKEFLAGS"] = "OPT_FAST=-O0 OPT_GLOBAL=-O0"
    runner.build(
        sources=["design.v"],
        hdl_toplevel=top,
        build_dir=".",
        build_args=arguments,
        timescale=("1ns", "1ps"),
    )


if __name__ == "__main__":
    main(sys.argv[1])

import signal
import subprocess
import sys

import psutil
import pytest

from hopfield_fpga.support.processes import output_of

# A tool that, like make, leaves the work to a child of its own.
TOOL = "['sh', '-c', 'sleep 60 & echo $!; wait']"
LIBRARY = f"""
from hopfield_fpga.support.processes import started
with started({TOOL}) as tool:
    tool.wait()
"""
COMMAND = f"""
import subprocess
from hopfield_fpga import cli
cli.main = lambda: subprocess.call({TOOL})
cli.program()
"""


@pytest.mark.parametrize(
    ("script", "number", "status"),
    [
        (LIBRARY, signal.SIGTERM, -signal.SIGTERM),
        (LIBRARY, signal.SIGKILL, -signal.SIGKILL),
        (COMMAND, signal.SIGTERM, 128 + signal.SIGTERM),
    ],
    ids=["library", "library killed", "command"],
)
def test_no_compiler_outlives_us(script, number, status):
    process = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE)
    assert psutil.pid_exists(int(process.stdout.readline()))
    process.send_signal(number)
    process.communicate(timeout=30)  # the pipe closes only when its last writer has gone
    assert process.returncode == status


def test_status_output_and_a_time_limit():
    assert output_of(["sh", "-c", "echo out; echo err >&2; exit 3"]) == (3, "out\nerr\n")
    with pytest.raises(subprocess.TimeoutExpired):
        output_of(["sleep", "60"], timeout=0.1)

"""Running other programs so that none outlives this one."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NoReturn

# Its input closes when this process ends, however that happens, and it then kills its own group.
WATCHDOG = ["/bin/sh", "-c", "read -r _; kill -s KILL 0"]


@contextmanager
def started(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[Any]"]:
    """As `Popen`, but the program and all that it starts end with the block, or with us."""
    with ExitStack() as stack:
        if os.name == "posix":
            watchdog = subprocess.Popen(WATCHDOG, stdin=subprocess.PIPE, process_group=0)
            options["process_group"] = stack.enter_context(watchdog).pid
            stack.callback(os.killpg, watchdog.pid, signal.SIGKILL)
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, **options)
        stack.enter_context(process)
        stack.callback(process.kill)
        yield process


def output_of(
    command: Sequence[str], timeout: float | None = None, **options: Any
) -> tuple[int, str]:
    """A program's exit status, and all that it printed."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    with started(command, **streams, **options) as process:
        output = process.communicate(timeout=timeout)[0]
    return process.returncode, output


def terminate(number: int, _: object) -> NoReturn:
    """A signal handler that stops what libraries have started, and unwinds to remove drafts."""
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    raise SystemExit(128 + number)

"""One RUN command: load the cues, hand over to a controller, drain. The kernel's one entry."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from numba import njit

from hopfield_fpga import protocol
from hopfield_fpga.core import activation, config, noise_table, timing
from hopfield_fpga.golden_model.integrator import integrate
from hopfield_fpga.golden_model.learner import learn
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.golden_model.scanner import scan
from hopfield_fpga.golden_model.stepper import step
from hopfield_fpga.protocol import Update

BLOCKS, CONTINUOUS, HEBB = int(Update.BLOCKS), int(Update.CONTINUOUS), int(Update.HEBB)


def _kernel(source_digest: str) -> Callable[[Machine, Run], int]:
    # Numba's cache watches one file only, but it does key on what a function closes over.
    @njit(cache=True, nogil=True, _nrt=False)  # type: ignore[call-overload]
    def cycles_of(m: Machine, run: Run) -> int:
        _ = source_digest
        scalars = m.scalars[0]
        scalars.trace_length = scalars.trace_wait = scalars.events = scalars.learned = 0
        tick = step(m, run, 0, True) if run.load else 0
        if run.update >= HEBB:
            tick = learn(m, run, tick)
        elif run.update == CONTINUOUS:
            tick = integrate(m, run)
        elif run.update == BLOCKS:
            tick = step(m, run, tick, False)
        else:
            tick = scan(m, run, tick)
        return tick * run.pace + 1 + run.settled

    return cycles_of


_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_SOURCES += [
    Path(str(module.__file__)) for module in (activation, config, noise_table, protocol, timing)
]
execute_run = _kernel(hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest())

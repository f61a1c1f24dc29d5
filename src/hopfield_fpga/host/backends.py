"""Where a core runs. Each backend is imported only when it is chosen, for a quick start."""

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.protocol.program import Transport
from hopfield_fpga.support.errors import InputError, one_of

BACKENDS = ("model", "rtl", "board")


def connect(config: CoreConfig | None, backend: str | None, port: str | None) -> Transport:
    backend = backend or ("board" if port else "model")
    backend = one_of("backend", backend, {name: name for name in BACKENDS})
    if backend == "board":
        from hopfield_fpga.link.board import BoardTransport

        return BoardTransport(port, config)
    if port:
        raise InputError(f"a port is for the board backend, not for {backend}")
    if not isinstance(config, CoreConfig):
        raise InputError(f"the {backend} backend needs a CoreConfig, not {config!r}")
    if backend == "rtl":
        from hopfield_fpga.sim.rtl import RtlTransport

        return RtlTransport(config)
    from hopfield_fpga.golden_model.core import Core

    return Core(config)

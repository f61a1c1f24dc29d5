"""Compiles the model with Numba, and keeps the machine code in the project's cache folder."""

import hashlib
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from hopfield_fpga import core, golden_model, protocol
from hopfield_fpga.support.cache import cached

F = TypeVar("F", bound=Callable[..., Any])
log = logging.getLogger(__name__)

# Numba would watch only a function's own file, not those of the functions and constants it uses.
SOURCES = [
    source
    for package in (core, protocol, golden_model)
    for source in sorted(Path(package.__path__[0]).rglob("*.py"))
]
SOURCE_DIGEST = hashlib.sha256(b"".join(map(Path.read_bytes, SOURCES))).hexdigest()

# Compiled code allocates nothing, and Numba's reference counts would cost more than a flip does.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}


def compiled(function: F) -> F:
    """Marks a function that only compiled code may call. It is inlined there."""
    return cast(F, numba.njit(**INLINED, **OPTIONS)(function))


def entry(function: F) -> F:
    """Marks a compiled function that Python calls. Its first argument must have `weights`.

    It is compiled on first use, once for each type that those are held in.
    """
    source = Path(function.__code__.co_filename).read_bytes()  # it may lie outside SOURCES
    versions: dict[Any, Any] = {}

    @wraps(function)
    def call(machine: Any, *arguments: Any) -> Any:
        if (dtype := machine.weights.dtype) not in versions:
            signature = tuple(map(numba.typeof, (machine, *arguments)))
            versions[dtype] = _load(function, source, signature)
        return versions[dtype](machine, *arguments)

    return cast(F, call)


def _load(function: Callable[..., Any], source: bytes, signature: tuple[Any, ...]) -> Any:
    """The machine code, from a cache entry that holds nothing else and so never changes."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    tools = (numba.__version__, settings, sys.version, processor)
    place = (function.__code__.co_filename, function.__qualname__)
    content = repr((SOURCE_DIGEST, source, place, signature, tools))

    def make(folder: Path | None) -> Any:
        _announce()
        return _compile(function, signature, folder)

    try:
        return _compile(function, signature, cached("model", content, make))
    except OSError:  # with nowhere to keep it, each process compiles its own
        return make(None)


@cache
def _announce() -> None:
    log.info("Compiling the golden model, which takes several seconds on first use")


def _compile(function: Callable[..., Any], signature: tuple[Any, ...], folder: Path | None) -> Any:
    """Compiles the function, unless `folder` has it already."""
    dispatcher: Any = numba.njit(nogil=True, **OPTIONS)(function)
    if folder is not None:
        with _numba_settings(CACHE_DIR=str(folder), CACHE_LOCATOR_CLASSES=""):
            dispatcher.enable_caching()
        # Before it reads its cache, Numba imports the whole of its compiler, which is a third of
        # a small job's time. Machine code that allocates nothing has no need of that.
        with suppress(AttributeError):
            dispatcher._cache.load_overload = dispatcher._cache._load_overload
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


@contextmanager
def _numba_settings(**ours: str) -> Iterator[None]:
    """Numba's settings belong to the whole process, so the user's are put back at once."""
    settings = vars(numba.config)
    with global_compiler_lock:
        theirs = {name: settings.get(name) for name in ours}
        settings.update(ours)
        try:
            yield
        finally:
            settings.update(theirs)

from functools import cache

import pytest

from hopfield_fpga import CoreConfig, generate


@pytest.fixture(scope="session")
def tiny():
    return CoreConfig.preset("icestick", neurons=8, lanes=8)


@pytest.fixture(scope="session")
def exported(tmp_path_factory, tiny):
    """The folder of the tiny core on a bus, named after the bus. Tests must not change it."""

    @cache
    def folder(bus):
        return generate(tmp_path_factory.mktemp(bus), tiny, name=f"on_{bus}", bus=bus)[0].parent

    return folder

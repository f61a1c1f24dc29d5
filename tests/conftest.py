import json
from pathlib import Path

import pytest
from hypothesis import settings

from hopfield_fpga.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture
def public_data():
    """Public benchmark files, which are read in place and never committed."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public benchmark files are absent")
    return folder


@pytest.fixture
def hopfield(capsys):
    """Runs a verb with --json. Gives the object, or the error message if `status` is 2."""

    def run(*args, status=0):
        code = main([*map(str, args), "--json"])
        out, err = capsys.readouterr()
        assert code == status, err
        return json.loads(out) if out else err

    return run

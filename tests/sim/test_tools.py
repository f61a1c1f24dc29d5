import pytest

from hopfield_fpga.sim import tools
from hopfield_fpga.support.errors import CheckFailed


def test_simulators_are_kept_in_a_private_folder_with_no_space(tmp_path, monkeypatch):
    monkeypatch.setattr(tools, "SHARED_SCRATCH", tmp_path)
    monkeypatch.setenv("HOPFIELD_CACHE", str(tmp_path / "cache"))
    assert tools.tools_root() == tmp_path / "cache"

    monkeypatch.setenv("HOPFIELD_CACHE", str(tmp_path / "my cache"))
    root = tools.tools_root()
    assert root.parent == tmp_path and " " not in root.name and root.is_dir()

    root.chmod(0o777)
    with pytest.raises(CheckFailed, match="not private"):
        tools.tools_root()

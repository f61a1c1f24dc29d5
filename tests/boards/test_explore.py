import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image

from hopfield_fpga import CoreConfig
from hopfield_fpga.boards import explore as module


def test_a_sweep_on_local_processes(hopfield, mock_tools, tiny):
    result = hopfield("explore", *tiny, "--sweep", "neurons=4, 2048", "--seeds", 2, "--jobs", 2)
    points = [(p["core"]["neurons"], p["seed"], p["fmax_mhz"]) for p in result["points"]]
    assert points == [(4, 1, 11.5), (2048, 1, None), (4, 2, 12), (2048, 2, None)]
    assert "does not fit" in result["points"][1]["problem"]
    assert mock_tools().count("yosys") == 1
    assert Image.open("explore/size-speed.png").width > 500


def test_it_resumes_after_an_interruption(tmp_path, monkeypatch):
    measured = []

    def measure(board, config, seed):
        measured.append(seed)
        if measured == [1, 2]:
            while not record.exists():
                pass
            raise KeyboardInterrupt
        return module.Point(board.platform, vars(config), seed, 12, 10.0 * seed)

    def sweep(seeds):
        with ThreadPoolExecutor(1) as executor:
            return module.explore(
                "icestick", [CoreConfig()], seeds, record=record, executor=executor
            )

    record = tmp_path / "points.json"
    monkeypatch.setattr(module, "measure", measure)
    with pytest.raises(KeyboardInterrupt):
        sweep([1, 2])
    assert [point.fmax_mhz for point in sweep([1, 2, 3])] == [10, 20, 30]
    assert measured == [1, 2, 2, 3]


def test_a_sweep_on_a_dask_cluster(hopfield, mock_tools, tiny):
    distributed = pytest.importorskip("distributed")
    options = {
        "processes": False,
        "protocol": "tcp",
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        hopfield("explore", *tiny, "--dask", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == 1
    assert json.loads(Path("explore/points.json").read_text())[0]["fmax_mhz"] == 11.5


@pytest.mark.parametrize(
    ("sweep", "message"),
    [("lanes", "KEY=A,B"), ("colour=1", "unknown key"), ("lanes=x", "whole number")],
)
def test_a_bad_sweep(hopfield, mock_tools, sweep, message):
    assert message in hopfield("explore", "--sweep", sweep, status=2)


def test_another_file_is_not_overwritten(hopfield, mock_tools):
    Path("points.json").write_text("notes")
    assert "left alone" in hopfield("explore", "-o", ".", status=2)
    assert Path("points.json").read_text() == "notes"

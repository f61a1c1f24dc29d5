"""The share of library-written files that are refused, and the time to read each public file.

    python benchmarks/reading.py DATA [OTHER_SRC]

Times are the CPU time of a whole process, imports included, and the least of several runs.
OTHER_SRC is the `src` folder of another checkout, which is then timed side by side.
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
SEEDS, RUNS = 2000, 5
PROBLEM = "import hopfield_fpga as h; h.read_problem('maxcut', {!r})"
PATTERNS = "import hopfield_fpga as h; h.read_patterns({!r})"


def refusals() -> None:
    sys.path.insert(0, str(ROOT / "tests" / "inputs"))
    from test_round_trips import TRIALS, outcome

    with tempfile.TemporaryDirectory() as folder:
        for trial in TRIALS:
            outcomes = Counter(outcome(trial, seed, Path(folder, "file")) for seed in range(SEEDS))
            print(trial.__name__, dict(outcomes))


def seconds(source: Path, file: Path) -> float | None:
    """None if the file is refused."""
    code = (PATTERNS if "patterns" in file.parts else PROBLEM).format(str(file))
    environment = os.environ | {"PYTHONPATH": str(source), "OPENBLAS_NUM_THREADS": "1"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return None if done.returncode else sum(after[:2]) - sum(before[:2])


def times(data: Path, sources: list[Path]) -> None:
    for file in sorted(path for path in data.rglob("*") if path.is_file()):
        if all(seconds(source, file) for source in sources):  # which also fills the caches
            runs = [[seconds(source, file) for source in sources] for _ in range(RUNS)]
            least = [min(column) for column in zip(*runs, strict=True)]
            print(file.relative_to(data), *(f"{1000 * time:.0f}" for time in least), "ms")


if __name__ == "__main__":
    refusals()
    times(Path(sys.argv[1]), [ROOT / "src", *map(Path, sys.argv[2:])])

"""Remakes the tables and the plot of docs/performance.md, between their markers.

python benchmarks/performance DATA [--only SECTION...] [--seconds S]

DATA holds the G-set and Biq Mac files, with a best_known.csv. The peers are the `benchmark` extra.
"""

import argparse
import os
import re
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # every solver gets one core

import annealing
import host
import width

DOCS = Path(__file__).parents[2] / "docs"
SECTIONS = {
    section.__name__: section
    for section in (
        *(annealing.defaults, annealing.graphs, annealing.others, annealing.near_best),
        *(host.recall, host.backends, width.verbs),
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
parser.add_argument("--seconds", type=float, default=1.5, help="of CPU for each setting tried")
args = parser.parse_args()
for name in args.only:
    text = SECTIONS[name](args.data, DOCS, args.seconds)
    print(text, flush=True)
    page = DOCS / "performance.md"
    before, _, after = re.split(rf"(?s)(<!-- {name} -->.*?<!-- end -->)", page.read_text())
    page.write_text(f"{before}<!-- {name} -->\n{text}\n<!-- end -->{after}")

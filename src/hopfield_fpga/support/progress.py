"""Progress on standard error. The library is silent until its logger is set to INFO."""

import logging
from typing import Any

from tqdm import tqdm

log = logging.getLogger("hopfield_fpga")


def progress_bar(total: int | None, unit: str) -> Any:
    """A bar that appears only if the work takes more than two seconds."""
    quiet = not log.isEnabledFor(logging.INFO)
    return tqdm(total=total, unit=f" {unit}", delay=2, mininterval=1, leave=False, disable=quiet)

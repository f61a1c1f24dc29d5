"""Learning in time. Weights are read back, changed and written a window at a time."""

from hopfield_fpga.core.config import ceil_div
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.golden_model.timetable.slots import Timetable


def learning_slots(timing: Timing, time: Timetable, neurons: int, corrected: bool) -> int:
    """The slots that one pattern takes, once it is loaded."""
    # An operation takes only its window's beat, unless the sums must go round a shift register.
    pace, lag = (time.pace, time.lag) if timing.config.shifts_sums else (1, 0)
    windows = ceil_div(neurons, time.window)
    operations = windows + ceil_div(timing.want + lag + 2, pace) + 1  # find the neurons to correct
    if corrected:
        operations += neurons * (windows + 1)  # rewrite every row
    return ceil_div(operations * pace, time.pace)

"""Deciding which of a picture's greys are ink. Greys run from 0, black, to 255, white."""

from numbers import Real

import numpy as np

from hopfield_fpga.memory.patterns import MID_GREY, Levels
from hopfield_fpga.support.errors import InputError

WHITE = 255
MIDDLE = WHITE / 2
LEAST_CONTRAST = 6  # tones closer than this are the grain of a blank sheet
# Two tones are distinct if their means are this many times their summed deviations apart.
# Halving one hump gives 1.3 if it is a bell, and 1.7 if it is flat.
DISTINCT = 2


def checked_threshold(threshold: object) -> float:
    """A user's threshold as a grey. One below 1 is a fraction of white."""
    if not isinstance(threshold, Real) or not 0 < float(threshold) < WHITE or threshold == 1:
        raise InputError(
            "a picture's threshold must be a grey between 1 and 255, or a fraction of white "
            f"between 0 and 1, not {threshold!r}"
        )
    return float(threshold) * (WHITE if float(threshold) < 1 else 1)


def ink_levels(greys: Levels, threshold: float | None = None) -> Levels:
    """Black is +1, the threshold 0 and white -1. Greys 127 and 128 stay unknown in a cue."""
    masked = np.abs(greys - MIDDLE) < 0.6
    if threshold is None:
        threshold = own_threshold(greys[~masked]) or own_threshold(greys) or MIDDLE
    is_ink = greys < threshold
    certainty = np.abs(greys - threshold) / np.where(is_ink, threshold, WHITE - threshold)
    certainty = np.where(masked, MID_GREY / 2, np.clip(certainty, 2 * MID_GREY, 1))
    return np.where(is_ink, certainty, -certainty).astype(np.float32)


def own_threshold(greys: Levels) -> float | None:
    """Between ink and paper if the histogram has two tones or a flat background; else its median.

    A photograph often has one hump, and Otsu's split then cuts off only its deepest shadows.
    Gives None if there is no contrast.
    """
    ordered = np.sort(greys, axis=None).astype(np.float64)
    splits = np.flatnonzero(np.diff(ordered)) + 1  # how many pixels lie below each possible split
    if not splits.size:
        return None
    below = np.cumsum(ordered - ordered.mean())[splits - 1]
    split = splits[np.argmax(below**2 / (splits * (len(ordered) - splits)))]  # Otsu's
    dark, light = ordered[:split], ordered[split:]
    contrast = light.mean() - dark.mean()
    if contrast < LEAST_CONTRAST:
        return None
    has_background = np.mean(np.abs(ordered - np.median(ordered)) <= 1) > 0.5
    if contrast < DISTINCT * (dark.std() + light.std()) and not has_background:
        split = splits[np.abs(splits - len(ordered) / 2).argmin()]
    darker, lighter = ordered[split - 1 : split + 1].tolist()
    return MIDDLE if darker < MIDDLE < lighter else (darker + lighter) / 2

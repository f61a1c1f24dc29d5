"""Picture files, in which dark is ink."""

import warnings
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from hopfield_fpga.core.config import MAX_NEURONS
from hopfield_fpga.memory.greys import WHITE, checked_threshold, ink_levels
from hopfield_fpga.memory.patterns import (
    Levels,
    Patterns,
    Shape,
    check_size,
    describe,
    picture_shape,
)
from hopfield_fpga.memory.xbm import open_xbm
from hopfield_fpga.support.errors import InputError
from hopfield_fpga.support.outputs import Kind

# Only raster formats that Pillow decodes itself: for PostScript it would run a program.
FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP", "TGA", "ICO", "XBM")
SUFFIXES = {suffix for suffix, name in Image.registered_extensions().items() if name in FORMATS}
PATTERN = Kind("pattern", tuple(sorted(SUFFIXES - {".ico", ".pfm"})))  # not pixel for pixel
MAX_SOURCE_PIXELS = 2**26  # in all the frames of one file, before resizing
ONE_TONE = 32  # the most that the greys of one ink differ by


def read_image(path: Path, resize: Shape | None, threshold: float | None = None) -> Patterns:
    """One pattern for each frame. With no `threshold`, each frame's histogram gives one."""
    threshold = None if threshold is None else checked_threshold(threshold)
    frames, decoded = [], 0
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            path.open("rb") as file,
            _opened(path, file) as image,
        ):
            for frame in ImageSequence.Iterator(image):
                shape, pixels = (frame.height, frame.width), frame.height * frame.width
                if (decoded := decoded + pixels) > MAX_SOURCE_PIXELS:
                    raise InputError(f"a picture file may hold {MAX_SOURCE_PIXELS:,} pixels")
                if pixels > MAX_NEURONS and not resize:
                    raise InputError(
                        f"the picture has {describe(shape)}, but a core has at most "
                        f"{MAX_NEURONS:,} neurons: scale it with --resize"
                    )
                frames.append(ink_levels(_greys(frame, resize), threshold))
                check_size(len(frames), frames[-1].shape)
                if frames[-1].shape != frames[0].shape:
                    raise InputError("the frames have different sizes")
                if image.format == "MPO":  # a camera's further frames are previews
                    break
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError("not a picture in a format that can be read") from None
    except Exception as error:  # Pillow's decoders share no narrower class
        raise InputError(f"the picture cannot be read: {error}") from None
    labels = tuple(str(frame + 1) for frame in range(len(frames)))
    return Patterns(np.reshape(frames, (len(frames), -1)), frames[0].shape, labels)


def _opened(path: Path, file: BinaryIO) -> Image.Image:
    """Given a name in place of a file, Pillow scrambles a TIFF that is stored on its side."""
    return open_xbm(file) if path.suffix.lower() == ".xbm" else Image.open(file, formats=FORMATS)


def _greys(frame: Image.Image, resize: Shape | None) -> Levels:
    frame = ImageOps.exif_transpose(frame)
    if frame.mode == "F":
        raise InputError("floating-point pixels have no agreed white: save 8 or 16 bits, or .npy")
    white = WHITE
    if frame.mode.startswith("I"):  # cameras fill only 10 or 12 of the 16 bits
        frame = frame.convert("F")
        white = max(WHITE, 2 ** int(np.asarray(frame).max()).bit_length() - 1)
    else:
        frame = _on_paper(frame) if frame.has_transparency_data else frame.convert("L")
    if resize:
        rows, columns = picture_shape(resize)
        frame = frame.resize((columns, rows), Image.Resampling.BOX)
    return np.asarray(frame, np.float32) * np.float32(WHITE) / np.float32(white)


def _on_paper(frame: Image.Image) -> Image.Image:
    """What is transparent is paper. If all the rest is of one tone it is ink, however light."""
    grey, alpha = frame.convert("RGBA").convert("LA").split()
    opacity = np.asarray(alpha)
    solid = opacity > opacity.max() // 2
    if solid.any() and not solid.all() and np.ptp(np.asarray(grey)[solid]) <= ONE_TONE:
        return ImageOps.invert(alpha)
    return Image.composite(grey, Image.new("L", frame.size, WHITE), alpha)


def write_image(path: str | Path, levels: ArrayLike, shape: Shape) -> None:
    """One pixel for each neuron, so that the picture can be read back as a pattern."""
    PATTERN.check(path)
    grey = np.rint(127.5 * (1 - np.reshape(levels, picture_shape(shape)))).astype(np.uint8)
    is_xbm = Path(path).suffix.lower() == ".xbm"  # Pillow sets the bits of white, not of ink
    image = Image.fromarray(WHITE - grey if is_xbm else grey)
    if np.isin(grey, (0, WHITE)).all():
        image = image.convert("1")
    image.save(data := BytesIO(), Image.registered_extensions()[Path(path).suffix.lower()])
    PATTERN.write(path, data.getvalue())

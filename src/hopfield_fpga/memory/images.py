"""Picture files, in which dark is ink."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from hopfield_fpga.core.config import MAX_NEURONS
from hopfield_fpga.memory.patterns import (
    Levels,
    Patterns,
    Shape,
    check_size,
    describe,
    picture_shape,
)
from hopfield_fpga.support.errors import InputError
from hopfield_fpga.support.files import replacing

# Only raster formats that Pillow decodes itself: for PostScript it would run a program.
FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP", "TGA", "ICO", "XBM")
SUFFIXES = {suffix for suffix, name in Image.registered_extensions().items() if name in FORMATS}
MAX_SOURCE_PIXELS = 2**26  # in all the frames of one file, before resizing


def read_image(path: Path, resize: Shape | None) -> Patterns:
    """One pattern for each frame."""
    frames, decoded = [], 0
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=FORMATS) as image,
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
                frames.append(_levels(frame, resize))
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


def _levels(frame: Image.Image, resize: Shape | None) -> Levels:
    frame = ImageOps.exif_transpose(frame)
    if frame.mode == "F":
        raise InputError("floating-point pixels have no agreed white: save 8 or 16 bits, or .npy")
    white = 65535 if frame.mode.startswith("I") else 255
    if frame.has_transparency_data and white == 255:
        frame = Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame.convert("RGBA"))
    grey = frame.convert("L" if white == 255 else "F")
    if resize:
        rows, columns = picture_shape(resize)
        grey = grey.resize((columns, rows), Image.Resampling.BOX)
    return np.clip(1 - 2 * np.asarray(grey, np.float32) / white, -1, 1)


def write_image(path: str | Path, levels: ArrayLike, shape: Shape) -> None:
    """One pixel for each neuron, so that the picture can be read back as a pattern."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the name must end in a picture format, such as .png")
    grey = np.rint(127.5 * (1 - np.reshape(levels, picture_shape(shape)))).astype(np.uint8)
    image = Image.fromarray(grey)
    with replacing(path) as draft:
        two_level = np.isin(grey, (0, 255)).all()
        (image.convert("1") if two_level else image).save(draft)

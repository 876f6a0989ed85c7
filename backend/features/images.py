"""Decoding an image, and a small description of it made without any model: its shape, its edges and its colours."""

import io
import warnings

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from backend.errors import SurelabelError

Pixels = NDArray[np.float32]

MOST_PIXELS = 50_000_000
_SIDE = 32
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")  # not those that Pillow hands to other programs
_CELLS, _DIRECTIONS, _COLOUR_LEVELS = 4, 8, 3


def describe_image(content: bytes) -> Pixels:
    """231 numbers, whatever the image's size and mode. Similar images get vectors that are close."""
    pixels = np.asarray(read_image(content, _SIDE), np.float32) / np.float32(255)
    grey = pixels @ np.array([0.299, 0.587, 0.114], np.float32)
    layout = _pooled(grey, 8)
    tint = _pooled(pixels - grey[..., None], 2)
    parts = [_unit(layout - layout.mean()), _edges(grey), 0.5 * _colours(pixels), tint]
    return np.concatenate([part.ravel() for part in parts], dtype=np.float32)


def read_image(content: bytes, side: int, keep_shape: bool = False) -> Image.Image:
    """Upright, on white, in RGB, and within a square. Stretched to fill it, little is lost to a model's own crop."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of the size, which counts only after the draft
            Image.open(io.BytesIO(content), formats=_FORMATS) as opened,
        ):
            opened.draft(None, (2 * side, 2 * side))  # a JPEG then decodes several times faster
            if opened.width * opened.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith(("I", "F")):  # 16-bit scans, which a plain conversion clips to white
                levels = np.nan_to_num(np.asarray(image, np.float32))
                image = Image.fromarray((255 * (levels - levels.min()) / (np.ptp(levels) or 1)).astype(np.uint8))
            size = [max(side * length // max(image.size), 1) if keep_shape else side for length in image.size]
            small = image.convert("RGBA").resize(size, Image.Resampling.BILINEAR, reducing_gap=3)
    except Image.DecompressionBombError:
        raise SurelabelError("The image has too many pixels to read. Use a smaller copy.") from None
    except Exception as error:  # damaged files raise nearly any kind of error in Pillow's decoders
        raise SurelabelError(f"The file is damaged or not an image. Use one of: {', '.join(_FORMATS)}.") from error
    return Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB")


def _pooled(pixels: Pixels, cells: int) -> Pixels:
    side = _SIDE // cells
    means: Pixels = pixels.reshape(cells, side, cells, side, -1).mean((1, 3))
    return means


def _unit(values: Pixels) -> Pixels:
    # The constant keeps the noise in a blank image from being blown up.
    return values / np.float32(np.linalg.norm(values) + 0.01)


def _edges(grey: Pixels) -> Pixels:
    """A histogram of oriented gradients for each cell of a coarse grid."""
    down, across = np.gradient(grey)
    direction = np.expand_dims(np.arctan2(down, across), -1) / np.pi * _DIRECTIONS
    distance = np.abs((direction - np.arange(_DIRECTIONS) + _DIRECTIONS / 2) % _DIRECTIONS - _DIRECTIONS / 2)
    votes = np.maximum(1 - distance, 0) * np.expand_dims(np.hypot(down, across), -1)
    return _unit(np.sqrt(_pooled(votes, _CELLS)))


def _colours(pixels: Pixels) -> Pixels:
    """The root of each coarse colour's share of the image, so that distance is the Hellinger distance."""
    levels = np.minimum(pixels * _COLOUR_LEVELS, _COLOUR_LEVELS - 1).astype(np.int64)
    counts = np.bincount((levels @ _COLOUR_LEVELS ** np.arange(3)).ravel(), minlength=_COLOUR_LEVELS**3)
    return np.asarray(np.sqrt(counts / counts.sum()), np.float32)

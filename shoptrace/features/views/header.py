"""The top of a home page as a picture: the paper's HSV histograms (4.2.3), and its colours."""

import numpy as np
from numpy.typing import NDArray

from shoptrace.basics.errors import InputError
from shoptrace.basics.pictures import pixels_of
from shoptrace.records import Capture

Image = NDArray[np.uint8]

HEIGHTS = (30, 60, 90, 120, 150)  # rows
BINS = (8, 4, 4)  # hue, saturation, value
PIXEL_STEP = 4  # pixels across
COLUMNS = 3
_LEAST_SHARE = 0.08  # of a cell, for a colour to count
_LEAST_CHROMA = 24  # of 255; below it a colour is white, grey or black


def header_of(capture: Capture) -> tuple[Image | None, list[str]]:
    """The header from the strip or else the screenshot, and why an image could not be read."""
    problems: list[str] = []
    for name, image in (("header strip", capture.header_strip), ("screenshot", capture.screenshot)):
        try:
            if image is not None:
                return pixels_of(image)[: HEIGHTS[-1]], problems
        except InputError as error:
            problems.append(f"the {name} could not be read: {error}")
    return None, problems


def histograms(header: Image) -> bytes:
    """One histogram for each of `HEIGHTS`, as shares in half precision."""
    import cv2

    hsv = cv2.cvtColor(header, cv2.COLOR_BGR2HSV)
    ranges = [0, 180, 0, 256, 0, 256]
    counts = np.array(
        [cv2.calcHist([hsv[:rows]], [0, 1, 2], None, BINS, ranges).ravel() for rows in HEIGHTS]
    )
    return bytes((counts / counts.sum(axis=1, keepdims=True)).astype("<f2").tobytes())


def unpack_histograms(packed: bytes) -> NDArray[np.float16]:
    return np.frombuffer(packed, "<f2").reshape(len(HEIGHTS), -1)


def colours(header: Image) -> dict[str, str]:
    """The main colours of each cell of a grid. White, grey and black say nothing of a shop."""
    found = {}
    pixels = header[:, ::PIXEL_STEP].astype(np.int32)
    shades = (pixels >> 4) @ np.array([1, 16, 256])
    shades[np.ptp(pixels, axis=2) < _LEAST_CHROMA] = -1
    for bottom in HEIGHTS:
        top = bottom - HEIGHTS[0]
        cells = np.array_split(shades[top:bottom], COLUMNS, axis=1)
        for side, cell in zip(("left", "middle", "right"), cells, strict=True):
            counts = np.bincount(cell[cell >= 0])
            main = np.flatnonzero(counts > _LEAST_SHARE * cell.size)
            for colour in map("#{:03x}".format, main):
                found[f"{colour} in rows {top}-{bottom}, {side}"] = colour
    return found

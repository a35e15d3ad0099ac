"""The little of ENVI's format that the peers need, so that they import nothing but NumPy."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ORDERS = {"bsq": "bls", "bil": "lbs", "bip": "lsb"}


def header(data: Path) -> dict[str, str]:
    text = data.with_suffix(".hdr").read_text()
    fields = re.findall(r"^(.+?) *= *(\{[^}]*\}|.*)", text, re.MULTILINE)
    return {key: value.strip("{}") for key, value in fields}


def mapped_cube(data: Path) -> NDArray[np.int16]:
    """By band, line and sample, whatever the order in memory."""
    fields = header(data)
    order = ORDERS[fields["interleave"]]
    sizes = {key[0]: int(fields[key]) for key in ("bands", "lines", "samples")}
    cube = np.memmap(data, np.int16, "r", shape=tuple(sizes[axis] for axis in order))
    return np.asarray(cube).transpose([order.index(axis) for axis in "bls"])


def good_bands(data: Path) -> NDArray[np.intp]:
    return np.flatnonzero([int(flag) for flag in header(data)["bbl"].split(",")])


def read_classes(data: Path) -> NDArray[np.uint8]:
    return np.fromfile(data, np.uint8).reshape(int(header(data)["lines"]), -1)


def write_classes(data: Path, labels: NDArray[np.uint8]) -> None:
    labels.tofile(data)
    lines, samples = labels.shape
    data.with_suffix(".hdr").write_text(
        f"ENVI\nsamples = {samples}\nlines = {lines}\nbands = 1\ndata type = 1\n"
    )

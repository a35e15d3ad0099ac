"""Spectral Python from file to class map, with the same sample, bands and training pixels.

python benches/peers/classify_spectral.py gaussian CUBE MINERALS OUT
python benches/peers/classify_spectral.py angles CUBE LIBRARY OUT

The cube is mapped into memory, and strips of it go to all cores.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import envi
import numpy as np
import spectral  # type: ignore[import-untyped]
from classify_numpy import COMPONENTS, THREADS, drawn_pixels, even_sample, on_all_cores
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Labeller = Callable[[Floats], NDArray[np.intp]]

STRIP_ROWS = 8
LARGEST_ANGLE = 0.1


def gaussian(data: Path, minerals: Path) -> Labeller:
    cube, bands = envi.mapped_cube(data), envi.good_bands(data)
    sample = even_sample(cube, bands, int(envi.header(data)["data ignore value"]))
    components = spectral.principal_components(sample[None]).reduce(num=COMPONENTS)
    drawn = drawn_pixels(envi.read_classes(minerals))
    training = {number: own[: len(own) // 2] for number, own in drawn.items()}
    rows, cols = np.divmod(np.concatenate(list(training.values())), cube.shape[2])
    scores = components.transform(cube[:, rows, cols][bands].T)[None]
    numbers = np.repeat(list(training), [len(own) for own in training.values()])
    classes = spectral.create_training_classes(scores, numbers[None], calc_stats=True)
    for own in classes:
        own.class_prob = own.size()
    classifier = spectral.GaussianClassifier(classes, min_samples=COMPONENTS)
    return lambda strip: classifier.classify_image(components.transform(strip))


def angles(data: Path, library: Path) -> Labeller:
    table = np.loadtxt(library, np.float32, delimiter=",", skiprows=1)
    specimens = table[envi.good_bands(data), 1:].T.copy()
    with library.open() as file:
        names = [title.split()[0] for title in file.readline().split(",")[1:]]
    numbers = np.unique(names, return_inverse=True)[1] + 1

    def label(strip: Floats) -> NDArray[np.intp]:
        found = spectral.spectral_angles(strip, specimens)
        is_near = found.min(axis=2) < LARGEST_ANGLE
        return np.where(is_near, numbers[found.argmin(axis=2)], 0)

    return label


def mapped(data: Path, label: Labeller) -> NDArray[np.uint8]:
    cube, bands = envi.mapped_cube(data), envi.good_bands(data)
    fill = int(envi.header(data)["data ignore value"])
    labels = np.empty(cube.shape[1:], np.uint8)

    def work(thread: int) -> None:
        for top in range(thread * STRIP_ROWS, len(labels), THREADS * STRIP_ROWS):
            rows = slice(top, top + STRIP_ROWS)
            strip = np.moveaxis(cube[bands, rows], 0, 2).astype(np.float32)
            labels[rows] = label(strip) * (strip[..., 0] != fill)

    on_all_cores(work)
    return labels


if __name__ == "__main__":
    spectral.settings.show_progress = False
    cube, teacher, out = map(Path, sys.argv[2:])
    method = {"gaussian": gaussian, "angles": angles}[sys.argv[1]]
    envi.write_classes(out, mapped(cube, method(cube, teacher)))

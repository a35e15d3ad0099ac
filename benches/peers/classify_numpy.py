"""PCA and Gaussian classification in streamed NumPy float32, from file to class map.

OPENBLAS_NUM_THREADS=1 python benches/peers/classify_numpy.py CUBE MINERALS OUT

It samples as Outcrop does, skips bad bands, never transposes or scales the cube, folds the mean
into the projection, and works on all cores in buffers that stay in the cache. It looks for fill
in one band only, and does not search for the best shrinkage.
"""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import envi
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

COMPONENTS = 20
SAMPLE_PIXELS = 20_000
MINERAL_PIXELS = 1_000
BATCH_PIXELS = 8_000
THREADS = os.cpu_count() or 1


def on_all_cores(work: Callable[[int], None]) -> None:
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, range(THREADS)))


def even_sample(cube: NDArray[np.int16], bands: Indices, fill: int) -> Floats:
    """Pixel × band."""
    step = int(np.sqrt(cube[0].size / SAMPLE_PIXELS))
    sample = cube[:, ::step, ::step][bands].reshape(len(bands), -1).T
    return np.asarray(sample[sample[:, 0] != fill], dtype=np.float32)


def drawn_pixels(minerals: NDArray[np.uint8]) -> dict[int, Indices]:
    """For each mineral, its training pixels and then as many to validate on."""
    rng = np.random.default_rng(0)
    by_mineral = np.argsort(minerals, axis=None, kind="stable")
    groups = np.split(by_mineral, np.cumsum(np.bincount(minerals.ravel())))
    return {
        mineral: rng.choice(pixels, min(2 * MINERAL_PIXELS, len(pixels) // 2), False)
        for mineral, pixels in enumerate(groups)
        if mineral > 0 and len(pixels) > 4 * COMPONENTS
    }


class Classifier:
    def __init__(self, data: Path, minerals: NDArray[np.uint8]):
        self.cube, self.bands = envi.mapped_cube(data), envi.good_bands(data)
        self.fill = int(envi.header(data)["data ignore value"])
        self.by_pixel = self.cube.strides[0] < self.cube.strides[2]
        with ThreadPoolExecutor(1) as pool:
            drawing = pool.submit(drawn_pixels, minerals)
            self.find_components()
        drawn = drawing.result()
        self.numbers = np.array(list(drawn), np.uint8)
        scores = self.scores_at(np.concatenate(list(drawn.values())))
        ends = np.cumsum([len(pixels) for pixels in drawn.values()])[:-1]
        halves = [np.array_split(own, 2, axis=1) for own in np.split(scores, ends, 1)]
        self.weights = np.stack([self.quadratic(training) for training, _ in halves])
        room = np.ones((self.weights.shape[1], MINERAL_PIXELS), np.float32)
        right = [
            self.readings(held_out, room) == number
            for number, (_, held_out) in zip(self.numbers, halves, strict=True)
        ]
        self.accuracy = float(np.concatenate(right).mean())

    def find_components(self) -> None:
        sample = even_sample(self.cube, self.bands, self.fill)
        mean = sample.mean(axis=0)
        sample -= mean
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        # Unit variances keep the expanded quadratic accurate in float32.
        self.axes = (axes / np.sqrt(np.abs(variances)))[:, -COMPONENTS:].T.copy()
        self.origin = (self.axes @ mean)[:, None]

    def scores_at(self, pixels: Indices) -> Floats:
        scores = np.empty((COMPONENTS, len(pixels)), np.float32)
        batches = np.array_split(np.argsort(pixels), len(pixels) // 500)

        def work(thread: int) -> None:
            for places in batches[thread::THREADS]:
                rows, cols = np.divmod(pixels[places], self.cube.shape[2])
                spectra = self.cube[:, rows, cols][self.bands].astype(np.float32)
                scores[:, places] = self.axes @ spectra - self.origin

        on_all_cores(work)
        return scores

    @staticmethod
    def quadratic(scores: Floats) -> Floats:
        """The loss as weights on the products of pairs of scores, on the scores and on 1."""
        mean, covariance = scores.mean(axis=1), np.cov(scores)
        precision = np.linalg.inv(covariance)
        pairs = (precision * (2 - np.eye(COMPONENTS)))[np.tril_indices(COMPONENTS)]
        least = np.linalg.slogdet(covariance)[1] - 2 * np.log(scores.shape[1])
        rest = [*(-2 * precision @ mean), mean @ precision @ mean + least]
        return np.concatenate([pairs, rest], dtype=np.float32)

    def readings(self, scores: Floats, room: Floats) -> NDArray[np.uint8]:
        terms, start = room[:, : scores.shape[1]], 0
        for count in range(1, COMPONENTS + 1):
            np.multiply(scores[:count], scores[count - 1], terms[start : start + count])
            start += count
        terms[start:-1] = scores
        return np.asarray(self.numbers[(terms.T @ self.weights.T).argmin(axis=1)])

    def strips(self, thread: int) -> Iterator[tuple[slice, Floats]]:
        """This thread's rows and their scores."""
        _, height, width = self.cube.shape
        rows_at_once = max(1, BATCH_PIXELS // width)
        runs = np.split(self.bands, np.flatnonzero(np.diff(self.bands) > 1) + 1)
        shape = (len(self.bands), width)
        spectra = np.empty(shape, np.float32, "F" if self.by_pixel else "C")
        scores = np.empty((COMPONENTS, rows_at_once * width), np.float32)
        for top in range(thread * rows_at_once, height, THREADS * rows_at_once):
            rows = range(top, min(top + rows_at_once, height))
            for index, row in enumerate(rows):
                start = 0
                for run in runs:
                    stored = self.cube[run[0] : run[-1] + 1, row]
                    spectra[start : start + len(run)] = stored
                    start += len(run)
                out = scores[:, index * width : (index + 1) * width]
                np.matmul(self.axes, spectra, out=out)
            scores -= self.origin
            yield slice(rows.start, rows.stop), scores[:, : len(rows) * width]

    def map(self) -> NDArray[np.uint8]:
        _, height, width = self.cube.shape
        labels = np.empty((height, width), np.uint8)

        def work(thread: int) -> None:
            shape = (self.weights.shape[1], max(BATCH_PIXELS, width))
            room = np.ones(shape, np.float32)
            for rows, scores in self.strips(thread):
                labels[rows] = self.readings(scores, room).reshape(-1, width)
                labels[rows] *= self.cube[self.bands[0], rows] != self.fill

        on_all_cores(work)
        return labels


if __name__ == "__main__":
    cube, minerals, out = map(Path, sys.argv[1:])
    classifier = Classifier(cube, envi.read_classes(minerals))
    envi.write_classes(out, classifier.map())
    print(f"{classifier.accuracy:.1%} of held-out pixels right")

"""Outcrop's t-SNE beside openTSNE, on the same simulated points and the same threads.

pip install openTSNE
[OMP_NUM_THREADS=N] python benches/peers/tsne.py [--binary BENCH] [COUNT ...]
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openTSNE  # type: ignore[import-untyped]
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors  # type: ignore[import-untyped]

Points = NDArray[np.float32]

DIMENSIONS = 64
THREADS = int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)


def simulated(count: int) -> Points:
    """Twenty clusters, each spread over six directions of its own, with noise in all."""
    rng = np.random.default_rng(1)
    centres = rng.normal(size=(20, DIMENSIONS))
    directions = 0.4 * rng.normal(size=(20, 6, DIMENSIONS))
    cluster = rng.integers(20, size=count)
    spread = np.einsum("pk,pkd->pd", rng.normal(size=(count, 6)), directions[cluster])
    noise = 0.1 * rng.normal(size=(count, DIMENSIONS))
    return np.asarray(centres[cluster] + spread + noise, dtype=np.float32)


def run_outcrop(points: Points, command: list[str]) -> tuple[float, Points]:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "points"), Path(folder, "positions")
        points.tofile(source)
        threads = os.environ | {"RAYON_NUM_THREADS": str(THREADS)}
        seconds = subprocess.check_output([*command, source, result], env=threads)
        return float(seconds), np.fromfile(result, dtype=np.float32).reshape(-1, 2)


def run_peer(points: Points) -> tuple[float, Points]:
    start = time.perf_counter()
    tsne = openTSNE.TSNE(
        perplexity=30,
        early_exaggeration_iter=250,
        n_iter=500,
        n_jobs=THREADS,
        random_state=1,
    )
    positions = tsne.fit(points)
    return time.perf_counter() - start, np.asarray(positions, dtype=np.float32)


def recall(points: Points, positions: Points) -> float:
    """The share of each point's ten nearest that are among its ten nearest on the map."""
    true, mapped = (
        NearestNeighbors(n_neighbors=10).fit(space).kneighbors(return_distance=False)
        for space in (points, positions)
    )
    return float((true[:, :, None] == mapped[:, None, :]).any(axis=2).mean())


def cpu_seconds() -> float:
    """Of this process and its finished children."""
    return sum(os.times()[:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[3_000, 30_000])
    parser.add_argument("--binary", help="the built benchmark, in place of cargo bench")
    options = parser.parse_args()
    cargo = ["cargo", "bench", "--quiet", "--bench", "tsne", "--"]
    command = [options.binary] if options.binary else cargo

    runs: dict[str, Callable[[Points], tuple[float, Points]]] = {
        "Outcrop": lambda points: run_outcrop(points, command),
        "openTSNE": run_peer,
    }
    print(f"openTSNE {openTSNE.__version__}, {THREADS} threads")
    for count in options.counts:
        points = simulated(count)
        for name, run in runs.items():
            cpu_before = cpu_seconds()
            seconds, positions = run(points)
            cpu = cpu_seconds() - cpu_before
            times = f"{seconds:7.2f} s, CPU {cpu:7.2f} s"
            kept = recall(points, positions)
            print(f"{count:>7} {name:<9}{times}, recall {kept:.3f}", flush=True)


if __name__ == "__main__":
    main()

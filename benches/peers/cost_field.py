"""The cost from one pixel to all others by dijkstra3d. It prints the median seconds.

python cost_field.py UNDRIVABLE.img WIDTH COL ROW
"""

import statistics
import sys
import time

import dijkstra3d
import numpy as np


def main() -> None:
    width, col, row = map(int, sys.argv[2:])
    undrivable = np.fromfile(sys.argv[1], np.float32).reshape(-1, width)
    weights = np.asfortranarray(np.where(undrivable == 0, 1, np.inf), np.float32)
    seconds = []
    for _ in range(15):
        began = time.perf_counter()
        dijkstra3d.distance_field(weights, (row, col))
        seconds.append(time.perf_counter() - began)
    print(statistics.median(seconds))


if __name__ == "__main__":
    main()

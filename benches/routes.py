"""Routes on Jezero, and on a large simulated terrain model."""

import os
from pathlib import Path

import numpy as np
from scaling import given_tables
from timing import DATA, OUTCROP, ROOT, built_bench, medians, new_mission, python, run

HEADS = ["Work", "Outcrop", "Beside"]
SHARED = Path(os.environ.get("OUTCROP_SHARED", ROOT.parent / "shared"))
SIDE = 10_000


def write_envi(path: Path, side: int, data_type: int, more: str = "") -> None:
    path.with_suffix(".hdr").write_text(
        f"ENVI\nsamples = {side}\nlines = {side}\nbands = 1\n"
        f"data type = {data_type}\ninterleave = bsq\nbyte order = 0\n{more}"
    )


def jezero(limit: int) -> list[list[str]]:
    mission, regions, mask = (DATA / name for name in ("j.json", "r.img", "u.img"))
    rows, cols = np.mgrid[:1024, :1024] // 171
    (1 + 6 * rows + cols).astype(np.uint8).tofile(regions)
    write_envi(regions, 1024, 1)
    model = ["--elevation", SHARED / "data/jezero/elevation.tif", "--max-slope", limit]
    route = ["--start", "963,842", "--goal", "216,70"]
    run(*new_mission(mission, *model, *route))
    run(OUTCROP, "terrain", mission, "--layer", "undrivable", "--out", mask)
    field, drag, worst = map(float, run(built_bench("routes"), mission).output.split())
    peer = float(run(*python("peers/cost_field.py", mask, 1024, 963, 842)).output)
    run(OUTCROP, "set", mission, "--regions", regions, *given_tables())
    _, search, slowest = map(float, run(built_bench("routes"), mission).output.split())
    return [
        [
            f"Cost to all of Jezero, {limit}°",
            f"{field:.3f} s",
            f"`dijkstra3d` {peer:.3f} s, {peer / field:.1f} times as long",
        ],
        [f"A moved goal's route, {limit}°", f"{drag:.2f} s, {worst:.2f} at most", ""],
        ["The same with 36 regions", f"{search:.2f} s, {slowest:.2f} at most", ""],
    ]


def large_model() -> list[list[str]]:
    """Waves from 12 m to 3 km long, on pixels of 1 m."""
    path, mission = DATA / "large.img", DATA / "large.json"
    rng, axis = np.random.default_rng(0), np.arange(SIDE)
    lengths = np.geomspace(12, 3000, 40)
    turns, phases = rng.uniform(0, 2 * np.pi, (2, 40))
    across = np.outer(2 * np.pi / lengths * np.cos(turns), axis) + phases[:, None]
    down = np.outer(axis, 2 * np.pi / lengths * np.sin(turns))
    left = np.hstack([np.cos(down), np.sin(down)]) * np.tile(0.009 * lengths, 2)
    right = np.vstack([np.sin(across), np.cos(across)])
    with path.open("wb") as file:
        for strip in np.array_split(left, 20):
            (strip @ right).astype(np.float32).tofile(file)
    place = "map info = {UTM, 1, 1, 500000, 4100000, 1, 1, 11, North, WGS-84}\n"
    write_envi(path, SIDE, 4, place)
    route = ["--start", "200,300", "--goal", "9700,8100"]
    run(*new_mission(mission, "--elevation", path, *route))
    rows = []
    for resource in ["distance", "time"]:
        done = medians([[OUTCROP, "plan", mission, "--resource", resource]], 3)[0]
        name = f"First plan on 10,000 × 10,000, by {resource}"
        rows.append([name, f"{done.seconds:.1f} s, {done.megabytes:.0f} MB", ""])
    return rows


def rows() -> list[list[str]]:
    DATA.mkdir(parents=True, exist_ok=True)
    return jezero(25) + jezero(8) + large_model()

"""The benchmarks of docs/performance.md, each beside its peers. scripts/bench runs this.

python benches/run.py [small] [full] [strip] [scaling] [window] [routes]
"""

import argparse
import operator
import shutil
import statistics
from dataclasses import dataclass, field
from pathlib import Path

import routes
import scaling
from timing import (
    DATA,
    OUTCROP,
    Command,
    Run,
    built_bench,
    in_turns,
    medians,
    new_mission,
    python,
    run,
    table,
)

PARTS = ["small", "full", "strip", "scaling", "window", "routes"]
SHAPES = {"small": "1000 × 1000 × 224", "full": "2555 × 2268 × 425"}
SPECTRAL = "peers/classify_spectral.py"


@dataclass
class Tables:
    classes: list[list[str]] = field(default_factory=list)
    library: list[list[str]] = field(default_factory=list)
    picture: list[list[str]] = field(default_factory=list)
    memory: list[list[str]] = field(default_factory=list)
    growth: list[list[str]] = field(default_factory=list)
    frames: list[list[str]] = field(default_factory=list)
    routing: list[list[str]] = field(default_factory=list)

    def __str__(self) -> str:
        peers = ["NumPy", "Spectral Python"]
        rights = "Right: Outcrop, NumPy, Spectral Python"
        tables = [
            (
                "PCA and classification",
                ["Cube", "Outcrop", *peers, rights],
                self.classes,
            ),
            (
                "Library mapping",
                ["Cube", "Outcrop", peers[1], "Same mineral"],
                self.library,
            ),
            ("First picture", ["Cube", "Outcrop", "`gdal_translate`"], self.picture),
            ("Full size", ["Scene", "Command", "Time", "Peak memory"], self.memory),
            ("Scaling", scaling.HEADS, self.growth),
            ("The window", ["Work", "Median", "99% within", "Slowest"], self.frames),
            ("Routes", routes.HEADS, self.routing),
        ]
        return "\n".join(table(*each) for each in tables if each[2])


def beside(ours: float, theirs: float) -> str:
    return f"{theirs:.2f} s, {theirs / ours:.1f} times as long"


def agreement(first: Path, second: Path) -> str:
    one, other = first.read_bytes(), second.read_bytes()
    return f"{sum(map(operator.eq, one, other)) / len(one):.1%}"


def classification(name: str, with_spectral: bool) -> list[str]:
    cube, truth, mission = DATA / "cube.img", DATA / "minerals.img", DATA / "map.json"
    maps = [DATA / f"by_{who}.img" for who in ("outcrop", "numpy", "spectral")]
    run(*new_mission(mission, "--image", cube, "--minerals", truth))
    commands: list[Command] = [
        [OUTCROP, "classify", mission, "--out", maps[0]],
        python("peers/classify_numpy.py", cube, truth, maps[1]),
        python(SPECTRAL, "gaussian", cube, truth, maps[2]),
    ]
    ours, *peers = medians(commands if with_spectral else commands[:2])
    times = [beside(ours.seconds, peer.seconds) for peer in peers]
    right = ", ".join(agreement(each, truth) for each in maps[: 1 + len(peers)])
    return [name, f"{ours.seconds:.2f} s", *[*times, ""][:2], right]


def library_mapping(name: str) -> list[str]:
    cube, library, mission = DATA / "cube.img", DATA / "library.csv", DATA / "sam.json"
    maps = [DATA / "by_outcrop.img", DATA / "by_spectral.img"]
    method = ["--spectral-angle", "--match-range", "380,2500", "--no-masks"]
    run(*new_mission(mission, "--image", cube, "--library", library, *method))
    ours, peer = medians(
        [
            [OUTCROP, "classify", mission, "--out", maps[0]],
            python(SPECTRAL, "angles", cube, library, maps[1]),
        ],
        rounds=3,
    )
    times = [f"{ours.seconds:.2f} s", beside(ours.seconds, peer.seconds)]
    return [name, *times, agreement(*maps)]


def first_picture(name: str) -> list[str]:
    ours: Command = [built_bench("picture"), DATA / "cube.img"]
    bands = [word for band in run(*ours).output.split()[1:] for word in ("-b", band)]
    translate = ["gdal_translate", "-q", "-of", "ENVI", *bands]
    files = [DATA / "cube.img", DATA / "overview.img"]
    own_runs, peer_runs, starts = in_turns(
        [
            ours,
            [*translate, "-outsize", "50%", "50%", *files],
            ["gdal_translate", "--version"],
        ]
    )
    own = statistics.median(float(each.output.split()[0]) for each in own_runs)
    peer, start = (
        statistics.median(each.seconds for each in runs) for runs in (peer_runs, starts)
    )
    return [name, f"{own:.3f} s", beside(own, peer - start)]


def footprint(scene: str, *command: object) -> list[str]:
    done: Run = medians([command], rounds=1)[0]
    return [
        scene,
        f"`{command[1]}`",
        f"{done.seconds:.1f} s",
        f"{done.megabytes:.0f} MB",
    ]


def whole_cube(name: str) -> list[list[str]]:
    mission = DATA / "whole.json"
    maps = ["--units", DATA / "units.img", "--minerals", DATA / "minerals.img"]
    route = ["--start", "300,300", "--goal", "2200,2000"]
    return [
        footprint(
            name, *new_mission(mission, "--image", DATA / "cube.img", *maps, *route)
        ),
        footprint(name, OUTCROP, "classify", mission, "--out", DATA / "classes.tif"),
        footprint(name, OUTCROP, "plan", mission),
    ]


def whole_strip() -> list[list[str]]:
    name, mission = "40,000 × 40,000", DATA / "strip.json"
    run(*python("scenes.py", DATA, "strip"))
    inputs = ["--image", DATA / "strip.img", "--units", DATA / "strip_units.img"]
    route = ["--start", "4000,4000", "--goal", "36000,36000"]
    return [
        footprint(
            name, *new_mission(mission, *inputs, *scaling.given_tables(), *route)
        ),
        footprint(name, OUTCROP, "plan", mission),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parts = parser.parse_args().parts
    if set(parts) - set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")

    tables = Tables()
    for size in filter(parts.__contains__, SHAPES):
        for interleave in ["bil", "bip", "bsq"]:
            name = f"{SHAPES[size]}, {interleave.upper()}"
            run(*python("scenes.py", DATA, size, interleave))
            tables.classes.append(classification(name, with_spectral=size == "small"))
            if size == "small":
                tables.library.append(library_mapping(name))
            else:
                tables.picture.append(first_picture(name))
                tables.memory += whole_cube(name)
            shutil.rmtree(DATA)
    if "strip" in parts:
        tables.memory += whole_strip()
        shutil.rmtree(DATA)
    if "scaling" in parts:
        tables.growth = scaling.rows()
        shutil.rmtree(DATA)
    if "window" in parts:
        lines = run(built_bench("window")).output.splitlines()
        tables.frames = [line.split("\t") for line in lines]
    if "routes" in parts:
        tables.routing = routes.rows()
        shutil.rmtree(DATA)
    print(tables)


if __name__ == "__main__":
    main()

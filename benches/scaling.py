"""How time and memory grow with ten times the pixels, regions, sites, tiles and measurements."""

import random
from collections.abc import Callable
from pathlib import Path

from timing import DATA, OUTCROP, Command, medians, new_mission, python, run

HEADS = ["Ten times the", "Command", "Time", "Times", "Memory", "Times"]
UNITS = [f"Unit {number + 1}" for number in range(8)]
MINERALS = [f"Mineral {number + 1}" for number in range(8)]
SIDE = 2000


def write_table(path: Path, rows: dict[str, list[float]], columns: list[str]) -> Path:
    lines = [["", *columns]]
    lines += [[name, *(str(v / sum(row)) for v in row)] for name, row in rows.items()]
    path.write_text("\n".join(",".join(line) for line in lines))
    return path


def given_tables() -> Command:
    """Options for a model in which each unit favours one mineral."""

    def favouring(names: list[str], odds: float) -> dict[str, list[float]]:
        return {own: [odds if name == own else 1 for name in names] for own in names}

    units = write_table(DATA / "units.csv", favouring(UNITS, 5), MINERALS)
    confusion = write_table(DATA / "confusion.csv", favouring(MINERALS, 40), MINERALS)
    return ["--unit-minerals", units, "--confusion", confusion]


def mission(regions: int = 100, sites: int = 2500) -> Path:
    """A square of 1 m pixels in about so many regions, each with a prior of its own."""
    path = DATA / f"mission_{regions}_{sites}.json"
    run(*python("scenes.py", DATA, "regions", SIDE, regions))
    rng = random.Random(0)
    priors = {str(id + 1): [rng.random() for _ in UNITS] for id in range(regions)}
    inputs = ["--regions", DATA / "regions.img", *given_tables()]
    inputs += ["--priors", write_table(DATA / "priors.csv", priors, UNITS)]
    route = ["--start", "100,100", "--goal", "1900,1900"]
    run(*new_mission(path, *inputs, *route, "--spacing", round(SIDE / sites**0.5)))
    return path


def classifying(pixels: int) -> Command:
    path, last = DATA / f"cube_{pixels}.json", round(pixels**0.5) - 1
    inputs = ["--image", DATA / "cube.img", "--minerals", DATA / "minerals.img"]
    run(*new_mission(path, *inputs, "--study-area", "0,0", f"{last},{last}"))
    return [OUTCROP, "classify", path, "--out", DATA / "classes.tif"]


def gaining(regions: int) -> Command:
    return [OUTCROP, "belief", mission(regions=regions), "--gain", 3]


def ranking(tiles: int) -> Command:
    inputs = [DATA / "cube.img", "--model", DATA / "model.safetensors"]
    return [
        OUTCROP,
        "novelty",
        "rank",
        *inputs,
        "--tile-pixels",
        int(2400 / tiles**0.5),
    ]


def believing(measurements: int) -> Command:
    path = mission().rename(DATA / f"measured_{measurements}.json")
    rng = random.Random(0)
    pixels = (divmod(at, SIDE) for at in rng.sample(range(SIDE**2), measurements))
    rows = (f"{col},{row},{rng.choice(MINERALS)}" for col, row in pixels)
    (DATA / "readings.csv").write_text("\n".join(["col,row,reading", *rows]))
    run(OUTCROP, "observe", path, DATA / "readings.csv")
    return [OUTCROP, "belief", path]


def row(what: str, count: int, command: Callable[[int], Command]) -> list[str]:
    """Both figures are those beyond what it takes to start Outcrop at all."""
    commands = [command(count), command(10 * count)]
    # The larger goes first, so that it is the one that fills the page cache.
    many, few = medians(reversed(commands), rounds=1)
    (start,) = medians([[OUTCROP, "--version"]])
    seconds = [each.seconds - start.seconds for each in (few, many)]
    megabytes = [each.megabytes - start.megabytes for each in (few, many)]
    words = [word for word in commands[0][1:3] if isinstance(word, str)]
    return [
        f"{what}, from {count:,}",
        f"`{' '.join(words)}`",
        f"{seconds[0]:.2f} to {seconds[1]:.2f} s",
        f"{seconds[1] / seconds[0]:.1f}",
        f"{megabytes[0]:.0f} to {megabytes[1]:.0f} MB",
        f"{megabytes[1] / megabytes[0]:.1f}",
    ]


def rows() -> list[list[str]]:
    run(*python("scenes.py", DATA, "full", "bil"))
    training = ["--autoencoder", "vae", "--epochs", 1, "--tile-pixels", 128]
    model = ["--out", DATA / "model.safetensors"]
    run(OUTCROP, "novelty", "train", DATA / "cube.img", *training, *model)
    return [
        row("Pixels", 500_000, classifying),
        row("Regions", 200, gaining),
        row("Sites", 2_500, lambda count: [OUTCROP, "plan", mission(sites=count)]),
        row("Tiles", 2_000, ranking),
        row("Measurements", 10_000, believing),
    ]

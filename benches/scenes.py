"""Simulated inputs for the benchmarks: cubes with their maps and library, and one huge image.

python benches/scenes.py FOLDER {small,full} {bil,bip,bsq}
python benches/scenes.py FOLDER strip
python benches/scenes.py FOLDER regions SIDE COUNT
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

MINERALS = 20
UNITS = 8
SPECIMENS = 3
FILL = -9999
SCALE = 10_000
NOISE = 0.004
WATER_VAPOUR_NM = [(1340, 1440), (1800, 1960)]


@dataclass(frozen=True)
class Size:
    width: int
    height: int
    bands: int


SIZES = {"small": Size(1000, 1000, 224), "full": Size(2555, 2268, 425)}
STRIP = Size(40_000, 40_000, 1)


class Field:
    """Smooth random relief of about unit variance, which can be read a few rows at a time."""

    def __init__(self, rng: np.random.Generator, size: Size, scales: list[float]):
        waves = 12
        per_pixel = 1 / np.repeat(scales, waves)
        across, down = rng.normal(size=(2, len(per_pixel))) * per_pixel
        x = np.outer(across, np.arange(size.width))
        y = np.outer(np.arange(size.height), down) + rng.uniform(0, 7, len(down))
        weights = per_pixel**-0.35
        weights *= np.sqrt(2) / np.linalg.norm(weights)
        self.left = np.hstack([np.cos(y) * weights, -np.sin(y) * weights]).astype("f4")
        self.right = np.vstack([np.cos(x), np.sin(x)]).astype("f4")

    def __getitem__(self, rows: slice) -> Floats:
        return np.asarray(self.left[rows] @ self.right)


def write_header(data: Path, size: Size, kind: int, fields: str, metres: float) -> None:
    data.with_suffix(".hdr").write_text(
        f"ENVI\ndescription = {{Simulated}}\nsamples = {size.width}\n"
        f"lines = {size.height}\nbands = {size.bands}\ndata type = {kind}\n"
        f"byte order = 0\nmap info = {{UTM, 1, 1, 470000, 4160000, {metres}, {metres}, "
        f"11, North, WGS-84}}\n{fields}"
    )


def listed(name: str, values: object) -> str:
    return f"{name} = {{{', '.join(map(str, np.asarray(values)))}}}\n"


def write_classes(data: Path, labels: NDArray[np.uint8], names: list[str]) -> None:
    labels.tofile(data)
    size = Size(labels.shape[1], labels.shape[0], 1)
    write_header(data, size, 1, listed("class names", ["None", *names]), metres=4)


def mineral_spectra(rng: np.random.Generator, nm: Floats) -> Floats:
    """Sloping continua with broad absorptions below 1.2 µm and narrow ones beyond 2 µm."""

    def absorptions(centres: tuple[int, int], widths: tuple[int, int]) -> Floats:
        centre, width, depth = (
            rng.uniform(low, high, (2, MINERALS, 1))
            for low, high in (centres, widths, (0.08, 0.3))
        )
        dips = depth * np.exp(-(((nm - centre) / width) ** 2))
        return np.asarray(np.prod(1 - dips, axis=0), dtype=np.float32)

    level, slope = rng.uniform(0.3, 0.5, (MINERALS, 1)), rng.normal(size=(MINERALS, 1))
    continuum = level + 0.04 * slope * np.log(nm / 1200)
    features = absorptions((450, 1200), (50, 150)) * absorptions((2050, 2400), (15, 40))
    return np.asarray(continuum * features, dtype=np.float32)


def write_cube(folder: Path, size: Size, interleave: str) -> None:
    """Writes cube.img, minerals.img, units.img and library.csv.

    Every pixel mixes all minerals, in shares that vary by unit, by patch and by pixel. The
    mineral map names the largest. A slanted margin is fill, and water vapour spoils some bands.
    """
    rng = np.random.default_rng(1)
    nm = np.linspace(380, 2500, size.bands, dtype=np.float32)
    good = ~np.any([(low < nm) & (nm < high) for low, high in WATER_VAPOUR_NM], axis=0)
    spectra = mineral_spectra(rng, nm)
    affinities = rng.normal(size=(UNITS, MINERALS)).astype("f4")
    unit_fields = [Field(rng, size, [size.width / 8]) for _ in range(UNITS)]
    patches = [Field(rng, size, [60, 15, 4]) for _ in range(MINERALS)]
    light = Field(rng, size, [80, 10])
    # Drawing from a bank is several times quicker than new noise for every value.
    noise = rng.standard_normal((1 << 16, size.bands), dtype=np.float32)
    noise *= SCALE * np.where(good, NOISE, 20 * NOISE)

    units, minerals = np.zeros((2, size.height, size.width), np.uint8)
    with (folder / "cube.img").open("wb") as file:
        for top in range(0, size.height, 8):
            rows = slice(top, min(top + 8, size.height))
            unit = np.argmax([field[rows] for field in unit_fields], axis=0)
            favour = np.stack([field[rows] for field in patches], axis=-1)
            favour += 0.6 * affinities[unit] + 0.5 * rng.random(favour.shape, "f4")
            shares = np.exp(2 * favour)
            brightness = SCALE * (1 + 0.1 * light[rows]) / shares.sum(axis=-1)
            values = (shares * brightness[..., None]) @ spectra
            values += noise[rng.integers(len(noise), size=unit.shape)]
            block = values.astype("<i2")
            inside = np.arange(size.width) >= np.arange(size.height)[rows, None] / 20
            block[~inside] = FILL
            units[rows] = (unit + 1) * inside
            minerals[rows] = (favour.argmax(axis=-1) + 1) * inside
            if interleave == "bsq":
                for band, plane in enumerate(np.moveaxis(block, 2, 0).copy()):
                    file.seek(2 * size.width * (band * size.height + top))
                    file.write(plane.tobytes())
            else:
                order = (0, 2, 1) if interleave == "bil" else (0, 1, 2)
                file.write(block.transpose(order).copy().data)

    fields = (
        f"interleave = {interleave}\ndata ignore value = {FILL}\n"
        f"reflectance scale factor = {SCALE}\nwavelength units = Nanometers\n"
        f"{listed('wavelength', nm)}{listed('bbl', good.astype(int))}"
    )
    write_header(folder / "cube.img", size, 2, fields, metres=4)
    letters = [chr(ord("a") + index) for index in range(MINERALS)]
    names = [f"Simul{letter}ite" for letter in letters]
    write_classes(folder / "minerals.img", minerals, names)
    write_classes(folder / "units.img", units, [f"Unit {u}" for u in letters[:UNITS]])

    powers = np.tile(np.linspace(0.7, 1, SPECIMENS), MINERALS)[:, None]
    specimens = np.repeat(spectra, SPECIMENS, axis=0) ** powers
    titles = [f"{name} {n + 1}" for name in names for n in range(SPECIMENS)]
    header = ",".join(["wavelength", *titles])
    table = np.vstack([nm, specimens]).T
    np.savetxt(folder / "library.csv", table, "%.5f", ",", header=header, comments="")


def write_strip(folder: Path) -> None:
    """Writes strip.img, of 16-bit pixels of 25 cm, and strip_units.img, of 10 m."""
    rng = np.random.default_rng(2)
    relief = Field(rng, STRIP, [3000, 200, 12])
    grain = rng.normal(500, 8, (64, 2 * STRIP.width)).astype("f4")
    with (folder / "strip.img").open("wb") as file:
        for top in range(0, STRIP.height, len(grain)):
            values = relief[top : top + len(grain)]
            values *= 80
            shift = rng.integers(STRIP.width)
            values += grain[:, shift : shift + STRIP.width]
            block = values.clip(1, 1023).astype("<u2")
            block[:, : top // 20] = 0
            file.write(block.data)
    write_header(folder / "strip.img", STRIP, 12, "data ignore value = 0\n", 0.25)

    coarse = Size(STRIP.width // 40, STRIP.height // 40, 1)
    unit = np.argmax([Field(rng, coarse, [125])[:] for _ in range(UNITS)], axis=0)
    (unit + 1).astype(np.uint8).tofile(folder / "strip_units.img")
    names = listed("class names", ["None", *(f"Unit {n + 1}" for n in range(UNITS))])
    write_header(folder / "strip_units.img", coarse, 1, names, metres=10)


def write_regions(folder: Path, side: int, count: int) -> None:
    """Writes regions.img, of 1 m pixels in wavy cells."""
    size, rng = Size(side, side, 1), np.random.default_rng(3)
    down = int(count**0.5)
    waves = [side / down / 8 * Field(rng, size, [side / down])[:] for _ in range(2)]
    y, x = ((np.indices((side, side)) + waves) / side).clip(0, 0.9999)
    regions = ((y * down).astype(int) + x) / down * count + 1
    regions.astype("<u2").tofile(folder / "regions.img")
    write_header(folder / "regions.img", size, 12, "", metres=1)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    match sys.argv[2:]:
        case ["strip"]:
            write_strip(folder)
        case ["regions", side, count]:
            write_regions(folder, int(side), int(count))
        case [size, interleave]:
            write_cube(folder, SIZES[size], interleave)
        case _:
            sys.exit(__doc__)

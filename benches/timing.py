"""Whole processes, timed from start to exit."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
OUTCROP = TARGET / "release" / "outcrop"
DATA = TARGET / "bench" / "data"
ROUNDS = 5

Command = Sequence[object]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def run(*command: object) -> Run:
    # The peers have threads of their own, which beat those of the BLAS.
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1", "GDAL_PAM_ENABLED": "NO"}
    words = [str(word) for word in command]
    began = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE, env=settings) as process:
        assert process.stdout
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    if status != 0:
        sys.exit(f"This failed: {' '.join(words)}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(seconds, usage.ru_maxrss * unit / 1e6, output)


def in_turns(commands: Iterable[Command], rounds: int = ROUNDS) -> list[list[Run]]:
    """The runs of each command, after one that fills the page cache."""
    commands = list(commands)
    run(*commands[0])
    turns = [[run(*command) for command in commands] for _ in range(rounds)]
    return [list(runs) for runs in zip(*turns, strict=True)]


def medians(commands: Iterable[Command], rounds: int = ROUNDS) -> list[Run]:
    """With the peak memory of all rounds."""
    return [
        Run(
            statistics.median(each.seconds for each in runs),
            max(each.megabytes for each in runs),
            runs[0].output,
        )
        for runs in in_turns(commands, rounds)
    ]


def python(script: str, *arguments: object) -> Command:
    return [sys.executable, ROOT / "benches" / script, *arguments]


def built_bench(name: str) -> Path:
    built = (TARGET / "release" / "deps").glob(f"{name}-*")
    programs = [path for path in built if os.access(path, os.X_OK)]
    return max(programs, key=os.path.getmtime)


def new_mission(path: Path, *options: object) -> Command:
    return [OUTCROP, "new", path, "--force", *options]


def table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in [heads, *rows]]
    lines.insert(1, "|---" * len(heads) + "|")
    return "\n".join([f"## {title}", "", *lines, ""])

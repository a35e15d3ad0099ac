"""Reads exported plans with other people's libraries, and prints what they found as JSON."""

import json
import sys
from pathlib import Path

import jsonschema
from pymavlink import mavwp


def validate(schema: str, document: str) -> bool:
    """Raises unless the document follows the JSON schema."""
    jsonschema.validate(
        json.loads(Path(document).read_text("utf-8")), json.loads(Path(schema).read_text("utf-8"))
    )
    return True


def waypoints(path: str) -> list[dict[str, object]]:
    """The items of a MAVLink waypoint file."""
    loader = mavwp.MAVWPLoader()
    items = [loader.wp(index) for index in range(loader.load(path))]
    return [
        {
            "command": it.command,
            "frame": it.frame,
            "params": [it.param1, it.param2],
            "lat": it.x,
            "lon": it.y,
        }
        for it in items
    ]


if __name__ == "__main__":
    task, *paths = sys.argv[1:]
    print(json.dumps(validate(*paths) if task == "validate" else waypoints(*paths)))

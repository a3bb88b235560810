#!/usr/bin/env python3
"""Writes the invented terrain, land use and houses of examples/catchment. Needs GDAL's programs."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parent.parent / "examples" / "catchment"
WEST, SOUTH = 500_000, 5_600_000
SYSTEM = "EPSG:32633"


def centres(size: int, margin: int = 0) -> Any:
    return np.meshgrid(*(np.arange(size / 2 - margin, end + margin, size) for end in (1600, 1000)))


def stream(x: Any) -> Any:
    return 500 + 60 * np.sin((x - 905) / 170)


def write_map(name: str, values: Any, size: int, margin: int, kind: str) -> None:
    header = (
        f"ncols {values.shape[1]}\nnrows {values.shape[0]}\ncellsize {size}\n"
        f"xllcorner {WEST - margin}\nyllcorner {SOUTH - margin}"
    )
    with tempfile.NamedTemporaryFile(suffix=".asc") as plain:
        np.savetxt(plain.name, values[::-1], "%.2f", header=header, comments="")
        options = ["-q", "-a_srs", SYSTEM, "-ot", kind, "-co", "COMPRESS=DEFLATE"]
        options += ["-a_nodata", "-9999"] if kind == "Float32" else []
        subprocess.run(["gdal_translate", *options, plain.name, FOLDER / name], check=True)


def terrain() -> Any:
    """A valley with gullies, a road on an embankment across it, and a flood plain below that."""
    x, y = centres(10)
    away = np.abs(y - stream(x))
    beyond_plain = np.maximum(away - np.interp(x, [600, 1200], [20, 150]), 0)
    gullies = 1 + 0.3 * np.sin(x / 55 + away / 150)
    ground = 210 - x / 200 + away / 300 + beyond_plain / 16 * gullies - 0.5 * (away < 10)
    ground = np.maximum(ground, 207.6 * (np.abs(x - 900) < 10))
    is_inside = ((x - 850) / 830) ** 4 + ((y - 500) / 470) ** 2 < 1
    return np.where(is_inside & (x < 1560), ground, -9999)


def land_use() -> Any:
    """With CORINE's codes for a village, arable land, pasture and forest."""
    x, y = centres(25, 100)
    away = y - stream(x)
    is_village = (np.abs(x - 1260) < 130) & (away > 30) & (away < 190)
    return np.select([is_village, np.abs(away) < 120, x + y > 1300], [112, 231, 211], 311)


def write_houses() -> None:
    corners = [(0, 0), (20, 0), (20, 12), (0, 12), (0, 0)]
    outlines = [
        [[[WEST + x + dx, SOUTH + y + dy] for dx, dy in corners]]
        for x in range(1170, 1360, 40)
        for y in (610, 640, 670)
    ]
    system = {"type": "name", "properties": {"name": SYSTEM}}
    houses = {"type": "MultiPolygon", "crs": system, "coordinates": outlines}
    (FOLDER / "houses.geojson").write_text(json.dumps(houses) + "\n")


if __name__ == "__main__":
    write_map("dem.tif", terrain(), 10, 0, "Float32")
    write_map("landuse.tif", land_use(), 25, 100, "UInt16")
    write_houses()

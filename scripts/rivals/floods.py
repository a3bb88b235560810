#!/usr/bin/env python3
"""Times nijimi and GeoSWE on a storm over rough ground between walls, both at first order and in
single precision, and compares the depths that they end with. GeoSWE needs CuPy and a GPU."""

import argparse
import subprocess
import tempfile
import time
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

SPACING = 5.0
MANNING = 0.04
MM_PER_HOUR = 75.0


class Run(NamedTuple):
    seconds: float
    steps: int
    depth: Any


def rough_ground(size: int) -> Any:
    """Hills and hollows of three sizes, on a slope. Its shape is (y, x)."""
    x = (np.arange(size) + 0.5) * SPACING
    ground = np.add.outer(0.002 * x, 0.001 * x)
    for height, length in ((3.0, 190.0), (0.8, 47.0), (0.1, 11.0)):
        ground += height * np.outer(np.sin(x / length + height), np.sin(x / (1.3 * length)))
    return ground.astype(np.float32)


def nijimi(program: str, ground: Any, end: float) -> Run:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "ground.npy", ground)
        (folder / "case.toml").write_text(
            'model = "flood"\norder = 1\n'
            f"grid.size = {[SPACING * count for count in ground.shape]}\n"
            f'terrain = {{ elevation.file = "ground.npy", manning = {MANNING} }}\n'
            f"rain.mm_per_hour = {MM_PER_HOUR}\ntime.end = {end}\n"
        )
        command = [program, "run", str(folder / "case.toml"), "--precision", "single"]
        printed = subprocess.check_output([*command, "--save", str(folder / "end.npy")], text=True)
        report = dict(line.split("=", 1) for line in printed.splitlines())
        return Run(float(report["SECONDS"]), int(report["STEPS"]), np.load(folder / "end.npy"))


def geoswe(ground: Any, end: float, is_rain_gridded: bool) -> Run:
    """Its step is one kernel only with a table of roughness, and rain on a grid."""
    import cupy
    from geoswe import Config, Mesh2D, RainfallForcing, Solver2D

    rows, columns = ground.shape
    rates = cupy.full((1, columns, rows), MM_PER_HOUR, np.float32)
    rain = RainfallForcing(time_s=[0], rate_mm_h=rates if is_rain_gridded else [MM_PER_HOUR])

    def run_until(stop: float) -> Run:
        config = Config(friction="manning", rainfall_forcing=rain, bc_x="wall", bc_y="wall")
        mesh = Mesh2D(nx=columns, ny=rows, dx=SPACING, dy=SPACING)
        dry = np.zeros((3, columns, rows), np.float32)
        solver = Solver2D(mesh, config, dry, np.ascontiguousarray(ground.T))
        solver.set_manning(MANNING)
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        steps = solver.run(t_end=stop)
        cupy.cuda.Device().synchronize()
        return Run(time.perf_counter() - start, steps, solver.depth().T)

    run_until(end / 100)  # compiles its kernels
    return run_until(end)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="nijimi, built for the GPU")
    parser.add_argument("--size", type=int, default=8192, help="cells along each axis")
    parser.add_argument("--end", type=float, default=1200, help="seconds of rain")
    options = parser.parse_args()

    ground = rough_ground(options.size)
    runs = {
        "NIJIMI": nijimi(options.program, ground, options.end),
        "GEOSWE": min(
            (geoswe(ground, options.end, way) for way in (False, True)), key=itemgetter(0)
        ),
    }
    rates = {name: ground.size * run.steps / run.seconds / 1e9 for name, run in runs.items()}
    for name, run in runs.items():
        print(f"{name}.SECONDS={run.seconds:.4g}\n{name}.STEPS={run.steps}")
        print(f"{name}.G_PER_S={rates[name]:.4g}")
    ours, theirs = runs.values()
    print(f"RATE_RATIO={rates['NIJIMI'] / rates['GEOSWE']:.3g}")
    print(f"TIME_RATIO={theirs.seconds / ours.seconds:.3g}")
    print(f"DEPTH.MAX={ours.depth.max():.4g}")
    print(f"DEPTH.RMS={np.sqrt(np.mean(ours.depth**2)):.3g}")
    print(f"DEPTH.RMS_DIFFERENCE={np.sqrt(np.mean((ours.depth - theirs.depth) ** 2)):.3g}")


if __name__ == "__main__":
    main()

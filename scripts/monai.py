#!/usr/bin/env python3
"""Runs the Monai valley wave tank, and compares three gauges with what CRIEPI measured there.

The folder holds the published Benchmark_2_Bathymetry.asc, Benchmark_2_input.txt and
output_ch5-7-9.txt, as validation_tests/experimental_data/okushiri does in anuga_core."""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

SPACING = 0.014
END = 22.5  # of the wave that was recorded offshore
GAUGES = {"ch5": (4.521, 1.196), "ch7": (4.521, 1.696), "ch9": (4.521, 2.196)}


def computed_levels(program: str, data: Path, order: int) -> dict[str, Any]:
    # The soundings lie at multiples of the spacing, although the file's header puts corners there.
    ground = np.loadtxt(data / "Benchmark_2_Bathymetry.asc", skiprows=6)[::-1]
    probes = ", ".join(f'{{ name = "{name}", at = {list(at)} }}' for name, at in GAUGES.items())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "ground.npy", ground)
        np.savetxt(folder / "wave.csv", np.loadtxt(data / "Benchmark_2_input.txt", skiprows=1))
        (folder / "case.toml").write_text(
            f'model = "flood"\norder = {order}\n'
            f"grid.size = {[SPACING * count for count in ground.shape[::-1]]}\n"
            f"grid.origin = {[-SPACING / 2] * 2}\n"
            'terrain = { elevation.file = "ground.npy", manning = 0.01 }\n'
            'initial.level = 0\nboundary.x_min.level.series = "wave.csv"\n'
            f"probe = [{probes}]\ntime.end = {END}\n"
            'output = { every = 0.05, probes = "gauges.csv", arrival_depth = 1e-4 }\n'
        )
        subprocess.check_output([program, "run", str(folder / "case.toml")])
        rows = np.genfromtxt(folder / "gauges.csv", delimiter=",", names=True, deletechars="")
    return {"time": rows["TIME"], **{name: 100 * rows[f"LEVEL.{name}"] for name in GAUGES}}


def draw(computed: dict[str, Any], measured: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 5), layout="constrained")
    for name, axes in zip(GAUGES, figure.subplots(3, sharex=True, sharey=True), strict=True):
        axes.plot(computed["time"], measured[name], color="0.45", label="Measured")
        axes.plot(computed["time"], computed[name], label="nijimi")
        axes.set(ylabel=f"Gauge {name[2:]}, cm", xlim=(10, END))
    figure.axes[0].legend(loc="upper left")
    figure.supxlabel("Time, s", fontsize="medium")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="nijimi")
    parser.add_argument("data", type=Path, help="the folder of the published data")
    parser.add_argument("--order", type=int, default=2)
    parser.add_argument("--picture", type=Path, help="where to draw the gauges; needs matplotlib")
    options = parser.parse_args()

    computed = computed_levels(options.program, options.data, options.order)
    times = computed["time"]
    record = np.loadtxt(options.data / "output_ch5-7-9.txt", skiprows=1, unpack=True)
    measured = {name: np.interp(times, record[0], record[n]) for n, name in enumerate(GAUGES, 1)}
    for name in GAUGES:
        for source, levels in (("MEASURED", measured[name]), ("COMPUTED", computed[name])):
            print(f"{name}.{source}.PEAK_CM={np.nanmax(levels):.2f}")
            print(f"{name}.{source}.PEAK_TIME={times[np.nanargmax(levels)]:.2f}")
        errors = (computed[name] - measured[name])[times >= 10]
        print(f"{name}.RMS_DIFFERENCE_CM={np.sqrt(np.nanmean(errors**2)):.2f}")
    if options.picture:
        draw(computed, measured, options.picture)


if __name__ == "__main__":
    main()

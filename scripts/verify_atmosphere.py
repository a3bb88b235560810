#!/usr/bin/env python3
"""Runs the atmosphere's standard tests, and holds each figure against theory or a published one.

It prints the rows of the table in docs/verification.md, and fails if any figure is out."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
GRAVITY, RD, RV, CP, LIQUID = 9.81, 287.0, 461.5, 1004.0, 4190.0
Fields = dict[str, Any]


@dataclass
class Figure:
    name: str
    value: float
    expected: float
    tolerance: float

    def passes(self) -> bool:
        return bool(abs(self.value - self.expected) <= self.tolerance)


Figures = Iterator[Figure]


def within_part(name: str, value: float, expected: float, part: float) -> Figure:
    return Figure(name, value, expected, part * abs(expected))


def between(name: str, value: float, least: float, most: float) -> Figure:
    return Figure(name, value, (least + most) / 2, (most - least) / 2)


def as_toml(value: Any) -> str:
    return f"{{file = {as_toml(str(value))}}}" if isinstance(value, Path) else json.dumps(value)


@dataclass
class Runner:
    command: list[str]
    folder: Path

    def __call__(self, example: str, settings: dict[str, Any] | None = None) -> Fields:
        """Every array of the result. nijimi itself fails a run whose air or water is not kept."""
        if "/" not in example:
            example = f"verification/atmosphere/{example}"
        result = self.folder / "result.h5"
        overrides = {"output.image": [], "output.file": str(result), **(settings or {})}
        options = [f"--set={key}={as_toml(value)}" for key, value in overrides.items()]
        case = str(EXAMPLES / f"{example}.toml")
        subprocess.check_output([*self.command, case, "--force", *options])
        with h5py.File(result) as file:
            return {name: item[()] for name, item in file.items() if hasattr(item, "shape")}


def at_height(result: Fields, field: Any, height: float) -> Any:
    columns = zip(result["height"].T, field.T, strict=True)
    return np.array([np.interp(height, heights, values) for heights, values in columns])


def rest(run: Runner) -> Figures:
    frames = {"output.every": 600}
    yield Figure("largest w in the base state", abs(run("rest", frames)["w"]).max(), 0, 1e-8)
    stabler = "288 * (exp(0.012^2 * z / 9.81) - exp(0.01^2 * z / 9.81))"
    result = run("rest", {**frames, "initial.theta_change": stabler, "initial.hydrostatic": True})
    yield Figure("largest w in other balanced air", abs(result["w"]).max(), 0, 0.05)


def density_current(run: Runner) -> Figures:
    result = run("./density-current", {"time.step": 1})
    theta, u, w = (result[name][-1] for name in ("theta_change", "u", "w"))
    last = np.flatnonzero(theta[0] < -1)[-1]
    front = float(np.interp(-1, theta[0, last : last + 2], result["x"][last : last + 2]))
    yield Figure("least θ′", theta.min(), -9.77, 0.4)
    yield Figure("front", front, 15537, 250)
    yield within_part("greatest u", u.max(), 36.46, 0.04)
    yield within_part("least u", u.min(), -15.19, 0.04)
    yield within_part("greatest w", w.max(), 12.93, 0.05)
    yield within_part("least w", w.min(), -15.95, 0.05)


def dry_bubble(run: Runner) -> Figures:
    result = run("dry-bubble")
    theta, w = result["theta_change"][-1], result["w"][-1]
    yield Figure("greatest θ′", theta.max(), 2.072, 0.15)
    yield Figure("least θ′", theta.min(), -0.144, 0.15)
    yield Figure("greatest w", w.max(), 14.54, 0.5)
    yield Figure("least w", w.min(), -8.58, 0.5)


def root(rising: Callable[[Any], Any], low: Any, high: Any) -> Any:
    for _ in range(50):
        middle = (low + high) / 2
        is_past = rising(middle) > 0
        low, high = np.where(is_past, low, middle), np.where(is_past, middle, high)
    return low


def exner(pressure: Any) -> Any:
    return (pressure / 1e5) ** (RD / CP)


def saturation_ratio(temperature: Any, pressure: Any) -> Any:
    vapour = 611.2 * np.exp(17.67 * (temperature - 273.15) / (temperature - 29.65))
    return RD / RV * vapour / (pressure - vapour)


def equivalent_theta(temperature: Any, pressure: Any, vapour: Any, water: Any) -> Any:
    capacity = CP + LIQUID * water
    latent = 2.501e6 - 2320 * (temperature - 273.15)
    dry = pressure / (1 + vapour * RV / RD)
    warming = np.exp(latent * vapour / (capacity * temperature))
    return temperature * (dry / 1e5) ** (-RD / capacity) * warming


def moist_bubble(run: Runner) -> Figures:
    """Saturated air with θe = 320 K throughout, and a bubble as buoyant as the dry one."""
    water = 0.02

    def virtual(temperature: Any, pressure: Any) -> Any:
        return temperature * (1 + saturation_ratio(temperature, pressure) * RV / RD) / (1 + water)

    def neutral(pressure: Any) -> Any:
        return root(
            lambda t: equivalent_theta(t, pressure, saturation_ratio(t, pressure), water) - 320,
            200.0,
            300.0,
        )

    pressures = np.geomspace(1e5, 2.4e4, 4001)
    middles = np.sqrt(pressures[1:] * pressures[:-1])
    rises = -RD / GRAVITY * virtual(neutral(middles), middles) * np.diff(np.log(pressures))
    heights = np.r_[0, rises.cumsum()]
    fit = np.polyfit(heights / 1e4, neutral(pressures) / exner(pressures), 10)

    z, x = np.mgrid[50:10000:100, -9950:10000:100]
    pressure = np.interp(z, heights, pressures)
    bubble = np.cos(np.pi / 2 * np.minimum(1, np.hypot(x, z - 2000) / 2000)) ** 2
    wanted = virtual(neutral(pressure), pressure) * (1 + 2 * bubble / 300)
    warmed = root(lambda t: virtual(t, pressure) - wanted, 200.0, 300.0)
    np.save(run.folder / "bubble.npy", warmed - neutral(pressure))
    result = run(
        "dry-bubble",
        {
            "air.theta": " + ".join(f"{c:.12g} * (z / 1e4)^{n}" for n, c in enumerate(fit[::-1])),
            "air.water": water,
            "air.clouds": "no-rain",
            "initial.theta_change": run.folder / "bubble.npy",
        },
    )
    pressure = result["base_pressure"] + result["pressure_change"][-1]
    temperature = (result["base_theta"] + result["theta_change"][-1]) * exner(pressure)
    vapour, w = result["vapour"][-1], result["w"][-1]
    change = equivalent_theta(temperature, pressure, vapour, vapour + result["cloud"][-1]) - 320
    yield Figure("greatest θe′", change.max(), 4.095, 0.4)
    yield Figure("least θe′", change.min(), -0.306, 0.4)
    yield Figure("greatest w", w.max(), 15.71, 0.6)
    yield Figure("least w", w.min(), -9.93, 0.6)


def gravity_waves(run: Runner) -> Figures:
    result = run("gravity-waves")
    theta = result["theta_change"][-1]
    yield within_part("greatest θ′", theta.max(), 2.80e-3, 0.03)
    yield within_part("least θ′", theta.min(), -1.52e-3, 0.03)
    yield Figure("centre", np.average(result["x"], weights=(theta**2).sum(axis=0)), 160e3, 1000)


def momentum_flux(result: Fields, expected: float, part: float) -> Figures:
    wind = result["u"][0].mean()
    flux = result["base_density"] * (wind - result["u"][-1]) * result["w"][-1]
    width = result["x"][1] - result["x"][0]
    fluxes = [at_height(result, flux, z).sum() * width for z in range(1000, 6001, 500)]
    yield within_part("least momentum flux, 1 to 6 km", min(fluxes), expected, part)
    yield within_part("greatest momentum flux", max(fluxes), expected, part)


def wide_ridge(run: Runner) -> Figures:
    yield from momentum_flux(run("wide-ridge"), 0.426, 0.07)


def narrow_ridge(run: Runner) -> Figures:
    yield from momentum_flux(run("narrow-ridge"), 0.0446, 0.1)


def rippled_ridge(run: Runner) -> Figures:
    # A trace of vapour that never condenses is a tracer.
    result = run("rippled-ridge", {"air.vapour": 1e-13})
    yield from momentum_flux(result, 18.16, 0.05)
    w = at_height(result, result["w"][-1], 3000)[abs(result["x"]) < 20e3]
    yield within_part("greatest w at 3 km", w.max(), 0.0322, 0.08)
    yield within_part("least w at 3 km", w.min(), -0.0274, 0.08)
    yield Figure("change of a uniform tracer", abs(result["vapour"] / 1e-13 - 1).max(), 0, 1e-12)


def squall_line(run: Runner) -> Figures:
    result = run("squall-line", {"output.every": 3000})
    width = result["x"][1] - result["x"][0]
    for frame, peak, total in [(1, 56, 2.0e5), (2, 100, 4.1e5), (3, 172, 8.3e5)]:
        rain = result["rainfall"][frame]
        yield within_part(f"peak rainfall at {3000 * frame} s", rain.max(), peak, 0.3)
        yield within_part(f"total at {3000 * frame} s", rain.sum() * width, total, 0.3)


def supercell(run: Runner) -> Figures:
    result = run("supercell/supercell", {"grid.cells": [42, 60, 40], "time.step": 12})
    yield between("peak w", result["w"].max(), 30, 55)
    yield between("peak rain, g/kg", 1000 * result["rain"].max(), 6.5, 26)
    yield between("fallen rain, kg", result["rainfall"][-1].sum() * 4e6, 1e10, 4e10)
    updraughts = result["w"][:, 10].max(axis=2)
    split = updraughts[list(result["time"]).index(4500)]
    yield Figure("w between the storms at 75 min, over theirs", split[30] / split.max(), 0, 0.5)
    yield Figure("difference between them", abs(split - split[::-1]).max(), 0, 1e-6)
    yield between("their y at 2 h", abs(result["y"][updraughts[-1].argmax()]), 10.5e3, 42e3)


def ekman(run: Runner) -> Figures:
    """The spiral is exact for an even density. Air that thins upwards has a deeper one."""

    def error(gravity: float) -> float:
        result = run("ekman", {"air.gravity": gravity})
        thinning = gravity / (RD * 300) * (1 - RD / CP)
        decay = thinning / 2 - np.sqrt(thinning**2 / 4 + 1e-4j / 5)
        spiral = 10 * (1 - np.exp(decay * result["height"]))
        return float(abs(result["u"][-1] + 1j * result["v"][-1] - spiral).max())

    yield Figure("error after a day, without gravity", error(0), 0, 0.05)
    yield Figure("with it, as the air thins", error(GRAVITY), 0, 0.05)


def lamb_wave(run: Runner) -> Figures:
    result = run("lamb-wave", {"output.every": 5})
    pressure = result["pressure_change"][:, 0, 0]
    before = np.flatnonzero(pressure[1:] * pressure[:-1] < 0)
    zeros = 5 * (before + pressure[before] / (pressure[before] - pressure[before + 1]))
    yield within_part("period", 2 * np.diff(zeros).mean(), 315.49, 0.002)
    yield Figure("largest w", abs(result["w"]).max(), 0, 1e-5)


def sound(run: Runner) -> Figures:
    result = run("sound")
    pressure = result["pressure_change"][-1, 0]
    distance = np.average(abs(result["x"]), weights=pressure**2)
    yield within_part("speed", distance / result["time"][-1], 347.22, 0.005)


QUICK = [rest, density_current, dry_bubble, gravity_waves, wide_ridge, ekman, lamb_wave, sound]
SLOW = [moist_bubble, narrow_ridge, rippled_ridge, supercell, squall_line]


def main() -> int:
    tests = {test.__name__.replace("_", "-"): test for test in QUICK + SLOW}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(tests)}; all by default")
    parser.add_argument("--quick", action="store_true", help="those that take seconds")
    parser.add_argument("--precision", default="double")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(tests):
        parser.error(f"there is no test {unknown.pop()}")
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        run = Runner([arguments.program, "run", "--precision", arguments.precision], Path(folder))
        for name in arguments.names or list(tests)[: len(QUICK) if arguments.quick else None]:
            for figure in tests[name](run):
                failures += not figure.passes()
                print(
                    f"| {name} | {figure.name} | {figure.expected:g} ± {figure.tolerance:.2g} "
                    f"| {figure.value:.5g} |{'' if figure.passes() else ' MISSED'}",
                    flush=True,
                )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

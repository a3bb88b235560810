import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import pyproj
import pytest
import xarray
from conftest import EXAMPLES, bar, program

import nijimi


@pytest.mark.parametrize(
    "name, overrides",
    [
        ("pipe", {}),
        ("wall", {"time.end": 7200}),
        ("catchment", {"time.end": 600}),
        ("mountain-wave", {"time.end": 60, "output.every": 30}),
    ],
)
def test_a_run_gives_what_the_program_prints_and_writes(name, overrides):
    program("example", name)
    settings = [f"--set={key}={value}" for key, value in overrides.items()]
    lines = program("run", f"{name}.toml", *settings, "--set=output.file=out.nc").stdout
    printed = dict(line.split("=") for line in lines.splitlines())
    result = nijimi.run(Path(f"{name}.toml"), {**overrides, "output.file": "own.nc"}, force=True)
    assert result.readings == pytest.approx(
        {key: float(printed[key]) for key in result.readings}, rel=0, abs=0, nan_ok=True
    )
    assert Path("own.nc") in result.files
    with xarray.open_dataset("out.nc") as written:
        # A file's times also carry what resuming needs.
        written.time.attrs = {key: written.time.attrs[key] for key in result.fields.time.attrs}
        xarray.testing.assert_identical(
            result.fields.drop_attrs(deep=False), written.drop_attrs(deep=False)
        )


def test_arrays_stand_for_fields_and_lists():
    conductivity = np.array([[1, 2, 4.0], [2, 4, 8]])
    case = {
        "grid": {"x": np.array([0, 1, 2, 4]), "y": np.linspace(0, 2, 3)},
        "material": [{"conductivity": conductivity}],
        "boundary": {
            "x_min": {"value": np.full(2, np.float32(3))},
            "x_max": {"value": np.int64(0)},
        },
    }
    # Two strips, each of three resistances in a row, that are at the same values.
    assert nijimi.run(case)["FLOW.x_min"] == pytest.approx(3 / 2 + 3 / 1)
    assert not os.listdir()


def test_a_data_array_is_taken_by_its_axes_and_unit():
    kelvin = xarray.DataArray(
        [[300, 310.0]] * 3,
        {"x": [0.5, 1.5, 2.5], "Y": ("Y", [150, 50], {"units": "cm"})},
        attrs={"units": "K"},
    )
    result = nijimi.run(
        {
            "temperature_unit": "C",
            "grid": {"cells": (3, 2), "size": (3, 2)},
            "material": [{"conductivity": 0}],
            "initial": {"value": kelvin},
        }
    )
    assert np.allclose(result.fields.u[0], [[36.85] * 3, [26.85] * 3])


PLAIN = {
    "model": "flood",
    "grid": {"size": [40, 30], "cells": [4, 3]},
    "terrain": {"elevation": 0, "manning": 0.03},
    "time": {"end": 7200},
}


def test_a_data_array_lies_where_its_coordinates_say():
    x, y = 500015 + 30 * np.arange(4), 5600075 - 30 * np.arange(3)
    system = ((), 0, {"crs_wkt": pyproj.CRS(32633).to_wkt()})
    heights = np.arange(12.0).reshape(1, 3, 4)
    ground = xarray.DataArray(heights, {"y": y, "x": x, "spatial_ref": system}, ("band", "y", "x"))
    case = {**PLAIN, "grid": None, "terrain": {"elevation": ground, "manning": 0.03}}
    fields = nijimi.run(case).fields
    assert np.array_equal(fields.elevation.sel(x=x, y=y), heights[0])
    assert fields.crs.grid_mapping_name == "transverse_mercator"
    halves = xarray.DataArray([[1, 3.0]] * 2, {"y": [5600000, 5600060], "x": x[[0, 2]] + 15})
    depths = nijimi.Simulation(case, {"initial.depth": halves}).read("depth")
    assert np.allclose(depths, [1, 1, 3, 3])
    for array, words in [
        (ground.rename(y="northing"), "must be named x, y and z"),
        (ground.assign_coords(x=[0, 1, 2, 9]), "needs evenly spaced coordinates"),
        (ground.drop_vars("spatial_ref").assign_coords(x=x / 3e4, y=y / 1e5), "to be in degrees"),
    ]:
        with pytest.raises(nijimi.InputError, match=words):
            nijimi.run(case, {"terrain.elevation": array})


def test_a_field_goes_back_only_onto_its_own_cells():
    graded = bar(grid={"x": [0, 0.1, 0.3, 1]}, initial={"value": "x"}, time={"end": 1e-9})
    field = nijimi.run(graded).fields.u[-1]
    assert np.array_equal(nijimi.Simulation(graded, {"initial.value": field}).read("u"), field)
    even = {**graded, "grid": {"cells": [3], "size": [1]}}
    with pytest.raises(nijimi.InputError, match="a centre at x = 0.05, not 0.16"):
        nijimi.run(even, {"initial.value": field})
    with pytest.raises(nijimi.InputError, match="coordinates are not the grid's"):
        nijimi.Simulation(even).write("u", field)


TABLE = pandas.DataFrame({"time (h)": [0, 1, 2], "rain, hourly (mm/day)": [240, 0, 0]})


@pytest.mark.parametrize(
    "rain",
    [
        xarray.DataArray([10, 0, 0], {"time": ("time", [0, 1, 2], {"units": "hours"})}),
        {"series": xarray.DataArray([1, 0, 0], {"time": [0, 3600, 7200]}, attrs={"units": "cm/h"})},
        TABLE.set_index("time (h)").squeeze(),
        {"series": TABLE},
    ],
)
def test_a_series_keeps_its_units(rain):
    assert nijimi.run(PLAIN, {"rain.mm_per_hour": rain})["VOLUME.rain"] == pytest.approx(12)


def test_a_written_field_keeps_its_unit():
    simulation = nijimi.Simulation(PLAIN)
    depth = xarray.DataArray(np.full((4, 3), 50), dims=("x", "y"), attrs={"units": "mm"})
    simulation.write("depth", depth)
    assert np.allclose(simulation.read("depth"), 0.05)
    with pytest.raises(nijimi.InputError, match="'mm', cannot be converted to m/s"):
        simulation.write("velocity_x", depth)


DATES = pandas.date_range("2024-06-01", periods=3, freq="2s")


@pytest.mark.parametrize(
    "source",
    [
        {"series": ([0, 2, 4], np.array([0, 6.0, 0]))},
        {"series": np.array([[0, 0], [2, 6], [4, 0]])},
        {"series": ([0, 2000, 4000], [0, 0.006, 0]), "time_unit": "ms", "unit": "kW/m3"},
        pandas.Series([0, 6, 0], DATES),
        pandas.Series([0, 6, 0], DATES.tz_localize("Asia/Tokyo")),
        pandas.Series([0, 6, 0], DATES - DATES[0]),
        xarray.DataArray([0, 6, 0], {"time": DATES}),
    ],
)
def test_arrays_stand_for_series(source):
    case = bar(time={"end": 4}, output={"every": 1})
    case["material"][0]["source"] = source
    assert np.allclose(nijimi.run(case).history["MASS"], [0, 1.5, 6, 10.5, 12])


def test_a_flood_takes_a_masked_terrain():
    ground = np.ma.masked_equal([[1, 1, 9], [1, 2, 9]], 9)
    result = nijimi.run(
        {
            "model": "flood",
            "grid": {"size": [30, 20]},
            "terrain": {"elevation": ground, "manning": 0.03},
            "initial": {"level": 3, "velocity": [np.zeros((2, 3)), 0]},
            "time": {"end": 1},
        },
        keep="last",
    )
    assert np.allclose(result.fields.depth, [[[2, 2, np.nan], [2, 1, np.nan]]], equal_nan=True)
    assert list(result.fields.time) == [1]


def test_bad_input_has_the_programs_message():
    Path("bad.toml").write_text("[grid]\nsize = [1]\n[[material]]\nconductivty = 1\n")
    for path in ("bad.toml", "missing.toml"):
        with pytest.raises(nijimi.InputError) as raised:
            nijimi.run(path)
        assert f"nijimi: {raised.value}\n" == program("run", path).stderr
    for overrides, words in [
        ({"material.0.conductivity": -1}, "material.0.conductivity: must be 0 or more"),
        ({"initial.value": np.zeros(7)}, "has shape (7), but must have the grid's, (50)"),
        ({"initial.value": np.full(50, np.nan)}, "initial.value: the value is missing"),
        ({"initial.value": np.zeros(50, complex)}, "initial.value: an array must hold real"),
        ({"initial.value": len}, "initial.value: a case cannot hold"),
        ({"initial.value": {"series": ([0, 1], [1])}}, "a series is (times, values)"),
    ]:
        with pytest.raises(ValueError, match=re.escape(words)):
            nijimi.run(bar(), overrides)


def test_text_stays_text():
    name = 'a" = 1\n\\ 😀'
    result = nijimi.run(bar(output={"probes": name}))
    assert result.files == [Path(name)] and os.listdir() == [name]
    with pytest.raises(nijimi.InputError, match="already exists"):
        nijimi.run(bar(output={"probes": name}))


def test_a_failed_check_raises_and_a_note_warns():
    with pytest.raises(nijimi.RunFailure, match="times what the tolerance allows"):
        nijimi.run(
            EXAMPLES / "plate.toml", {"output": {}, "grid.cells": [6, 10], "grid.tolerance": 1e-4}
        )
    with pytest.warns(nijimi.Note, match="always in double precision"):
        nijimi.run(bar(), precision="single")


def test_frames_that_would_not_fit_are_refused():
    large = {"grid": {"cells": [2000, 2000], "size": [1, 1]}, "time": {"end": 1e-3}}
    with pytest.raises(nijimi.InputError, match="keep only the last frame"):
        nijimi.run(bar(**large, output={"every": 1e-8}))


def test_layers_have_the_harmonic_and_the_arithmetic_mean():
    layers = np.zeros((2, 3, 4), int)
    layers[..., :1] = 7
    found = nijimi.effective(layers, {0: 1, 7: 5})
    assert found.conductivity == pytest.approx({"x": 1.25, "y": 2, "z": 2})
    assert (found.fraction, found.tortuosity) == ({0: 0.75, 7: 0.25}, {})
    found = nijimi.effective(layers, {0: 1, 1: 0}, threshold=3.5, spacing=[1, 2, 3])
    assert found.blocked == {"x": True, "y": False, "z": False}
    assert found.tortuosity["y"] == pytest.approx(1)
    with pytest.raises(nijimi.InputError, match="has label 7"):
        nijimi.effective(layers, {0: 1})


def test_spacing_stretches_a_sample():
    """The path is three cells along x and one along y, in a row."""
    step = np.array([[1, 1, 0], [0, 1, 1]])
    for height in (1, 3):
        resistance = 3 / height + height
        found = nijimi.effective(step, {0: 0, 1: 1}, axis="x", spacing=[1, height])
        assert found.conductivity == pytest.approx({"x": 3 / (2 * height) / resistance})


def test_the_example_finds_its_conductivity():
    script = EXAMPLES / "python" / "fit_conductivity.py"
    printed = subprocess.check_output([sys.executable, script], text=True)
    assert float(printed.split()[2]) == pytest.approx(45, abs=0.5)

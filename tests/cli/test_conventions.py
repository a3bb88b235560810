"""Results in other programs. tests/python has the CF checker."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import xarray
from conftest import EXAMPLES, needs_gdal, nijimi, refusal

BAR = """
grid = { cells = [4], size = [1] }
material = [{ conductivity = 1 }]
time.end = 7200
output = { file = "out.nc", times = [60, 3600], probes = "out.csv" }
"""


def gdal(program, *arguments):
    return subprocess.check_output([program, *arguments], text=True)


@needs_gdal
@pytest.mark.parametrize("opened", ["NETCDF:out.nc:{}", "NETCDF:out.h5:{}", "HDF5:out.h5://{}"])
def test_gdal_puts_a_flood_exactly_over_its_terrain(opened):
    terrain = f"{EXAMPLES}/catchment/dem.tif"
    Path("case.toml").write_text(f"""
        model = "flood"
        terrain = {{ elevation.file = "{terrain}", manning = 0.05 }}
        initial.level = 215
        time.end = 0.01
        output.file = "{opened.split(":")[1]}" """)
    nijimi("run", "case.toml")

    def heights(source):
        """By their places, whichever way the rows run."""
        rows = gdal("gdal_translate", "-q", "-of", "XYZ", source, "/vsistdout/").splitlines()
        return {(x, y): z for x, y, z in np.loadtxt(rows).tolist() if z > -1}

    ground = heights(terrain)
    assert heights(opened.format("elevation")) == ground
    depths = heights(opened.format("depth"))
    assert depths == pytest.approx(
        {place: max(215 - z, 0) for place, z in ground.items()}, abs=1e-4
    )
    for field in ("depth", "max_depth"):
        system = json.loads(gdal("gdalinfo", "-json", opened.format(field)))["coordinateSystem"]
        assert 'ID["EPSG",32633]' in system["wkt"]


@pytest.mark.parametrize(
    "setting, first",
    [
        ("time.start=2024-02-29T23:30:00", "2024-02-29T23:30"),
        ("time.start=2024-03-01T02:00:00+09:00", "2024-02-29T17:00"),
        ("time.start=2024-03-01T02:00:00-03:30", "2024-03-01T05:30"),
        ("boundary.x_min.value={series='dated.csv'}", "1999-12-31T23:00"),
    ],
)
def test_frames_have_dates_where_the_case_has_them(setting, first):
    Path("case.toml").write_text(BAR)
    Path("dated.csv").write_text("time,u\n1999-12-31 23:00,1\n2000-01-01 01:00,2\n")
    nijimi("run", "case.toml", "--set", setting)
    with xarray.open_dataset("out.nc") as result:
        since = result.time.values - np.datetime64(first)
    assert list(since / np.timedelta64(1, "s")) == [0, 60, 3600, 7200]


def test_output_times_are_checked():
    Path("case.toml").write_text(BAR)
    for setting, words in [
        ("times=[2, 1]", "must increase"),
        ("times=[7201]", "is after time.end"),
        ("every=1", "cannot be given together"),
    ]:
        assert words in refusal("run", "case.toml", f"--set=output.{setting}")


def test_a_side_with_no_value_at_an_instant_reads_nan_then():
    Path("case.toml").write_text(BAR)
    report = nijimi("run", "case.toml", "--set=boundary.x_min.flux=1 / sqrt(t)")
    assert report.number("MASS") == pytest.approx(2 * np.sqrt(7200))
    flows = np.genfromtxt("out.csv", delimiter=",", names=True)["FLOWx_min"]
    assert np.allclose(flows, [np.nan, 60**-0.5, 1 / 60, 7200**-0.5], equal_nan=True)

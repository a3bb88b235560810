"""Results against two checkers of the CF conventions, and their grid mappings against PROJ."""

import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
import pyproj
import pytest
from conftest import program

import nijimi


def check(checker, *arguments):
    done = subprocess.run(
        [Path(sys.executable).parent / checker, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def require_conforming(path, is_dated):
    # IOOS's wants a date for any axis that is called time, which the conventions do not.
    undated = [] if is_dated else ["--skip-checks=check_spatiotemporal_dims_have_coordinate_vars"]
    assert "All tests passed!" in check(
        "compliance-checker", "--test=cf:1.8", "--criteria=strict", *undated, path
    )
    # Results name no areas or regions, so empty tables keep it off the network.
    Path("none.xml").write_text("<table><version_number>0</version_number><date>0</date></table>")
    names = files("compliance_checker") / "data" / "cf-standard-name-table.xml"
    report = check("cfchecks", "-v", "1.8", "-s", names, "-a", "none.xml", "-r", "none.xml", path)
    assert "ERRORS detected: 0\nWARNINGS given: 0" in report


@pytest.mark.parametrize(
    "example, overrides",
    [
        ("ink", {"time.end": 1}),
        ("wall", {"time.start": "2024-01-01 00:00+09:00"}),
        ("weld", {"time.end": 1e-3}),
        ("chip", {"output.fields": ["flux", "material"]}),
        ("pipe", {}),
        ("catchment", {"time.end": 60}),
        ("dam-break", {"time.end": 1}),
        ("mountain-wave", {"time.end": 10, "terrain": {}}),
        ("storm-and-flood", {"time.end": 10, "time.start": "2024-06-01"}),
    ],
)
def test_results_conform(example, overrides):
    case = program("example", example).stdout.split()[0].removeprefix("FILE=")
    nijimi.run(case, {"output": {"file": "out.nc"}, **overrides})
    require_conforming("out.nc", "time.start" in overrides or example == "catchment")


@pytest.mark.parametrize(
    "code, longitude, latitude",
    [
        (27700, -2, 53),
        (6677, 139.8, 35.7),
        (2154, 2, 47),
        (3448, -77, 18),
        (5070, -96, 38),
        (3035, 10, 52),
        (3413, -45, 70),
        (5041, 0, 85),
        (3395, 104, 1),
        (2056, 8, 47),
    ],
)
@pytest.mark.filterwarnings("ignore:.*PROJ string")
def test_a_grid_mapping_says_what_its_wkt_does(code, longitude, latitude):
    system = pyproj.CRS(code)
    x, y = pyproj.Proj(system)(longitude, latitude)
    header = f"ncols 2\nnrows 2\nxllcorner {x}\nyllcorner {y}\ncellsize 10"
    np.savetxt("dem.asc", np.zeros((2, 2)), header=header, comments="")
    Path("dem.prj").write_text(system.to_wkt())
    terrain = {"elevation": {"file": "dem.asc"}, "manning": 0}
    mapping = nijimi.run(
        {"model": "flood", "terrain": terrain, "time": {"end": 1}}
    ).fields.crs.attrs
    del mapping["crs_wkt"]
    described = pyproj.CRS.from_cf(mapping).to_dict()
    # The conventions have no angle for an oblique grid. pyproj takes 0, and PROJ the azimuth.
    described.pop("gamma", None)
    place = pyproj.Proj(described)(longitude, latitude)
    assert place == pytest.approx((x, y), abs=0.01)

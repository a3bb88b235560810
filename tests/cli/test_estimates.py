"""Grids that lay themselves, and the errors that runs estimate."""

from math import exp, pi, sin, sinh
from pathlib import Path
from statistics import median

import h5py
import numpy as np
import pytest
import xarray
from conftest import EXAMPLES, attempt, nijimi, refusal
from known_answers import KNOWN

SQUARE = KNOWN["sine on a square"][0]
ROD = """
grid.size = [1]
material = [{ name = "rod", conductivity = 1 }]
initial.value = "sin(pi * x)"
boundary = { x_min.value = 0, x_max.value = 0 }
time.end = 0.1
output = { every = 0.05, file = "out.h5", probes = "out.csv" }
probe = [{ name = "p", at = [0.3] }]
"""


def run(case, *options, **how):
    Path("case.toml").write_text(case)
    return nijimi("run", "case.toml", *options, **how)


def test_estimates_cover_the_true_errors_without_excess():
    margins = {}
    for name, (case, exact) in KNOWN.items():
        report = run(case)
        for key, value in exact.items():
            assert report.number(key) == pytest.approx(value, rel=0.01), (name, key)
        margins[name] = min(
            report.number("ERROR." + key) / max(abs(report.number(key) - value), 1e-300)
            for key, value in exact.items()
        )
    assert len(margins) >= 20
    assert sum(margin < 1 for margin in margins.values()) <= len(margins) // 20, margins
    assert sum(margin < 5 for margin in margins.values()) >= 0.7 * len(margins), margins
    assert median(margins.values()) < 2


def test_a_tighter_tolerance_is_met():
    report = run(SQUARE, "--set", "grid.tolerance=1e-4")
    error = abs(report.number("PROBE.p") - sinh(pi / 2) / sinh(pi))
    assert error < report.number("ERROR.PROBE.p") < 1e-4
    assert report.number("SURFACE_MIN.y_max") == pytest.approx(0, abs=1e-12)
    assert report.number("CELLS") < 500**2


def test_verify_estimates_the_error_of_the_grid_given():
    cells = ["--set", "grid.cells=[10,10]"]
    plain, verified = run(SQUARE, *cells), run(SQUARE, *cells, "--verify")
    assert "ERROR.PROBE.p" not in plain
    assert verified["PROBE.p"] == plain["PROBE.p"]
    error = abs(plain.number("PROBE.p") - sinh(pi / 2) / sinh(pi))
    assert error < verified.number("ERROR.PROBE.p") < 2 * error


def test_verify_sees_into_a_layer_that_is_thinner_than_a_cell():
    """A cut cell shows no rise from a source that depends on u, however slightly."""
    case = """grid = { cells = [9], size = [1] }
        material = [{ conductivity = 1e6 },
          { name = "film", conductivity = 1e-4, source = "8 * cos(u / 1e3)", box = { min = [0.35], max = [0.36] } }]
        boundary = { x_min.value = 0, x_max.value = 0 }"""
    report = run(case, "--verify")
    assert abs(report.number("MAX.film") - 1) < report.number("ERROR.MAX.film") < 2


def test_a_flow_of_nothing_meets_the_tolerance():
    case = """grid.size = [1, 0.1]
        material = [{ conductivity = 200 }, { void = true, where = "abs(x - 0.502) < 0.001" }]
        boundary = { x_min.value = 80, x_max.value = 20 }"""
    assert abs(run(case).number("FLOW.x_min")) < 1e-6


def test_cells_that_miss_a_stated_tolerance_fail():
    report = run(SQUARE, "--set", "grid.cells=[6,6]", "--set", "grid.tolerance=1e-3", status=2)
    assert report["CHECK"] == "FAIL"


def test_a_flow_with_no_true_value_is_called_so():
    Path("case.toml").write_text(SQUARE.replace('"sin(pi * x)"', "1"))
    done = attempt("run", "case.toml")
    assert "ERROR.FLOW.y_max=inf" in done.stdout
    assert "FLOW.y_max grows without end" in done.stderr


def test_a_laid_run_writes_its_last_grid_and_goes_on_from_it():
    first = run(ROD)
    assert "exists" in refusal("run", "case.toml")
    later = run(ROD, "--resume", "--set", "time.end=0.2")
    assert later["GRID"] == first["GRID"]
    exact = sin(0.3 * pi) * exp(-0.2 * pi**2)
    assert abs(later.number("PROBE.p") - exact) < later.number("ERROR.PROBE.p") < 0.01
    assert later.number("TOTAL.x_min") == pytest.approx((exp(-0.2 * pi**2) - 1) / pi, rel=0.01)
    assert later.number("PEAK.p") == first.number("PEAK.p")
    with xarray.open_dataset("out.h5", engine="netcdf4") as result:
        assert result.time.values == pytest.approx([0, 0.05, 0.1, 0.15, 0.2])
        wanted = np.sin(pi * result.x) * np.exp(-(pi**2) * result.time)
        assert abs(result.u - wanted).max() < 0.01
    assert len(Path("out.csv").read_text().splitlines()) == 6


def test_a_graded_result_has_its_faces():
    faces = [0, 0.1, 0.3, 1]
    case = f"""grid = {{ x = {faces}, y = [0, 1, 3] }}
        material = [{{ conductivity = 2 }}]
        boundary = {{ x_min.value = 0, x_max.value = 1 }}
        output = {{ file = "out.h5", fields = ["flux", "material"], image = "out.png" }}"""
    run(case)
    with xarray.open_dataset("out.h5", engine="netcdf4") as result:
        assert result.x_faces.values == pytest.approx(faces)
        assert abs(result.u - result.x).max() < 1e-9
        assert abs(result.flux_x + 2).max() < 1e-8
    with h5py.File("out.h5") as result:
        assert result["x"][:] == pytest.approx([0.05, 0.2, 0.65])


def test_the_package_meets_one_per_cent_and_loses_all_its_power():
    report = nijimi("run", f"{EXAMPLES}/package.toml", "--set", "output={}")
    blocks = [key[6:] for key in report if key.startswith("POWER.") and report.number(key) > 0]
    assert len(blocks) == 30
    power = sum(report.number("POWER." + name) for name in blocks)
    assert report.number("FLOW.z_max") == pytest.approx(-power)
    for name in blocks:
        assert report.number("ERROR.MAX." + name) < 0.01 * (report.number("MAX") - 45)

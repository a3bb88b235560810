import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES, needs_gdal, nijimi
from pictures import is_grey, panels_of
from PIL import Image


@pytest.mark.parametrize("name", sorted(path.stem for path in Path(EXAMPLES).glob("*.toml")))
def test_example_runs_and_draws(name):
    shutil.copytree(
        EXAMPLES, "examples", ignore=shutil.ignore_patterns("*.png", "*.gif", "*.checkpoint")
    )
    assert nijimi("run", f"examples/{name}.toml", "--force")["CHECK"] == "PASS"
    pictures = [*Path("examples").glob("*.png"), *Path("examples").glob("*.gif")]
    assert pictures
    for path in pictures:
        area = panels_of(path)[0]
        is_coloured = ~is_grey(area)
        if is_coloured.mean() < 0.05 and is_coloured.any(axis=0).mean() > 0.97:  # curves
            assert is_coloured.any(axis=1).mean() > 0.25
        else:
            assert len(np.unique(area[is_coloured], axis=0)) > 20


@pytest.mark.parametrize(
    "name, method, schedule",
    [
        ("ink", "tuned", "mixed-runs"),
        ("ink", "reference", "general"),
        ("wall", "tuned", "mixed-runs"),
        ("plate", "tuned", "multigrid"),
        ("dam-break", "tuned", "wet-tiles"),
    ],
)
def test_a_run_and_its_dry_run_name_the_schedule(name, method, schedule):
    run = ["run", f"{EXAMPLES}/{name}.toml", "--method", method, "--set", "output={}"]
    assert nijimi(*run, "--dry-run")["SCHEDULE"] == schedule
    if name == "ink":
        assert nijimi(*run, "--set", "time.end=0.1")["SCHEDULE"] == schedule


@needs_gdal
def test_the_flood_tutorial_gives_a_hazard_map():
    shutil.copytree(f"{EXAMPLES}/catchment", "catchment", ignore=shutil.ignore_patterns("storm*"))
    report = nijimi("run", "catchment/catchment.toml", "--set", "time.end=5400")
    has_data = np.array(Image.open("catchment/dem.tif")) > 0
    assert report.number("VOLUME.rain") == pytest.approx(0.069 * 100 * has_data.sum())
    assert 0 < report.number("DISCHARGE.road") < report.number("DISCHARGE.outlet")
    hazard = np.array(Image.open("catchment/storm-hazard.tif"))
    assert np.array_equal(np.isfinite(hazard), has_data)

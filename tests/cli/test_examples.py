import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES, needs_gdal, nijimi
from PIL import Image


def plot_area(path):
    """The pixels of a picture's last frame within its axes, which leaves out the colour bar."""
    picture = Image.open(path)
    picture.seek(getattr(picture, "n_frames", 1) - 1)
    pixels = np.array(picture.convert("RGB"), int)
    is_ink = (pixels == pixels[..., :1]).all(axis=2) & (pixels[..., 0] < 50)
    # Only the axes' frame has 100 dark pixels in a row.
    is_line = np.lib.stride_tricks.sliding_window_view(is_ink, 100, axis=1).all(axis=2)
    top, bottom = np.flatnonzero(is_line.any(axis=1))[[0, -1]]
    left = is_line[top].argmax()
    right = left + is_ink[top, left:].argmin() - 1
    return pixels[top + 1 : bottom, left + 1 : right]


@pytest.mark.parametrize("name", sorted(path.stem for path in Path(EXAMPLES).glob("*.toml")))
def test_example_runs_and_draws(name):
    shutil.copytree(
        EXAMPLES, "examples", ignore=shutil.ignore_patterns("*.png", "*.gif", "*.checkpoint")
    )
    assert nijimi("run", f"examples/{name}.toml", "--force")["CHECK"] == "PASS"
    pictures = [*Path("examples").glob("*.png"), *Path("examples").glob("*.gif")]
    assert pictures
    for path in pictures:
        area = plot_area(path)
        is_coloured = np.ptp(area, axis=2) > 0
        if is_coloured.sum(axis=0).mean() < 10:  # a curve, which spans the axes
            assert is_coloured.any(axis=0).all()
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

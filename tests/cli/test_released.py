"""released/0.1.0 has three runs that release 0.1.0 was stopped in, with all their files."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from conftest import nijimi, refusal
from PIL import Image

# What that release's unbroken runs read. Its ball was a staircase, and its floods of first order.
ENDINGS = {"explicit": (27.365, 0.55), "implicit": (74.516, 1.5), "flood": (2.0616, 0.1)}


@pytest.fixture(autouse=True)
def samples(in_empty_folder):
    shutil.copytree(Path(__file__).parent / "released" / "0.1.0", ".", dirs_exist_ok=True)


def whole_frames(name):
    with xarray.open_dataset(f"{name}.h5", engine="netcdf4") as result:
        return result[result.attrs["field"]][np.isfinite(result.time.values)].values


@pytest.mark.parametrize("name", ENDINGS)
def test_a_result_opens_and_draws(name):
    frames = whole_frames(name)
    np.save("last.npy", frames[-1])
    assert nijimi("compare", f"{name}.h5", "last.npy")["MAX_ABSOLUTE"] == "0"
    nijimi("plot", f"{name}.h5", "all.gif")
    assert Image.open("all.gif").n_frames == len(frames)
    assert "only in output.probes" in refusal("plot", f"{name}.h5", "--curves")


@pytest.mark.parametrize("name", ENDINGS)
def test_a_checkpoint_resumes_and_keeps_what_was_there(name):
    before, rows = whole_frames(name), Path(f"{name}.csv").read_text()
    value, tolerance = ENDINGS[name]
    report = nijimi("run", f"{name}.toml", "--resume")
    assert report.number("PROBE.p") == pytest.approx(value, abs=tolerance)
    assert np.array_equal(whole_frames(name)[: len(before)], before, equal_nan=True)
    assert Path(f"{name}.csv").read_text().startswith(rows)
    assert not [*Path().glob(f"{name}.checkpoint"), *Path().glob(f"{name}.gif.frames")]
    nijimi("plot", f"{name}.h5", "--curves")


def test_an_animation_goes_on_from_its_spool_alone():
    nijimi("run", "explicit.toml", "--resume")
    from_result = Image.open("explicit.gif").copy()
    Path("explicit.gif").unlink()
    shutil.copytree(Path(__file__).parent / "released" / "0.1.0", ".", dirs_exist_ok=True)
    case = Path("explicit.toml")
    case.write_text(case.read_text().replace('file = "explicit.h5", ', ""))
    with h5py.File("explicit.checkpoint", "r+") as file:
        file.attrs["identity"] = case.read_text()
    nijimi("run", case, "--resume")
    from_spool = Image.open("explicit.gif")
    assert from_spool.n_frames == 11
    # Only the heater's outline is missing from the first.
    assert np.mean(np.array(from_spool.convert("RGB")) == from_result.convert("RGB")) > 0.99

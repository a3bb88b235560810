import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from conftest import EXAMPLES, PROGRAM, command, nijimi, refusal
from pictures import is_grey, panels_of, parts_of_scale
from PIL import Image

STORM = """
model = "atmosphere"
grid = { cells = [24, 10, 12], size = [24e3, 10e3, 6e3], origin = [-12e3, 0, 0] }
terrain.elevation = "1500 * exp(-(x / 4000)^2) + y / 100"
air = { temperature = "295 - 0.007 * z", relative_humidity = 0.98, wind = [8, 1] }
initial.vapour_change = "0.02 * (x < -3000 && y < 6000 && z < 2000)"
time.end = 300
output = { file = "out.h5", every = 100 }
[boundary]
x_min = "open"
x_max = "open"
y_min = "open"
y_max = "open"
absorber.from = 4500
"""
SECTION = [
    "--set=grid={cells=[24,12], size=[24e3,6e3], origin=[-12e3,0]}",
    "--set=terrain.elevation=1500 * exp(-(x / 4000)^2)",
    "--set=initial={}",
    "--set=boundary={absorber.from=4500}",
]
FLAT = ["--set=terrain={}"]
GRADED = [f"--set=grid.z={[500 * k**2 / 12 for k in range(13)]}"]


@pytest.fixture(autouse=True)
def case(in_empty_folder):
    Path("case.toml").write_text(STORM)


def arrays(path="out.h5"):
    with h5py.File(path) as file:
        return {name: item[()] for name, item in file.items() if hasattr(item, "shape")}


def assert_same(first, second):
    assert first.keys() == second.keys()
    for name in first:
        assert np.array_equal(first[name], second[name]), name


def test_the_quick_standard_tests_pass():
    script = Path(EXAMPLES).parent / "scripts" / "verify_atmosphere.py"
    done = subprocess.run(
        [sys.executable, "-B", script, PROGRAM, "--quick"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| density-current | front |" in done.stdout


@pytest.mark.parametrize("options, axes", [([], ("z", "y", "x")), (SECTION, ("z", "x"))])
def test_xarray_finds_true_heights_and_the_rainfall(options, axes):
    report = nijimi("run", "case.toml", *options)
    with xarray.open_dataset("out.h5", engine="netcdf4") as result:
        assert result.w.dims == ("time", *axes)
        assert result.rainfall.dims == ("time", *axes[1:])
        assert result.w.coords["height"].dims == axes
        expected = result.z + result.elevation * (1 - result.z / 6000)
        assert np.allclose(result.height, expected.transpose(*axes), rtol=1e-14)
        assert result.rainfall[-1].max() == report.number("MAX.rainfall") > 0
    nijimi("compare", "out.h5", "out.h5")


@pytest.mark.parametrize("options", [[], SECTION, SECTION + FLAT, SECTION + FLAT + GRADED, GRADED])
def test_vtk_puts_the_cells_over_the_terrain(options):
    reader = pytest.importorskip("vtkmodules.vtkIOXdmf2").vtkXdmfReader()
    from vtkmodules.util.numpy_support import vtk_to_numpy

    nijimi("run", "case.toml", *options)
    reader.SetFileName("out.xdmf")
    reader.UpdateInformation()
    reader.UpdateTimeStep(300)
    mesh, result = reader.GetOutputDataObject(0), arrays()
    assert np.array_equal(vtk_to_numpy(mesh.GetCellData().GetArray("u")), result["u"][-1].ravel())
    cells = range(mesh.GetNumberOfCells())
    heights = [vtk_to_numpy(mesh.GetCell(n).GetPoints().GetData())[:, 2].mean() for n in cells]
    # A corner has the mean ground of the columns round it.
    assert np.allclose(heights, result["height"].ravel(), atol=50)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_threads_and_a_longer_run_keep_the_bits(precision):
    run = ["run", "case.toml", "--precision", precision]
    nijimi(*run, env={**os.environ, "OMP_NUM_THREADS": "1"})
    unbroken = arrays()
    nijimi(*run, "--force", "--set=time.end=100", env={**os.environ, "OMP_NUM_THREADS": "3"})
    assert nijimi(*run, "--resume")["CHECK"] == "PASS"
    assert_same(arrays(), unbroken)


def test_single_precision_may_give_way_to_double():
    nijimi("run", "case.toml", "--precision", "single", "--set=time.end=100")
    assert nijimi("run", "case.toml", "--resume")["CHECK"] == "PASS"


def test_a_stopped_run_goes_on_with_the_same_bits():
    run = ["run", "case.toml", "--set=time.end=6000", "--set=output.probes=out.csv"]
    run.append("--set=output.image={file='out.gif', field='rain', z=1000}")
    nijimi(*run)
    unbroken, animation = arrays(), Path("out.gif").read_bytes()
    Path("out.csv").write_text("")
    process = subprocess.Popen(command([*run, "--force"]), stderr=subprocess.DEVNULL)
    while not Path("out.csv").exists() or Path("out.csv").read_text().count("\n") < 4:
        assert process.poll() is None
        time.sleep(0.002)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 128 + signal.SIGTERM
    assert nijimi(*run, "--resume")["CHECK"] == "PASS"
    assert_same(arrays(), unbroken)
    assert Path("out.gif").read_bytes() == animation


@pytest.mark.parametrize("grid", [[], GRADED])
def test_a_slice_over_terrain_is_at_its_height(grid):
    nijimi("run", "case.toml", *grid, "--set=time.end=1")
    options = ["out.h5", "--field=height", "--no-contours", "--force"]
    nijimi("plot", *options, "--z=2500", "--range=2400,2600")
    assert np.allclose(parts_of_scale(*panels_of("out.png")), 0.5, atol=0.01)
    nijimi("plot", *options, "--z=0", "--range=0,2000")
    with xarray.open_dataset("out.h5", engine="netcdf4") as result:
        highest = result.height[0].max().item()
    assert parts_of_scale(*panels_of("out.png")).max() == pytest.approx(highest / 2000, abs=0.01)


def test_a_section_shows_the_ground_where_it_is():
    nijimi("run", "case.toml", *SECTION, "--set=output.image='w.png'")
    area = panels_of("w.png")[0]
    is_ground = is_grey(area) & (area[..., 0] == 102)
    centres = np.arange(-11500, 12000, 1000)
    heights = 6000 * is_ground.mean(axis=0)[(centres + 12000) * area.shape[1] // 24000]
    assert np.allclose(heights, 1500 * np.exp(-((centres / 4000) ** 2)), atol=20)


def test_a_picture_names_its_field_and_slice():
    images = "[{file='a.png', field='rainfall'}, {file='b.png', field='u', x=0}]"
    nijimi("run", "case.toml", f"--set=output.image={images}")
    assert Image.open("a.png").size != Image.open("b.png").size
    for image, words in [
        ("field='snow'", "no field snow to draw (it has: w, u, v,"),
        ("field='rainfall', z=100", "lies on the ground"),
        ("y=-1", "outside the grid"),
    ]:
        setting = f"--set=output.image={{file='c.png', {image}}}"
        assert words in refusal("run", "case.toml", "--force", setting)


def test_a_map_gives_the_terrain_and_the_origin():
    y, x = np.mgrid[19.5:0:-1, 0.5:48] * 500
    header = "ncols 48\nnrows 20\nxllcorner 500000\nyllcorner 4000000\ncellsize 500"
    np.savetxt("dem.asc", 100 + x / 50 + y / 20, header=header, comments="")
    grid = "--set=grid={cells=[24,10,12], size=[24e3,10e3,6e3]}"
    nijimi("run", "case.toml", grid, "--set=terrain.elevation={file='dem.asc'}", "--set=initial={}")
    result = arrays()
    assert (result["x"][0], result["y"][0]) == (500500, 4000500)
    assert np.allclose(result["elevation"], 100 + x[0, ::2] / 50 + 5 + np.c_[500:10000:1000] / 20)
    beyond = [grid, "--set=terrain.elevation={file='dem.asc'}", "--set=grid.origin=[5.1e5,4e6,0]"]
    assert "x runs from 500000 to 524000" in refusal("run", "case.toml", "--force", *beyond)


def test_a_flood_gets_all_the_rain_on_the_same_terrain():
    storm = nijimi("run", "case.toml")
    Path("flood.toml").write_text("""
        model = "flood"
        terrain = { elevation.file = "out.h5", manning = 0.05 }
        rain.mm_per_hour = { file = "out.h5", variable = "rainfall" }
        time.end = 300""")
    flood = nijimi("run", "flood.toml")
    assert flood["CELLS"] == "240"
    assert flood.number("VOLUME.rain") == pytest.approx(storm.number("VOLUME.rain"), rel=1e-9)


def test_the_storm_example_floods_its_valley():
    shutil.copytree(f"{EXAMPLES}/storm-and-flood", "ridge", ignore=shutil.ignore_patterns("*.h5"))
    coarse = ["--force", "--set=grid.cells=[30,12,20]"]
    assert nijimi("run", "ridge/storm.toml", *coarse).number("MAX.rainfall") > 10
    assert nijimi("run", "ridge/flood.toml", "--force").number("PEAK.valley") > 0.02


def test_the_benchmark_checks_itself():
    report = nijimi("bench", "atmosphere", "--size", 16, "--steps", 2, "--repeats", 1)
    assert report["CHECK"] == "PASS"
    assert {"DRY.M_PER_S", "MOIST.GFLOPS", "MOIST.OVER_COPY"} <= report.keys()

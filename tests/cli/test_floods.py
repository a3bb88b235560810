import json
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from conftest import attempt, needs_gdal, nijimi, refusal
from long_run import flood_fields, flood_readings, interrupt, start, write_flood
from PIL import Image

UTM = 'PROJCS["WGS 84 / UTM zone 33N",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",15],PARAMETER["scale_factor",0.9996],PARAMETER["false_easting",500000],UNIT["metre",1]]'
HEADER = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 6000000\ncellsize 10\nNODATA_value -9999\n"
VALUES = "1 2.25 -9999\n4 5 6\n"
POND = """
model = "flood"
terrain = { elevation.file = "dem.asc", manning = 0.03 }
initial.level = 4.5
time.end = 10
output = { file = "out.h5", maps = "out" }
probe = [{ name = "p", at = [500015, 6000015] }]
"""


def pond(terrain=HEADER + VALUES):
    Path("case.toml").write_text(POND)
    Path("dem.asc").write_text(terrain)


@needs_gdal
def test_maps_keep_the_terrains_place_and_coordinate_system():
    pond()
    Path("dem.prj").write_text(UTM)
    report = nijimi("run", "case.toml")
    assert (report["PROBE.p"], report["LEVEL.p"], report["MASS"]) == ("2.25", "4.5", "625")
    nan = np.nan
    assert np.array_equal(
        Image.open("out-max-depth.tif"), [[3.5, 2.25, nan], [0.5, 0, 0]], equal_nan=True
    )
    assert np.array_equal(
        Image.open("out-arrival-time.tif"), [[0, 0, nan], [0, nan, nan]], equal_nan=True
    )
    info = json.loads(subprocess.check_output(["gdalinfo", "-json", "out-max-speed.tif"]))
    assert info["geoTransform"] == [500000, 10, 0, 6000020, 0, -10]
    assert "UTM zone 33N" in info["coordinateSystem"]["wkt"]
    with xarray.open_dataset("out.h5", engine="netcdf4") as result:
        assert result.level.sel(time=10, x=500015, y=6000015) == 4.5
        assert result.max_depth.dims == ("y", "x")
    # Cells without data are NaN, and NaN agrees with nothing but the same gap in a flood.
    nijimi("compare", "out.h5", "out.h5")
    # A map is a terrain too.
    again = nijimi(
        "run",
        "case.toml",
        "--set",
        "terrain.elevation.file=out-max-depth.tif",
        "--set",
        "output={}",
    )
    assert again["PROBE.p"] == "2.25"


@needs_gdal
@pytest.mark.parametrize(
    "terrain",
    [
        (HEADER.upper() + VALUES).replace("\n", "\r\n"),
        HEADER.replace("corner 500000", "center 500005").replace("corner 6000000", "center 6000005")
        + VALUES,
        HEADER + VALUES.replace(" ", "\t").replace(".", ","),
        (HEADER + VALUES).replace("\n", "\r"),
        HEADER + VALUES.replace(" ", ", "),
        HEADER + VALUES.replace("\n", " ").strip() + "\x1a",
        HEADER + "byteorder LSBFIRST\n\n+1 225e-2\n-9999 4.\n5 6\nend of file\n",
        *(HEADER + VALUES.replace("-9999", gap) for gap in ("nan", "null", "-1.#IND")),
    ],
)
def test_ascii_grids_as_programs_write_them(terrain):
    pond(terrain)
    assert nijimi("run", "case.toml")["MASS"] == "625"


@needs_gdal
@pytest.mark.parametrize(
    ("terrain", "words"),
    [
        (HEADER + "1 oops 3\n4 5 6\n", "dem.asc:7: 'oops' is not a number"),
        (HEADER + "1 2 3\r\n4 5 6O\r\n", "dem.asc:8: '6O' is not a number"),
        (HEADER + "x 2 3\n4 5 6\n", "dem.asc:7: 'x' is not a number"),
        (HEADER + "1 2 3\n4 1,234.5 6\n", "dem.asc:8: '1,234.5' is not a number"),
        (HEADER.replace("-9999", "NA") + "1 2 3\n0 5 6\n", "dem.asc:6: 'NA' is not a number"),
        (HEADER + "1 2 3\n4 5\n", "dem.asc has 5 values, but ncols times nrows is 6"),
        (HEADER + "1 2 3 9\n4 5 6 9\n", "dem.asc has 8 values, but ncols times nrows is 6"),
    ],
)
def test_an_ascii_grid_has_one_number_for_each_cell(terrain, words):
    pond(terrain)
    assert words in refusal("run", "case.toml")


@needs_gdal
def test_bad_terrain_is_named():
    pond(
        HEADER.replace("500000", "14.2")
        .replace("6000000", "51.5")
        .replace("cellsize 10", "cellsize 0.001")
        + VALUES
    )
    assert "dem.asc has no coordinate system and seems to be in degrees" in refusal(
        "run", "case.toml"
    )
    Path("dem.prj").write_text(UTM[UTM.index("GEOGCS") : UTM.index(",PROJECTION")])
    assert "dem.asc is in degrees" in refusal("run", "case.toml")
    Path("dem.prj").unlink()
    pond()
    for system, words in (
        ("EPSG:3857", "Mercator"),
        ("EPSG:2263", "foot"),
    ):
        subprocess.run(["gdal_translate", "-q", "-a_srs", system, "dem.asc", "dem.tif"], check=True)
        assert words in refusal("run", "case.toml", "--set", "terrain.elevation.file=dem.tif")

    pond(HEADER + "1 2 3\n")
    assert "dem.asc" in refusal("run", "case.toml")
    pond()
    Image.new("F", (3, 2)).save("turned.tif")
    Path("turned.tfw").write_text("10\n1\n1\n-10\n500000\n6000000\n")
    assert "turned.tif is rotated" in refusal(
        "run", "case.toml", "--set", "terrain.elevation.file=turned.tif"
    )
    assert not Path("out.h5").exists()


def test_outputs_do_not_change_the_depths():
    write_flood()
    nijimi("run", "case.toml", "--save", "all.npy", "--set", "output.image='out.png'")
    nijimi("run", "case.toml", "--save", "none.npy", "--set", "output={every=10}")
    assert Path("all.npy").read_bytes() == Path("none.npy").read_bytes()


def stored_readings():
    with h5py.File("out.h5") as result:
        return result["nijimi/readings"][:]


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_resumed_flood_has_the_same_bits(precision):
    write_flood()
    unbroken = nijimi("run", "case.toml", "--precision", precision)
    fields, history = flood_fields(), stored_readings()
    Path("out.csv").write_text("")
    process = start("--force", "--precision", precision, rows=30)
    process.send_signal(signal.SIGTERM)
    assert "--resume" in process.communicate()[1]
    resumed = nijimi("run", "case.toml", "--resume", "--precision", precision)
    assert flood_fields() == fields
    assert flood_readings(resumed) == pytest.approx(flood_readings(unbroken), rel=1e-12)
    np.testing.assert_allclose(stored_readings(), history, rtol=1e-12, atol=1e-13)


FORMAT_1_ARRAYS = """arrival_time depth initial_volume max_depth max_speed river_discharge river_velocity
    river_volume totals velocity_x velocity_y""".split()


def test_a_floods_checkpoint_in_format_1_resumes():
    """It had no hazard, peaks or velocities in rivers, and its cases had no soil or breaches."""
    write_flood()
    lines = Path("case.toml").read_text().splitlines(keepends=True)
    Path("case.toml").write_text("".join(n for n in lines if not n.startswith(("inf", "levee"))))
    unbroken = nijimi("run", "case.toml")
    with h5py.File("out.h5") as result:
        hazard = result["hazard"][:]
    Path("out.csv").write_text("")
    interrupt("--force", rows=30)
    with h5py.File("out.checkpoint", "r+") as file:
        for name in set(file) - set(FORMAT_1_ARRAYS):
            del file[name]
        x, y = np.meshgrid(np.arange(5, 450, 10), np.arange(5, 380, 10))
        is_in_river = abs(y - 100 - 0.4 * x) < 5.5 * np.hypot(1, 0.4)
        file["velocity_x"][...] = np.where(is_in_river, np.nan, file["velocity_x"])
        file.attrs["format_version"] = 1
    resumed = nijimi("run", "case.toml", "--resume")
    for key in ("MASS", "DISCHARGE.river", "PEAK.field"):
        assert resumed.number(key) == pytest.approx(unbroken.number(key), rel=1e-12)
    with h5py.File("out.h5") as result:
        assert not (result["hazard"][:] < hazard - 1e-12)[~is_in_river].any()


def test_a_run_that_starts_from_a_result_has_its_rivers_soil_and_breaches():
    write_flood()
    steady = ["run", "case.toml", "--force", "--set", "rain.mm_per_hour=30", "--set"]
    whole = flood_readings(nijimi(*steady, "time.end=400"))
    nijimi(*steady, "time.end=300", "--set", "output={file='first.h5', every=10}")
    first = "{file='first.h5'}"
    again = ["time.end=100", "--set", f"initial={{depth={first}, velocity=[{first}, {first}]}}"]
    second = flood_readings(nijimi(*steady, *again))
    for key in ("VOLUME.river", "VOLUME.surface", "DISCHARGE.river", "DISCHARGE.dyke"):
        assert second[key] == pytest.approx(whole[key], rel=1e-6)
    # With other pools, the levels are kept, and a note says that the flow is not.
    done = attempt(*steady, *again, "--set", "reach.river.spacing=13")
    assert "river starts at rest, at the levels that it shows" in done.stderr


def test_a_result_gives_each_key_its_own_field():
    Path("case.toml").write_text(
        'model = "flood"\n'
        "grid = { cells = [12, 8], size = [12, 8] }\n"
        'terrain = { elevation = "8 + x / 6", manning = 0.03 }\n'
        "initial = { level = 9.5, velocity = [0.2, -0.1] }\n"
        "time.end = 1\n"
        'output.file = "first.h5"\n'
    )
    nijimi("run", "case.toml")
    first = '{ file = "first.h5" }'
    again = ["run", "case.toml", "--set", "output.file=second.h5"]
    nijimi(
        *again,
        *["--set", f"terrain.elevation={first}"],
        *["--set", f"initial={{ level = {first}, velocity = [{first}, {first}] }}"],
    )
    with (
        xarray.open_dataset("first.h5", engine="netcdf4") as before,
        xarray.open_dataset("second.h5", engine="netcdf4") as after,
    ):
        assert (after.elevation == before.elevation).all()
        for name in ["depth", "velocity_x", "velocity_y"]:
            assert abs(before[name][-1]).max() > 0.01
            np.testing.assert_allclose(after[name][0], before[name][-1], rtol=0, atol=1e-12)
    assert "no field for this key" in refusal(*again, "--set", f"terrain.manning={first}")

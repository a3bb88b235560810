"""What a flood takes from a GIS: maps on other grids, land use, vector files and frames of rain."""

import json
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
import xarray
from conftest import needs_gdal, nijimi, refusal

pytestmark = needs_gdal

WEST, SOUTH = 500_000, 5_600_000
UTM = "EPSG:32633"
X, Y = np.meshgrid(np.arange(5, 200, 10), np.arange(5, 100, 10))
CASE = """
model = "flood"
terrain = { elevation.file = "dem.tif", manning = 0.03 }
time.end = 60
output.file = "out.h5"
"""


def tool(*words, **options):
    return subprocess.run(
        [str(word) for word in words], check=True, capture_output=True, text=True, **options
    ).stdout


def write_map(name, values, corner=(WEST, SOUTH), size=10, system=UTM):
    """Row 0 is the southern one."""
    rows, columns = np.shape(values)
    header = f"ncols {columns}\nnrows {rows}\nxllcorner {corner[0]}\nyllcorner {corner[1]}\n"
    header += f"cellsize {size}\nNODATA_value -9999"
    np.savetxt("map.asc", np.nan_to_num(values, nan=-9999)[::-1], header=header, comments="")
    placed = ["-a_srs", system] if system else []
    tool("gdal_translate", "-oo", "DATATYPE=Float64", *placed, "map.asc", name)


def degrees(x, y):
    converted = tool(
        "gdaltransform", "-s_srs", UTM, "-t_srs", "OGC:CRS84", input=f"{WEST + x} {SOUTH + y}"
    )
    return [float(word) for word in converted.split()[:2]]


def arguments(settings):
    return ["run", "case.toml", "--force", *(word for each in settings for word in ("--set", each))]


def run(*settings):
    return nijimi(*arguments(settings))


def refused(*settings):
    return refusal(*arguments(settings))


def field(name):
    with xarray.open_dataset("out.h5", engine="netcdf4", decode_times=False) as result:
        return result[name].values


def rainfall():
    """The rate in each cell, in mm per hour, over a time too short for any to flow away."""
    return field("depth")[-1] * 3.6e6 / field("time")[-1]


@pytest.fixture(autouse=True)
def level_ground(in_empty_folder):
    Path("case.toml").write_text(CASE)
    write_map("dem.tif", 0 * X)


def test_a_terrain_is_interpolated_onto_finer_cells_and_averaged_onto_coarser_ones():
    write_map("dem.tif", X / 100 + Y / 50)
    run("grid.cells=[50,25]")
    x, y = np.meshgrid(field("x") - WEST, field("y") - SOUTH)
    assert (x[0, 0], y[-1, -1]) == (2, 98)
    np.testing.assert_allclose(field("elevation")[1:-1, 1:-1], (x / 100 + y / 50)[1:-1, 1:-1])

    rough = np.random.default_rng(1).random(X.shape)
    rough[:2, :2] = np.nan
    write_map("dem.tif", rough)
    run("grid.cells=[10,5]")
    np.testing.assert_allclose(field("elevation"), rough.reshape(5, 2, 10, 2).mean(axis=(1, 3)))
    run(f"grid={{cells=[3,2], size=[30,20], origin=[{WEST + 180},{SOUTH}]}}")
    assert np.array_equal(field("elevation")[:, :2], rough[:2, 18:])
    assert np.isnan(field("elevation")[:, 2]).all()


@pytest.mark.parametrize("size", [3, 35])
def test_a_map_of_rain_on_another_grid_gives_its_volume(size):
    rates = np.random.default_rng(2).random((80, 90)) * 100
    write_map("rain.tif", rates, (WEST - 13.5, SOUTH - 7), size)
    report = run("rain.mm_per_hour={file='rain.tif'}")

    def widths(start, pixels, length):
        return np.diff(np.clip(start + size * np.arange(pixels + 1), 0, length))

    volume = widths(-7, 80, 100) @ rates @ widths(-13.5, 90, 200) / 3.6e6 * 60
    assert report.number("VOLUME.rain") == pytest.approx(volume, rel=1e-9)


@pytest.mark.parametrize("system", ["EPSG:4326", "EPSG:3035", "EPSG:32632"])
def test_a_map_in_another_coordinate_system_is_put_in_its_place(system):
    x, _ = np.meshgrid(np.arange(-99, 300, 2), np.arange(-99, 200, 2))
    write_map("plain.tif", 100 + x / 2, (WEST - 100, SOUTH - 100), 2)
    tool("gdalwarp", "-t_srs", system, "-r", "bilinear", "-et", 0, "plain.tif", "rain.tif")
    run("rain.mm_per_hour={file='rain.tif'}", "time.end=0.01")
    np.testing.assert_allclose(rainfall(), 100 + X / 2, atol=0.05)


def test_land_use_gives_each_cell_the_mean_of_its_classes():
    write_map("use.tif", np.tile([[11, 11, 11, 42]], (40, 20)), size=2.5)
    write_map("dem.tif", -X / 100)
    flow = ["boundary={x_min.discharge=50, x_max='open'}", "initial.depth=0.4"]
    expected = run(*flow, "terrain.manning=0.04")["MASS"]
    for classes in ("11=0.02, 42=0.1", "11=0.02, other=0.1"):
        report = run(*flow, f"terrain.manning={{file='use.tif', classes={{{classes}}}}}")
        assert report["MASS"] == expected
    assert "the map has the code 42" in refused(
        "terrain.manning={file='use.tif',classes={11=0.02}}"
    )
    assert "each land use's n" in refused("terrain.manning={file='use.tif'}")


def test_a_map_that_does_not_cover_the_terrain_is_refused():
    write_map("n.tif", np.full((10, 10), 0.03))
    assert "missing from its file at x = 500105" in refused("terrain.manning={file='n.tif'}")
    write_map("n.tif", np.full(X.shape, 0.03), system="EPSG:32632")
    assert "n.tif lies wholly outside the terrain" in refused("terrain.manning={file='n.tif'}")
    write_map("dem.tif", 0 * X, system=None)
    write_map("n.tif", np.full(X.shape, 0.03), (14, 50), 0.1, "EPSG:4326")
    assert "n.tif is in degrees" in refused("terrain.manning={file='n.tif'}")


def placed(points):
    if np.ndim(points[0]) == 0 and not isinstance(points[0], list):
        return [WEST + points[0], SOUTH + points[1], *points[2:]]
    return [placed(part) for part in points]


def write_shapes(name, kind, *shapes, options=()):
    """Each shape is its points, from the terrain's corner, and its height."""
    features = [
        {
            "type": "Feature",
            "properties": {"height": height},
            "geometry": {"type": kind, "coordinates": placed(points)},
        }
        for points, height in shapes
    ]
    Path("plain.json").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    system = ["-s_srs" if "-t_srs" in options else "-a_srs", UTM]
    tool("ogr2ogr", *system, *options, name, "plain.json")


def square(west, south, side):
    corners = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]
    return [[west + side * x, south + side * y] for x, y in corners]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("houses.gpkg", []),
        ("HOUSES.shp", ["-t_srs", "EPSG:3035"]),
        ("houses.geojson", ["-t_srs", "EPSG:4326"]),
    ],
)
def test_buildings_raise_the_cells_that_they_hold(name, options):
    court = [square(20, 20, 50), square(40, 40, 10)]
    write_shapes(name, "Polygon", (court, 6), ([square(60, 60, 20)], "9"), options=options)
    first = (abs(X - 45) < 25) & (abs(Y - 45) < 25) & ((X != 45) | (Y != 45))
    second = (abs(X - 70) < 10) & (abs(Y - 70) < 10)
    run(f"area=[{{file='{name}', raise=3}}]")
    assert np.array_equal(field("elevation"), 3 * (first | second))
    run(f"area=[{{file='{name}', raise.attribute='HEIGHT'}}]")
    assert np.array_equal(field("elevation"), np.where(second, 9, 6 * first))
    # GeoJSON in the terrain's own coordinates, which names no system.
    run("area=[{file='plain.json', raise=3}]")
    assert np.array_equal(field("elevation"), 3 * (first | second))


def test_a_levee_from_a_file_is_the_one_that_is_listed():
    line = [[96, -5, 0.5], [104, 105, 0.9]]
    write_shapes("works.gpkg", "LineString", (line, 0.7), options=["-nln", "levees"])
    write_shapes(
        "works.gpkg", "Polygon", ([square(0, 0, 30)], 1), options=["-update", "-nln", "houses"]
    )
    listed = [point[:2] for point in placed(line)]
    layer = "{file='works.gpkg', layer='levees'}"

    def overflow(keys):
        levee = f"levee=[{{name='dyke', {keys}}}]"
        return run("boundary={x_min.level=1, x_max='open'}", levee).number("DISCHARGE.dyke")

    assert overflow(f"line={layer}") == overflow(f"line={listed}, crest=[0.5,0.9]") > 10
    assert overflow(f"line={layer}, crest.attribute='height'") == overflow(
        f"line={listed}, crest=0.7"
    )
    assert "give one of its layers as layer: levees, houses" in refused(
        "levee=[{name='dyke', line.file='works.gpkg'}]"
    )


def test_a_levee_in_pieces_is_one_line_whichever_way_they_are_drawn():
    pieces = [[[100, 30], [100, 54.8]], [[100, 105], [100, 55.2]], [[100, 30], [100, -5]]]
    write_shapes("dyke.shp", "LineString", *((points, 1) for points in pieces))
    flows = [
        run(
            "boundary={x_min.level=1, x_max='open'}", f"levee=[{{name='dyke', crest=0.8, {line}}}]"
        ).number("DISCHARGE.dyke")
        for line in ("line.file='dyke.shp'", f"line={placed([[100, -5], [100, 105]])}")
    ]
    assert flows[0] == flows[1] > 10


def test_bad_vector_files_are_named():
    write_shapes("wells.gpkg", "Point", ([5, 5], 1))
    assert "neither a line nor a polygon" in refused("area=[{file='wells.gpkg', raise=1}]")
    write_shapes("far.shp", "Polygon", ([square(900, 0, 30)], None))
    assert "holds the centre of no cell" in refused("area=[{file='far.shp', raise=1}]")
    assert "is not a number" in refused("area=[{file='far.shp', raise.attribute='height'}]")
    assert "no attribute z (it has: height)" in refused(
        "area=[{file='far.shp', raise.attribute='z'}]"
    )
    write_shapes("cut.shp", "Polygon", *[([square(10 * n, 0, 10)], 1) for n in range(9)])
    Path("cut.shp").write_bytes(Path("cut.shp").read_bytes()[:-200])
    assert "cannot read" in refused("area=[{file='cut.shp', raise=1}]")
    Path("plain.json").write_text(Path("plain.json").read_text().replace("500020", "null"))
    assert "has no shape, or a broken one" in refused("area=[{file='plain.json', raise=1}]")
    write_shapes("houses.json", "Polygon", ([square(0, 0, 30)], 1), options=["-t_srs", "EPSG:4326"])
    write_map("dem.tif", 0 * X, (0, 0), system=None)
    assert "houses.json is in degrees" in refused("area=[{file='houses.json', raise=1}]")


def test_a_link_in_a_vector_file_is_not_followed():
    write_shapes("unused.gpkg", "Polygon", ([square(0, 0, 30)], 1))
    with socket.create_server(("127.0.0.1", 0)) as server:
        link = {"href": f"http://127.0.0.1:{server.getsockname()[1]}/system", "type": "ogcwkt"}
        shapes = json.loads(Path("plain.json").read_text())
        Path("plain.json").write_text(
            json.dumps({"crs": {"type": "link", "properties": link}, **shapes})
        )
        assert "nijimi opens none" in refused("area=[{file='plain.json', raise=1}]")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


# Three frames of 20 s, on pixels of 70 by 60 m that reach beyond the terrain.
RATES = np.arange(1.0, 19).reshape(3, 2, 3) * 36
AREAS = np.outer([50, 50], [65, 70, 65])
VOLUMES = (RATES * AREAS).sum(axis=(1, 2)) / 3.6e6 * 20
RADAR = "rain.mm_per_hour={file='radar.nc'%s}"


def radar(values=RATES, unit="mm/h", times=(0, 20, 40), since="seconds since 2024-06-01 12:00:00"):
    return xarray.Dataset(
        {"rain": (("time", "y", "x"), values, {"units": unit})},
        {
            "time": ("time", np.array(times, float), {"units": since}),
            "y": ("y", SOUTH + np.array([20.0, 80]), {"units": "m"}),
            "x": ("x", WEST + np.array([30.0, 100, 170]), {"units": "m"}),
        },
    )


def with_bounds(frames, bounds):
    frames["time"].attrs["bounds"] = "ends"
    return frames.assign(ends=(("time", "two"), np.array(bounds, float)))


def packed(frames):
    frames["rain"].encoding.update(dtype="int16", scale_factor=0.5, add_offset=9, _FillValue=-1)
    return frames


def in_kilometres(frames):
    return frames.assign_coords({n: (n, frames[n].values / 1e3, {"units": "km"}) for n in "xy"})


DEPTHS = RATES / 180


@pytest.mark.parametrize(
    ("frames", "keys"),
    [
        (radar(), ", variable='rain'"),
        (radar().isel(y=slice(None, None, -1)).transpose("x", "time", "y"), ""),
        (packed(in_kilometres(radar()).expand_dims("height", 1)), ""),
        (radar(RATES / 3600, "kg m-2 s-1", 45e3 + np.arange(3) / 4320, "days since 1900-1-1"), ""),
        (radar(since="s"), ""),
        (with_bounds(radar(DEPTHS, "mm", (20, 40, 60)), [[0, 20], [20, 40], [40, 60]]), ""),
        (with_bounds(radar(DEPTHS.cumsum(0), "kg m-2"), [[0, 20], [0, 40], [0, 60]]), ""),
        (radar(DEPTHS / 1000, "m", (20, 40, 60)), ", falls='before'"),
        (radar(np.cumsum([0 * DEPTHS[0], *DEPTHS], 0), "mm", (0, 20, 40, 60)), ", falls='so far'"),
    ],
)
def test_frames_of_rain_give_their_volume_however_they_are_stored(frames, keys):
    frames.to_netcdf("radar.nc")
    assert run(RADAR % keys).number("VOLUME.rain") == pytest.approx(VOLUMES.sum(), rel=1e-9)
    run(RADAR % keys, "time.end=0.01")
    first = RATES[0]
    np.testing.assert_allclose(rainfall()[[0, 0, 9], [0, 19, 0]], first[[0, 0, 1], [0, 2, 0]], 1e-5)
    assert rainfall()[0, 6] == pytest.approx(first[0, :2].mean(), rel=1e-5)


def test_frames_share_the_clock_of_the_case():
    radar().to_netcdf("radar.nc", format="NETCDF3_CLASSIC")
    for start in ("2024-06-01T12:00:30", "2024-06-01T21:00:30+09:00"):
        report = run(RADAR % "", f"time={{start={start}, end=30}}")
        assert report.number("VOLUME.rain") == pytest.approx(VOLUMES[1] / 2 + VOLUMES[2])
    Path("creek.csv").write_text("time,flow\n2024-06-01 11:59:40,1\n2024-06-01 13:00:00,1\n")
    creek = f"inflow=[{{at=[{WEST + 5},{SOUTH + 5}], discharge.series='creek.csv'}}]"
    assert "has no frame from 0 to 20 s" in refused(RADAR % "", creek)
    report = run(RADAR % ", gaps='dry'", creek)
    assert report.number("VOLUME.rain") == pytest.approx(VOLUMES[:2].sum())


@pytest.mark.parametrize("eastings", [[-0.1, 0.1], [-360.1, -359.9], np.arange(359.5, 0, -1)])
def test_frames_in_degrees_are_put_in_their_place(eastings):
    longitude, latitude = degrees(100, 50)
    rates = np.linspace([30, 10], [40, 20], len(eastings)).T
    xarray.Dataset(
        {"tp": (("lat", "lon"), rates, {"units": "mm hr-1"})},
        {"lat": latitude + np.array([0.1, -0.1]), "lon": longitude + np.array(eastings)},
    ).to_netcdf("radar.nc")
    run(RADAR % "", "time.end=0.01")
    np.testing.assert_allclose(rainfall(), 10 + 10 * (X > 100) + 20 * (Y > 50), atol=0.01)


def test_frames_follow_their_grid_mapping():
    x, _ = np.meshgrid(np.arange(-99, 300, 2), np.arange(-99, 200, 2))
    write_map("plain.tif", 100 + x / 2, (WEST - 100, SOUTH - 100), 2)
    tool("gdalwarp", "-t_srs", "EPSG:3035", "-r", "bilinear", "-et", 0, "plain.tif", "radar.nc")
    run(RADAR % "", "time.end=0.01")
    np.testing.assert_allclose(rainfall(), 100 + X / 2, atol=0.05)


def test_gaps_in_frames_are_refused_unless_they_are_dry():
    for gap in (np.nan, -3, 9999):
        holed = RATES.copy()
        holed[1, 0, 0] = gap
        radar(holed).to_netcdf("radar.nc")
        assert "frame 2 has no data, or a number that is no rain" in refused(RADAR % "")
    assert run(RADAR % ", gaps='dry'").number("VOLUME.rain") == pytest.approx(
        VOLUMES.sum() - RATES[1, 0, 0] * AREAS[0, 0] / 3.6e6 * 20
    )
    radar().isel(x=[0, 1]).to_netcdf("radar.nc")
    assert "the file does not reach x = 500145" in refused(RADAR % "")
    radar().to_netcdf("radar.nc")
    assert "has no frame from 60 to 90 s" in refused(RADAR % "", "time.end=90")
    radar(RATES * [[[1]], [[1]], [[0]]]).to_netcdf("radar.nc")
    assert run(RADAR % "", "time.end=90").number("VOLUME.rain") == pytest.approx(VOLUMES[:2].sum())
    radar(RATES[[0] * 7], times=(0, 5, 10, 15, 50, 55, 60)).to_netcdf("radar.nc")
    assert "has no frame from 20 to 50 s" in refused(RADAR % "")


@pytest.mark.parametrize(
    ("frames", "keys", "words"),
    [
        (radar(unit="mm"), "", "does not say when they fell"),
        (radar(unit="dBZ"), "", "'dBZ' is neither a rate of rain nor a depth"),
        (radar(), ", unit='mm/day'", "the file says 'mm/h'"),
        (radar(DEPTHS[::-1], "mm", (0, 30, 60)), ", falls='so far'", "the total so far falls"),
        (radar(times=(0, 40, 20)), "", "its times do not increase after frame 2"),
        (radar().assign(snow=radar().rain), "", "give one of its maps as variable: rain, snow"),
        (radar().expand_dims(member=2), "", "member is not x, y or time"),
        (radar().assign_coords(x=WEST + np.array([0, 50, 200])), "", "x is not evenly spaced"),
        (radar().drop_vars("x"), "", "x has no coordinates"),
    ],
)
def test_bad_frames_are_named(frames, keys, words):
    frames.to_netcdf("radar.nc")
    assert words in refused(RADAR % keys)


def test_a_file_of_frames_that_was_cut_short_is_refused():
    frames = radar(np.ones((900, 2, 3)), times=range(900))
    frames[["time", "x", "y", "rain"]].to_netcdf("radar.nc", format="NETCDF3_CLASSIC")
    Path("radar.nc").write_bytes(Path("radar.nc").read_bytes()[:-1000])
    assert "it has been cut short" in refused(RADAR % "")


def test_a_result_gives_frames_of_rain():
    Path("cloud.toml").write_text(
        f"grid = {{ cells = [3, 3], size = [300, 300], origin = [{WEST - 50}, {SOUTH - 50}] }}\n"
        "material = [{ conductivity = 1, source = 0.5 }]\n"
        "time.end = 60\n"
        'output = { file = "cloud.h5", every = 20 }\n'
    )
    nijimi("run", "cloud.toml")
    cloud = "rain.mm_per_hour={file='cloud.h5', variable='u', unit='%s'}"
    assert run(cloud % "mm").number("VOLUME.rain") == pytest.approx(0.030 * 20_000)
    assert run(cloud % "mm/min").number("VOLUME.rain") == pytest.approx(0.01 * 20_000)

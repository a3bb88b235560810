"""What a raster states is used or refused."""

import os
import socket
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from conftest import needs_gdal, nijimi, refusal
from PIL import Image

HEADER = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 6000000\ncellsize 10\n"
GROUND = np.array([[1, 2, 3], [4, 5, 6]])
FOOT = 0.3048


def pond(terrain, *options, run=nijimi, unit=None):
    keys = f"file = '{terrain}'" + (f", unit = '{unit}'" if unit else "")
    Path("case.toml").write_text(f"""
        model = "flood"
        terrain = {{ elevation = {{ {keys} }}, manning = 0.03 }}
        initial.level = 10
        time.end = 1""")
    return run("run", "case.toml", *options)


def expect_ground(terrain, ground, **options):
    """Water stands 10 m above 0, on cells of 100 m²."""
    volume = 100 * np.nansum(10 - ground)
    assert pond(terrain, **options).number("MASS") == pytest.approx(volume, rel=1e-6)


def without(*cells):
    return np.where(np.isin(GROUND, cells), np.nan, GROUND)


def write_grid(values="1 2 3\n4 5 6\n", header=HEADER):
    Path("dem.asc").write_text(header + values)


def translate(*options, target="dem.tif"):
    subprocess.run(["gdal_translate", "-q", *options, "dem.asc", target], check=True)


def write_tiff(values, *tags):
    tifffile.imwrite("dem.tif", values, extratags=[(tag, "s", 0, text) for tag, text in tags])
    Path("dem.tfw").write_text("10\n0\n0\n-10\n500005\n6000015\n")


def band_item(name, role, value):
    return (
        42112,
        f'<GDALMetadata><Item name="{name}" sample="0" {role}>{value}</Item></GDALMetadata>',
    )


def test_gaps_in_an_ascii_grid():
    write_grid("1 -9999 3\n4 5 6\n")
    expect_ground("dem.asc", without(2))
    write_grid("nan NaN 3\n4 5 6\n")
    expect_ground("dem.asc", without(1, 2))
    write_grid("NODATA 5\n1 2 3\n4 5 6\n")
    expect_ground("dem.asc", without(5))


def test_corners_and_centres_may_be_mixed():
    write_grid(header=HEADER.replace("yllcorner 6000000", "yllcenter 6000005"))
    assert pond("dem.asc", "--set", "probe=[{name='p', at=[500001, 6000001]}]")["PROBE.p"] == "6"


@pytest.mark.parametrize(
    "header, words",
    [
        (
            HEADER.replace("xllcorner", "xulcorner"),
            "dem.asc:3: 'xulcorner' is not a number, nor a key",
        ),
        (HEADER + "zunits feet\n", "'zunits'"),
        (HEADER + "cellsize 5\n", "given twice"),
        (HEADER + "xllcenter 5\n", "both xllcorner and xllcenter"),
        (HEADER.replace("yllcorner 6000000\n", ""), "has no yllcorner"),
        (HEADER.replace("cellsize 10", "cellsize 10 20"), "'20' follows"),
        (HEADER.replace("ncols 3\nnrows 2", "ncols 1e9\nnrows 1e9"), "has 6 values"),
    ],
)
def test_a_header_is_understood_or_refused(header, words):
    write_grid(header=header)
    assert words in pond("dem.asc", run=refusal)


@pytest.mark.parametrize("mark", [-9999, -32768, -999, 32767, 65535, -99999, -88888])
def test_an_undeclared_mark_is_refused(mark):
    write_grid(f"NODATA_value -1\n1 {mark} {mark}\n4 5 {mark}\n")
    assert f"dem.asc has {mark} beside" in pond("dem.asc", run=refusal)


def test_a_deep_sea_bed_is_no_mark():
    write_grid("-990 -999 -1010\n-995 -1000 -1020\n")
    expect_ground("dem.asc", -np.array([990, 999, 1010, 995, 1000, 1020]))


@needs_gdal
@pytest.mark.parametrize("is_internal", ["YES", "NO"])
def test_a_mask_and_a_no_data_value_both_count(is_internal):
    write_grid("1 0 3\n4 5 6\n")
    translate("-mask", "1", "-a_nodata", "5", "--config", "GDAL_TIFF_INTERNAL_MASK", is_internal)
    expect_ground("dem.tif", without(2, 5))
    subprocess.run(["gdal_translate", "-q", "dem.tif", "copy.asc"], check=True)
    expect_ground("copy.asc", without(2, 5))


@needs_gdal
def test_signed_bytes_keep_their_sign():
    write_tiff(np.where(GROUND == 6, -128, -GROUND).astype(np.int8), (42113, "-128"))
    expect_ground("dem.tif", -without(6))


def test_what_is_transparent_has_no_data():
    Path("dem.pgw").write_text("10\n0\n0\n-10\n500005\n6000015\n")
    grey = Image.fromarray(GROUND.astype(np.uint8))
    alpha = Image.fromarray(np.where(GROUND == 2, 0, 255).astype(np.uint8))
    for picture, options in (
        (Image.merge("LA", [grey, alpha]), {}),
        (grey, {"transparency": 2}),
        (grey.convert("P"), {"transparency": 2}),
        (grey.convert("RGB"), {"transparency": (2, 2, 2)}),
    ):
        picture.save("dem.png", **options)
        expect_ground("dem.png", without(2))
    assert "transparent" in refusal(
        "effective", "dem.png", "--threshold", 3, "--conductivity", "0=1,1=2"
    )


def wkt_of(system, dialect):
    return subprocess.check_output(["gdalsrsinfo", "-o", dialect, system], text=True)


@needs_gdal
def test_heights_are_converted_wherever_their_unit_is_stated():
    write_grid()
    for system, ground in (
        ("EPSG:32633+8228", GROUND * FOOT),
        ("EPSG:32633+6360", GROUND * 1200 / 3937),
        ("EPSG:32633+5715", -GROUND),  # depth below mean sea level
    ):
        translate("-a_srs", system)
        expect_ground("dem.tif", ground)
        for dialect in ("wkt1", "wkt2", "wkt_esri"):
            Path("dem.prj").write_text(wkt_of(system, dialect))
            expect_ground("dem.asc", ground)
    old_style = "Projection UTM\nZone 33\nDatum WGS84\nZunits {}\nUnits METERS\nParameters\n"
    for unit, scale in (("FEET", FOOT), ("100", 0.01), ("NO", 1)):
        Path("dem.prj").write_text(old_style.format(unit))
        expect_ground("dem.asc", GROUND * scale)
    Path("dem.prj").unlink()

    write_tiff(GROUND.astype(np.int16), band_item("UNITTYPE", 'role="unittype"', "cm"))
    expect_ground("dem.tif", GROUND / 100)
    assert "it says 'cm'" in pond("dem.tif", run=refusal, unit="ft")
    write_tiff(GROUND.astype(np.int16), band_item("positive", "", "down"))
    expect_ground("dem.tif", -GROUND)
    subprocess.run(["gdal_translate", "-q", "dem.tif", "copy.asc"], check=True)
    expect_ground("copy.asc", -GROUND)
    write_tiff(GROUND.astype(np.int16), band_item("scale_factor", "", "0.5"))
    expect_ground("dem.tif", GROUND / 2)
    write_tiff(GROUND.astype(np.int16), band_item("UNITTYPE", 'role="unittype"', "K"))
    assert "'K', cannot be converted to m" in pond("dem.tif", run=refusal)

    expect_ground("dem.asc", GROUND * FOOT, unit="ft")
    Path("dem.asc.aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><UnitType>dm</UnitType><Scale>2</Scale></PAMRasterBand></PAMDataset>'
    )
    expect_ground("dem.asc", GROUND / 5)


@needs_gdal
def test_maps_of_a_terrain_in_feet_say_metres():
    write_grid()
    translate("-a_srs", "EPSG:32633+8228")
    pond("dem.tif", "--set", "output.maps=out")
    assert "foot" not in subprocess.check_output(["gdalinfo", "out-max-depth.tif"], text=True)


@needs_gdal
@pytest.mark.parametrize(
    "system, x, y, words",
    [
        ("EPSG:4087", 0, 6_679_000, "from 0.501 to"),  # plate carrée, at 60° N
        ("EPSG:3857", 0, 8_400_000, "scale"),
        ("ESRI:54008", 5e6, 5e6, "scale"),  # sinusoidal: true areas, but sheared
        ("EPSG:32633", 3e6, 1e6, "scale"),  # far outside its zone
        ("EPSG:2263", 1e6, 2e5, 'add unit = "ft"'),
        ("EPSG:4326", 10, 50, "degrees"),
        ("EPSG:3395", 1e6, 1e5, None),  # Mercator, on the equator
        ("EPSG:5070", 0, 1.8e6, None),
        ("EPSG:3413", 0, -2e6, None),
        ("EPSG:31467", 3.5e6, 5.5e6, None),  # whose first axis is north
    ],
)
def test_a_projection_is_judged_by_its_scale_there(system, x, y, words):
    write_grid(header=HEADER.replace("500000", str(x)).replace("6000000", str(y)))
    Path("dem.prj").write_text(wkt_of(system, "wkt2"))
    if words:
        assert words in pond("dem.asc", run=refusal)
    else:
        expect_ground("dem.asc", GROUND)


@needs_gdal
def test_a_prj_that_cannot_be_read_is_refused():
    write_tiff(GROUND.astype(np.int16))
    Path("dem.prj").write_text("UTM, I think")
    assert "coordinate system in dem.prj" in pond("dem.tif", run=refusal)


@needs_gdal
def test_no_sidecar_can_name_another_file_or_a_url():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"/vsicurl/http://127.0.0.1:{server.getsockname()[1]}/x.tif"
        elsewhere = f"""<VRTDataset rasterXSize="3" rasterYSize="2">
            <Metadata><MDI key="INTERNAL_MASK_FLAGS_1">2</MDI></Metadata>
            <VRTRasterBand dataType="Byte" band="1"><SimpleSource><SourceFilename>{url}</SourceFilename>
            </SimpleSource></VRTRasterBand></VRTDataset>"""
        notes = f"""<PAMDataset><Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{url}</MDI>
            </Metadata></PAMDataset>"""
        write_tiff(GROUND.astype(np.int16))
        Path("dem.tif.ovr").write_text(elsewhere)
        expect_ground("dem.tif", GROUND)
        for name, text in (("dem.tif.msk", elsewhere), ("dem.tif.aux.xml", notes)):
            Path(name).write_text(text)
            assert "dem.tif" in pond("dem.tif", run=refusal)
            Path(name).unlink()
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def read_back(image, shape):
    cells = list(reversed(shape))
    Path("field.toml").write_text(f"""
        grid = {{ cells = {cells}, size = {[1] * len(cells)} }}
        material = [{{ conductivity = 0 }}]
        initial.value.file = "{image}" """)
    nijimi("run", "field.toml", "--save", "end.npy", "--force")
    return np.load("end.npy")[..., ::-1, :]


@needs_gdal
def test_a_picture_has_the_same_labels_as_png_and_as_tiff():
    greys = np.array([[0, 0, 255], [0, 255, 255]], np.uint8)
    pictures = [Image.fromarray(greys).convert(mode) for mode in ("1", "L", "LA", "RGB", "RGBA")]
    pictures.append(Image.fromarray(greys // 255).convert("P"))
    pictures[-1].putpalette([0, 0, 0, 255, 255, 255])
    for picture in pictures:
        for name in ("labels.png", "labels.tif"):
            picture.save(name)
            assert np.array_equal(read_back(name, (2, 3)), greys), (picture.mode, name)
    for inverted in (255 - greys, greys == 0):
        tifffile.imwrite("labels.tif", inverted, photometric="miniswhite")
        assert np.array_equal(read_back("labels.tif", (2, 3)), greys)
    Image.new("RGB", (3, 2), (255, 0, 0)).save("labels.tif")
    assert "is in colour" in refusal("run", "field.toml")


STACK = np.arange(5 * 2 * 3).reshape(5, 2, 3)


@needs_gdal
@pytest.mark.parametrize("dtype", ["u1", ">u2", "<u2", ">f4"])
def test_a_stack_behind_one_directory_has_all_its_slices(dtype):
    options = {"imagej": True, "truncate": True, "metadata": {"axes": "ZYX"}}
    tifffile.imwrite("stack.tif", STACK.astype(dtype), **options)
    assert np.array_equal(read_back("stack.tif", STACK.shape), STACK)
    Path("stack.tif").write_bytes(Path("stack.tif").read_bytes()[:-1])
    assert "5 slices, but does not hold them" in refusal("run", "field.toml")


@needs_gdal
@pytest.mark.parametrize(
    "options, words",
    [
        ({"imagej": True, "metadata": {"axes": "ZCYX"}}, "2 channels"),
        ({"imagej": True, "metadata": {"axes": "TZYX"}}, "5 frames"),
        ({"ome": True, "metadata": {"axes": "ZCYX"}}, "2 channels"),
        ({}, "four axes"),
    ],
)
def test_channels_and_times_are_not_slices(options, words):
    tifffile.imwrite("stack.tif", np.zeros((5, 2, 6, 7), np.uint8), **options)
    assert words in refusal("effective", "stack.tif", "--conductivity", "0=1")


@needs_gdal
@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "metadata": {"axes": "ZYX", "spacing": 1e-4}},
        {"imagej": True, "metadata": {"axes": "ZYX", "unit": "mm", "zunit": "nm", "spacing": 100}},
        {"ome": True, "metadata": {"axes": "ZYX", "PhysicalSizeX": 1e4, "PhysicalSizeZ": 1}},
    ],
)
def test_effective_takes_the_spacing_of_slices(options):
    """Flow that must climb through slices so thin passes as if each column were mixed."""
    labels = np.array([[[1, 1, 0]], [[0, 1, 1]]], np.uint8).repeat(2, axis=1)
    tifffile.imwrite("stack.tif", labels, photometric="minisblack", **options)
    report = nijimi("effective", "stack.tif", "--conductivity", "0=0,1=1", "--axis", "x")
    assert report.number("EFFECTIVE.x") == pytest.approx(0.5, rel=1e-6)


@needs_gdal
def test_what_tifffile_says_of_a_stack_counts():
    stack = np.zeros((4, 6, 7), np.uint8)
    stack[3] = 1
    run = ["effective", "stack.tif", "--conductivity", "0=1,1=2"]
    tifffile.imwrite("stack.tif", stack, photometric="minisblack", truncate=True)
    assert nijimi(*run)["FRACTION.1"] == "0.25"
    tifffile.imwrite("stack.tif", stack, photometric="rgb", planarconfig="separate")
    assert "saved as colours" in refusal(*run)
    tifffile.imwrite("stack.tif", stack, photometric="minisblack", metadata={"axes": "CYX"})
    assert "its axes are CYX" in refusal(*run)
    tifffile.imwrite("stack.tif", stack[0], extratags=[(274, "H", 1, 6)])
    assert "orientation" in refusal(*run)


def test_an_image_that_claims_a_huge_size_is_refused():
    Image.new("L", (3, 2)).save("huge.png")
    png = bytearray(Path("huge.png").read_bytes())
    png[16:24] = struct.pack(">II", 900_000, 900_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    Path("huge.png").write_bytes(png)
    assert "claims 900000 by 900000" in refusal("effective", "huge.png", "--conductivity", "0=1")


@needs_gdal
def test_a_sparse_tiff_of_a_huge_size_is_refused():
    options = ["-co", "SPARSE_OK=YES", "-co", "BIGTIFF=YES", "-co", "BLOCKYSIZE=1000"]
    subprocess.run(
        ["gdal_create", "-outsize", "900000", "900000", *options, "huge.tif"], check=True
    )
    assert "of memory" in refusal("effective", "huge.tif", "--conductivity", "0=1")


def test_a_result_must_line_up_and_is_converted():
    Path("case.toml").write_text("""
        temperature_unit = "C"
        grid = { cells = [4, 1, 3], size = [4, 1, 3] }
        material = [{ conductivity = 0 }]
        initial.value = 20
        output.file = "first.h5" """)
    nijimi("run", "case.toml")
    again = ["run", "case.toml", "--set", "output={}", "--set", "initial.value={file='first.h5'}"]
    assert nijimi(*again, "--set", "temperature_unit=K").number("MAX") == pytest.approx(293.15)
    for change in ("size=[8,1,3]", "size=[4,2,3]", "origin=[0,0,0.5]"):
        assert "first.h5 does not line up" in refusal(*again, "--set", f"grid.{change}")


def test_a_roughness_above_1_is_no_mannings_n():
    write_grid()
    for manning in ("25", "'0.03 + 11 * (x > 500020)'", "{file='dem.asc'}"):
        message = pond("dem.asc", "--set", f"terrain.manning={manning}", run=refusal)
        assert "no Manning's n" in message


@pytest.mark.parametrize("name", ["big.npy", "big.asc", pytest.param("big.tif", marks=needs_gdal)])
def test_threads_read_a_large_raster_together(name):
    ground = np.random.default_rng(1).integers(0, 9, (900, 1000)).astype(np.int16)
    if name.endswith("npy"):
        np.save(name, ground[::-1])
    elif name.endswith("asc"):
        header = "ncols 1000\nnrows 900\ncellsize 10"
        np.savetxt(name, ground, "%d", header=header, comments="")
    else:
        tifffile.imwrite(name, ground, compression="zlib", rowsperstrip=7)
    options = ["--set", "grid.size=[10000,9000]", "--set", "time.end=1e-6"]
    threads = {"env": {**os.environ, "OMP_NUM_THREADS": "4"}}
    Path("case.toml").write_text(f"""
        model = "flood"
        terrain = {{ elevation.file = "{name}", manning = 0.03 }}
        initial.level = 10""")
    nijimi("run", "case.toml", *options, "--set", "output.file='lake.h5'", **threads)
    again = ["--set", "terrain.elevation.file='lake.h5'", "--save", "depth.npy"]
    nijimi("run", "case.toml", *options, *again, **threads)
    assert np.abs(np.load("depth.npy") - (10 - ground[::-1])).max() < 1e-9

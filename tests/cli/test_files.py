import csv
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import xarray
from conftest import needs_gdal, nijimi, refusal
from PIL import Image

# u = i + 10 j + 100 k, which no conduction disturbs, plus t.
FIELD = np.fromfunction(lambda k, j, i: i + 10 * j + 100 * k, (2, 3, 5))
CASE = """
temperature_unit = "K"
grid = { cells = [5, 3, 2], size = [5, 6, 8], origin = [10, 20, 30] }
material = [{ conductivity = 0, capacity = 1, source = 1 }]
initial.value = { file = "start.npy" }
time = { end = 2.5, step = 0.5 }
output = { every = 1, file = "out.h5", probes = "out.csv", image = "out.gif" }
probe = [{ name = "far", at = [14.5, 25, 36] }]
"""


@pytest.fixture(autouse=True)
def case(in_empty_folder):
    Path("case.toml").write_text(CASE)
    np.save("start.npy", FIELD)


def test_every_reader_finds_the_same_cell():
    report = nijimi("run", "case.toml", "--save", "end.npy")
    assert report["PROBE.far"] == "126.5"
    assert np.array_equal(np.load("end.npy"), FIELD + 2.5)
    assert nijimi("compare", "out.h5", "end.npy")["MAX_ABSOLUTE"] == "0"
    with h5py.File("out.h5") as result:
        assert result["u"][0, 1, 2, 4] == 124
    with open("out.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["TIME"], row["PROBE.far"]) for row in rows] == [
        ("0", "124"),
        ("1", "125"),
        ("2", "126"),
        ("2.5", "126.5"),
    ]
    assert Image.open("out.gif").n_frames == 4
    assert sorted(os.listdir()) == [
        "case.toml",
        "end.npy",
        "out.csv",
        "out.gif",
        "out.h5",
        "out.xdmf",
        "start.npy",
    ]


def test_netcdf_readers_open_results():
    nijimi("run", "case.toml")
    with xarray.open_dataset("out.h5", engine="netcdf4") as result:
        assert result.u.dims == ("time", "z", "y", "x")
        assert result.u.sel(time=0, x=14.5, y=25, z=36) == 124
        assert (result.u.units, result.x.units, result.time.units) == ("K", "m", "s")
        assert (result.attrs["case"], result.attrs["format_version"]) == (CASE, 1)
    assert "double u(time, z, y, x)" in subprocess.check_output(
        ["ncdump", "-h", "out.h5"], text=True
    )


def test_xdmf_describes_each_frame():
    nijimi("run", "case.toml", "--set", "output.file=a&b.h5")
    frames = ElementTree.parse("a&b.xdmf").findall(".//Grid/Grid")
    assert [float(frame.find("Time").get("Value")) for frame in frames] == [0, 1, 2, 2.5]
    assert frames[3].find("Topology").get("Dimensions") == "3 4 6"
    assert [item.text for item in frames[3].find("Geometry")] == ["30 20 10", "4 2 1"]
    assert [item.text for item in frames[3].find("Attribute/DataItem")] == [
        "3 0 0 0 1 1 1 1 1 2 3 5",
        "a&b.h5:/u",
    ]


@pytest.mark.parametrize(
    "dtype", ["<f8", ">f8", "<f4", "<f2", "u1", "i1", ">i2", "<u2", "<i4", "<u4", "<i8", "<u8"]
)
def test_npy_in_any_type_and_order(dtype):
    for order in "CF":
        np.save("start.npy", np.array(FIELD, dtype, order=order))
        nijimi("run", "case.toml", "--set", "output={}", "--save", "end.npy", "--force")
        assert np.array_equal(np.load("end.npy"), FIELD + 2.5)


def test_a_side_takes_a_field_of_its_own_shape():
    np.save("side.npy", FIELD[:, 0, :])
    report = nijimi("run", "case.toml", "--set", "boundary.y_max.flux={file='side.npy'}")
    assert report.number("FLOW.y_max") == 4 * FIELD[:, 0, :].sum()


def test_bad_fields_are_refused_before_any_output():
    np.save("start.npy", FIELD.T)
    assert "case.toml:5: initial.value.file: start.npy has shape (5, 3, 2)" in refusal(
        "run", "case.toml"
    )
    np.save("start.npy", np.where(FIELD == 124, np.nan, FIELD))
    assert (
        "case.toml:5: initial.value: the value is missing from its file at x = 14.5, y = 25, z = 36"
        in refusal("run", "case.toml")
    )
    Path("start.npy").write_bytes(Path("start.npy").read_bytes()[:-1])
    assert "start.npy is truncated" in refusal("run", "case.toml")
    np.save("start.npy", FIELD * 1j)
    assert "real numbers" in refusal("run", "case.toml")
    np.save("start.npy", -FIELD)
    assert "is negative at x = 11.5" in refusal(
        "run", "case.toml", "--set", "material.0.conductivity={file='start.npy'}"
    )
    assert sorted(os.listdir()) == ["case.toml", "start.npy"]


def test_results_are_replaced_only_with_force():
    Path("out.csv").write_text("precious")
    assert "out.csv already exists" in refusal("run", "case.toml")
    assert nijimi("run", "case.toml", "--dry-run")["STEPS"] == "5"
    assert Path("out.csv").read_text() == "precious"
    assert not Path("out.h5").exists()
    nijimi("run", "case.toml", "--force")
    assert "already reads or writes" in refusal(
        "run", "case.toml", "--force", "--save", "./start.npy"
    )
    assert "already reads or writes" in refusal(
        "run", "case.toml", "--force", "--set", "output.probes=case.toml"
    )


def test_a_solve_that_fails_writes_nothing():
    Path("case.toml").write_text("""
        grid = { cells = [20], size = [1] }
        material = [{ conductivity = { table = [[0, 1], [1, 0]] } }]
        boundary = { x_min.value = 0, x_max.flux = 5 }
        output.file = "out.h5"
    """)
    assert "did not converge" in refusal("run", "case.toml", status=2)
    assert not Path("out.h5").exists()


LABELS = np.array([[0, 0, 255], [0, 0, 0]], np.uint8)  # as an image: the top row first


def painted(image, label=255):
    """Where a label lies, with row 0 the smallest y."""
    Path("labels.toml").write_text(f"""
        grid = {{ labels = "{image}", size = [1, 1] }}
        material = [{{ label = 0, conductivity = 0 }}, {{ label = {label}, held = 1 }}]
    """)
    nijimi("run", "labels.toml", "--save", "end.npy", "--force")
    return np.load("end.npy").tolist()


@pytest.mark.parametrize("mode", ["L", "1", "P", "RGB", "RGBA", "LA"])
def test_png_labels(mode):
    Image.fromarray(LABELS).convert(mode).save("labels.png")
    assert painted("labels.png") == [[0, 0, 0], [0, 0, 1]]


def test_png_labels_of_16_bits_and_in_colour():
    Image.fromarray(LABELS.astype(np.uint16) * 4).save("labels.png")
    assert painted("labels.png", 1020) == [[0, 0, 0], [0, 0, 1]]
    Image.new("RGB", (3, 2), (255, 0, 0)).save("labels.png")
    assert "is in colour" in refusal("run", "labels.toml", "--force")
    Path("labels.png").write_bytes(Path("labels.png").read_bytes()[:45])
    assert "truncated" in refusal("run", "labels.toml", "--force")


@needs_gdal
def test_tiff_labels_and_stacks():
    Image.fromarray(LABELS).save("labels.TIF", compression="tiff_lzw")
    assert painted("labels.TIF") == [[0, 0, 0], [0, 0, 1]]
    pages = [Image.fromarray(page[::-1].astype(np.uint8)) for page in FIELD]
    pages[0].save("stack.tif", save_all=True, append_images=pages[1:])
    nijimi(
        "run", "case.toml", "--set", "initial.value.file=stack.tif", "--save", "end.npy", "--force"
    )
    assert np.array_equal(np.load("end.npy"), FIELD + 2.5)
    Path("stack.tif").write_bytes(Path("stack.tif").read_bytes()[:180])
    assert "stack.tif" in refusal(
        "run", "case.toml", "--set", "initial.value.file=stack.tif", "--force"
    )

import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import nijimi, refusal
from pictures import at, is_grey, panels_of, parts_of_scale, pixels_of

# Nothing conducts, so u stays as it is given.
STILL = """
grid = { cells = [40, 30, 20], size = [4, 3, 2] }
material = [{ conductivity = 0 }]
initial.value = "exp(-((x - 3.05)^2 + (y - 0.75)^2 + (z - 0.25)^2) / 0.1)"
time = { end = 1, step = 1 }
output = { file = "out.h5", image = "out.png" }
"""
FLAT = ["--set=grid={cells=[100,50], size=[2,1]}", "--set=initial.value=x"]
BARE = ["--no-contours", "--no-outlines", "--force"]


@pytest.fixture(autouse=True)
def case(in_empty_folder):
    Path("case.toml").write_text(STILL)


def scaled_panels(path="out.png", frame=-1):
    *panels, bar = panels_of(path, frame)
    return [parts_of_scale(panel, bar) for panel in panels]


def middle_of(is_in):
    """Across and up a panel, from 0 to 1."""
    rows, columns = np.nonzero(is_in)
    return (columns.mean() + 0.5) / is_in.shape[1], 1 - (rows.mean() + 0.5) / len(is_in)


@pytest.mark.parametrize("sign", [1, -1])
def test_three_slices_go_through_the_extreme(sign):
    Path("case.toml").write_text(STILL.replace('"exp', f'"{sign} * exp'))
    nijimi("run", "case.toml")
    x, y, z = 3.05 / 4, 0.75 / 3, 0.25 / 2
    spots = [middle_of(abs(parts - (sign > 0)) < 0.02) for parts in scaled_panels()]
    assert np.allclose(spots, [(x, y), (x, z), (y, z)], atol=0.005)


def test_a_case_chooses_the_slice_the_range_and_the_scale():
    image = "{file='out.png', y=2, range=[1e-3, 1e5], scale='log', contours=false}"
    nijimi("run", "case.toml", "--set=initial.value=10^(x - 2)", f"--set=output.image={image}")
    (parts,) = scaled_panels()
    for x in (0.05, 1.55, 3.95):
        assert at(parts, x / 4, 0.5) == pytest.approx((x + 1) / 8, abs=0.005)


def test_a_graded_grid_is_drawn_in_its_true_places():
    grid = "--set=grid={x=[0, 0.1, 0.2, 1, 2], y=[0, 0.8, 1]}"
    nijimi("run", "case.toml", grid, "--set=initial.value=x > 0.2 && x < 1 && y > 0.8")
    (parts,) = scaled_panels()
    assert middle_of(parts > 0.99) == pytest.approx((0.3, 0.9), abs=0.005)
    assert np.mean(parts > 0.99) == pytest.approx(0.4 * 0.2, rel=0.1)


@pytest.mark.parametrize("grid", ["cells=[5000, 3], size=[2, 1]", "x=[0,1,1.00001,2], y=[0,1]"])
def test_a_peak_narrower_than_a_pixel_shows(grid):
    peak = "--set=initial.value=x > 1 && x < 1.0003"
    nijimi("run", "case.toml", f"--set=grid={{{grid}}}", peak)
    nijimi("plot", "out.h5", *BARE)
    assert middle_of(scaled_panels()[0] > 0.99)[0] == pytest.approx(0.5, abs=0.002)


def test_shapes_are_true_and_surroundings_take_no_colours():
    materials = """[{conductivity=0},
        {ball={centre=[0.5, 0.5], radius=0.3}, ambient=1000, convection=0},
        {where='x + y > 2.5', void=true}]"""
    coarse = "--set=grid.cells=[10,5]"
    nijimi("run", "case.toml", *FLAT, coarse, f"--set=material={materials}")
    nijimi("plot", "out.h5", "bare.png", *BARE)
    panel, _ = panels_of("bare.png")
    assert np.mean((panel == 219).all(axis=2)) == pytest.approx(np.pi * 0.3**2 / 2, rel=0.005)
    assert np.mean((panel == 255).all(axis=2)) == pytest.approx(0.5**2 / 2 / 2, rel=0.01)
    assert at(scaled_panels("bare.png")[0], 0.95, 0.1) > 0.99
    outlined, _ = panels_of("out.png")
    assert at(outlined, 0.8 / 2, 0.5).max() < 110 < at(panel, 0.8 / 2 - 0.002, 0.5).min()


def test_contours_and_probes_lie_where_they_should():
    nijimi("run", "case.toml", *FLAT, "--set=probe=[{name='a', at=[0.4, 0.25]}]")
    nijimi("plot", "out.h5", "bare.png", *BARE)
    nijimi("plot", "out.h5", "line.png", "--no-outlines", "--contours", "1.3")
    bare, line, whole = (panels_of(name)[0] for name in ("bare.png", "line.png", "out.png"))
    assert middle_of((bare != line).any(axis=2))[0] == pytest.approx(1.3 / 2, abs=0.002)
    assert (at(whole, 0.2, 0.25) == 255).all()


@pytest.mark.parametrize(
    "image, options",
    [
        ("file='out.png'", []),
        ("file='out.svg', x=3, z=1, range=[-1, 2]", ["--x=3", "--z=1", "--range=-1,2"]),
        ("file='out.gif', contours=[0.5], title='A'", ["--contours=0.5", "--title=A"]),
        ("file='out.png', curves=['a', 'MASS']", ["--curves=a,MASS"]),
    ],
)
def test_plot_draws_from_a_result_what_a_run_draws_without_one(image, options):
    Path("part.stl").write_text(
        "solid\n"
        + "".join(
            "facet normal 0 0 0\nouter loop\n"
            + "".join(f"vertex {['2 0 0', '4 0 0', '2 2 0', '2 0 2'][n]}\n" for n in corners)
            + "endloop\nendfacet\n"
            for corners in [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
        )
        + "endsolid\n"
    )
    materials = """[{conductivity=0.01}, {name='part', stl.file='part.stl', conductivity=0.1},
        {name='pipe', cylinder={from=[3, 0, 1.5], to=[3, 3, 1.5], radius=0.3}, held=0}]"""
    run = ["run", "case.toml", f"--set=material={materials}", "--set=grid.cells=[16,12,8]"]
    run.append("--set=probe=[{name='a', at=[3, 0.8, 0.3]}]")
    nijimi(*run, f"--set=output={{every=0.5, image={{{image}}}}}")
    nijimi(*run, "--set=output={every=0.5, file='out.nc'}")
    Path("part.stl").unlink()
    name = image.split("'")[1]
    assert nijimi("plot", "out.nc", f"later-{name}", *options)["FILE"] == f"later-{name}"
    assert Path(f"later-{name}").read_bytes() == Path(name).read_bytes()


def test_frames_share_one_scale_and_any_can_be_chosen():
    warming = ["--set=material.0.source=1", "--set=time.end=2", "--set=output.times=[0.5]"]
    nijimi("run", "case.toml", *FLAT, *warming)
    nijimi("plot", "out.h5", "all.gif", *BARE)
    for frame, time in enumerate([0, 0.5, 2]):
        (parts,) = scaled_panels("all.gif", frame)
        assert at(parts, 0.255, 0.5) == pytest.approx((0.5 + time) / 3.98, abs=0.01)
    nijimi("plot", "out.h5", "--time=0.5", "--range=0,4", *BARE)
    assert at(scaled_panels()[0], 0.255, 0.5) == pytest.approx(1.01 / 4, abs=0.005)


def test_a_curve_follows_its_reading():
    settings = ["material.0.source=2 * t", "output.every=0.05", "probe=[{name='a', at=[1, 0.5]}]"]
    nijimi("run", "case.toml", *FLAT, *(f"--set={each}" for each in settings))
    nijimi("plot", "out.h5", "--curves", "curve.png", "--range=0.5,2.5")
    (panel,) = panels_of("curve.png")
    for time in (0.1, 0.5, 0.9):
        is_line = ~is_grey(panel[:, [int(time * panel.shape[1])]])
        assert middle_of(is_line)[1] == pytest.approx((0.5 + time**2) / 2, abs=0.005)


def test_a_sudden_start_does_not_flatten_the_flows():
    settings = ["grid={cells=[2000], size=[1]}", "material.0.conductivity=1", "initial={}"]
    settings += ["boundary.x_min.value=1", "time={end=0.1}", "output.every=0.01"]
    nijimi("run", "case.toml", *(f"--set={each}" for each in settings))
    nijimi("plot", "out.h5", "curve.png", "--curves", "FLOW.x_min")
    (panel,) = panels_of("curve.png")
    # Into a long bar, it falls as 1 / √t.
    part = (0.04**-0.5 - 0.1**-0.5) / (0.01**-0.5 - 0.1**-0.5)
    is_line = ~is_grey(panel[:, [int(0.4 * panel.shape[1])]])
    assert middle_of(is_line)[1] == pytest.approx((part + 0.05) / 1.1, abs=0.02)


@pytest.mark.parametrize("name", ["温度計", "온도계", "तापमापी", "เทอร์โม"])
def test_a_name_in_any_script_has_its_own_letters(name):
    """With only a Latin font, they would be boxes."""
    nijimi("run", "case.toml", *FLAT, f"--set=probe=[{{name='{name}', at=[1, 0.5]}}]")
    Path("fonts").mkdir()
    for font in Path("/usr/share/fonts").rglob("NotoSans-Regular.ttf"):
        Path("fonts", font.name).symlink_to(font)
    here = Path.cwd()
    Path("fonts.conf").write_text(
        f"<fontconfig><dir>{here}/fonts</dir><cachedir>{here}/cache</cachedir></fontconfig>"
    )
    latin = {**os.environ, "FONTCONFIG_FILE": str(here / "fonts.conf")}
    nijimi("plot", "out.h5", "boxes.png", env=latin)
    differs = (panels_of("boxes.png")[0] != panels_of("out.png")[0]).any(axis=2)
    assert middle_of(differs) == pytest.approx((0.55, 0.53), abs=0.05)


def test_a_title_stays_text():
    nijimi("run", "case.toml", *FLAT)
    nijimi("plot", "out.h5", "out.svg", "--title", "<b>a</b> & {}")
    assert ElementTree.parse("out.svg").getroot().tag.endswith("svg")
    for name, title in [("marked.png", "<i></i>a"), ("plain.png", "a")]:
        nijimi("plot", "out.h5", name, "--title", title)
    assert not np.array_equal(pixels_of("marked.png"), pixels_of("plain.png"))


@pytest.mark.parametrize("value", ["0", "1e300 * x", "1e-300 * x", "300 + 1e-13 * x", "-1"])
def test_any_values_can_be_drawn(value):
    nijimi("run", "case.toml", *FLAT, f"--set=initial.value={value}", "--set=output.every=0.5")
    for scale in ("linear", "log", "sqrt"):
        nijimi("plot", "out.h5", "--scale", scale, *BARE)
        assert np.isfinite(scaled_panels()[0]).mean() > 0.99
        nijimi("plot", "out.h5", "--scale", scale, "--curves", "MAX,MIN", "--force")
        assert len(panels_of("out.png")) == 1


def test_bad_choices_are_refused_and_lose_nothing():
    nijimi("run", "case.toml")
    before = Path("out.png").read_bytes()
    assert "out.png already exists" in refusal("plot", "out.h5")
    for options, words in [
        (["a.jpg"], "must end in .png, .svg or .gif"),
        (["--field=T"], "no field T to draw (it has: u)"),
        (["--z=3"], "z = 3 is outside the grid, where it runs from 0 to 2 m"),
        (["--range=2,1"], "a low number, and then a higher one"),
        (["--range=0,1", "--scale=log"], "must be above 0"),
        (["--contours=1,nan"], "must be finite"),
        (["--time=2"], "has no frame at 2 s"),
        (["--curves"], "give output.every"),
        (["--curves", "--x=1"], "has no field, slice or contours"),
    ]:
        assert words in refusal("plot", "out.h5", *options, "--force")
    assert "is not a result" in refusal("plot", "case.toml")
    curves = ["--set=output.every=0.5", "--set=output.image={file='out.png', curves='MASSS'}"]
    assert "did you mean MASS?" in refusal("run", "case.toml", "--force", *curves)
    sliced = "--set=output.image={file='out.png', x=0.5}"
    assert "needs a 3-D grid" in refusal("run", "case.toml", *FLAT, sliced, "--dry-run", "--force")
    assert Path("out.png").read_bytes() == before

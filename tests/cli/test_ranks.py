import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES, PROGRAM, attempt, nijimi, refusal
from long_run import flood_fields, flood_readings, start, whole_frames, write_case, write_flood
from test_atmosphere import STORM, arrays, assert_same

COUNTS = (2, 3, 4, 6)
SHORT_STEPS = "--set=time.step=0.1"  # so that the run lasts until a signal reaches the ranks
BLOCK = """
grid = { cells = [37, 41, 19], size = [1, 1.2, 0.5] }
material = [{ conductivity = 1 }]
initial.value = "sin(9 * x * y) + z"
boundary = { x_min.value = 2, x_max = { convection = 9, ambient = 1 }, y = "periodic", z_min.flux = 3 }
probe = [{ name = "seam", at = [0.5, 0.6, 0.25] }, { name = "corner", at = [1, 0, 0] }]
output = { file = "out.h5", image = "out.png" }
"""
MIXED = """material=[{conductivity=1}, {conductivity=1e-3, source='x', ball={centre=[0.5,0.1,0.2], radius=0.3}},
                     {name='rod', held=5, where='abs(x-0.3)<0.1 && z>0.3'}, {conductivity={table=[[0,1],[5,2]]}, where='y>0.9'}]"""
FLAT = [
    "grid={cells=[150,170], size=[1,1]}",
    "boundary.z_min={}",
    "initial.value=sin(9*x*y)",
    "probe=[]",
    "boundary={x_min.value=2, y='periodic'}",
    "time.end=5e-4",
]
WIDE = [*FLAT, "grid={cells=[461,45], size=[3,0.3]}"]
WIDE_MIXED = [
    *WIDE,
    "initial.value=2+sin(9*x*y)",
    "temperature_unit=K",
    "boundary.x_max={emissivity=0.9, ambient='300 + 9e4 * t'}",
    """material=[{conductivity=1, capacity=1, source='1e4 * t'},
                 {conductivity=0.1, capacity=1, source='x', where='sin(40*x*y)>0'},
                 {name='pipes', ambient=5, convection=70, where='sin(23*x)*cos(31*y)>0.8'}]""",
]
BEAM = [
    "material.0.source=9e3 * exp(-((x - 500 * t)^2 + (y - 600 * t)^2) / 0.01) + (x^2 + z^2 < t)",
    "boundary.z_min.flux=50 * exp(-((x - 0.9)^2 + (y - 900 * t)^2) / 1e-7)",
    "boundary.x_min.value=2 + y * t",
    "time={end=1e-3, step=5e-5}",
]
THIN = ["grid.cells=[3,2,3]", "time.end=0.2"]


def settings(overrides):
    return [word for setting in overrides for word in ("--set", setting)]


def solve(overrides, ranks):
    Path("case.toml").write_text(BLOCK)
    report = nijimi("run", "case.toml", "--force", *settings(overrides), ranks=ranks)
    readings = {
        key: float(value)
        for key, value in report.items()
        if key.startswith(("PROBE", "FLOW", "MASS"))
    }
    return report, readings, whole_frames()[-1], Path("out.png").read_bytes()


@pytest.mark.parametrize(
    "overrides",
    [["time.end=2e-3"], [MIXED, "time.end=1e-3"], FLAT, WIDE, WIDE_MIXED, BEAM, THIN],
    ids=["uniform", "mixed", "flat", "wide", "wide mixed", "beam", "thin"],
)
def test_explicit_fields_have_the_same_bits(overrides):
    _, readings, field, picture = solve(overrides, 1)
    for ranks in COUNTS:
        report, their_readings, their_field, their_picture = solve(overrides, ranks)
        assert report["RANKS"] == str(ranks)
        assert np.array_equal(their_field, field)
        assert their_readings == pytest.approx(readings, rel=1e-12)
        assert their_picture == picture


@pytest.mark.parametrize("keeps", ["file='out.nc'", "probes='out.csv'"])
def test_animations_and_curves_are_the_same(keeps):
    Path("case.toml").write_text(BLOCK)
    images = "image=['out.gif', {file='curves.png', curves='PROBE'}]"
    options = settings([MIXED, "time.end=1e-3", f"output={{{keeps}, every=2.5e-4, {images}}}"])
    drawn = set()
    for ranks in (1, 3):
        nijimi("run", "case.toml", "--force", *options, ranks=ranks)
        if Path("out.nc").exists():
            nijimi("plot", "out.nc", "out.gif", "--force", ranks=ranks)
        drawn.add((Path("out.gif").read_bytes(), Path("curves.png").read_bytes()))
    assert len(drawn) == 1


@pytest.mark.parametrize(
    "overrides",
    [[], [MIXED.replace("{table=[[0,1],[5,2]]}", "1e3")], ["time={end=0.1, step=0.1}"]],
    ids=["uniform", "mixed", "implicit"],
)
def test_solves_agree_and_take_as_many_iterations(overrides):
    one, readings, field, _ = solve(overrides, 1)
    for ranks in COUNTS:
        report, their_readings, their_field, _ = solve(overrides, ranks)
        assert np.allclose(their_field, field, rtol=0, atol=1e-6)
        assert their_readings == pytest.approx(readings, rel=1e-6)
        assert abs(report.number("ITERATIONS") - one.number("ITERATIONS")) <= 2


def test_a_laid_grid_and_its_errors_are_the_same():
    run = ["run", f"{EXAMPLES}/pipe.toml", "--set", "output={}"]
    one, three = nijimi(*run, ranks=1), nijimi(*run, ranks=3)
    assert three["GRID"] == one["GRID"]
    for key in one:
        if "." in key and "_AT." not in key:
            assert three.number(key) == pytest.approx(one.number(key), rel=1e-5, abs=1e-4), key


def test_builtin_and_effective():
    nijimi(5, 5, 9, "--save", "one.npy")
    nijimi(5, 5, 9, "--save", "four.npy", ranks=4)
    assert Path("one.npy").read_bytes() == Path("four.npy").read_bytes()
    assert "cannot be cut into 5 blocks" in refusal(5, 5, 9, ranks=5)

    np.save("labels.npy", np.random.default_rng(1).random((20, 21, 22)) < 0.45)
    one, three = (
        nijimi("effective", "labels.npy", "--conductivity", "0=0,1=1", "--axis", "z", ranks=n)
        for n in (1, 3)
    )
    assert three.number("TORTUOSITY.z") == pytest.approx(one.number("TORTUOSITY.z"), rel=1e-7)


def test_sigterm_on_one_rank_leaves_a_checkpoint_for_any_number():
    write_case()
    nijimi("run", "case.toml", SHORT_STEPS)
    frames = whole_frames()
    Path("out.csv").write_text("")
    # Other tests may be running the program too.
    mark = f"--save=rank-of-{os.getpid()}.npy"
    launcher = start("--force", SHORT_STEPS, mark, ranks=2)
    subprocess.run(["pkill", "--newest", "--full", f"^{PROGRAM} .*{mark}"], check=True)
    assert launcher.communicate(timeout=60)[1].count("--resume goes on") == 1
    assert nijimi("run", "case.toml", SHORT_STEPS, "--resume", ranks=3)["CHECK"] == "PASS"
    assert np.array_equal(whole_frames(), frames)


def test_the_launcher_passes_on_sigusr1():
    write_case()
    launcher = start(SHORT_STEPS, ranks=2)
    launcher.send_signal(signal.SIGUSR1)
    assert "--resume goes on" in launcher.communicate(timeout=60)[1]


def test_paths_may_be_long_and_have_colons():
    write_case()
    folder = Path("ufs:a", *["long" * 50] * 8)
    folder.mkdir(parents=True)
    short = ["run", "case.toml", "--set", "time.end=20"]
    nijimi(*short)
    nijimi(*short, "--force", "--set", f"output.file={folder}/12:30.h5", ranks=2)
    nijimi("compare", "out.h5", folder / "12:30.h5")


def test_an_error_on_some_ranks_ends_all_with_one_message():
    Path("case.toml").write_text(BLOCK)
    assert "unknown key" in refusal("run", "case.toml", "--set", "tme.end=1", ranks=3)
    assert "initial.value" in refusal(
        "run", "case.toml", "--set", "initial.value=sqrt(0.6 - y)", ranks=4
    )
    late = ["time.end=1e-3", "material.0.source=sqrt(1.3 - y - 500 * t)"]
    done = attempt("run", "case.toml", *settings(late), ranks=3)
    assert (done.returncode, done.stderr.count("the value is")) == (2, 1)


def test_info_shows_the_map_and_warns_of_shared_cores():
    done = attempt(
        "info",
        ranks=2,
        env={**os.environ, "OMPI_MCA_hwloc_base_binding_policy": "none"},
        preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]),
    )
    assert done.stdout.count("VERSION=") == 1
    assert "RANK.1=node" in done.stdout
    assert "ranks 0, 1 share cores" in done.stderr


@pytest.mark.parametrize(("order", "precision"), [(2, "double"), (1, "single")])
def test_floods_have_the_same_bits(order, precision):
    write_flood()
    options = ["--force", "--set", "time.end=200", "--set", "output.every=100"]
    options += ["--set", f"order={order}", "--precision", precision]
    one = nijimi("run", "case.toml", *options, ranks=1)
    fields = flood_fields()
    for ranks in (2, 3, 4):
        report = nijimi("run", "case.toml", *options, ranks=ranks)
        assert flood_fields() == fields
        assert flood_readings(report) == pytest.approx(flood_readings(one), rel=1e-12)


def test_an_atmosphere_goes_on_from_its_result_on_other_ranks():
    Path("case.toml").write_text(STORM)
    run = ["run", "case.toml", "--set", "output.image={file='out.png', field='rain', x=0}"]
    nijimi(*run, ranks=1)
    alone, picture = arrays(), Path("out.png").read_bytes()
    nijimi(*run, "--force", "--set", "time.end=200", ranks=4)
    assert nijimi(*run, "--resume", ranks=3)["CHECK"] == "PASS"
    assert_same(arrays(), alone)
    assert Path("out.png").read_bytes() == picture

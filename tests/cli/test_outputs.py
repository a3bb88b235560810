"""Nothing is lost, and what is there belongs to one run."""

import os
import random
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import attempt, command, nijimi, refusal
from long_run import flood_fields, interrupt, pause, start, whole_frames, write_case, write_flood
from PIL import Image

SHORT = ["--set", "time.end=50"]
PICTURES = ["--set", "output.image=['out.gif', 'out.png']", "--save", "out.npy"]


@pytest.fixture(autouse=True)
def case(in_empty_folder):
    write_case()


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_a_second_run_on_the_same_outputs_is_refused():
    first = start()
    pause(first)
    before = contents()
    for options in (["--force"], ["--resume"], ["--force", "--set", "output.file=other.h5"]):
        assert "another run is writing out." in refusal("run", "case.toml", *options)
    assert contents() == before
    first.send_signal(signal.SIGCONT)
    assert "CHECK=PASS" in first.communicate()[0]


def test_a_forced_run_that_fails_leaves_no_old_output_beside_new_ones():
    nijimi("run", "case.toml", *SHORT, *PICTURES)
    before = contents()
    forced = ["run", "case.toml", *SHORT, *PICTURES, "--force", "--set"]
    refusal(*forced, "initial.value=sqrt(-x)")
    assert contents() == before
    refusal(*forced, "material.0.source=sqrt(25 - t)", status=2)
    assert len(whole_frames()) == 3
    assert not {"out.gif", "out.png", "out.npy"} & contents().keys()


def test_an_input_is_not_overwritten_through_a_link():
    power = Path("power.csv").read_text()
    for link in (os.link, os.symlink):
        link("power.csv", "out.csv")
        assert "already reads or writes" in refusal("run", "case.toml", "--force")
        os.remove("out.csv")
    assert Path("power.csv").read_text() == power


def test_symbolic_links_are_followed_and_hard_ones_keep_the_old_result():
    Path("scratch").mkdir()
    names = ["out.h5", "out.csv", "out.png", "out.npy"]
    for name in names:
        os.symlink(f"scratch/{name}", name)
    nijimi("run", "case.toml", *SHORT, *PICTURES)
    os.link("scratch/out.csv", "kept.csv")
    nijimi("run", "case.toml", "--set", "time.end=20", *PICTURES, "--force")
    assert all(Path(name).is_symlink() for name in names)
    assert sorted(os.listdir("scratch")) == sorted(names)
    assert (len(whole_frames()), Path("kept.csv").read_text().count("\n")) == (3, 7)


def test_files_that_nijimi_did_not_make_stay():
    for name in ("out.csv.part", "out.h5.part", "out.csv.lock"):
        Path(name).write_text("mine")
    nijimi("run", "case.toml", *SHORT, *PICTURES)
    for name in ("out.checkpoint", "out.gif.frames"):
        Path(name).write_text("mine")
        assert "did not make" in refusal("run", "case.toml", *SHORT, *PICTURES, "--force")
        Path(name).rename(name + ".moved")
    assert list(contents().values()).count(b"mine") == 5


def test_a_kill_at_any_moment_resumes():
    run = ["run", "case.toml", "--set", "time.end=200", *PICTURES]
    began = time.monotonic()
    nijimi(*run)
    length = time.monotonic() - began
    frames, whole = whole_frames(), contents()
    moments = random.Random(1)
    for _ in range(12):
        for path in Path().glob("out.*"):
            path.unlink()
        process = subprocess.Popen(command(run), stdout=subprocess.DEVNULL)
        time.sleep(length * moments.uniform(0.2, 1))
        process.kill()
        process.wait()
        nijimi(*run, "--resume")
        assert np.array_equal(whole_frames(), frames)
        now = contents()
        assert now.keys() == whole.keys()
        assert all(now[name] == whole[name] for name in ("out.gif", "out.npy", "out.xdmf"))


HELD = "material=[{conductivity=0.2, source='t / 99'}, {held='t / 7', where='x + y < 40'}]"
FILM = """material=[{conductivity=0.2},
    {conductivity=0.02, source='exp(-(y - t / 50)^2 / 99)', box={min=[63.7, 0], max=[64, 48]}}]"""


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--set", HELD, "--set", "time.step=0.5"],
        ["--set", FILM, "--set", "time.step=0.5"],
        ["--set", "time.scheme=implicit", "--set", "boundary.x_max.ambient=1"],
        ["--precision", "single", "--set", "initial.value=300 + x / 64"],
    ],
)
def test_a_finished_run_goes_on_as_an_unbroken_one(options):
    run = ["run", "case.toml", *options, *PICTURES, "--set"]
    unbroken = nijimi(*run, "time.end=90")
    frames, whole = whole_frames(), contents()
    nijimi(*run, "time.end=50", "--force")
    longer = nijimi(*run, "time.end=90", "--resume")
    assert np.array_equal(whole_frames(), frames)
    assert (longer["STEPS"], longer["CHECK"]) == (unbroken["STEPS"], "PASS")
    assert all(contents()[name] == whole[name] for name in ("out.gif", "out.png", "out.xdmf"))
    assert nijimi(*run, "time.end=90", "--resume")["PROBE.p"] == unbroken["PROBE.p"]
    assert "already reached 90 s" in refusal(*run, "time.end=70", "--resume")
    assert "different problem" in refusal(*run, "boundary.x_max.convection=2", "--resume")


def test_a_flood_goes_on_with_its_rivers_maps_and_totals():
    write_flood()
    unbroken = nijimi("run", "case.toml", "--set", "time.end=120")
    fields = flood_fields()
    nijimi("run", "case.toml", "--set", "time.end=60", "--force")
    longer = nijimi("run", "case.toml", "--set", "time.end=120", "--resume")
    assert flood_fields() == fields
    assert longer.number("VOLUME.inflow") == pytest.approx(unbroken.number("VOLUME.inflow"))


def test_an_old_end_keeps_its_frame():
    nijimi("run", "case.toml", "--set", "time.end=25.5", *PICTURES)
    interrupt("--resume", *PICTURES)
    nijimi("run", "case.toml", "--resume", "--set", "time.end=2995", *PICTURES)
    with h5py.File("out.h5") as result:
        assert list(result["time"]) == [0, 10, 20, 25.5, *range(30, 3000, 10), 2995]
    assert Image.open("out.gif").n_frames == Path("out.csv").read_text().count("\n") - 1 == 302


def test_a_run_without_a_result_file_resumes_to_another_end():
    options = ["--set", "output={every=10, probes='out.csv', checkpoint_minutes=1e-4}"]
    interrupt(*options, checkpoint="case.*.checkpoint")
    assert (
        nijimi("run", "case.toml", *options, "--resume", "--set", "time.end=2990")["TIME"] == "2990"
    )
    assert not list(Path().glob("*.checkpoint"))
    assert "without output.file" in refusal("run", "case.toml", *options, "--resume")


def test_a_resumed_run_is_not_joined_to_another():
    interrupt()
    other = ["run", "case.toml", *SHORT, "--force", "--set", "initial.value=100", "--set"]
    nijimi(*other, "output.file=other.h5", "--set", "time.end=3000")
    assert "have changed since the checkpoint" in refusal("run", "case.toml", "--resume")
    nijimi(*other, "output.checkpoint_minutes=0")
    for options in ([], ["--dry-run"]):
        assert "different problem" in refusal("run", "case.toml", "--resume", *options)


def test_resuming_replaces_no_file_of_another_run():
    nijimi("run", "case.toml", *SHORT)
    Path("keep.npy").write_text("mine")
    assert "already exists" in refusal("run", "case.toml", "--resume", "--save", "keep.npy")


def test_the_runs_of_a_sweep_keep_their_own_checkpoints():
    options = ["run", "case.toml", "--set", "output={checkpoint_minutes=1e-4}", "--resume"]
    process = subprocess.Popen(
        command(
            [
                *options,
                "--set",
                "material.1.source=1",
                "--set",
                "time.end=1e7",
                "--set",
                "time.scheme=explicit",
            ]
        )
    )
    while not any(Path().glob("*.checkpoint")):
        assert process.poll() is None
        time.sleep(0.01)
    process.terminate()
    process.wait()
    nijimi(*options, "--set", "material.1.source=1", *SHORT, "--set", "time.scheme=explicit")
    assert len(list(Path().glob("*.checkpoint"))) == 1


def test_a_short_explicit_run_goes_on_in_long_implicit_steps():
    Path("case.toml").write_text("""
        grid = { cells = [40], size = [1] }
        material = [{ conductivity = 1 }]
        initial.value = 300
        boundary.x_min.value = "300 + t"
        output.file = "out.h5" """)
    run = ["run", "case.toml", "--precision", "single", "--set"]
    assert nijimi(*run, "time.end=3")["SCHEME"] == "explicit"
    longer = nijimi(*run, "time.end=200", "--resume")
    assert (longer["SCHEME"], longer["CHECK"]) == ("implicit", "PASS")
    # In the steady ramp, the mean lags by a third of a second.
    assert longer.number("MASS") == pytest.approx(500 - 1 / 3, abs=1e-3)


def read_with_vtk(path):
    """The times, and the field at the last of them."""
    reader = pytest.importorskip("vtkmodules.vtkIOXdmf2").vtkXdmfReader()
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline

    reader.SetFileName(path)
    reader.UpdateInformation()
    times = reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS())
    reader.UpdateTimeStep(times[-1])
    return times, vtk_to_numpy(reader.GetOutputDataObject(0).GetCellData().GetArray("u"))


def test_vtk_reads_a_graded_result():
    nijimi("run", "case.toml", *SHORT, "--set", "grid={x=[0,5,20,64],y=[0,30,48]}")
    field = read_with_vtk(os.path.abspath("out.xdmf"))[1]
    assert np.array_equal(field, whole_frames()[-1].ravel())


@pytest.mark.parametrize(
    "name", ["out", "a&b <c>", "run 12:30", "a:b:c", "結果", " edge", "x" * 240]
)
def test_vtk_reads_the_xdmf(name):
    Path("far").mkdir()
    name = f"far/{name}"
    nijimi("run", "case.toml", *SHORT, "--set", f"output.file='{name}.h5'")
    times, field = read_with_vtk(os.path.abspath(f"{name}.xdmf"))
    assert times == (0, 10, 20, 30, 40, 50)
    assert np.array_equal(field, whole_frames(f"{name}.h5")[-1].ravel())


def test_the_xdmf_is_valid_while_the_run_goes_on():
    # A frame is written during the next steps, so the result may be one behind the history.
    process = start("--set", "output.checkpoint_minutes=10", rows=4)
    pause(process)
    process.kill()
    process.communicate()
    times, field = read_with_vtk("out.xdmf")
    assert len(times) >= 3
    assert np.array_equal(field, whole_frames()[len(times) - 1].ravel())


def test_compare_takes_every_field_the_grid_and_the_time():
    write_flood()
    nijimi("run", "case.toml", "--set", "time.end=10")
    for name, change in (("velocity_y", 0.5), ("max_speed", 0.5), ("x", 5), ("time", 1)):
        Path("other.h5").write_bytes(Path("out.h5").read_bytes())
        nijimi("compare", "out.h5", "other.h5")
        with h5py.File("other.h5", "r+") as other:
            other[name][...] += change
        report = nijimi("compare", "out.h5", "other.h5", status=2)
        assert report["DIFFERS"] == ("grid" if name == "x" else name)


def test_a_dry_run_checks_the_outputs():
    for setting, words in (
        ("file=nowhere/out.h5", "No such file"),
        ("probes=power.csv", "already reads or writes"),
        (f"probes={'x' * 300}.csv", "too long"),
    ):
        assert words in refusal("run", "case.toml", "--dry-run", "--set", f"output.{setting}")
    Path("out.csv").write_text("")
    assert "out.csv already exists" in attempt("run", "case.toml", "--dry-run").stderr
    assert contents().keys() == {"case.toml", "power.csv", "out.csv"}

import resource
import signal
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import nijimi, refusal
from long_run import interrupt, probe_history, start, whole_frames, write_case
from PIL import Image

UNIFORM = ["--set", "material=[{conductivity=0.2}]", "--set", "boundary.x_max.ambient=1"]
IMPLICIT = ["--set", "time={end=600,scheme='implicit'}"]


@pytest.fixture(autouse=True)
def case(in_empty_folder):
    write_case()


@pytest.mark.parametrize(
    "stop, options",
    [
        (signal.SIGINT, []),
        (signal.SIGTERM, UNIFORM),
        (signal.SIGTERM, IMPLICIT),
        (signal.SIGKILL, []),
        (signal.SIGKILL, ["--precision", "single"]),
        (signal.SIGINT, ["--precision", "single", "--set", "initial.value=300 + x / 64"]),
    ],
)
def test_a_resumed_run_has_the_bits_of_an_unbroken_one(stop, options):
    unbroken = nijimi("run", "case.toml", *options, "--set", "output.checkpoint_minutes=0")
    frames, history = whole_frames(), probe_history()
    Path("out.csv").write_text("")

    process = start(*options, "--force")
    process.send_signal(stop)
    message = process.communicate()[1]
    if stop != signal.SIGKILL:
        assert process.returncode == 128 + stop
        assert "--resume goes on from out.checkpoint" in message
    so_far = whole_frames()
    assert 19 <= len(so_far) < len(frames)
    assert np.array_equal(so_far, frames[: len(so_far)])

    resumed = nijimi("run", "case.toml", *options, "--resume", "--method", "reference")
    assert np.array_equal(whole_frames(), frames)
    assert probe_history() == history
    assert (resumed["STEPS"], resumed["CHECK"]) == (unbroken["STEPS"], "PASS")
    assert not Path("out.checkpoint").exists()


def test_an_animation_keeps_its_early_frames():
    options = ["--set", "output.image=out.gif", "--set", "output.every=100"]
    interrupt(*options, rows=2)
    nijimi("run", "case.toml", *options, "--resume")
    resumed = Path("out.gif").read_bytes()
    nijimi("run", "case.toml", *options, "--force")
    assert resumed == Path("out.gif").read_bytes()
    assert Image.open("out.gif").n_frames == 31


def test_another_problem_is_refused():
    interrupt()
    assert "is an unfinished run" in refusal("run", "case.toml")
    assert "settings have changed" in refusal(
        "run", "case.toml", "--resume", "--set", "material.0.conductivity=0.1"
    )
    assert "in double precision" in refusal("run", "case.toml", "--resume", "--precision", "single")
    Path("power.csv").write_text("0,0\n3000,0.02\n")
    assert "an input file has changed" in refusal("run", "case.toml", "--resume")
    write_case()
    nijimi("run", "case.toml", "--resume")


def room_for(size):
    """Writes beyond this size fail, as they do on a full disk."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_a_full_disk_is_found_before_the_run_and_spares_the_old_result():
    nijimi("run", "case.toml")
    frames = whole_frames()
    assert "out.h5" in refusal("run", "case.toml", "--force", **room_for(6_000_000))
    assert np.array_equal(whole_frames(), frames)
    assert not list(Path().glob("*.part"))


def test_a_disk_that_fills_leaves_the_checkpoint_and_frames():
    nijimi("run", "case.toml")
    frames = whole_frames()
    Path("out.csv").write_text("")
    interrupt("--force")

    assert "File too large" in refusal("run", "case.toml", "--resume", **room_for(7_000_000))
    so_far = whole_frames()
    assert np.array_equal(so_far, frames[: len(so_far)])
    nijimi("run", "case.toml", "--resume")
    assert np.array_equal(whole_frames(), frames)


def test_a_checkpoint_in_format_1_resumes():
    """Format 1 held u itself, in the run's precision, and a heat problem needed no capacity."""
    Path("case.toml").write_text(
        Path("case.toml")
        .read_text()
        .replace("conductivity =", "capacity = 1, conductivity =")
        .replace("sin(t / 100)", "300 + sin(t / 100)")
        + "temperature_unit = 'K'\ninitial.value = 300\n"
    )
    single = ["--precision", "single"]
    unbroken = nijimi("run", "case.toml", *single, "--set", "output.checkpoint_minutes=0")
    Path("out.csv").write_text("")
    interrupt(*single, "--force")
    with h5py.File("out.checkpoint", "r+") as file:
        file["u"][...] += 300
        file["initial_heat"][...] += 300 * file["u"].size
        del (
            file["frame_times"],
            file["reference"],
            file["rounding_error"],
            file["rounding_stretches"],
        )
        file.attrs["format_version"] = 1
        identity = file.attrs["identity"]
        assert "capacity = 1, " in identity
        file.attrs["identity"] = identity.replace("capacity = 1, ", "")
    resumed = nijimi("run", "case.toml", *single, "--resume")
    assert float(resumed["PROBE.p"]) == pytest.approx(float(unbroken["PROBE.p"]), abs=1e-4)

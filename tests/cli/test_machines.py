"""Threads, launchers and limits, as shared machines set them."""

import os
import resource
import subprocess
from pathlib import Path

import pytest
from conftest import command, is_sanitized, nijimi, refusal


def with_variables(**variables):
    return {"env": {**os.environ, **variables}}


@pytest.mark.parametrize(
    "variables",
    [{"OMP_DYNAMIC": "true"}, {"OMP_THREAD_LIMIT": "2"}, {"OMP_MAX_ACTIVE_LEVELS": "0"}],
)
def test_fewer_threads_than_asked_for_skip_no_work(variables):
    nijimi(300, 300, 400, "--save", "all.npy")
    nijimi(300, 300, 400, "--save", "few.npy", **with_variables(OMP_NUM_THREADS="16", **variables))
    assert Path("few.npy").read_bytes() == Path("all.npy").read_bytes()


@pytest.mark.parametrize("name", ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_ranks_that_nijimi_cannot_see_stop_it(name):
    assert "started 4 ranks, but nijimi sees 1" in refusal(9, 9, 1, **with_variables(**{name: "4"}))


def test_a_batch_script_may_run_one_rank_by_itself():
    assert nijimi(9, 9, 1, **with_variables(SLURM_NTASKS="4"))["RANKS"] == "1"


@pytest.mark.skipif(is_sanitized, reason="the sanitizers need all the address space")
@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_the_memory_check_knows_the_limits_of_the_process(kind):
    if nijimi("info")["BACKEND"] == "Cuda":
        pytest.skip("the fields are in the GPU's memory")
    limit = {"preexec_fn": lambda: resource.setrlimit(kind, (2 * 10**9, 2 * 10**9))}
    assert "of memory, and the machine or the job's limit allows" in refusal(
        12000, 12000, 1, **limit
    )


def test_a_key_of_very_many_parts_is_refused():
    for part in ("a", '"a,b"'):
        Path("case.toml").write_text(f"# it's\n[{'.'.join([part] * 100_000)}]\n")
        assert "case.toml:2: a key has at most 16 parts" in refusal("run", "case.toml")
    Path("case.toml").write_text("")
    assert "at most 16 parts" in refusal("run", "case.toml", "--set", "a." * 50_000 + "b=1")


BENDS = [[490 * ((n + 1) // 2 % 2), 10 + 6 * (n // 2)] for n in range(1, 160)]


@pytest.mark.skipif(is_sanitized, reason="the sanitizers take memory of their own")
@pytest.mark.parametrize(
    "case",
    [
        """grid = { cells = [700, 700, 2], size = [1, 1, 1] }
        material = [{ conductivity = 1 }]
        boundary = { z_min.value = "x * y + t", z_max = { convection = 1, ambient = "x" } }
        time = { end = 2e-9, step = 1e-9 }""",
        """grid = { cells = [96, 96, 96], size = [1, 1, 1] }
        material = [{ conductivity = [1, 1, 1000] }]
        boundary = { x_min.value = 1, x_max.value = 0 }""",
        f"""model = "flood"
        grid = {{ cells = [500, 500], size = [500, 500] }}
        terrain = {{ elevation = 10, manning = 0.03 }}
        time.end = 0.001
        node = [{{ name = "a", at = [0, 10], bed = 8 }}, {{ name = "b", at = [0, 495], bed = 7 }}]
        [[reach]]
        name = "r"
        from = "a"
        to = "b"
        manning = 0.03
        section.width = 2
        spacing = 0.2
        via = {BENDS}""",
    ],
    ids=["varying sides", "anisotropy", "river"],
)
def test_the_memory_of_a_dry_run_is_near_the_peak(case):
    Path("case.toml").write_text(case)
    report = nijimi("run", "case.toml", "--dry-run")
    if report["BACKEND"] == "Cuda":
        pytest.skip("the fields are in the GPU's memory")
    process = subprocess.Popen(command(["run", "case.toml"]), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    megabytes = float(report["MEMORY"].removesuffix(" MB"))
    assert megabytes == pytest.approx(usage.ru_maxrss * 1024 / 1e6, rel=0.2)

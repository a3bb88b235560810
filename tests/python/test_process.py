"""nijimi as a guest in someone else's process."""

import gc
import multiprocessing
import os
import pty
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import bar

import nijimi

CELLS = [6000 if nijimi.backend == "Cuda" else 1500] * 2  # enough to take some seconds
PLATE = f"""dict(grid=dict(cells={CELLS}, size=[1, 1]), boundary=dict(x_min=dict(value=1)),
    material=[dict(conductivity=dict(table=[[0, 1e-6], [1, 1]]))])"""
HARD_TO_SOLVE = {"boundary.x_max.value": 0, "material.0.conductivity": "exp(9*sin(1e9*x*y))"}
WARMING = "dict(end=1, scheme='explicit')"


def flow_through(conductivity):
    case = bar(boundary={"x_min": {"value": 1}, "x_max": {"value": 0}})
    case["grid"] = {"cells": [300, 300], "size": [1, 1]}
    return nijimi.run(case, {"material.0.conductivity": conductivity})["FLOW.x_min"]


@pytest.mark.parametrize(
    "work, progress, afterwards",
    [
        (f"nijimi.run({PLATE}, {HARD_TO_SOLVE})", "solving", ""),
        (f"nijimi.run({PLATE}, dict(time={WARMING}))", "left", ""),
        (
            f"live = nijimi.Simulation({PLATE}, dict(time={WARMING})); live.advance(1)",
            "left",
            "live.advance(1e-7); assert 0 < live.readings()['TIME'] < 1",
        ),
    ],
    ids=["solve", "steps", "simulation"],
)
def test_long_work_shows_progress_and_stops_for_ctrl_c(work, progress, afterwards):
    script = f"""import signal, nijimi
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.alarm(120)
try:
    {work}
except KeyboardInterrupt:
    {afterwards}
    print(nijimi.run({bar(initial={"value": 7})})["MAX"])
"""
    reader, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=terminal
    ) as child:
        os.close(terminal)
        first = os.read(reader, 1000).decode()
        child.send_signal(signal.SIGINT)
        assert progress in first
        assert float(child.stdout.read()) == pytest.approx(7)
    os.close(reader)
    assert child.returncode == 0


def test_any_thread_may_call():
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(flow_through, [1, 2, 3, 4])) == pytest.approx([1, 2, 3, 4])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif(nijimi.backend == "Cuda", reason="CUDA does not survive a fork")
def test_a_forked_child_may_call():
    assert flow_through(1) == pytest.approx(1)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(flow_through, [2, 3]).get(120) == pytest.approx([2, 3])


@pytest.mark.skipif(nijimi.backend != "Cuda", reason="only a GPU is lost in a fork")
def test_a_forked_child_is_told_that_it_has_no_gpu():
    script = f"""import os, nijimi
live = nijimi.Simulation({bar(initial={"value": 7}, time={"end": 1e-3})})
if os.fork() == 0:
    try:
        live.advance(1e-3)
    except nijimi.RunFailure as failure:
        print(failure)
else:
    assert os.wait()[1] == 0
    live.advance(1e-3)
    assert abs(live.readings()["MAX"] - 7) < 1e-9
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "spawn" in done.stdout


def test_python_ends_quietly_with_a_simulation_alive():
    script = f"import nijimi; live = nijimi.Simulation({bar(time={'end': 1})})"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_thousand_runs_leak_nothing():
    case = bar(
        initial={"value": np.ones(50)}, time={"end": 1e-3, "step": 1e-4}, output={"every": 5e-4}
    )
    case["boundary"] = {"x_min": {"flux": {"series": ([0, 1], [0, 1])}}}

    def in_use_after(runs):
        for _ in range(runs):
            assert nijimi.run(case).fields.u.shape == (3, 50)
            nijimi.Simulation(case).advance(1e-3)
            with pytest.raises(nijimi.InputError):
                nijimi.run(case, {"grid.cells": [7]})
        gc.collect()
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        counts = (len(os.listdir(f"/proc/self/{kind}")) for kind in ("fd", "task"))
        return pages * os.sysconf("SC_PAGE_SIZE"), *counts

    memory, *handles = in_use_after(100)
    later_memory, *later_handles = in_use_after(1000)
    assert later_handles == handles
    assert later_memory - memory < 1000 * 500

"""A run that can be caught part of the way through."""

import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
from conftest import command

CASE = """
grid = { cells = [64, 48], size = [64, 48] }
material = [{ conductivity = 0.2 }, { conductivity = 0.02, source = { series = "power.csv" }, where = "x + y < 40" }]
boundary = { x_max = { convection = 0.1, ambient = "sin(t / 100)" }, y = "periodic" }
time = { end = 3000, step = 1 }
output = { every = 10, file = "out.h5", probes = "out.csv", checkpoint_minutes = 1e-4 }
probe = [{ name = "p", at = [20, 20] }]
"""


def write_case():
    Path("case.toml").write_text(CASE)
    Path("power.csv").write_text("0,0\n1005,0.01\n1005,0\n3000,0.02\n")


def start(*options, ranks=None, rows=20):
    """Returns the running process once it has a checkpoint, and so many rows of history."""
    process = subprocess.Popen(command(["run", "case.toml", *options], ranks), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    while not (Path("out.checkpoint").exists() and Path("out.csv").read_text().count("\n") > rows):
        assert process.poll() is None, process.communicate()
        time.sleep(0.001)
    return process


def whole_frames(path="out.h5"):
    with h5py.File(path) as result:
        return result["u"][: np.isfinite(result["time"][:]).sum()]


def probe_history():
    return [line.split(",")[:2] for line in Path("out.csv").read_text().splitlines()]

"""A run that can be caught part of the way through."""

import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
from conftest import command, nijimi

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


def rows_so_far():
    try:
        return Path("out.csv").read_text().count("\n")
    except FileNotFoundError:
        return 0


def start(*options, ranks=None, rows=20, checkpoint="out.checkpoint"):
    """Returns the running process once it has a checkpoint, and so many rows of history."""
    process = subprocess.Popen(
        command(["run", "case.toml", *options], ranks),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    while not (any(Path().glob(checkpoint)) and rows_so_far() > rows):
        assert process.poll() is None, process.communicate()
        time.sleep(0.001)
    return process


def pause(process):
    """Returns once all its threads have stopped. A signal alone lets a write go on for a while."""
    process.send_signal(signal.SIGSTOP)
    assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])


def interrupt(*options, **when):
    process = start(*options, **when)
    process.terminate()
    process.communicate()


def whole_frames(path="out.h5"):
    with h5py.File(path) as result:
        return result["u"][: np.isfinite(result["time"][:]).sum()]


def probe_history():
    return [line.split(",")[:2] for line in Path("out.csv").read_text().splitlines()]


CLOUD = """
grid = { cells = [7, 5], size = [400, 400] }
material = [{ conductivity = 30 }]
initial.value = "x + y / 3"
time.end = 500
output = { every = 35, file = "cloud.h5" }
"""
FLOOD = """
model = "flood"
grid = { cells = [45, 38], size = [450, 380] }
terrain = { elevation = "3 - x / 300 + abs(y - 190) / 200 + sin(x / 30) * sin(y / 20) / 5 + 0 * sqrt(x + 380 - y - 90)", manning = 0.03 }
rain.mm_per_hour = { file = "cloud.h5", variable = "u", gaps = "dry" }
infiltration = { mm_per_hour = "x / 10", suction = 0.1, deficit = 0.2 }
inflow = [{ at = [225, 300], radius = 25, discharge = 20 }]
boundary = { x_max = "open", y_min.level = 3.2 }
node = [{ name = "top", at = [0, 100], bed = 1.5, discharge = 90 }, { name = "end", at = [450, 280], bed = 0, normal_slope = 0.003 }]
reach = [{ name = "river", from = "top", to = "end", manning = 0.03, section.width = 11 }]
levee = [{ name = "dyke", line = [[150, 380], [300, 260], [310, 0]], crest = 3.1, breach = { at = [225, 320], width = 25, bottom = 2, level = 3, duration = 400 } }]
culvert = [{ name = "pipe", from = [205, 295], to = [345, 35], diameter = 1, manning = 0.02 }]
edge = [{ name = "gate", line = [[450, 0], [450, 200]], rating = [[2, 0], [3, 40]] }]
transect = [{ name = "across", line = [[400, 0], [380, 380]] }]
probe = [{ name = "field", at = [220, 290] }]
time.end = 800
output = { every = 10, file = "out.h5", probes = "out.csv", checkpoint_minutes = 1e-4 }
"""


def write_flood():
    Path("cloud.toml").write_text(CLOUD)
    nijimi("run", "cloud.toml")
    Path("case.toml").write_text(FLOOD)


def flood_fields():
    with h5py.File("out.h5") as result:
        names = result.keys() - {"nijimi"}
        return {name: np.nan_to_num(result[name][:] + 0.0, nan=-1).tobytes() for name in names}


def flood_readings(report):
    return {key: report.number(key) for key in report if "." in key}

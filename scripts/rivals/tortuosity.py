#!/usr/bin/env python3
"""Times nijimi and TauFactor on the tortuosity of a porous sample along z, each with its default
settings. nijimi is timed from start to exit, and TauFactor from when it has been imported and has
solved a small sample. TauFactor needs PyTorch."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Run(NamedTuple):
    seconds: float
    tortuosity: float


def write_sample(path: Path, size: int) -> None:
    """Pores some ten cells wide, in 30% of the volume."""
    from scipy.ndimage import gaussian_filter

    field = gaussian_filter(np.random.default_rng(7).random((size,) * 3, dtype=np.float32), 3)
    np.save(path, (field < np.quantile(field[::8], 0.3)).astype(np.uint8))


def nijimi(program: str, sample: Path) -> Run:
    command = [program, "effective", str(sample), "--conductivity", "0=0,1=1", "--axis", "z"]
    start = time.perf_counter()
    printed = subprocess.check_output(command, text=True)
    seconds = time.perf_counter() - start
    report = dict(line.split("=", 1) for line in printed.splitlines())
    return Run(seconds, float(report["TORTUOSITY.z"]))


def taufactor(sample: Path, device: str) -> Run:
    """It solves along an array's first axis, which is nijimi's z."""
    from taufactor import Solver

    Solver(np.ones((16, 16, 16), np.uint8), device=device).solve(verbose=False)
    start = time.perf_counter()
    tortuosity = Solver(np.load(sample), device=device).solve(verbose=False)
    return Run(time.perf_counter() - start, float(tortuosity[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="nijimi")
    parser.add_argument("--sample", type=Path, help="a .npy of 0 and 1; else one is made up")
    parser.add_argument("--size", type=int, default=512, help="cells along each axis of that")
    parser.add_argument("--device", default="cuda", help="TauFactor's: cuda or cpu")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        sample = options.sample or Path(folder) / "sample.npy"
        if options.sample is None:
            write_sample(sample, options.size)
        runs = {
            "NIJIMI": nijimi(options.program, sample),
            "TAUFACTOR": taufactor(sample, options.device),
        }
    for name, run in runs.items():
        print(f"{name}.SECONDS={run.seconds:.4g}\n{name}.TORTUOSITY={run.tortuosity:.6g}")
    print(f"TIME_RATIO={runs['TAUFACTOR'].seconds / runs['NIJIMI'].seconds:.3g}")


if __name__ == "__main__":
    main()

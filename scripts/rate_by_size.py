#!/usr/bin/env python3
"""`measure PROGRAM LABEL` prints rows for docs/rates.csv, and `plot` draws that file."""

import csv
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
SIZES = [32, 64, 128, 256, 512, 1024, 2048, 4096, 8192]


def measure(program: str, label: str) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for size in SIZES:
        steps = 96 * max(1, min(16, 2048 // size))
        command = [
            program,
            "bench",
            "rate",
            "--size",
            str(size),
            "--steps",
            str(steps),
            "--repeats",
            "3",
        ]
        report = dict(
            line.split("=", 1) for line in subprocess.check_output(command, text=True).splitlines()
        )
        writer.writerow([label, size, report["TUNED.G_PER_S"], report["REFERENCE.G_PER_S"]])


def plot() -> None:
    import matplotlib.pyplot as plt

    with (DOCS / "rates.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    figure, axes = plt.subplots(figsize=(7.5, 4.5), layout="constrained")
    for colour, label in enumerate(dict.fromkeys(row["machine"] for row in rows)):
        own = [row for row in rows if row["machine"] == label]
        for method, style in (("tuned", "o-"), ("reference", ":")):
            rates = [float(row[method]) for row in own]
            axes.loglog(
                [int(row["size"]) for row in own],
                rates,
                style,
                color=f"C{colour}",
                label=f"{label}, {method}",
            )
    axes.set_xticks(SIZES, labels=[str(size) for size in SIZES])
    axes.set_xticks([], minor=True)
    axes.set(xlabel="points along each side", ylabel="G cell updates per second")
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    figure.savefig(DOCS / "pictures" / "rates.png", dpi=100)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["measure", program, label]:
            measure(program, label)
        case ["plot"]:
            plot()
        case _:
            raise SystemExit(__doc__)

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import attempt, nijimi, refusal


def test_info_and_version():
    report = nijimi("info")
    assert report["BACKEND"] in ("Serial", "OpenMP", "Cuda")
    assert int(report["THREADS"]) >= 1
    assert attempt("--version").stdout == f"nijimi {report['VERSION']}\n"


def test_compare_finds_the_largest_difference():
    field = np.ones((3, 4))
    np.save("a.npy", field)
    field[2, 1] = 1.25
    np.save("b.npy", field)
    assert nijimi("compare", "a.npy", "a.npy")["COMPARE"] == "PASS"
    report = nijimi("compare", "a.npy", "b.npy", status=2)
    assert (report["MAX_ABSOLUTE"], report["MAX_ABSOLUTE_AT"]) == ("0.25", "1,2")
    assert report.number("MAX_RELATIVE") == 0.2
    assert list(report.items())[-1] == ("COMPARE", "FAIL")
    nijimi("compare", "a.npy", "b.npy", "--relative", 0.21)


def test_nan_and_other_shapes_never_pass():
    np.save("nan.npy", [1, np.nan])
    np.save("long.npy", [1, 1, 1])
    nijimi("compare", "nan.npy", "nan.npy", "--absolute", 1e300, status=2)
    nijimi("compare", "nan.npy", "long.npy", status=2)
    Path("nan.log").write_text("MASS=NaN\nCENTRE=1\n")
    nijimi("compare", "nan.log", "nan.log", status=2)


def test_compare_reads_fortran_logs():
    Path("new.log").write_text(attempt(96, 96, 60).stdout)
    Path("old.log").write_text(
        " METHOD=plain\r\n MASS=  1.0000000000000000E+00\r\n CENTRE=  1.3322764968595085D-02\r\n"
    )
    assert nijimi("compare", "new.log", "old.log")["COMPARE"] == "PASS"
    Path("old.log").write_text("MASS=1.0E+00\nCENTRE=1.33227649E-02\n")
    nijimi("compare", "new.log", "old.log", status=2)
    Path("old.log").write_text("MASS=1.0E+00\n")
    assert "old.log has no CENTRE" in refusal("compare", "new.log", "old.log")


@pytest.mark.parametrize(
    "arguments",
    [
        "diffusion --size 128",
        "diffusion --size 99 --precision single",
        "sides --size 64",
        "cube --size 24",
        "materials --size 32",
        "beam --size 32 --steps 2",
        "scaling --size 64",
        "steady --size 16",
        "square --size 64",
        "balls --size 24",
        "laplace --size 256",
        "himeno --size 64",
        "flood --size 64",
        "jobs --size 32",
    ],
)
def test_benchmarks_check_their_answers(arguments):
    report = nijimi("bench", *arguments.split(), "--repeats", 1, "--json", "record.json")
    record = json.loads(Path("record.json").read_text())
    assert record["CHECK"] == report["CHECK"] == "PASS"
    assert type(record["REPEATS"]) is int
    is_single = "single" in arguments or "himeno" in arguments
    assert record["PRECISION"] == ("single" if is_single else "double")
    assert {
        "OS",
        "CPU",
        "THREADS",
        "GPU",
        "DRIVER",
        "COMPILER",
        "FLAGS",
        "KOKKOS",
        "PRECISION",
    } <= record.keys()

import os
import pty
import re
import subprocess
from pathlib import Path

import numpy as np
from conftest import EXAMPLES, attempt, command, nijimi, refusal

WALL = """
temperature_unit = "K"
grid = { cells = [10], size = [0.3] }
material = [{ conductivity = 2 }]
boundary = { x_min.value = 300.5, x_max.value = 300 }
probe = [{ name = "中央", at = [0.1] }]
output.file = "out.nc"
"""


def at_terminal(*arguments):
    """The standard output, and what a person is told beside it, in one line."""
    reader, terminal = pty.openpty()
    done = subprocess.run(command(arguments), stdout=subprocess.PIPE, stderr=terminal, text=True)
    os.close(terminal)
    with open(reader, "rb", 0) as screen:
        return done.stdout, " ".join(screen.read(1 << 16).decode().split())


def test_a_person_gets_units_digits_the_meaning_of_check_and_the_files():
    Path("case.toml").write_text(WALL)
    lines, told = at_terminal("run", "case.toml")
    assert all(re.fullmatch(r"[^ =]+=.+", line) for line in lines.splitlines())
    for words in [
        "Temperature at 中央 300.333 K",
        "Heat flow in from x_min 3.333 W/m²",
        "no heat was made or lost",
        "does not mean that the cells are fine enough: --verify",
        "Files written: out.nc out.xdmf",
    ]:
        assert words in told
    assert attempt("run", "case.toml", "--force").stderr == ""


def test_errors_set_the_digits_and_a_failure_says_why():
    run = ["run", f"{EXAMPLES}/plate.toml", "--set=output={}"]
    _, told = at_terminal(*run)
    assert re.search(r"Temperature at \w+ 18\.\d\d ± 0\.0\d °C", told)
    assert "within 1% of its reading's scale" in told
    _, told = at_terminal(*run, "--set=grid.cells=[6,10]", "--set=grid.tolerance=1e-4")
    assert "CHECK=FAIL: on 6x10 cells, the error of" in told


def test_the_other_models_and_commands_have_summaries():
    short = ["--set=output={}", "--set=time.end=20"]
    assert re.search(
        r"surface [\d.e+]+ m³", at_terminal("run", f"{EXAMPLES}/dam-break.toml", *short)[1]
    )
    assert "no air was made" in at_terminal("run", f"{EXAMPLES}/mountain-wave.toml", *short)[1]
    assert "not compare them with an exact answer" in at_terminal(16, 16, 2)[1]
    np.save("layers.npy", [[0, 1]])
    assert "Along x: 1.500" in at_terminal("effective", "layers.npy", "--conductivity=0=1,1=3")[1]


def test_every_example_can_be_copied_and_is_whole():
    names = nijimi("example")
    cases = {path.stem for path in Path(EXAMPLES).glob("*.toml")}
    assert names.keys() == cases | {"catchment", "storm-and-flood", "supercell"}
    assert names["dam-break"] == "A reservoir empties at once into a winding valley."
    for name in names:
        folder = Path(name)
        folder.mkdir()
        first = attempt("example", name, cwd=folder).stdout.splitlines()[0].removeprefix("FILE=")
        for copy in folder.iterdir():
            source = Path(EXAMPLES, "" if name in cases else name, copy.name)
            assert copy.read_bytes() == source.read_bytes()
        if name != "catchment" or os.environ.get("NIJIMI_GDAL") != "OFF":
            assert "CELLS" in nijimi("run", first, "--dry-run", cwd=folder)


def test_an_example_replaces_nothing_unasked():
    Path("outdoors.csv").write_text("mine")
    assert "outdoors.csv already exists" in refusal("example", "wall")
    assert os.listdir() == ["outdoors.csv"]
    nijimi("example", "wall", "--force")
    nijimi("example", "Wall.toml")
    assert Path("outdoors.csv").read_text() != "mine"
    assert "did you mean plate?" in refusal("example", "plte")

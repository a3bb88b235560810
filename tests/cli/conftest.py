import os
import subprocess

import pytest

PROGRAM = os.path.abspath(os.environ["NIJIMI"])
EXAMPLES = os.path.abspath(os.path.join(os.path.dirname(__file__), "..", "..", "examples"))
needs_gdal = pytest.mark.skipif(os.environ.get("NIJIMI_GDAL") == "OFF", reason="built without GDAL")
is_sanitized = os.environ.get("NIJIMI_SANITIZE") == "ON"
# Open MPI's. Other MPIs pass over them.
os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    OMPI_MCA_orte_execute_quiet="1",
)


class Report(dict):
    def number(self, key):
        return float(self[key])


def command(arguments, ranks=None):
    launcher = [os.environ["NIJIMI_MPIEXEC"], "-n", ranks] if ranks else []
    return [str(word) for word in [*launcher, PROGRAM, *arguments]]


def attempt(*arguments, ranks=None, **options):
    return subprocess.run(
        command(arguments, ranks),
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
        **options,
    )


def nijimi(*arguments, status=0, **options):
    done = attempt(*arguments, **options)
    assert done.returncode == status, done.stderr
    return Report(line.split("=", 1) for line in done.stdout.splitlines())


def refusal(*arguments, status=1, **options):
    """The one line that bad input gets."""
    done = attempt(*arguments, **options)
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    # MPICH adds a line of its own.
    (line,) = (line for line in done.stderr.splitlines() if not line.startswith("Abort("))
    return line


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

"""These run from the installed wheel, with a copy of the examples beside them."""

import os
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


def program(*arguments):
    return subprocess.run(
        [os.environ["NIJIMI"], *map(str, arguments)], capture_output=True, text=True
    )


def bar(**more):
    return {"grid": {"cells": [50], "size": [1.0]}, "material": [{"conductivity": 1.0}], **more}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

import shutil
from pathlib import Path

import pytest
from conftest import EXAMPLES, nijimi
from PIL import Image


@pytest.mark.parametrize("name", sorted(path.stem for path in Path(EXAMPLES).glob("*.toml")))
def test_example_runs_and_draws(name):
    shutil.copytree(
        EXAMPLES, "examples", ignore=shutil.ignore_patterns("*.png", "*.gif", "*.checkpoint")
    )
    assert nijimi("run", f"examples/{name}.toml", "--force")["CHECK"] == "PASS"
    pictures = [*Path("examples").glob("*.png"), *Path("examples").glob("*.gif")]
    assert min(len(Image.open(picture).getcolors()) for picture in pictures) >= 4

from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Path = str | PathLike[str]
_Dataset = tuple[dict[str, Any], dict[str, Any]]

version: str
backend: str

class InputError(ValueError): ...
class RunFailure(RuntimeError): ...

class StandIn:
    def __init__(
        self, path: _Path, centres: list[list[float]], coordinate_system: str, /
    ) -> None: ...

def conversion(stated: str, wanted: str, key: str, /) -> tuple[float, float]: ...
def end_session() -> None: ...
def run(
    file: _Path | None,
    overrides: list[str],
    files: dict[str, StandIn],
    is_single: bool,
    verify: bool,
    force: bool,
    has_all_frames: bool,
    is_live: bool,
    /,
) -> dict[str, Any]: ...
def effective(
    image: _Path,
    files: dict[str, StandIn],
    conductivities: dict[float, float],
    thresholds: list[float],
    axis: str,
    spacing: list[float],
    is_live: bool,
    /,
) -> tuple[dict[float, float], dict[str, tuple[float, bool, float | None]]]: ...

class Simulation:
    time: float
    end: float
    steps: int
    notes: list[str]
    def __init__(
        self, file: _Path | None, overrides: list[str], files: dict[str, StandIn], is_live: bool, /
    ) -> None: ...
    def advance_to(self, time: float, /) -> None: ...
    def readings(self) -> dict[str, float]: ...
    def centres(self, field: str, /) -> list[list[float]]: ...
    def units(self, field: str, /) -> str: ...
    def read(self, field: str, /) -> NDArray[np.float64]: ...
    def dataset(self) -> _Dataset: ...
    def write(self, field: str, values: NDArray[np.float64], /) -> None: ...

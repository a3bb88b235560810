"""Whole runs, and runs that their caller advances."""

import os
import warnings
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import raster_of, unit_of
from ._inputs import Inputs
from ._load import _core
from ._progress import is_live

if TYPE_CHECKING:
    import xarray

Case = str | os.PathLike[str] | Mapping[str, Any]


class Note(UserWarning):
    """What the program would say on standard error."""


def _source(
    case: Case, overrides: Mapping[str, Any] | None, inputs: Inputs
) -> tuple[str | None, list[str], dict[str, _core.StandIn]]:
    if isinstance(case, Mapping):
        return None, inputs.settings(case) + inputs.settings(overrides or {}), inputs.files
    return os.fspath(case), inputs.settings(overrides or {}), inputs.files


def _is_chosen(name: str, given: str, usual: str, other: str) -> bool:
    if given not in (usual, other):
        raise _core.InputError(f'{name} is "{usual}" or "{other}", not {given!r}')
    return given == other


def _warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, Note, stacklevel=3)


def _dataset(variables: dict[str, Any], attributes: dict[str, Any]) -> "xarray.Dataset":
    # It takes longer to import than a small case takes to run.
    import xarray

    dataset: xarray.Dataset = xarray.decode_cf(xarray.Dataset(variables, attrs=attributes))
    return dataset.load()


class Result:
    """What a run gives. `result["PROBE.edge"]` is one of its readings."""

    def __init__(self, found: dict[str, Any]) -> None:
        self.readings: dict[str, float] = found["readings"]
        self.files: list[Path] = found["files"]
        self._found = found

    def __getitem__(self, key: str) -> float:
        return self.readings[key]

    def __repr__(self) -> str:
        return f"Result({self.readings})"

    @cached_property
    def fields(self) -> "xarray.Dataset":
        """The variables of a result file."""
        return _dataset(*self._found["dataset"])

    @cached_property
    def history(self) -> "xarray.Dataset":
        """Each reading at each output time."""
        found = self._found
        variables = {"time": ("time", found["times"], found["dataset"][0]["time"][2])}
        for (name, label, units), values in zip(found["columns"], found["rows"].T):
            variables[name] = (
                "time",
                values,
                {"long_name": label} | ({"units": units} if units else {}),
            )
        return _dataset(variables, {})


def run(
    case: Case,
    overrides: Mapping[str, Any] | None = None,
    *,
    keep: Literal["all", "last"] = "all",
    precision: Literal["double", "single"] = "double",
    verify: bool = False,
    force: bool = False,
) -> Result:
    """Runs a case file, or a dict with the same keys, and writes any outputs that it names.

    Each override is like one --set. `keep` says which frames the result holds.
    """
    is_single = _is_chosen("precision", precision, "double", "single")
    is_last_only = _is_chosen("keep", keep, "all", "last")
    with Inputs() as inputs:
        source = _source(case, overrides, inputs)
        found = _core.run(*source, is_single, verify, force, not is_last_only, is_live())
    _warn(found["notes"])
    if found["failure"]:
        raise _core.RunFailure(found["failure"])
    return Result(found)


class Simulation:
    """A case with [time], to advance, read and write. It writes no files."""

    def __init__(self, case: Case, overrides: Mapping[str, Any] | None = None) -> None:
        with Inputs() as inputs:
            self._run = _core.Simulation(*_source(case, overrides, inputs), is_live())
        _warn(self._run.notes)

    @property
    def time(self) -> float:
        return self._run.time

    @property
    def end(self) -> float:
        return self._run.end

    @property
    def steps(self) -> int:
        return self._run.steps

    def advance(self, seconds: float) -> None:
        self.advance_to(self.time + seconds)

    def advance_to(self, time: float) -> None:
        """After Ctrl-C, it has got part of the way, and can go on."""
        self._run.advance_to(float(time))

    def readings(self) -> dict[str, float]:
        return self._run.readings()

    def fields(self) -> "xarray.Dataset":
        """A copy of them all, as they are now."""
        return _dataset(*self._run.dataset()).isel(time=0)

    def read(self, field: str) -> NDArray[np.float64]:
        """A copy, with axes (z, y, x)."""
        return self._run.read(field)

    def write(self, field: str, values: ArrayLike) -> None:
        """One number, or one for each cell."""
        centres = self._run.centres(field)
        shape = tuple(len(along) for along in reversed(centres))
        raster = raster_of(values, field)
        if raster.values.shape not in ((), shape):
            raise _core.InputError(
                f"{field} has shape {shape}, not {raster.values.shape}; x comes last"
            )
        for given, own in zip(raster.centres, centres):
            slack = 0.01 * np.gradient(own) if len(own) > 1 else np.inf
            if given and not (abs(np.subtract(given, own)) <= slack).all():
                raise _core.InputError(f"{field}: the array's coordinates are not the grid's")
        scale, offset = _core.conversion(unit_of(values), self._run.units(field), field)
        numbers = scale * raster.values.astype(float) + (0 if field.endswith("_change") else offset)
        self._run.write(field, np.array(np.broadcast_to(numbers, shape), order="C"))

"""From Python's values to what the core reads: settings in TOML, and files that are in memory."""

import datetime
import json
import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ._load import _core

# Under these keys an array is a field. Under any other, it is a list.
FIELD_KEYS = frozenset(
    """value source flux ambient convection held conductivity where elevation manning level depth
    mm_per_hour suction deficit theta_change temperature_change vapour_change
    pressure_change""".split()
)
FILE_KEYS = frozenset(["file", "labels"])


def is_array(value: Any) -> bool:
    return hasattr(value, "__array__") and np.ndim(value) > 0


def in_file_order(values: Any) -> NDArray[Any]:
    """With axes (z, y, x) that all rise, and NaN where values are masked."""
    if hasattr(values, "dims") and set(values.dims) <= set("zyx"):
        values = values.sortby([axis for axis in values.dims if axis in values.coords])
        values = values.transpose(*sorted(values.dims, reverse=True))
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        return np.asarray(np.where(values.mask, np.nan, values.data))
    return np.asarray(values)


def own_times(value: Any) -> Any:
    """Of a pandas Series, or of a DataArray along time. Anything else has none."""
    if getattr(value, "dims", None) == ("time",):
        return value["time"]
    is_pandas_series = hasattr(value, "iloc") and np.ndim(value) == 1
    return value.index if is_pandas_series else None


def times_in_words(times: Any) -> list[str]:
    if getattr(times, "tz", None) is not None:
        return [moment.isoformat() for moment in times]
    times = np.asarray(times)
    if times.dtype.kind == "m":
        times = times / np.timedelta64(1, "s")
    return [str(time) for time in (times if times.dtype.kind == "M" else times.tolist())]


class Inputs(ExitStack):
    """The arrays of one call. Each is a file for as long as this is open."""

    def __init__(self) -> None:
        super().__init__()
        self.files: dict[str, str] = {}

    def settings(self, values: Mapping[str, Any]) -> list[str]:
        """As --set takes them."""
        return [
            f"{key}={self._toml(value, key)}" for key, value in values.items() if value is not None
        ]

    def add_field(self, values: Any, key: str) -> str:
        array = in_file_order(values)
        if array.dtype.kind not in "biuf":
            raise _core.InputError(f"{key}: an array must hold real numbers, not {array.dtype}")
        name = f"<{key}>.npy"
        with self._open(name) as file:
            np.save(file, array)
        return name

    def _add_series(self, series: Any, key: str) -> str:
        if own_times(series) is not None:
            series = (own_times(series), series)
        elif is_array(series):
            series = np.asarray(series).T
        if (
            len(series) != 2
            or np.ndim(series[1]) != 1
            or np.shape(series[0]) != np.shape(series[1])
        ):
            raise _core.InputError(f"{key}: a series is (times, values), of one length")
        rows = zip(times_in_words(series[0]), in_file_order(series[1]).tolist())
        name = f"<{key}>.csv"
        with self._open(name) as file:
            file.write(("time,value\n" + "".join(f"{t},{v}\n" for t, v in rows)).encode())
        return name

    def _open(self, name: str) -> IO[bytes]:
        descriptor = os.memfd_create("nijimi")
        self.callback(os.close, descriptor)
        self.files[name] = f"/proc/self/fd/{descriptor}"
        return open(descriptor, "wb", closefd=False)

    def _toml(self, value: Any, key: str) -> str:
        *_, parent, last = ["", *key.split(".")]
        if last == "series" and not isinstance(value, str | os.PathLike):
            value = self._add_series(value, key.removesuffix(".series"))
        elif is_array(value):
            value = self._stand_in(value, key, last if parent != "velocity" else "value")
        if isinstance(value, np.generic | np.ndarray) or hasattr(value, "dims"):
            value = np.asarray(value)[()]
            value = str(value) if value.dtype.kind == "M" else value.item()
        if isinstance(value, Mapping):
            parts = (
                f"{self._toml(str(name), '')} = {self._toml(part, f'{key}.{name}')}"
                for name, part in value.items()
                if part is not None
            )
            return "{" + ", ".join(parts) + "}"
        if isinstance(value, list | tuple | range):
            return (
                "["
                + ", ".join(self._toml(part, f"{key}.{n}") for n, part in enumerate(value))
                + "]"
            )
        if isinstance(value, str | os.PathLike):
            return json.dumps(os.fspath(value), ensure_ascii=False)
        if isinstance(value, datetime.date):
            return value.isoformat()
        if isinstance(value, int | float):
            return repr(value).lower()
        raise _core.InputError(f"{key}: a case cannot hold a {type(value).__name__}")

    def _stand_in(self, array: Any, key: str, kind: str) -> Any:
        unit = getattr(array, "attrs", {}).get("units")
        if kind in FILE_KEYS:
            return self.add_field(array, key.removesuffix(".file"))
        if own_times(array) is not None and (kind in FIELD_KEYS or kind in ("power", "discharge")):
            return {"series": array, "unit": unit}
        if kind in FIELD_KEYS:
            return {"file": self.add_field(array, key), "unit": unit}
        return list(np.asarray(array))

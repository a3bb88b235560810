"""From Python's values to what the core reads: settings in TOML, and files that are in memory."""

import datetime
import json
import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import IO, Any

import numpy as np

from ._arrays import is_array, own_times, raster_of, table_of, unit_of
from ._load import _core

# Under these keys an array is a field. Under any other, it is a list.
FIELD_KEYS = frozenset(
    """value source flux ambient convection held conductivity where elevation manning level depth
    mm_per_hour suction deficit theta_change temperature_change vapour_change
    pressure_change""".split()
)
FILE_KEYS = frozenset(["file", "labels"])


class Inputs(ExitStack):
    """The arrays of one call. Each is a file for as long as this is open."""

    def __init__(self) -> None:
        super().__init__()
        self.files: dict[str, _core.StandIn] = {}

    def settings(self, values: Mapping[str, Any]) -> list[str]:
        """As --set takes them."""
        return [
            f"{key}={self._toml(value, key)}" for key, value in values.items() if value is not None
        ]

    def add_field(self, array: Any, key: str) -> str:
        raster = raster_of(array, key)
        name = f"<{key}>.npy"
        with self._open(name, raster.centres, raster.coordinate_system) as file:
            np.save(file, raster.values)
        return name

    def _add_series(self, series: Any, key: str) -> str:
        name = f"<{key}>.csv"
        with self._open(name, [], "") as file:
            file.write(table_of(series, key).encode())
        return name

    def _open(self, name: str, centres: list[list[float]], coordinate_system: str) -> IO[bytes]:
        descriptor = os.memfd_create("nijimi")
        self.callback(os.close, descriptor)
        self.files[name] = _core.StandIn(f"/proc/self/fd/{descriptor}", centres, coordinate_system)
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
            if unit := unit_of(value.get("file")):
                value = {"unit": unit, **value}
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
        if kind in FILE_KEYS:
            return self.add_field(array, key.removesuffix(".file"))
        if own_times(array) is not None and (kind in FIELD_KEYS or kind in ("power", "discharge")):
            return {"series": array}
        if kind in FIELD_KEYS:
            return {"file": self.add_field(array, key), "unit": unit_of(array) or None}
        return list(np.asarray(array))

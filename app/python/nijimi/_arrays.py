"""What NumPy, xarray and pandas objects state: their order, places, times and units."""

import csv
import io
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._load import _core


def is_array(value: Any) -> bool:
    return hasattr(value, "__array__") and np.ndim(value) > 0


def unit_of(values: Any) -> str:
    return str(getattr(values, "attrs", {}).get("units") or "")


def numbers_in(values: Any, key: str) -> NDArray[Any]:
    """With NaN where they are masked."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise _core.InputError(f"{key}: an array must hold real numbers, not {array.dtype}")
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        array = np.where(values.mask, np.nan, array)
    return array.astype(float) if array.itemsize > 8 else array


@dataclass
class Raster:
    values: NDArray[Any]  # with axes (z, y, x) that all rise
    centres: list[list[float]] = field(default_factory=list)  # in metres, x first; [] if not known
    coordinate_system: str = ""


def raster_of(array: Any, key: str) -> Raster:
    if not hasattr(array, "dims"):
        return Raster(numbers_in(array, key))
    names = {name: str(name).lower() for name in array.dims}
    others = [name for name in array.dims if names[name] not in ("x", "y", "z")]
    if len(others) == array.ndim and not set(array.dims) & set(array.coords):
        return Raster(numbers_in(array, key))
    if any(array.sizes[name] > 1 for name in others):
        raise _core.InputError(
            f"{key}: a DataArray's dimensions must be named x, y and z, not {array.dims}"
        )
    axes = sorted(set(array.dims) - set(others), key=names.__getitem__)
    array = array.squeeze(others).sortby([axis for axis in axes if axis in array.coords])
    centres: list[list[float]] = []
    for axis in axes:
        along = array.coords.get(axis) if axis in array.coords else []
        scale, _ = _core.conversion(unit_of(along), "m", f"{key}, along {axis}")
        centres.append([scale * float(centre) for centre in numbers_in(along, key)])
    systems = (each.attrs.get("crs_wkt") for each in array.coords.values())
    values = numbers_in(array.transpose(*reversed(axes)), key)
    return Raster(values, centres, next(filter(None, systems), ""))


def own_times(value: Any) -> Any:
    """Of a pandas Series, or of a DataArray along time. Anything else has none."""
    if getattr(value, "dims", None) == ("time",):
        return value["time"]
    is_pandas_series = hasattr(value, "iloc") and np.ndim(value) == 1
    return value.index if is_pandas_series else None


def heading_of(column: Any, usual: str) -> str:
    """pandas keeps a file's heading as the name, and xarray has its unit apart."""
    if unit := unit_of(column):
        return unit if " since " in unit else f"{usual} ({unit})"
    name = None if hasattr(column, "dims") else getattr(column, "name", None)
    return name if isinstance(name, str) and name else usual


def time_column(times: Any) -> list[Any]:
    heading = heading_of(times, "time")
    if getattr(getattr(times, "dtype", None), "tz", None) is not None:
        return ["time", *(moment.isoformat() for moment in times)]
    times = np.asarray(times)
    if times.dtype.kind == "m":
        return ["time", *(times / np.timedelta64(1, "s")).tolist()]
    return [heading, *(times if times.dtype.kind == "M" else times.tolist())]


def table_of(series: Any, key: str) -> str:
    """As a CSV file would have it."""
    if own_times(series) is not None:
        series = (own_times(series), series)
    elif hasattr(series, "columns"):
        series = [series[name] for name in series.columns]
    elif is_array(series):
        series = np.asanyarray(series).T
    if len(series) != 2 or np.ndim(series[1]) != 1 or np.shape(series[0]) != np.shape(series[1]):
        raise _core.InputError(f"{key}: a series is (times, values), of one length")
    values = [heading_of(series[1], "value"), *numbers_in(series[1], key).astype(float).tolist()]
    text = io.StringIO()
    csv.writer(text).writerows(zip(map(str, time_column(series[0])), values))
    return text.getvalue()

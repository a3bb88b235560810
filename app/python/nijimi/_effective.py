"""The effective conductivity of a labelled image."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ._inputs import Inputs
from ._load import _core
from ._progress import is_live


@dataclass(frozen=True)
class Effective:
    """By axis, but for the labels' fractions. Only one conductor alone has a tortuosity."""

    conductivity: dict[str, float]
    blocked: dict[str, bool]
    tortuosity: dict[str, float]
    fraction: dict[int, float]


def effective(
    image: ArrayLike | os.PathLike[str],
    conductivity: Mapping[int, float] | Sequence[float],
    *,
    axis: Literal["x", "y", "z"] | None = None,
    threshold: float | Sequence[float] = (),
    spacing: Sequence[float] = (),
) -> Effective:
    """Of an array of labels with axes (z, y, x), or of a file, given each label's conductivity.

    With thresholds, the image is of greys. `spacing` is the cells' size along x, y and z.
    """
    if not isinstance(conductivity, Mapping):
        conductivity = dict(enumerate(conductivity))
    with Inputs() as inputs:
        fractions, axes = _core.effective(
            image if isinstance(image, str | os.PathLike) else inputs.add_field(image, "image"),
            inputs.files,
            {float(label): float(value) for label, value in conductivity.items()},
            [float(grey) for grey in np.atleast_1d(threshold)],
            "" if axis is None else str(axis),
            [float(length) for length in spacing],
            is_live(),
        )
    return Effective(
        {name: along[0] for name, along in axes.items()},
        {name: along[1] for name, along in axes.items()},
        {name: along[2] for name, along in axes.items() if along[2] is not None},
        {int(label): part for label, part in fractions.items()},
    )

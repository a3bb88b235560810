"""Diffusion, heat, floods and the atmosphere on structured grids.

Bad input raises InputError, and a failed solve or check raises RunFailure.
"""

from ._effective import Effective, effective
from ._load import _core
from ._run import Note, Result, Simulation, run

__version__: str = _core.version
backend: str = _core.backend
InputError = _core.InputError
RunFailure = _core.RunFailure

__all__ = [
    "Effective",
    "InputError",
    "Note",
    "Result",
    "RunFailure",
    "Simulation",
    "backend",
    "effective",
    "run",
]

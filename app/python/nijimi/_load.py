"""Loads the core, with idle threads that spin only briefly, as the program's do."""

import atexit
import os

# OpenMP reads these as it is loaded. Other programs that Python starts must not get them.
_spinning = {"GOMP_SPINCOUNT": "2000", "KMP_BLOCKTIME": "0"}
_added = [] if "OMP_WAIT_POLICY" in os.environ else list(_spinning.keys() - os.environ.keys())
os.environ.update({name: _spinning[name] for name in _added})
try:
    from . import _core
finally:
    for _name in _added:
        del os.environ[_name]

atexit.register(_core.end_session)

__all__ = ["_core"]

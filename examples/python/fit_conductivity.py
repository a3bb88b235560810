"""Fits the conductivity of a bar to the temperatures that two sensors in it have logged.

One end of the bar is put in boiling water. The log is made up, from the exact solution for a long
bar of 45 W/m/K, with noise of 0.2 K. Put your own in its place.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares
from scipy.special import erfc

import nijimi

CAPACITY = 3.6e6
SENSORS = {"near": 0.02, "far": 0.05}
TIMES = np.arange(10.0, 310.0, 10.0)


def logged() -> NDArray[np.float64]:
    reach = 2 * np.sqrt(45 / CAPACITY * TIMES)
    log = np.array([20 + 80 * erfc(place / reach) for place in SENSORS.values()])
    log += np.random.default_rng(1).normal(0, 0.2, log.shape)
    return log


def computed(conductivity: float) -> NDArray[np.float64]:
    result = nijimi.run(
        {
            "temperature_unit": "C",
            "grid": {"cells": [200], "size": [0.4]},
            "material": [{"conductivity": conductivity, "capacity": CAPACITY}],
            "initial": {"value": 20.0},
            "boundary": {"x_min": {"value": 100.0}},
            "time": {"end": TIMES[-1]},
            "output": {"times": TIMES},
            "probe": [{"name": name, "at": [place]} for name, place in SENSORS.items()],
        }
    )
    return np.array([result.history[f"PROBE.{name}"].sel(time=TIMES) for name in SENSORS])


def main() -> None:
    log = logged()
    # nijimi's steps change with the conductivity, so slopes need more than the usual tiny nudge.
    fit = least_squares(
        lambda guess: (computed(guess[0]) - log).ravel(), [20.0], bounds=(1, 500), diff_step=1e-2
    )
    noise = np.sqrt(np.mean(fit.fun**2))
    print(f"conductivity = {fit.x[0]:.2f} ± {noise / np.linalg.norm(fit.jac):.2f} W/m/K")


if __name__ == "__main__":
    main()

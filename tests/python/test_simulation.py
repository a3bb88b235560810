import numpy as np
import pytest
from conftest import EXAMPLES, bar

import nijimi

MOIST_AIR = {
    "model": "atmosphere",
    "grid": {"cells": [16, 6, 12], "size": [16e3, 6e3, 6e3]},
    "terrain": {"elevation": "300 * sin(pi * x / 16e3)^2"},
    "air": {"theta": "300 + 0.004 * z", "relative_humidity": 0.3},
    "boundary": {"x_min": "wall", "x_max": "wall"},
    "time": {"end": 120},
}


@pytest.mark.parametrize("scheme", ["explicit", "implicit"])
def test_a_written_mode_decays_as_theory_says(scheme):
    simulation = nijimi.Simulation(
        bar(time={"end": 0.2, "scheme": scheme}, probe=[{"name": "a", "at": [0.01]}])
    )
    simulation.advance(0.0123)
    mode = np.cos(np.pi * simulation.fields().x.values)
    simulation.write("u", 1 + mode)
    for step in range(1, 11):
        simulation.advance(0.01)
        assert simulation.time == pytest.approx(0.0123 + 0.01 * step, rel=1e-14)
        assert np.allclose(
            simulation.read("u"), 1 + mode * np.exp(-(np.pi**2) * 0.01 * step), atol=5e-4
        )
    readings = simulation.readings()
    assert readings["MASS"] == pytest.approx(1, rel=1e-10)
    assert (readings["PEAK.a"], readings["PEAK_TIME.a"]) == pytest.approx((1 + mode[0], 0.0123))


def test_given_steps_are_not_split_by_rounding():
    simulation = nijimi.Simulation(bar(time={"end": 0.1, "step": 1e-4}))
    while simulation.time < simulation.end:
        simulation.advance(1e-4)
    assert simulation.steps == 1000


@pytest.mark.parametrize(
    "case, overrides",
    [
        (EXAMPLES / "wall.toml", {"output": {"every": 3600}, "time.end": 10800}),
        (
            EXAMPLES / "plate.toml",
            {
                "output": {},
                "time.end": 600,
                "material.steel.capacity": 4e6,
                "initial.value": 100,
                "grid.tolerance": 0.05,
            },
        ),
        (EXAMPLES / "dam-break.toml", {"output": {}, "time.end": 20}),
        (MOIST_AIR, {}),
    ],
)
def test_left_alone_it_ends_as_a_run_does(case, overrides):
    simulation = nijimi.Simulation(case, overrides)
    simulation.advance_to(simulation.end)
    whole = nijimi.run(case, overrides).fields
    assert np.allclose(simulation.read(whole.field), whole[whole.field][-1], rtol=1e-7, atol=0)


def test_a_written_dam_breaks_as_ritter_says():
    channel = {"grid": {"cells": [1000], "size": [1000]}, "terrain": {"elevation": 5, "manning": 0}}
    simulation = nijimi.Simulation({"model": "flood", "time": {"end": 60}, **channel})
    simulation.advance(30)
    x = simulation.fields().x.values - 500
    simulation.write("level", np.where(x < 0, 7, 0))
    simulation.advance(30)
    speed = np.sqrt(9.81 * 2)
    exact = (2 * speed - np.clip(x / 30, -speed, 2 * speed)) ** 2 / (9 * 9.81)
    assert abs(simulation.read("depth") - exact).mean() < 2e-3
    assert simulation.readings()["VOLUME.inflow"] == pytest.approx(1000)


def test_air_takes_heat_water_and_wind():
    simulation = nijimi.Simulation(MOIST_AIR)
    air = simulation.fields()
    bubble = np.exp(-(((air.x - 8e3) / 2e3) ** 2) - ((air.height - 2e3) / 1e3) ** 2)
    simulation.write("theta_change", 2 * bubble.assign_attrs(units="degC"))
    simulation.write("vapour", air.vapour + 1e-3 * bubble)
    simulation.write("v", 3)
    simulation.write("u", 1)
    now = simulation.fields()
    assert abs(now.theta_change - 2 * bubble).max() < 1e-10
    assert abs(now.vapour - air.vapour - 1e-3 * bubble).max() < 1e-15
    assert abs(now.v - 3).max() < 1e-12
    # Nothing goes through the walls.
    assert np.allclose(now.u, [0.5, *[1] * 14, 0.5])
    simulation.write("u", 0)
    simulation.advance(120)
    assert simulation.readings()["MAX.w"] > 1
    assert simulation.fields().w.isel(x=8, y=0, z=3) > 1


def test_what_will_not_do_is_refused_and_changes_nothing():
    case = bar(temperature_unit="C", time={"end": 1}, initial={"value": 20})
    case["material"] = [{"conductivity": 1, "capacity": 1}, {"where": "x > 0.9", "void": True}]
    simulation = nijimi.Simulation(case)
    simulation.advance(0.5)
    simulation.write("u", simulation.read("u"))
    for action, words in [
        (lambda: simulation.write("u", np.nan), "u cannot be nan, as it is at x = 0.01"),
        (lambda: simulation.write("u", -300), "the least is -273.15"),
        (lambda: simulation.write("u", np.zeros(3)), r"has shape \(50,\), not \(3,\)"),
        (lambda: simulation.read("T"), r"no field T \(it has: u\)"),
        (lambda: simulation.advance(0.6), "time.end is 1 s"),
        (lambda: simulation.advance(-0.1), "has already reached 0.5 s"),
        (lambda: simulation.advance(np.nan), "cannot go to"),
        (lambda: nijimi.Simulation(bar()), r"needs \[time\]"),
        (lambda: nijimi.Simulation(MOIST_AIR).write("height", 0), "height cannot be written"),
    ]:
        with pytest.raises(nijimi.InputError, match=words):
            action()
    assert (simulation.time, simulation.readings()["MAX"]) == (0.5, pytest.approx(20))

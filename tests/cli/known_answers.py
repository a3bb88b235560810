"""Cases with no cells, and their readings from theory or a published table."""

from math import cos, cosh, erf, erfc, exp, log, pi, sin, sinh, sqrt, tanh


def root(function, low, high):
    for _ in range(100):
        middle = (low + high) / 2
        low, high = (middle, high) if function(middle) * function(low) > 0 else (low, middle)
    return low


def integral(function, low, high, parts=20000):
    width = (high - low) / parts
    return width * sum(function(low + (n + 0.5) * width) for n in range(parts))


def bessel(order, x):
    return integral(lambda angle: cos(order * angle - x * sin(angle)), 0, pi, 200) / pi


def heisler(biot, fourier):
    """The centre of a ball, as a part of its first excess."""
    total = 0
    for n in range(20):
        z = root(lambda z: (1 - biot) * sin(z) - z * cos(z), n * pi + 1e-6, (n + 1) * pi)
        total += 4 * (sin(z) - z * cos(z)) / (2 * z - sin(2 * z)) * exp(-z * z * fourier)
    return total


def theis(radius):
    start = log(radius**2 * 1e-4 / (4e-3 * 1000))
    return 0.01 / (4e-3 * pi) * integral(lambda s: exp(-exp(s)), start, 5)


def strip_source(half_width):
    """The middle of a strip with a unit flux, on a unit square that is held at the far side."""
    terms = (sin(n * pi * half_width) * tanh(n * pi) / (n * pi) ** 2 for n in range(1, 200000))
    return half_width + 2 * sum(terms)


ODD = range(1, 200, 2)
J0_ZEROS = [root(lambda x: bessel(0, x), (n + 0.5) * pi, (n + 1) * pi) for n in range(8)]
NEUMANN = root(lambda z: z * exp(z * z) * erf(z) - 4.18e7 / 3.34e8 / sqrt(pi), 0.01, 1)
BRATU = root(lambda z: z - sqrt(2 * 3) * cosh(z / 4), 0, 4.7)
WATER = 0.6 / 4.18e6
ROUND = "grid = { size = [2.2, 2.2], origin = [-1.1, -1.1] }\n"


def disc(radius):
    return f"ball = {{ centre = [0, 0], radius = {radius} }}"


# By name: the case, and its readings.
KNOWN = {
    "sine on a square": (
        """grid.size = [1, 1]
        material = [{ conductivity = 1 }]
        boundary = { x_min.value = 0, x_max.value = 0, y_min.value = 0, y_max.value = "sin(pi * x)" }
        probe = [{ name = "p", at = [0.5, 0.5] }]""",
        {"PROBE.p": sinh(pi / 2) / sinh(pi), "FLOW.y_max": 2 / tanh(pi)},
    ),
    "heated square": (
        """grid.size = [1, 1]
        material = [{ name = "bar", conductivity = 1, source = 1 }]
        boundary = { x_min.value = 0, x_max.value = 0, y_min.value = 0, y_max.value = 0 }""",
        {
            "MAX.bar": 1 / 8
            - 4 * sum(sin(n * pi / 2) / n**3 / cosh(n * pi / 2) for n in ODD) / pi**3,
            "MEAN.bar": 1 / 12 - 16 * sum(tanh(n * pi / 2) / n**5 for n in ODD) / pi**5,
        },
    ),
    "sine on a cube": (
        """grid.size = [1, 1, 1]
        material = [{ conductivity = 1 }]
        boundary = { z_min.value = 0, z_max.value = "cos(pi * x) * cos(pi * y)" }
        probe = [{ name = "p", at = [0.2, 0.1, 0.8] }]""",
        {"PROBE.p": cos(0.2 * pi) * cos(0.1 * pi) * sinh(0.8 * pi * 2**0.5) / sinh(pi * 2**0.5)},
    ),
    "strip of flux": (
        """grid.size = [1, 1]
        material = [{ conductivity = 1 }]
        boundary = { y_min.flux = "x < 0.02", y_max.value = 0 }""",
        {"SURFACE_MAX.y_min": strip_source(0.02)},
    ),
    "chequerboard": (  # Keller's duality gives the geometric mean.
        """grid.size = [1, 1]
        material = [{ conductivity = 1 }, { conductivity = 4, where = "(x < 0.5) == (y < 0.5)" }]
        boundary = { x_min.value = 1, x_max.value = 0 }""",
        {"FLOW.x_min": 2},
    ),
    "corner of a wall": (  # Two legs of 3 thicknesses, and 1 - 2 log 2 / pi for the corner.
        """grid.size = [4, 4]
        material = [{ conductivity = 1 }, { name = "in", held = 1, box = { min = [1, 1], max = [4, 4] } }]
        boundary = { x_min.value = 0, y_min.value = 0 }""",
        {"FLOW.in": 7 - 2 * log(2) / pi},
    ),
    "decay": (
        """grid.size = [1]
        material = [{ conductivity = 1, source = "-4 * u" }]
        boundary.x_min.value = 1
        probe = [{ name = "p", at = [1] }]""",
        {"PROBE.p": 1 / cosh(2), "FLOW.x_min": 2 * tanh(2)},
    ),
    "fast decay": (
        """grid.size = [1]
        material = [{ conductivity = 1, source = "-1e6 * u" }]
        boundary.x_min.value = 1""",
        {"FLOW.x_min": 1000},
    ),
    "Bratu": (
        """grid.size = [1]
        material = [{ name = "fuel", conductivity = 1, source = "3 * exp(u)" }]
        boundary = { x_min.value = 0, x_max.value = 0 }""",
        {"MAX.fuel": 2 * log(cosh(BRATU / 4))},
    ),
    "narrow source": (
        """grid.size = [1]
        material = [{ name = "rod", conductivity = 1, source = "exp(-((x - 0.3) / 1e-3)^2) / 1e-3" }]
        boundary = { x_min.value = 0, x_max.value = 0 }
        probe = [{ name = "p", at = [0.3] }]""",
        {"PROBE.p": 0.21 * sqrt(pi) - 0.5e-3},
    ),
    "lagged pipe": (
        """grid = { geometry = "cylindrical", origin = [0.025], size = [0.055] }
        material = [{ conductivity = 0.04 }, { conductivity = 50, box = { min = [0], max = [0.03] } }]
        boundary = { x_min.value = 150, x_max = { convection = 10, ambient = 20 } }""",
        {"FLOW.x_min": 260 * pi / (log(1.2) / 50 + log(8 / 3) / 0.04 + 1 / 0.8)},
    ),
    "hollow ball": (
        """grid = { geometry = "spherical", origin = [0.001], size = [0.999] }
        material = [{ conductivity = 1 }]
        boundary = { x_min.value = 1, x_max.value = 0 }""",
        {"FLOW.x_min": 4 * pi / 999},
    ),
    "well": (
        """grid = { geometry = "cylindrical", origin = [0.1], size = [2000] }
        material = [{ conductivity = 1e-3, capacity = 1e-4 }]
        boundary.x_min.flux = "0.05 / pi"
        time.end = 1000
        probe = [{ name = "p", at = [30] }]""",
        {"PROBE.p": theis(30)},
    ),
    "quenched ball": (
        """grid = { geometry = "spherical", size = [0.025] }
        material = [{ conductivity = 40, capacity = 4e6 }]
        initial.value = 850
        boundary.x_max = { convection = 4000, ambient = 50 }
        time.end = 15
        probe = [{ name = "p", at = [0] }]""",
        {"PROBE.p": 50 + 800 * heisler(2.5, 0.24)},
    ),
    "cooling rod": (
        ROUND
        + f"""material = [{{ held = 0 }}, {{ name = "rod", conductivity = 1, {disc(1)} }}]
        initial.value = 1
        time.end = 0.1""",
        {"MEAN.rod": sum(4 / z**2 * exp(-0.1 * z * z) for z in J0_ZEROS)},
    ),
    "half-space": (
        """grid.size = [10]
        material = [{ conductivity = 1 }]
        boundary.x_min.value = 1
        time.end = 0.01
        probe = [{ name = "p", at = [0.1] }]""",
        {"PROBE.p": erfc(0.5), "TOTAL.x_min": 0.2 / sqrt(pi)},
    ),
    "pulse on a half-space": (
        """grid.size = [10]
        material = [{ name = "wall", conductivity = 1 }]
        boundary.x_min.flux = "t < 0.25"
        time.end = 1""",
        {"MAX_PEAK.wall": 1 / sqrt(pi), "MAX.wall": 2 * (1 - sqrt(0.75)) / sqrt(pi)},
    ),
    "melting ice": (
        """grid.size = [0.05]
        material = [{ conductivity = 0.6, capacity = 4.18e6, melting = { from = 0, to = 0, latent_heat = 3.34e8 } }]
        boundary.x_min.value = 10
        time.end = 3600""",
        {"TOTAL.x_min": 12 * sqrt(3600 / pi / WATER) / erf(NEUMANN)},
    ),
    "annulus": (
        ROUND
        + f"""material = [{{ ambient = 0, convection = 2 }}, {{ conductivity = 1, {disc(1)} }},
          {{ name = "core", held = 1, {disc(0.4)} }}]""",
        {"FLOW.core": 2 * pi / (log(2.5) + 0.5)},
    ),
    "two rings": (
        ROUND
        + f"""material = [{{ held = 0 }}, {{ conductivity = 1, {disc(1)} }},
          {{ conductivity = 5, {disc(0.7)} }}, {{ name = "core", held = 1, {disc(0.4)} }}]""",
        {"FLOW.core": 2 * pi / (log(1 / 0.7) + log(1.75) / 5)},
    ),
    "pipe off centre": (
        ROUND
        + f"""material = [{{ held = 0 }}, {{ conductivity = 1, {disc(1)} }},
          {{ name = "pipe", held = 1, ball = {{ centre = [0.5, 0], radius = 0.05 }} }}]""",
        {"FLOW.pipe": 2 * pi / log(7.525 + sqrt(7.525**2 - 1))},
    ),
    "heated ball": (
        """grid.size = [1.1, 1.1, 1.1]
        material = [{ ambient = 0, convection = 3 },
          { name = "ball", conductivity = 1, source = 6, ball = { centre = [0, 0, 0], radius = 1 } }]""",
        {"MEAN.ball": 2 / 3 + 0.4},
    ),
    "ball on an axis": (
        """grid = { geometry = "cylindrical", size = [1.1, 1.1] }
        material = [{ held = 0 }, { name = "ball", conductivity = 1, source = 6, ball = { centre = [0, 0], radius = 1 } }]""",
        {"MAX.ball": 1},
    ),
}

import h5py
import numpy as np
import pytest
from conftest import is_sanitized, nijimi, refusal


def effective(labels, conductivity, *options):
    np.save("labels.npy", labels)
    return nijimi("effective", "labels.npy", "--conductivity", conductivity, *options)


def test_layers_give_the_series_and_parallel_means():
    labels = np.zeros((8, 5, 7), np.uint8)
    labels[::4] = 255
    report = effective(labels, "0=2,255=1e6,7=3")
    assert report.number("FRACTION.255") == 0.25
    assert report.number("EFFECTIVE.z") == pytest.approx(1 / (0.75 / 2 + 0.25 / 1e6), rel=1e-8)
    assert report.number("EFFECTIVE.x") == pytest.approx(0.75 * 2 + 0.25 * 1e6, rel=1e-8)
    assert "TORTUOSITY.x" not in report


def test_saved_fields_carry_one_flux_through_layers():
    labels = np.zeros((4, 8), np.uint8)
    labels[:, 4:] = 9
    options = ["0=1,9=3", "--axis", "x", "--fields", "out.h5"]
    effective(labels, *options)
    with h5py.File("out-x.h5") as result:
        assert np.array_equal(result["material"][:].squeeze(), labels > 0)
        assert abs(result["flux_x"][-1]) == pytest.approx(1.5 / 8)
    assert "--force" in refusal("effective", "labels.npy", "--conductivity", *options)


def test_an_open_image_has_tortuosity_1():
    report = effective(np.ones((9, 11), bool), "1=12", "--axis", "y")
    assert report.number("TORTUOSITY.y") == pytest.approx(1, rel=1e-9)
    assert "EFFECTIVE.x" not in report


def pores(size):
    noise = np.fft.rfftn(np.random.default_rng(1).standard_normal((size,) * 3))
    z, y, x = np.meshgrid(*[np.fft.fftfreq(size)] * 2, np.fft.rfftfreq(size), indexing="ij")
    smooth = np.fft.irfftn(noise * np.exp(-180 * (x**2 + y**2 + z**2)))
    return (smooth > np.quantile(smooth, 0.7)).astype(np.uint8)


@pytest.mark.skipif(is_sanitized, reason="takes minutes there")
def test_a_large_porous_sample_conducts_alike_both_ways_in_few_iterations():
    labels = pores(160)[1:]  # an odd length, so that the two are coarsened differently
    up, down = (effective(each, "0=0,1=1", "--axis", "z") for each in (labels, labels[::-1]))
    assert down.number("EFFECTIVE.z") == pytest.approx(up.number("EFFECTIVE.z"), rel=1e-8)
    assert up.number("ITERATIONS.z") <= 32


def test_a_cut_through_pores_blocks_and_one_gap_in_it_does_not():
    labels = pores(64)
    labels[:, 5, 5] = 1
    labels[30] = 0
    assert effective(labels, "0=0,1=1", "--axis", "z")["BLOCKED.z"] == "yes"
    labels[30, 5, 5] = 1
    report = effective(labels, "0=0,1=1", "--axis", "z")
    assert report.number("EFFECTIVE.z") >= 1 / 64**2  # which the straight channel alone gives


def test_a_plane_of_insulator_blocks():
    labels = np.ones((6, 7, 8), np.int16)
    labels[:, :, 3] = 0
    report = effective(labels, "0=0,1=5")
    assert (report["EFFECTIVE.x"], report["BLOCKED.x"], report["BLOCKED.y"]) == ("0", "yes", "no")
    assert report.number("TORTUOSITY.y") == pytest.approx(1, rel=1e-9)


def test_a_random_network_matches_a_direct_solve():
    """Near the percolation threshold, with many islands and dead ends."""
    labels = np.random.default_rng(3).random((24, 30)) < 0.68
    index = np.arange(labels.size).reshape(labels.shape)
    matrix = np.zeros((labels.size, labels.size))
    for a, b in [(index[:, :-1], index[:, 1:]), (index[:-1], index[1:])]:
        for m, n in zip(a.flat, b.flat):
            if labels.flat[m] and labels.flat[n]:
                matrix[np.ix_([m, n], [m, n])] += [[1, -1], [-1, 1]]
    inlet, outlet = index[:, 0][labels[:, 0]], index[:, -1][labels[:, -1]]
    matrix[inlet, inlet] += 2
    matrix[outlet, outlet] += 2
    u = np.linalg.lstsq(matrix, 2.0 * np.isin(index.ravel(), inlet), rcond=1e-12)[0]
    expected = 2 * u[outlet].sum() * 30 / 24
    assert expected > 0.01
    assert effective(labels, "0=0,1=1", "--axis", "x").number("EFFECTIVE.x") == pytest.approx(
        expected, rel=1e-7
    )


@pytest.mark.parametrize(
    "options, words",
    [
        ("0=1", "has label 3"),
        ("0=1,3=-2", "LABEL=VALUE"),
        ("0=1,0=2", "twice"),
        ("0=1,3=1 --axis z", "the image is 2-D"),
    ],
)
def test_bad_input(options, words):
    np.save("labels.npy", [[0, 3], [3, 0]])
    assert words in refusal("effective", "labels.npy", "--conductivity", *options.split())


def test_thresholds_turn_greys_into_labels():
    greys = np.tile([[10.5, 99.9, 100, 140, 200]], (3, 1))
    report = effective(greys, "0=1,1=2,2=4", "--threshold", "100,200")
    assert [report.number(f"FRACTION.{label}") for label in range(3)] == [0.4, 0.4, 0.2]
    assert report.number("EFFECTIVE.x") == pytest.approx(5 / (2 + 1 + 0.25), rel=1e-8)
    assert "give --threshold" in refusal("effective", "labels.npy", "--conductivity", "0=1")
    assert "from 0 to 1" in refusal(
        "effective", "labels.npy", "--conductivity", "0=1,255=2", "--threshold", 128
    )

import pickle

import numpy as np
import pytest
import vicugna
from vicugna import Status

START = ([-1.0, 1.0], [[0.0, 0.0, 0.0]] * 2, [[1.0, 0.0, 1.0], [0.1, 0.0, 0.1]])


def start_in(library):
    return [library.array(np.array(values)) for values in START]


def test_tracks_stop_at_each_kind_of_destination(library):
    def ends(**destination):
        found = vicugna.propagate(*start_in(library), field=(0, 0, 2), **destination)
        assert found.covariance is None
        return [library.to_numpy(array) for array in found[:5]]

    position, momentum, time, path, status = ends(radius=500)
    assert list(status) == [Status.OK, Status.STEP_LIMIT]
    assert position[0, 1] == pytest.approx(74.948, abs=1e-3)
    assert np.linalg.norm(momentum[0]) == pytest.approx(np.sqrt(2))
    assert time[0] == pytest.approx(path[0] / 299.79, rel=0.01)
    np.testing.assert_allclose(ends(z=position[0, 2])[0][0], position[0], atol=1e-3)
    np.testing.assert_allclose(ends(path=path[0])[0][0], position[0], atol=1e-3)


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_a_map_of_a_uniform_field_is_that_field(tmp_path, library, precision):
    rows = [f"{r},{z},0,2" for r in range(0, 101, 20) for z in range(-100, 101, 20)]
    (tmp_path / "map.csv").write_text("\n".join(["r_cm,z_cm,br_tesla,bz_tesla", *rows]))
    field_map = pickle.loads(pickle.dumps(vicugna.FieldMap(tmp_path / "map.csv")))
    covariance = library.array(np.tile(1e-6 * np.eye(8)[np.tril_indices(8)], (2, 1)))
    mapped, uniform = (
        vicugna.propagate(*start_in(library), covariance, field=it, path=300, precision=precision)
        for it in (field_map, (0, 0, 2))
    )
    for found, expected in zip(mapped, uniform, strict=True):
        np.testing.assert_allclose(library.to_numpy(found), library.to_numpy(expected), atol=2e-3)
    assert library.to_numpy(mapped.covariance)[0, 0] > 0.01


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"momentum": [[0.0] * 3] * 2}, "`momentum`"),
        ({"position": [[np.nan] * 3] * 2}, "`position`"),
        ({"covariance": np.zeros((1, 36))}, "`covariance` has 1 rows"),
        ({"field": 2.0}, "`field`"),
        ({"path": None}, "one of `path`"),
        ({"z": 1}, "one of `path`"),
        ({"tolerance": 0}, "`tolerance`"),
    ],
)
def test_a_wrong_argument_of_the_stepper_is_named(changes, message):
    arrays = dict(zip(("charge", "position", "momentum"), START, strict=True))
    with pytest.raises(ValueError, match=message):
        vicugna.propagate(**{**arrays, "field": (0, 0, 2), "path": 1, **changes})


def test_the_telescope_has_its_known_errors(reference_data, library):
    hits = np.genfromtxt(reference_data / "telescope/measurements.csv", delimiter=",", names=True)
    hits = np.sort(hits, order=["track_id", "x"])[: 9 * 200]
    position = np.column_stack([hits["x"], hits["y"], hits["z"]])
    variance = np.column_stack([hits["var_y"], hits["var_z"]])
    fits = vicugna.kalman_fit(*map(library.array, (9 * np.arange(201), position, variance)))
    state, covariance, chi2, ndf, status = map(library.to_numpy, fits)
    assert not status.any()
    assert chi2.sum() / ndf.sum() == pytest.approx(1, abs=0.08)
    sigma_y = np.sqrt(covariance[:, 0]).reshape(200, 9).mean(axis=0)
    np.testing.assert_allclose(sigma_y[[0, 4, 8]], [0.0373, 0.0237, 0.0373], rtol=0.03)
    assert np.all(abs(state[:, 0] - hits["y"]) < 0.25)


def line():
    position = np.array([[x, 0.1 * x, 0.0] for x in range(10, 70, 10)])
    return position, np.full((6, 2), 1e-4)


def test_holes_strips_and_tracks_that_fail(library):
    position, variance = line()
    position[2, 1:] = position[3, 2] = np.nan
    variance[2] = variance[3, 1] = np.inf
    arrays = (np.array([0, 5, 5, 6]), position, variance)
    fits = vicugna.kalman_fit(*map(library.array, arrays), field=(0, 0, 0))
    state, _, chi2, ndf, status = map(library.to_numpy, fits)
    assert list(status) == [Status.OK, Status.TOO_FEW_HITS, Status.TOO_FEW_HITS]
    np.testing.assert_allclose(state[:5, 0], [1, 2, 3, 4, 5], atol=1e-6)
    assert list(ndf) == [3, 0, 0] and np.isnan(chi2[1:]).all() and np.isnan(state[5]).all()


def test_a_wrong_argument_of_the_fitter_is_named():
    position, variance = line()
    for arguments, message in [
        ((position[::-1], variance), "`hit_position` has an x in row 1"),
        ((position * np.nan, variance), "`hit_position` is not finite"),
        ((position, -variance), "`hit_variance`"),
        ((position, variance[1:]), "`hit_variance` has 5 rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            vicugna.kalman_fit([0, 6], *arguments)
    with pytest.raises(ValueError, match="`charge`"):
        vicugna.kalman_fit([0, 6], position, variance, charge=2)

import re
from pathlib import Path

import numpy as np
import pytest
import vicugna


def table(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2, converters=status_or_number)


def status_or_number(text):
    return vicugna.FitStatus[text.upper()] if text.isalpha() else float(text)


def test_the_manual_runs():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    names = {}
    for example in examples:
        exec(example, names)
    assert abs(names["fits"].chi2.mean() / 20 - 1) < 0.05


@pytest.mark.parametrize("fit", [vicugna.p2z, vicugna.p2r])
@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_fits_agree_with_the_reference(reference_data, library, fit, precision):
    cases = sorted(reference_data.glob(f"fit/{fit.__name__}-*"))
    assert cases
    for case in cases:
        seeds, hits, expected = (table(case / f"{n}.csv") for n in ("tracks", "hits", "expected"))
        own_hits = [hits[hits[:, 0] == track] for track in seeds[:, 0]]
        offsets = np.cumsum([0] + [len(own) for own in own_hits])
        hits = np.concatenate(own_hits)
        arrays = (seeds[:, 1], seeds[:, 2:8], seeds[:, 8:], offsets, hits[:, 1:4], hits[:, 4:])
        fits = fit(*map(library.array, arrays), precision=precision)
        state, covariance, chi2, n_hits, status = map(library.to_numpy, fits)

        assert state.itemsize == int(precision[1:]) // 8
        np.testing.assert_array_equal(status, expected[:, 1])
        np.testing.assert_array_equal(n_hits, expected[:, 2])
        np.testing.assert_allclose(chi2, expected[:, 3], rtol=0.02, atol=0.2)
        np.testing.assert_allclose(covariance[:, 9], expected[:, 20], rtol=0.04)
        assert np.all(abs(state[:, 3] - expected[:, 8]) <= 0.1 * np.sqrt(expected[:, 20]) + 2e-6)


def test_tracks_end_at_their_last_hits(tracks, library):
    fits = vicugna.p2z(*map(library.array, tracks.values()), field=0)
    state, covariance, _, n_hits, status = map(library.to_numpy, fits)
    lengths = np.diff(tracks["offsets"])
    np.testing.assert_array_equal(n_hits, lengths)
    assert not status.any()
    last_hits = tracks["hit_position"][tracks["offsets"][1:] - 1]
    np.testing.assert_allclose(state[lengths > 0, :3], last_hits[lengths > 0], atol=1e-9)
    np.testing.assert_array_equal(state[lengths == 0], tracks["state"][lengths == 0])
    np.testing.assert_array_equal(covariance[lengths == 0], tracks["covariance"][lengths == 0])


@pytest.mark.parametrize("name", ["serial", "checked", "auto", "cuda", "hip"])
def test_host_arrays_run_on_any_backend(tracks, name):
    if name != "auto" and f"{name}:0" not in [device.backend for device in vicugna.devices()]:
        pytest.skip(f"there is no {name} device")
    fits = vicugna.p2z(**tracks, backend=name)
    assert isinstance(fits.state, np.ndarray)
    np.testing.assert_allclose(fits.state, vicugna.p2z(**tracks).state, atol=1e-9)


def test_no_tracks_give_no_fits():
    fits = vicugna.p2r([], [], [], [0], [], [])
    assert fits.state.shape == (0, 6) and fits.status.shape == (0,)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("fit", [vicugna.p2z, vicugna.p2r])
def test_every_number_must_be_finite(tracks, fit, value):
    # Track 7 has no hits, and track 8 one.
    for name in ["charge", "state", "covariance", "hit_position", "hit_covariance"]:
        for row, column in np.ndindex(2, tracks[name][0].size):
            spoilt = tracks[name].copy()
            spoilt.reshape(len(spoilt), -1)[7 + row, column] = value
            with pytest.raises(ValueError, match=f"`{name}` .* in row {7 + row}"):
                fit(**{**tracks, name: spoilt})


WRONG = [
    ("charge", lambda charge: 0 * charge, "neither 1 nor -1"),
    ("charge", lambda charge: charge[1:], "69 rows; it needs 70"),
    ("state", lambda state: state[:, :5], r"shape \[70, 5\]; it must be \[n, 6\]"),
    ("state", lambda state: state.reshape(2, 35, 6), "shape"),
    ("state", lambda state: state * np.nan, "not finite"),
    ("hit_covariance", lambda errors: errors[:-1], "rows"),
    ("offsets", lambda offsets: offsets[:-1], "needs 71"),
    ("offsets", lambda offsets: offsets + 1, "reaches 211"),
    ("offsets", lambda offsets: offsets - 1, "negative"),
    ("offsets", lambda offsets: offsets[::-1].copy(), "falls"),
    ("offsets", lambda offsets: offsets.astype(np.uint64) + np.uint64(2**63), "out of range"),
]


@pytest.mark.parametrize(("name", "spoil", "problem"), WRONG)
def test_a_wrong_argument_is_named(tracks, library, name, spoil, problem):
    tracks[name] = spoil(tracks[name])
    with pytest.raises(ValueError, match=f"`{name}`.*{problem}"):
        vicugna.p2z(*map(library.array, tracks.values()))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("field", np.nan),
        ("precision", "f16"),
        ("backend", "abacus"),
        ("backend", "serial:3"),
        ("backend", "cuda:first"),
        ("state", None),
        ("state", "text"),
        ("state", [[1.0], [1.0, 2.0]]),
        ("state", np.ones((70, 6), complex)),
        ("offsets", np.zeros(71)),
        ("charge", np.ma.masked_all(70)),
    ],
)
def test_what_is_no_such_array_or_setting_is_named(tracks, name, value):
    with pytest.raises((TypeError, ValueError), match=f"`{name}`"):
        vicugna.p2z(**{**tracks, name: value})


def test_arrays_must_be_where_the_call_runs(tracks, library):
    if not library.is_gpu:
        pytest.skip("it needs a GPU")
    on_gpu = {name: library.array(array) for name, array in tracks.items()}
    with pytest.raises(ValueError, match="`offsets` is on the host, but `charge` is on cuda:0"):
        vicugna.p2z(**{**on_gpu, "offsets": tracks["offsets"]})
    with pytest.raises(ValueError, match="`charge` is on cuda:0, but `backend`"):
        vicugna.p2z(**on_gpu, backend="rayon")
    fits = vicugna.p2z(**{**on_gpu, "offsets": tracks["offsets"].tolist()})
    assert type(fits.chi2) is type(on_gpu["charge"])


def test_hits_come_from_awkward_and_arrow(tracks):
    awkward = pytest.importorskip("awkward")
    arrow = pytest.importorskip("pyarrow")
    expected = vicugna.p2z(**tracks).chi2[5:20]
    seeds = [tracks[name][5:20] for name in ("charge", "state", "covariance")]
    errors = tracks["hit_covariance"]

    hits = awkward.unflatten(tracks["hit_position"], np.diff(tracks["offsets"]))[5:20].layout
    fits = vicugna.p2z(*seeds, hits.offsets, awkward.Array(hits.content), errors)
    np.testing.assert_array_equal(fits.chi2, expected)

    lists = arrow.ListArray.from_arrays(tracks["offsets"], tracks["hit_position"][:, 0])[5:20]
    fits = vicugna.p2z(*seeds, lists.offsets, tracks["hit_position"], errors)
    np.testing.assert_array_equal(fits.chi2, expected)

import pickle

import numpy as np
import pytest
import vicugna


@pytest.fixture(scope="module")
def finder():
    return vicugna.TrackFinder(pileup=0)


def test_events_together_give_what_each_gives_alone(finder, library):
    events = [finder.event(0), finder.event(1)]
    offsets = np.cumsum([0, len(events[0].sensor), 0, len(events[1].sensor)])
    arrays = [*map(np.concatenate, zip(*events, strict=True)), offsets]
    tracks, _ = finder.reconstruct(*map(library.array, arrays))
    tracks = vicugna.Tracks(*map(library.to_numpy, tracks))

    alone = finder.reconstruct(*events[1], backend="serial").tracks
    assert len(alone.pt) > 40 and tracks.offsets[1] == tracks.offsets[2]
    assert 0.8 < alone.chi2.sum() / alone.ndf.sum() < 1.2
    np.testing.assert_allclose(tracks.pt[tracks.offsets[2] :], alone.pt, rtol=1e-3)
    own_hits = tracks.hit_row[tracks.hit_offsets[tracks.offsets[2]] :]
    np.testing.assert_array_equal(own_hits, alone.hit_row + offsets[2])


def test_a_copy_keeps_the_field_and_the_cuts(finder):
    event = finder.event(0)
    usual = finder.reconstruct(*event).tracks
    other = vicugna.TrackFinder(field=-2, cuts={"selection": {"min_pt": 3}})
    tracks = pickle.loads(pickle.dumps(other)).reconstruct(*event).tracks
    np.testing.assert_array_equal(tracks.q, -usual.q[usual.pt >= 3])
    assert len(tracks.q) > 10


@pytest.mark.parametrize(
    ("name", "value"),
    [("sensor", -1), ("local", np.nan), ("local", 500), ("variance", -1), ("variance", 0)],
)
def test_a_wrong_value_is_named(finder, name, value):
    event = finder.event(0)._asdict()
    event[name][5] = value
    with pytest.raises(ValueError, match=f"`{name}` .* in row 5"):
        finder.reconstruct(**event)


def test_wrong_settings_are_named(tmp_path):
    with pytest.raises(ValueError, match="`field`"):
        vicugna.TrackFinder(field=0)
    with pytest.raises(ValueError, match="`data`"):
        vicugna.TrackFinder(tmp_path)

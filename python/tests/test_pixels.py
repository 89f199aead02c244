import pickle

import numpy as np
import pytest
import vicugna


@pytest.fixture(scope="module")
def tracker():
    return vicugna.PixelTracker(pileup=3)


def test_events_together_give_what_each_gives_alone(tracker, library):
    events = [tracker.event(0), np.zeros((0, 4), np.int32), tracker.event(1)]
    offsets = np.cumsum([0] + [len(event) for event in events])
    pixels = np.concatenate(events)
    tracks, vertices = tracker.reconstruct(library.array(pixels), library.array(offsets))
    assert type(tracks.pt) is type(library.array(offsets))
    tracks = vicugna.PixelTracks(*map(library.to_numpy, tracks))
    vertices = vicugna.Vertices(*map(library.to_numpy, vertices))

    alone = tracker.reconstruct(events[2].astype(np.uint16), backend="serial")
    assert len(alone.tracks.pt) > 20 and tracks.offsets[1] == tracks.offsets[2]
    np.testing.assert_allclose(tracks.pt[tracks.offsets[2] :], alone.tracks.pt, rtol=1e-3)
    np.testing.assert_allclose(vertices.z[vertices.offsets[2] :], alone.vertices.z, atol=1e-4)
    own_hits = tracks.hit_pixel[tracks.hit_offsets[tracks.offsets[2]] :]
    np.testing.assert_array_equal(own_hits, alone.tracks.hit_pixel + offsets[2])


def test_cuts_act_and_a_copy_keeps_them(tracker):
    pixels = tracker.event(0)
    strict = vicugna.PixelTracker(cuts={"selection": {"tip": [0.005, 0.005]}})
    tips = pickle.loads(pickle.dumps(strict)).reconstruct(pixels).tracks.tip
    assert 0 < len(tips) < len(tracker.reconstruct(pixels).tracks.tip)
    assert abs(tips).max() < 0.005


def test_a_trackml_event_has_the_tracks_of_the_program(reference_data):
    tracker = vicugna.PixelTracker(reference_data / "trackml")
    assert len(tracker.reconstruct(tracker.event(0)).tracks.pt) == pytest.approx(3347, abs=5)
    with pytest.raises(ValueError, match="`index`"):
        tracker.event(1)


@pytest.mark.parametrize("pixel", [[1856, 0, 0, 9], [0, -1, 0, 9], [0, 0, 416, 9], [0, 0, 0, 256]])
def test_a_pixel_that_does_not_exist_is_named(tracker, pixel):
    with pytest.raises(ValueError, match="`pixels` .* in row 1"):
        tracker.reconstruct([[0, 0, 0, 9], pixel])


def test_wrong_settings_are_named(tmp_path):
    with pytest.raises(ValueError, match="`cuts`.*zipp"):
        vicugna.PixelTracker(cuts={"selection": {"zipp": 1}})
    with pytest.raises(ValueError, match="`data`"):
        vicugna.PixelTracker(tmp_path)

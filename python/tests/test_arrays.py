"""The exchange of arrays, through the functions of the template."""

import gc
import sys

import my_kernels
import numpy as np
import pytest

MOMENTA = np.array([[3.0, 4.0, 1.0], [5.0, 12.0, 2.0], [8.0, 6.0, 3.0]], np.float32)
PT = [5.0, 13.0, 10.0]


def misaligned(array):
    copy = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    copy[:] = array
    return copy


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


@pytest.mark.parametrize(
    "form",
    [np.ndarray.tolist, np.asfortranarray, misaligned, read_only, np.ma.array, memoryview]
    + [lambda array, ty=ty: array.astype(ty) for ty in ("f2", "f8", "g", ">f4", "i1", "u2", "i8")],
)
def test_any_form_of_the_numbers_gives_the_same(form):
    assert my_kernels.pt(form(MOMENTA)).tolist() == PT


def test_strides_and_offsets(library):
    wide = np.arange(7 * 9, dtype=np.float32).reshape(7, 9)
    views = [
        lambda array: array[::2, 1:7:2],
        lambda array: array[:3].T,
        lambda array: array.reshape(-1)[1:61].reshape(20, 3),
        lambda array: array[:0, :3],
    ]
    if library.name != "torch":
        views.append(lambda array: array[::-1, 5:2:-1])
    for view in views:
        found = library.to_numpy(my_kernels.pt(view(library.array(wide))))
        np.testing.assert_allclose(found, np.hypot(*view(wide).T[:2]), rtol=1e-6)
    assert my_kernels.pt(np.broadcast_to(MOMENTA[0], (2, 3))).tolist() == [5.0, 5.0]


def test_a_negated_view_keeps_its_sign():
    torch = pytest.importorskip("torch")
    negated = torch.tensor([2j]).conj().imag
    y = torch.zeros(1)
    my_kernels.axpy(1, negated, y)
    assert y.tolist() == [-2]
    with pytest.raises(ValueError, match="`y`.*negated"):
        my_kernels.axpy(1, y, negated)


def test_results_stay_in_their_library_and_others_take_them_in_place(library, consumer):
    if library.is_gpu != consumer.is_gpu:
        pytest.skip("they are on two devices")
    momenta = library.array(MOMENTA)
    pt = my_kernels.pt(momenta)
    assert type(pt) is type(momenta) and pt.__dlpack_device__() == momenta.__dlpack_device__()
    taken = consumer.from_dlpack(pt)
    assert consumer.address(taken) == library.address(pt)
    del pt
    gc.collect()
    my_kernels.pt(2 * momenta)
    assert consumer.to_numpy(taken).tolist() == PT


def test_an_array_is_written_in_place(library):
    y = library.array(np.ones(8, np.float32))
    if library.name == "jax":
        with pytest.raises(ValueError, match="`y` is written in place, but JAX"):
            my_kernels.axpy(2, y + 1, y)
        return
    my_kernels.axpy(2, y[1:4], y[5:])
    assert library.to_numpy(y).tolist() == [1] * 5 + [3] * 3
    with pytest.raises(ValueError, match="`y` overlaps `x`"):
        my_kernels.axpy(2, y[1:], y[:-1])


@pytest.mark.parametrize(
    ("y", "problem"),
    [
        (read_only(np.ones(4, np.float32)), "read-only"),
        (np.ones(8, np.float32)[::2], "not contiguous"),
        (np.ones(4), "holds float64, where float32"),
        (np.ones(5, np.float32), "shape"),
        ([1.0] * 4, "is no array"),
    ],
)
def test_what_cannot_be_written_is_named(y, problem):
    with pytest.raises((TypeError, ValueError), match=f"`y`.*{problem}"):
        my_kernels.axpy(2, [1, 2, 3, 4], y)


def test_a_call_waits_for_the_stream_that_makes_its_argument(library):
    if library.delay is None:
        pytest.skip("it needs streams")
    momenta = library.array(0 * MOMENTA)
    final = library.array(MOMENTA)
    momenta += my_kernels.pt(momenta)
    library.delay()
    momenta += final
    assert library.to_numpy(my_kernels.pt(momenta)).tolist() == PT


def test_a_call_waits_for_its_later_arguments_too(library):
    if library.delay is None:
        pytest.skip("it needs streams")
    x = library.array(np.ones(4, np.float32))
    y = x + x
    my_kernels.axpy(1, x, y)
    library.delay()
    y = y + y
    my_kernels.axpy(1, x, y)
    assert library.to_numpy(y).tolist() == [7] * 4


def test_a_result_is_not_reused_while_a_stream_reads_it(library):
    if library.delay is None:
        pytest.skip("it needs streams")
    momenta = library.array(MOMENTA)
    others = library.array(0 * MOMENTA)
    pt = my_kernels.pt(momenta)
    copy = pt + 0
    library.delay()
    copy = pt + 0
    del pt
    with library.stream():
        my_kernels.pt(others)
    assert library.to_numpy(copy).tolist() == PT


def test_a_call_keeps_no_argument():
    momenta = MOMENTA.copy()
    before = sys.getrefcount(momenta)
    for backend in ("serial", "rayon"):
        my_kernels.pt(momenta, backend=backend)
        my_kernels.pt(momenta[:, ::-1], backend=backend)
    assert sys.getrefcount(momenta) == before

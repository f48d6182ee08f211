"""calcOpticalFlowPyrLK as a user of cv2 calls it. tests/tracking/pair_flow_test.cpp has the accuracy."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lktrack
from lktrack import OPTFLOW_LK_GET_MIN_EIGENVALS, OPTFLOW_USE_INITIAL_FLOW
from lktrack import calcOpticalFlowPyrLK as flow


def waves(shift=(0, 0), seed=1):
    """A 160x120 picture with detail from 8 to 120 pixels, which is exact at any shift."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:120, :160]
    total = np.zeros(x.shape)
    for length in np.geomspace(8, 120, 30):
        angle, phase = random.uniform(0, 2 * np.pi, 2)
        along = (x - shift[0]) * np.cos(angle) + (y - shift[1]) * np.sin(angle)
        total += length**0.5 * np.sin(2 * np.pi * along / length + phase)
    return np.clip(128.5 + 1.3 * total, 0, 255).astype(np.uint8)


SHIFT = np.float32([3.4, -2.2])
BEFORE, AFTER = waves(), waves(SHIFT)
POINTS = np.float32([[40, 40], [80.5, 60.25], [110, 75]])


def assert_same(results, expected):
    for result, wanted in zip(results, expected, strict=True):
        assert_array_equal(result, wanted)


@pytest.mark.parametrize("shape", [(3, 2), (3, 1, 2), (1, 3, 2)])
def test_the_results_have_the_shapes_and_types_of_cv2(shape):
    ends, status, err = flow(BEFORE, AFTER, POINTS.reshape(shape), None)
    assert [(a.shape, a.dtype) for a in (ends, status, err)] == [
        (shape, "f4"),
        ((3, 1), "u1"),
        ((3, 1), "f4"),
    ]
    assert all(a.flags.c_contiguous and a.flags.writeable for a in (ends, status, err))
    assert_allclose(ends.reshape(3, 2), POINTS + SHIFT, atol=0.05)
    assert status.all() and (err > 0).all() and (err < 1).all()


def test_no_points_give_three_nones():
    assert flow(BEFORE, AFTER, POINTS[:0], None) == (None, None, None)


def test_arguments_go_by_position_or_by_name():
    values = dict(prevImg=BEFORE, nextImg=AFTER, prevPts=POINTS, nextPts=None, status=None, err=None)
    values |= dict(winSize=[15, np.int64(9)], maxLevel=1, criteria=(3, 5, 0.1), flags=8, minEigThreshold=1e-3)
    assert_same(flow(*values.values()), flow(**values))
    assert_same(flow(BEFORE, AFTER, POINTS, *[None] * 8), flow(BEFORE, AFTER, POINTS, None))


def test_arrays_that_fit_are_filled_and_others_are_left_alone():
    expected = flow(BEFORE, AFTER, POINTS, None)
    given = POINTS.copy(), np.zeros((3, 1), np.uint8), np.zeros((3, 1), np.float32)
    results = flow(BEFORE, AFTER, given[0], *given)
    assert all(result is array for result, array in zip(results, given, strict=True))
    assert_same(results, expected)
    unfit = np.zeros((2, 2), np.float32), np.zeros((3, 1), np.int32), np.broadcast_to(np.float32(0), (3, 1))
    assert_same(flow(BEFORE, AFTER, POINTS, *unfit), expected)
    assert not any(array.any() for array in unfit)


def test_a_far_motion_needs_levels_or_a_guess():
    shift = np.float32([15, 6])

    def misses(guess=None, **options):
        return np.abs(flow(BEFORE, waves(shift), POINTS, guess, **options)[0] - POINTS - shift).max()

    assert misses() < 0.05
    assert misses(POINTS + shift + 1, maxLevel=0) > 3
    assert misses(POINTS + shift + 1, maxLevel=0, flags=OPTFLOW_USE_INITIAL_FLOW) < 0.05


def test_criteria_count_only_if_they_are_chosen():
    def ends(criteria):
        return flow(BEFORE, AFTER, POINTS, None, maxLevel=0, criteria=criteria)[0]

    assert_array_equal(ends((lktrack.TERM_CRITERIA_COUNT, 0, 0)), POINTS)
    assert_array_equal(ends((lktrack.TERM_CRITERIA_EPS, 0, 10)), ends((lktrack.TERM_CRITERIA_COUNT, 1, 0)))
    assert_array_equal(ends((0, 1, 10)), ends((3, 30, 0.01)))
    assert np.abs(ends((1, 1, 0)) - ends((1, 30, 0))).max() > 0.1


def test_the_eigenvalues_are_what_the_threshold_is_compared_with():
    eigenvalues = flow(BEFORE, AFTER, POINTS, None, flags=OPTFLOW_LK_GET_MIN_EIGENVALS)[2]
    threshold = np.sort(eigenvalues[:, 0])[:2].mean()
    status = flow(BEFORE, AFTER, POINTS, None, minEigThreshold=threshold)[1]
    assert_array_equal(status, eigenvalues > threshold)
    assert status.sum() == 2


def test_points_outside_or_without_texture_are_not_found():
    points = np.float32([[40, 40], [-1, 40], [40, 120], [np.nan, 40], [np.inf, 40], [1e30, -1e30], [158, 60]])
    assert flow(BEFORE, AFTER, points, None)[1][:, 0].tolist() == [1, 0, 0, 0, 0, 0, 0]
    guesses = np.float32([[np.nan, 0], [500, 60], [113, 73]])
    assert flow(BEFORE, AFTER, POINTS, guesses, flags=OPTFLOW_USE_INITIAL_FLOW)[1][:, 0].tolist() == [0, 0, 1]
    for bare in np.full_like(BEFORE, 90), BEFORE[[0] * 120], BEFORE[:1, :1]:
        assert not flow(bare, bare, np.float32([[0, 0], [50, 50]]), None, minEigThreshold=0)[1].any()


def test_colours_of_one_brightness_are_followed():
    before, after = (np.dstack([gray, 255 - gray, 0 * gray]) for gray in (BEFORE, AFTER))
    assert_allclose(flow(before, after, POINTS, None)[0], POINTS + SHIFT, atol=0.05)


@pytest.mark.parametrize(
    "cut", [np.s_[5:, 9:-3], np.s_[::-1, ::-1], np.s_[..., ::-1], np.s_[..., 1], np.s_[..., :2]]
)
def test_a_view_gives_the_results_of_its_copy(cut):
    views = [np.dstack([waves(shift, seed) for seed in (1, 2, 3)])[cut] for shift in ((0, 0), SHIFT)]
    results = flow(*views, np.asfortranarray(POINTS), None)
    assert results[1].all()
    assert_same(flow(*(view.copy() for view in views), POINTS, None), results)


def test_a_buffer_may_be_drawn_on_between_calls():
    buffer = BEFORE.copy()
    still = flow(BEFORE, buffer, POINTS, None)[0]
    buffer[20:] = AFTER[20:]
    assert_allclose(flow(BEFORE, buffer, POINTS, None)[0], POINTS + SHIFT, atol=0.05)
    assert_allclose(still, POINTS, atol=1e-3)


def test_threads_get_their_own_results():
    calls = [(BEFORE[: 120 - i % 2], waves((i, 1))[: 120 - i % 2], POINTS, None) for i in range(4)]
    expected = [flow(*call) for call in calls]
    with ThreadPoolExecutor(4) as pool:
        for i, results in enumerate(pool.map(lambda call: flow(*call), calls * 25)):
            assert_same(results, expected[i % 4])


def test_other_threads_run_during_a_call():
    """With so long a switch interval, the other thread runs only when this one gives up the GIL."""
    rows, woken, seen = np.tile(POINTS, (3000, 2)), threading.Event(), []
    pictures = BEFORE[..., None], AFTER[..., None]
    other = threading.Thread(target=lambda: seen.append(woken.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        woken.set()
        for _ in range(200):
            if not seen:  # numpy gives up the GIL too, so only the native call is made.
                lktrack._core.follow_pair(*pictures, rows, (21, 21), 3, 30, 0.01, 0.1, "auto")
        assert seen
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_gets_an_error_and_does_not_hang():
    flow(BEFORE, AFTER, POINTS, None)
    with (
        multiprocessing.get_context("fork").Pool(1) as pool,
        pytest.raises(lktrack.DeviceError, match="spawn"),
    ):
        pool.apply_async(flow, (BEFORE, AFTER, POINTS, None)).get(60)


@pytest.mark.parametrize(
    "wrong, message",
    [
        ({"prevImg": None}, "prevImg must be a uint8 array .* not None"),
        ({"nextImg": AFTER.astype(np.float32)}, "nextImg must be a uint8 array .* not float32"),
        ({"nextImg": AFTER[1:]}, "160x120 and 160x119"),
        ({"prevImg": BEFORE[:0], "nextImg": AFTER[:0]}, "160x0"),
        ({"nextImg": np.dstack([AFTER] * 3)}, "channels, from 1 to 4, not 1 and 3"),
        ({"prevPts": POINTS.astype(np.float64)}, "prevPts must be a float32 array"),
        ({"prevPts": POINTS.T}, r"not float32 of shape \(2, 3\)"),
        ({"flags": OPTFLOW_USE_INITIAL_FLOW}, "nextPts must be a float32 array"),
        ({"flags": OPTFLOW_USE_INITIAL_FLOW, "nextPts": POINTS[:2]}, "each of 3 points, not 2"),
        ({"winSize": 21}, r"winSize must be \(width, height\)"),
        ({"winSize": (21.5, 21)}, "winSize's width must be an integer"),
        ({"winSize": (2, 21)}, "from 3 to 127 pixels, not 2x21"),
        ({"winSize": (21, 128)}, "from 3 to 127 pixels, not 21x128"),
        ({"maxLevel": -1}, "level must be 0 or more"),
        ({"criteria": (3, 0.01, 30)}, "maxCount of criteria must be an integer"),
        ({"criteria": (3, 30, np.nan)}, "not NaN"),
        ({"minEigThreshold": "1e-4"}, "minEigThreshold must be a number"),
        ({"tracker": "fast"}, "auto, gpu, cpu"),
    ],
)
def test_a_wrong_argument_is_named(wrong, message):
    with pytest.raises(lktrack.UsageError, match=message):
        flow(**{"prevImg": BEFORE, "nextImg": AFTER, "prevPts": POINTS, "nextPts": None} | wrong)

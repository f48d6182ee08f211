"""What lktrack-bag makes of sound and damaged recordings, short of tracking them."""

import random
import shutil
import sqlite3
import tracemalloc
from contextlib import closing
from pathlib import Path

import bags
import numpy as np
import pytest
from bags import DELAY, IMAGES, START, STEP, Messages, stamp

import lktrack
from lktrack.bag import pixels
from lktrack.bag.calibration import calibration_of, is_rectified
from lktrack.bag.problems import Notes, Unreadable
from lktrack.bag.recording import Recording

MAKE = Messages()
NOISE = bags.noise(24)
# Each container, with each way to compress it.
KINDS = [
    ("a.bag", None),
    ("a.bag", "bz2"),
    ("a.bag", "lz4"),
    ("a_mcap", None),
    ("a_mcap", "storage"),
    ("a_mcap", "message"),
    ("a_mcap", "file"),
    ("a_db3", None),
    ("a_db3", "message"),
    ("a_db3", "file"),
]
PLAIN = ["a.bag", "a_mcap", "a_db3"]


def noise_bag(name, compression=None):
    return bags.clip(name, NOISE, info={}, compression=compression, chunk=8000)


def true_numbers(frames):
    """Which of NOISE the frames are. Each must have the time and the pixels that were recorded together."""
    numbers = [(frame.time - START) // STEP for frame in frames]
    assert [frame.time for frame in frames] == [stamp(number) for number in numbers]
    assert np.array_equal([frame.pixels for frame in frames], NOISE[numbers])
    return numbers


@pytest.mark.parametrize(("name", "compression"), KINDS)
def test_a_sound_recording_gives_every_frame(name, compression):
    recording = noise_bag(name, compression)
    for path in {recording, bags.storage(recording)}:
        frames, notes = bags.read(path)
        assert true_numbers(frames) == list(range(24))
        assert notes == Notes()


def test_an_mcap_file_need_not_list_its_topics_at_its_end():
    file = bags.storage(noise_bag("a_mcap"))
    data = bytearray(file.read_bytes())
    place = int.from_bytes(data[-28:-20], "little")
    while data[place] != 2:  # From the summary to the footer, channels become private records.
        data[place] = 0x80 if data[place] == 4 else data[place]
        place += 9 + int.from_bytes(data[place + 1 : place + 9], "little")
    data[-12:-8] = bytes(4)  # No checksum.
    file.write_bytes(data)
    frames, notes = bags.read(file)
    assert true_numbers(frames) == list(range(24))
    assert notes == Notes()


def test_the_files_of_a_split_recording_are_read_in_order():
    Path("split").mkdir()
    for part in range(12):
        rows = [(IMAGES, stamp(n), MAKE.raw(NOISE[n], stamp(n))) for n in (2 * part, 2 * part + 1)]
        bags.storage(bags.write(f"{part}_mcap", rows)).rename(f"split/walk_{part}.mcap")
    frames, notes = bags.read("split")
    assert true_numbers(frames) == list(range(24))
    assert notes.errors == ["split has no metadata.yaml, so the recording was cut off"]


@pytest.mark.parametrize("name", PLAIN)
def test_memory_does_not_follow_the_size_of_the_recording(name):
    path = bags.clip(name, [np.zeros((500, 500), np.uint8)] * 120)
    file = bags.storage(path)
    for size in (file.stat().st_size, file.stat().st_size * 9 // 10):
        with file.open("r+b") as opened:
            opened.truncate(size)
        tracemalloc.start()
        with closing(Recording(path, Path(), Notes())) as recording:
            total = sum(len(message.data) for message in recording.messages(list(recording.counts)))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert total > 25e6 and peak < 8e6


# Damage


@pytest.mark.parametrize(("name", "compression"), [kind for kind in KINDS if kind[1] != "file"])
def test_a_cut_off_recording_gives_its_beginning(name, compression):
    recording = noise_bag(name, compression)
    file = bags.storage(recording)
    whole = file.read_bytes()
    last_image = whole.rfind(NOISE[-1, -1, -16:].tobytes()) if compression != "bz2" else len(whole) * 9 // 10
    file.write_bytes(whole[: last_image - 4000])
    frames, notes = bags.read(recording)
    assert 16 <= len(frames) < 24
    assert true_numbers(frames) == list(range(len(frames)))
    assert f"{file} is cut off or damaged" in notes.errors[0]


@pytest.mark.parametrize("name", ["a_mcap", "a_db3"])
def test_a_cut_off_compressed_file_gives_its_beginning(name):
    many = bags.noise(100)
    file = bags.storage(bags.clip(name, many, compression="file"))
    file.write_bytes(file.read_bytes()[:-50_000])
    frames, notes = bags.read(name)
    assert len(frames) > 50
    assert np.array_equal([frame.pixels for frame in frames], many[: len(frames)])
    assert "is cut off or damaged" in notes.errors[0]


@pytest.mark.parametrize(("name", "compression"), [("a.bag", "bz2"), ("a_mcap", "storage")])
def test_a_broken_chunk_costs_only_its_own_frames(name, compression):
    file = bags.storage(noise_bag(name, compression))
    data = bytearray(file.read_bytes())
    magic = b"BZh9" if compression == "bz2" else b"\x28\xb5\x2f\xfd"
    data[data.index(magic, len(data) // 2)] ^= 0xFF
    file.write_bytes(data)
    frames, notes = bags.read(name)
    numbers = true_numbers(frames)
    assert 20 <= len(numbers) < 24 and numbers == sorted(set(numbers)) and numbers[-1] == 23
    assert "in the chunk at byte" in notes.errors[0]


def test_the_journal_of_a_killed_recorder_is_read_and_left_as_it_is():
    file = bags.storage(noise_bag("a_db3"))
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        late = database.execute("SELECT * FROM messages WHERE id > 24").fetchall()
        database.execute("DELETE FROM messages WHERE id > 24")
        database.execute("PRAGMA journal_mode = WAL")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
        shutil.copytree("a_db3", "killed", ignore=shutil.ignore_patterns("*.yaml"))
    before = {path: path.read_bytes() for path in Path("killed").iterdir()}
    frames, notes = bags.read("killed")
    assert true_numbers(frames) == list(range(24))
    assert "left a journal" in notes.errors[1]
    assert {path: path.read_bytes() for path in Path("killed").iterdir()} == before


def test_an_unreadable_image_is_reported_and_the_others_keep_their_times():
    rows = [(IMAGES, stamp(n), MAKE.compressed(NOISE[n], stamp(n))) for n in range(5)]
    rows[2][2].data = rows[2][2].data[:900]
    frames, notes = bags.read(bags.write("a_db3", rows))
    assert true_numbers(frames) == [0, 1, 3, 4]
    assert "has 1 image that cannot be read" in notes.errors[0] and "message 3" in notes.errors[0]


@pytest.mark.parametrize(("name", "compression"), KINDS)
def test_fuzz(name, compression):
    """Damage gives frames or an InputError, and no frame is lost in silence."""
    recording = bags.clip(name, NOISE[:10, :8, :8], info={}, compression=compression, chunk=1000)
    file, chance = bags.storage(recording), random.Random(f"{name} {compression}")
    whole, reported = file.read_bytes(), 0
    for trial in range(60):
        data, place = bytearray(whole), chance.randrange(len(whole))
        if trial % 3 == 0:
            del data[place:]
        elif trial % 3 == 1:
            data[place] ^= 1 << chance.randrange(8)
        else:
            size = min(chance.randrange(1, 200), len(whole) - place)
            data[place : place + size] = chance.choice([bytes(size), b"\xff" * size, chance.randbytes(size)])
        file.write_bytes(data)
        try:
            frames, notes = bags.read(recording)
        except (lktrack.InputError, lktrack.UsageError) as error:  # A broken name can make a second topic.
            assert name in str(error), trial
            reported += 1
            continue
        times = [frame.time for frame in frames]
        assert times == sorted(set(times)), trial
        assert notes.damage or len(frames) == 10, trial
        if trial % 3 == 0:
            assert notes.damage, trial
            assert np.array_equal([frame.pixels for frame in frames], NOISE[: len(frames), :8, :8]), trial
        reported += bool(notes.damage)
    assert reported >= 20


# Pixels

RGB = np.dstack(bags.noise(3, 6, 8))
LUMA = RGB @ [0.299, 0.587, 0.114]
DEEP = RGB.astype(np.uint16) * 256 + 3


@pytest.mark.parametrize(
    ("encoding", "stored", "colour"),
    [
        ("rgb8", RGB, RGB),
        ("bgr8", RGB[..., ::-1], RGB),
        ("8UC3", RGB[..., ::-1], RGB),
        ("rgba8", RGB[..., [0, 1, 2, 0]], RGB),
        ("bgra8", RGB[..., [2, 1, 0, 0]], RGB),
        ("bgr16", DEEP[..., ::-1], DEEP),
        ("mono8", RGB[..., 0], RGB[..., 0]),
        ("mono16", DEEP[..., 0].astype(">u2"), DEEP[..., 0]),
        ("16UC1", DEEP[..., 0], DEEP[..., 0]),
    ],
)
def test_raw_encodings_with_padded_rows(encoding, stored, colour):
    message = MAKE.raw(stored, encoding=encoding, padding=3)
    assert np.array_equal(pixels.decode(message, True), colour)
    gray = colour @ [0.299, 0.587, 0.114] if colour.ndim == 3 else colour
    assert np.abs(pixels.decode(message, False) - gray.astype(float)).max() < 0.51


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_a_bayer_mosaic_of_one_colour_gives_that_colour(pattern):
    levels = {"r": 200, "g": 100, "b": 40}
    mosaic = np.tile(np.array([levels[name] for name in pattern], np.uint8).reshape(2, 2), (3, 4))
    name = f"bayer_{pattern}8"
    for message in MAKE.raw(mosaic, encoding=name), MAKE.compressed(mosaic, text=f"{name}; png compressed "):
        assert (pixels.decode(message, True) == [200, 100, 40]).all()
        assert (pixels.decode(message, False) == 110).all()


@pytest.mark.parametrize(
    ("encoding", "red"), [("yuv422", [90, 81, 240, 81]), ("yuv422_yuy2", [81, 90, 81, 240])]
)
def test_yuv(encoding, red):
    message = MAKE.raw(np.tile(np.array(red, np.uint8), (2, 2)).reshape(2, 4, 2), encoding=encoding)
    assert (pixels.decode(message, False) == 81).all()
    assert np.abs(pixels.decode(message, True) - np.array([255, 0, 0])).max() <= 1


def test_compressed_images():
    assert np.array_equal(pixels.decode(MAKE.compressed(RGB), True), RGB)
    assert np.array_equal(pixels.decode(MAKE.compressed(DEEP[..., 0]), False), DEEP[..., 0])
    jpeg = MAKE.compressed(RGB, kind="jpeg", text="rgb8; jpeg compressed bgr8")
    assert np.abs(pixels.decode(jpeg, False) - LUMA).mean() < 3


def test_images_that_are_refused():
    wide = np.zeros((1, 8193), np.uint8)
    video, short = MAKE.compressed(RGB, text="h264"), MAKE.raw(RGB, encoding="rgba8")
    video.data = video.data[1:]
    for message, cause in [
        (MAKE.raw(wide), "1 to 8192"),
        (MAKE.compressed(wide), "1 to 8192"),
        (MAKE.raw(LUMA.astype(np.float32), encoding="32FC1"), "'32FC1' is not supported"),
        (video, "'h264' is neither JPEG nor PNG"),
        (short, "do not make a 8x6 rgba8 image"),
    ]:
        with pytest.raises(Unreadable, match=cause):
            pixels.decode(message, False)


def test_an_unsupported_topic_is_not_read_to_its_end():
    path = bags.write("a_mcap", [(IMAGES, stamp(n), MAKE.raw(RGB, encoding="nv21")) for n in range(50)])
    with pytest.raises(lktrack.InputError, match="starts with 20 unreadable images.*'nv21'"):
        bags.read(path)


def test_a_change_of_size_is_scaled_with_a_warning():
    frames, notes = bags.read(bags.clip("a_mcap", [NOISE[0], np.full((96, 128), 7, np.uint8)]))
    assert np.array_equal(frames[1].pixels, np.full((48, 64), 7))
    assert "scaled to 64x48" in notes.warnings[0]


# Times


@pytest.mark.parametrize("stamps", [[0] * 4, [START] * 4, [stamp(0), stamp(1), 5, stamp(3)]])
def test_bad_stamps_are_bridged_by_the_recorders_clock(stamps):
    rows = [(IMAGES, stamp(n), MAKE.raw(NOISE[n], time)) for n, time in enumerate(stamps)]
    frames, notes = bags.read(bags.write("a_mcap", rows))
    assert true_numbers(frames) == [0, 1, 2, 3]
    assert "by the recorder's clock" in notes.warnings[0]


def test_choices_of_frames_and_times():
    path = noise_bag("a.bag")
    assert true_numbers(bags.read(path, "3", "5")[0]) == [3, 4, 5]
    assert true_numbers(bags.read(path, "100ms", "0:00.2")[0]) == [3, 4, 5, 6]
    assert bags.read(path, uses_headers=False)[0][2].time == stamp(2) + DELAY
    assert bags.read(path, "4", fps=8)[0][0][:2] == (4, 500_000_000)
    with pytest.raises(lktrack.UsageError, match="choose no frame.*24 images"):
        bags.read(path, "24")


# Calibrations


@pytest.mark.parametrize("is_ros1", [True, False])
def test_raw_images_take_k_and_d_and_rectified_ones_take_p(is_ros1):
    info = Messages(is_ros1).info(300, d=(-0.2, 0.1, 0, 0, 0), rectified=280)
    raw, rectified = calibration_of(info, False), calibration_of(info, True)
    assert (raw.matrix[0], raw.distortion) == (300, (-0.2, 0.1, 0, 0, 0))
    assert (rectified.matrix[0], rectified.distortion) == (280, (0,) * 5)


def test_the_names_of_rectified_topics():
    assert is_rectified("/cam/image_rect_color/compressed") and is_rectified("/left/rectified")
    assert not is_rectified("/direct/image_raw") and not is_rectified("/left/unrectified")


def test_a_region_and_binning_move_the_camera():
    found = calibration_of(MAKE.info(400, (640, 480), roi=(120, 40, 400, 400), bins=2), False)
    assert (found.width, found.height) == (200, 200)
    assert found.matrix == (200, 0, 99.5, 0, 200, 99.5, 0, 0, 1)


def test_calibrations_that_cannot_be_used():
    assert calibration_of(MAKE.info(0), False) is None
    with pytest.raises(Unreadable, match="'double_sphere' is none of"):
        calibration_of(MAKE.info(model="double_sphere"), False)
    with pytest.raises(Unreadable, match="not finite"):
        calibration_of(MAKE.info(np.nan), False)

"""`lktrack stabilize`, judged by FFmpeg's reading of its videos."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, LKTRACK, ffmpeg, files, lktrack, load, numbers, pixels_of, refusal, rows, run

WIDTH, HEIGHT, FRAMES = 256, 144, 30


@pytest.fixture(scope="module")
def shaky(tmp_path_factory):
    """A camera that stays in its place and trembles, with a rolling shutter."""
    folder = tmp_path_factory.mktemp("shaky")
    shape = ("--frames", FRAMES, "--width", WIDTH, "--height", HEIGHT)
    run(BUILD / "tests/render_clip", "static", folder, *shape, "--shake", 1, "--readout", 25, "--crf", 10)
    return folder / "video.mp4"


def probe(path, entries, streams="v"):
    options = ("-select_streams", streams, "-show_entries", entries, "-show_data_hash", "md5", "-of", "json")
    return json.loads(run("ffprobe", "-v", "error", *options, path).stdout)[
        entries.split("=")[0].split(":")[0] + "s"
    ]


def times(path):
    stamps = sorted(float(packet["pts_time"]) for packet in probe(path, "packet=pts_time"))
    return np.array(stamps) - stamps[0]


def unrest(path):
    """How far the frames differ from their mean, in gray levels, apart from the exposure's drift."""
    frames = pixels_of(path, "gray").reshape(FRAMES, -1).astype(float)
    frames *= frames.mean() / frames.mean(axis=1, keepdims=True)
    return np.abs(frames - frames.mean(axis=0)).mean()


def sound(path):
    command = ["ffmpeg", "-v", "error", "-i", path, "-ac", "1", "-ar", "8000", "-f", "f32le", "-"]
    return np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, np.float32)


def with_a_beep(clip, name, *options):
    """The beep starts at 0.5 s."""
    beep = "aevalsrc='0.5*sin(3000*t)*gte(t,0.5)':d=1:s=32000"
    ffmpeg("-i", clip, "-f", "lavfi", "-i", beep, "-c:v", "copy", *options, name)


def test_a_locked_view_stands_still_and_has_no_border(shaky):
    lktrack("stabilize", shaky, "--lock", "--max-crop", "15%", "--transforms", "t.csv", "--summary", "s.json")
    assert unrest("video.steady.mp4") < unrest(shaky) / 5
    table = rows("t.csv")
    assert [row["basis"] for row in table] == ["none"] + ["solve"] * (FRAMES - 1)
    corners = np.array([numbers(row, "x0 y0 x1 y1 x2 y2 x3 y3") for row in table]).reshape(-1, 2)
    clearance = np.r_[corners + 0.5, (WIDTH - 0.5, HEIGHT - 0.5) - corners].min()
    assert 0 < clearance < 1
    crop = load("s.json")["stabilization"]["crop"]
    assert 0.03 < crop <= 0.15 and crop == pytest.approx(max(float(row["crop"]) for row in table), abs=1e-5)

    lktrack("stabilize", shaky, "--lock", "--max-crop", "15%", "--readout", 0, "--out", "jelly.mp4")
    assert unrest("video.steady.mp4") < 0.7 * unrest("jelly.mp4")


@pytest.mark.slow
@pytest.mark.parametrize("rotation", [90, 180])
def test_a_turned_clip_is_steadied_and_stays_turned(shaky, rotation):
    ffmpeg("-i", shaky, "-c", "copy", "-metadata:s:v", f"rotate={rotation}", "turned.mp4")
    lktrack("stabilize", "turned.mp4", "--lock", "--max-crop", "15%", "--out", "steady.mp4")
    assert unrest("steady.mp4") < unrest(shaky) / 5
    entries = "stream=width,height:stream_side_data=displaymatrix"
    assert probe("steady.mp4", entries) == probe("turned.mp4", entries)


def test_depth_colour_shape_and_uneven_times_are_kept(shaky):
    tags = "-color_primaries bt2020 -color_trc arib-std-b67 -colorspace bt2020nc -color_range tv".split()
    filters = "format=yuv420p10,lutyuv=u=402:v=650,setsar=4/3,settb=1/1000,setpts=33*N+11*floor(N/3)"
    timing = ("-vsync", "passthrough", "-enc_time_base", "1/1000", "-frames:v", 10)
    ffmpeg("-i", shaky, "-vf", filters, *timing, *tags, "-c:v", "ffv1", "deep.mkv")
    lktrack("stabilize", "deep.mkv", "--crf", 1, "--out", "steady.mp4")
    entries = "stream=pix_fmt,color_range,color_space,color_transfer,color_primaries,sample_aspect_ratio"
    assert probe("steady.mp4", entries) == probe("deep.mkv", entries)
    assert probe("steady.mp4", "stream=codec_name")[0]["codec_name"] == "vp9"
    assert np.ptp(np.diff(times("deep.mkv"))) > 0.01
    assert times("steady.mp4") == pytest.approx(times("deep.mkv"), abs=1e-5)
    colours = pixels_of("steady.mp4", "yuv420p10le", np.uint16).reshape(-1, 6, WIDTH * HEIGHT // 4)[:, 4:]
    assert colours.mean(axis=(0, 2)) == pytest.approx((402, 650), abs=0.75)  # 8 bits would miss by 2.


def test_sound_is_copied_or_else_encoded_and_stays_with_its_pictures(shaky):
    with_a_beep(shaky, "aac.mp4")
    lktrack("stabilize", "aac.mp4", "--codec", "vp9", "--out", "copied.mp4")
    entries = "packet=pts_time,data_hash"
    assert probe("copied.mp4", entries, "a") == probe("aac.mp4", entries, "a")

    with_a_beep(shaky, "pcm.mov", "-c:a", "pcm_s16le")
    for clip in ("aac.mp4", "pcm.mov"):
        said = lktrack("stabilize", clip, "--start", 9, "--end", 20, "--out", "part.mp4").stderr
        assert ("encoded again as AAC" in said) == (clip == "pcm.mov")
        samples = sound("part.mp4")
        assert np.argmax(np.abs(samples) > 0.2) / 8000 == pytest.approx(0.2, abs=0.003)
        assert len(samples) / 8000 == pytest.approx(0.4, abs=0.07)


@pytest.mark.slow
def test_each_shot_is_steadied_by_itself(shaky):
    other = "[0]split[a][b];[b]hflip,vflip,negate[c];[a][c]concat"
    ffmpeg("-i", shaky, "-filter_complex", other, "-qp", 0, "cut.mp4")
    lktrack("stabilize", "cut.mp4", "--transforms", "both.csv")
    lktrack("stabilize", "cut.mp4", "--end", FRAMES - 1, "--transforms", "first.csv")
    both = rows("both.csv")
    assert [row["shot"] for row in both] == ["0"] * FRAMES + ["1"] * FRAMES
    for row, alone in zip(both, rows("first.csv"), strict=False):
        assert numbers(row, "x0 y0 x2 y2") == pytest.approx(numbers(alone, "x0 y0 x2 y2"), abs=0.3)


def test_a_clip_with_nothing_to_track_comes_out_as_it_is():
    ffmpeg(
        "-f", "lavfi", "-i", "color=0x4080c0:s=96x64,format=rgb24,crop=95:63", "-frames:v", 4, "plain%d.png"
    )
    said = lktrack("stabilize", "plain%d.png", "--out", "steady.mp4").stderr
    assert "3 frames have too few tracks" in said and "cropped by 0.0%" in said
    pixels = pixels_of("steady.mp4").reshape(4, 62, 94, 3).astype(int)
    assert np.abs(pixels - pixels_of("plain1.png")[:3]).max() <= 3


def test_what_cannot_work_is_refused_before_any_file_changes(shaky):
    Path("clip.mp4").write_bytes(shaky.read_bytes())
    os.mkfifo("pipe.mp4")
    for code, cause, arguments in [
        (2, "is also an input", "clip.mp4 --out clip.mp4"),
        (2, "reads its input twice", "-"),
        (2, "reads its input twice", "pipe.mp4"),
        (2, "cannot be written to a pipe", "clip.mp4 --out -"),
        (2, "must end in .mp4", "clip.mp4 --out steady.avi"),
        (2, "from 0% to 50%", "clip.mp4 --max-crop 10"),
        (3, "absent.mp4", "absent.mp4"),
        (4, "create its folder", "clip.mp4 --out absent/steady.mp4"),
    ]:
        assert cause in refusal(code, "stabilize", *arguments.split())


@pytest.mark.slow
def test_a_damaged_clip_gives_the_frames_that_it_has(shaky):
    ffmpeg("-i", shaky, "-c", "copy", "-movflags", "faststart", "whole.mp4")
    whole = Path("whole.mp4").read_bytes()
    Path("short.mp4").write_bytes(whole[: len(whole) * 2 // 3])
    assert "cut short" in lktrack("stabilize", "short.mp4", "--transforms", "t.csv", code=3).stderr
    assert 5 < len(times("short.steady.mp4")) == len(rows("t.csv")) < FRAMES


@pytest.mark.slow
def test_an_interruption_leaves_a_shorter_video_and_the_older_one(shaky):
    ffmpeg("-stream_loop", 9, "-i", shaky, "-c", "copy", "long.mp4")
    Path("steady.mp4").write_text("older")
    command = [LKTRACK, "stabilize", "long.mp4", "--max-features", "30", "--out", "steady.mp4", "--crf", "1"]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not any(path.stat().st_size for path in Path().glob(".lktrack-*")):
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert sorted(files()) == ["long.mp4", "steady.mp4", "steady.partial.mp4"]
    assert Path("steady.mp4").read_text() == "older"
    assert 0 < len(times("steady.partial.mp4")) < 10 * FRAMES


@pytest.mark.slow
def test_a_batch_gives_the_same_video_and_does_not_take_it_for_a_clip(shaky):
    Path("clip.mp4").write_bytes(shaky.read_bytes())
    batch = ("batch", ".", "--command", "stabilize", "--out-dir", ".", "--end", 9, "--skip-existing")
    assert json.loads(lktrack(*batch).stdout)["crop"] > 0
    assert json.loads(lktrack(*batch).stdout)["status"] == "skipped"
    lktrack("stabilize", "clip.mp4", "--end", 9, "--out", "alone.mp4")
    assert Path("alone.mp4").read_bytes() == Path("clip.steady.mp4").read_bytes()

from pathlib import Path

import numpy as np
from program import BUILD, ROOT, ffmpeg, run


def test_the_deb_holds_a_working_program_manual_and_library():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "packages")
    (package,) = Path("packages").glob("lktrack_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert "libavcodec" in depends and "opencl-icd" in depends
    run("dpkg-deb", "--extract", package, "root")
    prefix = Path("root/usr").absolute()
    docs = prefix / "share/doc/lktrack"
    assert (prefix / "share/man/man1/lktrack.1").exists()
    assert (prefix / "share/bash-completion/completions/lktrack").exists()
    assert "License: Apache-2.0" in (docs / "copyright").read_text()
    assert (docs / "LICENSE").read_bytes() == Path("/usr/share/common-licenses/Apache-2.0").read_bytes()
    assert "Lesser" in (docs / "NOTICE").read_text()
    assert "MPL" in (docs / "licences/libeigen3-dev").read_text()
    assert not [file for file in prefix.rglob("*.cmake") if str(ROOT) in file.read_text()]

    video = docs / "sample_videos/walk/video.mp4"
    run(
        prefix / "bin/lktrack", video, "--end", 29, "--fps", 30, "--trajectory", "path.tum", "--min-solved", 1
    )

    run("cmake", "-S", docs / "example", "-B", "example", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "example")
    ffmpeg("-i", video, "-frames:v", 30, "-f", "rawvideo", "-pix_fmt", "gray", "frames.raw")
    with open("frames.raw") as frames:
        positions = np.loadtxt(run("example/example", 640, 360, stdin=frames).stdout.splitlines())[:, 1:]
    from_program = np.loadtxt("path.tum")[:, 1:4]
    shapes = [path / np.linalg.norm(path[-1]) for path in (positions, from_program)]
    assert np.abs(shapes[0] - shapes[1]).max() < 0.05

"""Which CUDA toolkit a build takes, and what may be linked into a program that is given to others."""

import os
import shutil
from pathlib import Path

import pytest
from program import ROOT, run

CHECK = ROOT / "scripts/check-licences.sh"
NVCC = shutil.which("nvcc", path=f"{os.environ['PATH']}:/usr/local/cuda/bin")


def configure_with_nvcc(release):
    """What CMake says and decides about an nvcc that gives `release` as its version."""
    nvcc = Path("nvcc").absolute()
    nvcc.write_text(
        f'#!/bin/sh\n[ "$1" != --version ] || exec echo "Cuda compilation tools, release {release}, V0"\n'
        f'exec {NVCC} "$@"\n'
    )
    nvcc.chmod(0o755)
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(probe NONE)\nset(LKTRACK_CUDA ON)\n"
        f'include("{ROOT}/scripts/cmake/Cuda.cmake")\n'
        'message(STATUS "CUDA is ${LKTRACK_CUDA} for <${CMAKE_CUDA_ARCHITECTURES}>")\n'
    )
    return run("cmake", "-B", "build", f"-DCMAKE_CUDA_COMPILER={nvcc}").stdout


def test_an_old_nvcc_is_passed_over_and_forgotten():
    said = configure_with_nvcc("11.8")
    assert "nvcc is CUDA 11.8, which is too old" in said and "CUDA is OFF" in said
    assert "CMAKE_CUDA_COMPILER" not in Path("build/CMakeCache.txt").read_text()


@pytest.mark.skipif(not NVCC, reason="there is no nvcc")
def test_an_nvcc_before_blackwell_is_never_asked_for_it(monkeypatch):
    monkeypatch.delenv("CUDAARCHS", raising=False)
    assert "CUDA is ON for <75-real;80-real;86-real;90>" in configure_with_nvcc("12.0")
    assert not [log for log in Path("build").rglob("CMake*.log") if "compute_120" in log.read_text()]


def link(library, text, *options):
    """Links a stripped program with a library that holds `text`, in a folder with an awkward name."""
    folder = Path("my libs (1)").absolute()
    folder.mkdir()
    Path("part.c").write_text(f'const char text[] = "{text}";\nint part(void) {{ return 0; }}\n')
    Path("main.c").write_text("int part(void);\nint main(void) { return part(); }\n")
    run("cc", "-c", "-fPIC", "part.c")
    if library.endswith(".a"):
        run("ar", "rc", folder / library, "part.o")
    else:
        run("cc", "-shared", "part.o", "-o", folder / library, f"-Wl,-soname,{library}")
    run("cc", "-s", "-fPIC", "main.c", folder / library, "-o", "linked", "-Wl,-Map=linked.map", *options)


@pytest.mark.parametrize("options", [[], ["-shared"]])
def test_lgpl_ffmpeg_may_be_linked_into_a_program_or_a_module(options):
    link("libavcodec.a", "libavcodec license: LGPL version 2.1 or later", *options)
    run(CHECK, "linked")
    Path("linked.map").unlink()
    assert "has no map" in run(CHECK, "linked", code=1).stderr


@pytest.mark.parametrize(
    "library, text, cause",
    [
        ("libavcodec.a", "libavcodec license: GPL version 2 or later", "GPL version 2 or later"),
        ("libavutil.a", "libavutil license: nonfree and unredistributable", "nonfree"),
        ("libswscale.a", "", "states no licence"),
        ("libx264.a", "", "libx264.a, whose licence is not known"),
        ("libavcodec.so.59", "", "loads libavcodec.so.59"),
    ],
)
def test_gpl_and_unknown_libraries_are_refused(library, text, cause):
    link(library, text)
    assert cause in run(CHECK, "linked", code=1).stderr

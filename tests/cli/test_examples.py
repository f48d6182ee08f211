from pathlib import Path

import numpy as np
from program import BUILD, ROOT, WALK, lktrack, run


def test_the_api_page_shows_the_example_that_is_built():
    example = (ROOT / "lib/api/example/track_file.cpp").read_text()
    assert example[example.index("#include") :] in (ROOT / "docs/api.md").read_text()


def test_the_library_gives_the_results_of_the_program():
    printed = run(BUILD / "lib/api/lktrack_track_file", WALK, "library.ply").stdout
    lktrack(WALK, "--max-features", 500, "--trajectory", "path.tum", "--export", "ply=program.ply")
    assert Path("library.ply").read_bytes() == Path("program.ply").read_bytes()
    assert np.allclose(np.loadtxt(printed.splitlines())[:, 1:], np.loadtxt("path.tum")[:, 1:4], atol=1e-6)

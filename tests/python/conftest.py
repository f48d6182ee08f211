"""Makes the package of the build folder importable, here and in the programs that the tests start."""

import os
import sys
from pathlib import Path

BUILD = Path(os.environ.get("LKTRACK_BUILD", Path(__file__).resolve().parents[2] / "build"))
sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = str(BUILD / "python")
os.environ["MPLBACKEND"] = "agg"

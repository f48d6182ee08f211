"""Names for the types that several modules share."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

FileName: TypeAlias = str | os.PathLike[str]
Rows: TypeAlias = NDArray[np.void]
Table: TypeAlias = FileName | ArrayLike | Mapping[str, ArrayLike]
Exports: TypeAlias = str | Iterable[str] | Mapping[str, FileName]
Settings: TypeAlias = list[tuple[bytes, bytes]]
# Gets the activity, the frames done, and their total, which is 0 if it is unknown.
Progress: TypeAlias = Callable[[str, int, int], Any]

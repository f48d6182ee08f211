"""Judging the solve of a shot, and the stress benchmark's tables."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from stress_shots import CONDITIONS, PRESET_WEIGHTS, Shot


@dataclass
class Result:
    shot: Shot
    verdict: str  # The summary's, or `error` if lktrack stopped with one.
    reasons: list[str] = field(default_factory=list)
    motion: str = "none"
    posed: float = 0
    ate_percent: float = math.nan
    orientation_deg: float = math.nan

    @property
    def accurate(self) -> bool:
        # A path of no length has no 1%, and aligning shrinks any invented travel to nothing.
        position_holds = self.ate_percent <= 1 if self.shot.travels else self.motion != "free"
        return self.posed >= 0.95 and position_holds and self.orientation_deg <= 1

    @property
    def flagged(self) -> bool:
        return self.verdict in ("doubtful", "failed")

    @property
    def silently_wrong(self) -> bool:
        return self.verdict == "good" and not self.accurate

    @property
    def right(self) -> bool:
        return self.accurate or (self.flagged and self.shot.may_be_flagged)

    def __str__(self) -> str:
        outcome = "right" if self.right else "SILENT" if self.silently_wrong else "wrong"
        position = "-" if math.isnan(self.ate_percent) else f"{self.ate_percent:.3f}%"
        return (
            f"{self.shot.seed:4} {outcome:6} {self.verdict:8} {self.motion:8} posed {self.posed:4.0%} "
            f"ATE {position:>7} {self.orientation_deg:7.3f} deg  {' '.join(self.shot.labels())}"
            + (f"  [{', '.join(self.reasons)}]" if self.reasons else "")
        )


COLUMNS: dict[str, Callable[[Result], bool]] = {
    "Shots": lambda result: True,
    "Right": lambda result: result.right,
    "Accurate": lambda result: result.accurate,
    "Flagged": lambda result: result.flagged,
    "Silently wrong": lambda result: result.silently_wrong,
    "Accurate but flagged": lambda result: result.accurate and result.flagged,
}


def table(results: list[Result]) -> str:
    """In Markdown. A shot counts in the row of its preset and in that of each of its conditions."""
    rows = [["Condition".ljust(15), *COLUMNS], ["-" * 15, *("-" * len(name) for name in COLUMNS)]]
    for label in (*PRESET_WEIGHTS, "plain", *CONDITIONS, "blur", "rolling_shutter", "shake"):
        if chosen := [result for result in results if label in result.shot.labels()]:
            counts = (str(sum(map(holds, chosen))).rjust(len(name)) for name, holds in COLUMNS.items())
            rows.append([label.ljust(15), *counts])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def totals(results: list[Result]) -> str:
    def share(name: str, among: list[Result]) -> str:
        count = sum(map(COLUMNS[name], among))
        return f"{name}: {count} of {len(among)}" + (f" ({count / len(among):.1%})" if among else "")

    lines = [share(name, results) for name in ("Right", "Accurate", "Silently wrong")]
    lines.append(share("Accurate but flagged", [result for result in results if result.accurate]))
    if errors := sum(result.verdict == "error" for result in results):
        lines.append(f"lktrack stopped with an error on {errors}")
    return "\n".join(lines)

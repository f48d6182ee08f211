"""The shots of the stress benchmark. A seed decides all of a shot."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

WIDTH, HEIGHT = 480, 270
PRESET_WEIGHTS = {"walk": 40, "forward": 32, "pan": 12, "static": 8, "turntable": 8}
TRAVELLING = ("walk", "forward")
MOVING = (*TRAVELLING, "pan")
IN_A_ROOM = (*MOVING, "static")
ANY = (*IN_A_ROOM, "turntable")

Flags = dict[str, float | None]
"""Options of render_clip, with None for one that takes no value."""


@dataclass(frozen=True)
class Condition:
    family: str  # A shot has at most one condition of each family.
    presets: tuple[str, ...]
    flags: Callable[[random.Random], Flags]
    may_be_flagged: bool = False  # No camera model fits it, so a verdict that says so is right too.


# A still camera shows nothing of its lens, and one axis of rotation too little, so those get few lens faults.
CONDITIONS = {
    "bonnet": Condition("fixed", IN_A_ROOM, lambda r: {"bonnet": r.uniform(0.12, 0.3)}),
    "dim_bonnet": Condition(
        "fixed", IN_A_ROOM, lambda r: {"bonnet": r.uniform(0.12, 0.3), "dim-bonnet": None}
    ),
    "text": Condition("fixed", ANY, lambda r: {"text": None}),
    "crowd": Condition("moving", IN_A_ROOM, lambda r: {"crowd": r.randint(6, 14)}),
    "water": Condition("moving", IN_A_ROOM, lambda r: {"water": None}),
    "foliage": Condition("moving", IN_A_ROOM, lambda r: {"foliage": None}),
    "vehicle": Condition("moving", IN_A_ROOM, lambda r: {"vehicle": None}),
    "zoom": Condition("lens", IN_A_ROOM, lambda r: {"zoom": r.uniform(1.2, 1.8) ** r.choice((1, -0.5))}),
    "squeeze": Condition("lens", TRAVELLING, lambda r: {"squeeze": r.choice((1.33, 1.5, 2))}),
    "stabilised": Condition("lens", MOVING, lambda r: {"stabilise": r.uniform(1.5, 4)}, may_be_flagged=True),
    "stretched": Condition("lens", MOVING, lambda r: {"stretch": r.uniform(0.15, 0.25)}, may_be_flagged=True),
    "dim": Condition(
        "light", ANY, lambda r: {"brightness": r.uniform(0.06, 0.15), "noise": r.uniform(0.5, 1)}
    ),
    "thermal": Condition("light", ANY, lambda r: {"thermal": None}),
}


@dataclass
class Shot:
    seed: int
    preset: str
    flags: Flags
    conditions: list[str] = field(default_factory=list)  # Keys of CONDITIONS.

    @property
    def travels(self) -> bool:
        return self.preset in (*TRAVELLING, "turntable")

    @property
    def may_be_flagged(self) -> bool:
        return any(CONDITIONS[name].may_be_flagged for name in self.conditions)

    def labels(self) -> list[str]:
        """The rows of the table that it counts in."""
        usual = {"blur": "shutter", "rolling_shutter": "readout", "shake": "shake"}
        labels = [self.preset, *(self.conditions or ["plain"])]
        return labels + [label for label, flag in usual.items() if flag in self.flags]

    def render_options(self) -> list[str]:
        words = (
            f"--{flag}" if value is None else f"--{flag}={value:.3g}" for flag, value in self.flags.items()
        )
        return [f"--seed={self.seed}", f"--width={WIDTH}", f"--height={HEIGHT}", "--y4m", *words]


def draw_shot(seed: int) -> Shot:
    draw = random.Random(seed)
    preset = draw.choices(list(PRESET_WEIGHTS), list(PRESET_WEIGHTS.values()))[0]
    flags: Flags = {"frames": draw.randint(90, 120), "fov": draw.uniform(55, 80), "noise": draw.uniform(1, 5)}
    if draw.random() < 0.3:
        flags["shutter"] = draw.uniform(4, 16)
    if draw.random() < 0.3:
        flags["readout"] = draw.uniform(8, 30)
    if preset in MOVING and draw.random() < 0.4:
        flags["shake"] = draw.uniform(0.1, 0.6)

    shot = Shot(seed, preset, flags)
    # A turntable is a hard condition already.
    for _ in range(draw.choices((0, 1, 2), (15, 55, 30))[0] - (preset == "turntable")):
        taken = {CONDITIONS[name].family for name in shot.conditions}
        name = draw.choice(
            [name for name, each in CONDITIONS.items() if preset in each.presets and each.family not in taken]
        )
        shot.conditions.append(name)
        shot.flags |= CONDITIONS[name].flags(draw)
    return shot

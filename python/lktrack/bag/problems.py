"""What goes wrong in a job, and the exit code that it earns."""

from dataclasses import dataclass, field

BUG, USAGE, INPUT, OUTPUT, DEVICE = 1, 2, 3, 4, 5


class BagError(Exception):
    """Ends the job."""

    def __init__(self, exit_code: int, message: str) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class Unreadable(Exception):
    """A record or an image cannot be read, though others may be."""


@dataclass
class Notes:
    """What the job goes on after. Any damage makes the exit code 3."""

    warnings: list[str] = field(default_factory=list)
    damage: dict[str, str] = field(default_factory=dict)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def damaged(self, name: object, cause: str) -> None:
        """Keeps the first cause for each file, because later ones mostly follow from it."""
        self.damage.setdefault(str(name), cause)

    @property
    def errors(self) -> list[str]:
        return [f"{name} {cause}" for name, cause in self.damage.items()]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def cause_of(error: BaseException) -> str:
    """A library's complaint, short enough to go inside a sentence."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return text.strip().partition("\n")[0].rstrip(".")[:200] or "a malformed record"

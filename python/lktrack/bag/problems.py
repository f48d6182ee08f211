"""The faults that a job goes on after."""

from dataclasses import dataclass, field


class Unreadable(Exception):
    """A record or an image cannot be read, though others may be."""


@dataclass
class Notes:
    """Any damage makes the exit code 3."""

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

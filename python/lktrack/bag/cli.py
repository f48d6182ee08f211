"""The entry point of `lktrack-bag`."""

import sys
from collections.abc import Sequence

from ..errors import DeviceError, Error, InputError
from .arguments import parse_arguments
from .console import QUIET, VERBOSE, Console, closing_line, stage_line
from .interruption import Interrupted, catching_signals
from .job import Job, Outcome
from .outputs import partial_files
from .problems import cause_of
from .topics import TopicNeeded


def main(words: Sequence[str] | None = None) -> int:
    """Returns the exit code."""
    console = Console()
    try:
        request = parse_arguments(sys.argv[1:] if words is None else words)
    except Error as error:
        console.error(str(error))
        return error.exit_code
    console.level = request.verbosity
    choices: list[str] = []
    with catching_signals():
        job = Job(request, console)
        older = partial_files(request)
        try:
            outcome = job.run()
        except Interrupted as interruption:
            saved = [path for path, time in partial_files(request).items() if older.get(path) != time]
            outcome = Outcome(interruption.exit_code, [], ["interrupted"], saved, None)
        except Error as error:
            outcome = _failure(job, error.exit_code, str(error))
            choices = error.choices if isinstance(error, TopicNeeded) else []
        except MemoryError:
            outcome = _failure(job, DeviceError.exit_code, f"memory ran out while reading {request.bag}")
        except OSError as error:
            message = f"cannot use {error.filename or request.bag}: {cause_of(error)}"
            outcome = _failure(job, InputError.exit_code, message)
    _show(outcome, console)
    for choice in choices:
        console.say(f"  {choice}", QUIET)
    return outcome.exit_code


def _failure(job: Job, exit_code: int, message: str) -> Outcome:
    """Damage is told too, since it may be why a topic or a frame is missing."""
    return Outcome(exit_code, [], [*job.notes.errors, job.reworded(message)], [], None)


def _show(outcome: Outcome, console: Console) -> None:
    if outcome.summary:
        for warning in outcome.warnings:
            console.warning(warning)
        console.say(stage_line(outcome.summary), VERBOSE)
    if files := [str(file) for file in outcome.files if str(file) != "-"]:
        console.say(f"wrote {', '.join(files)}")
    if outcome.summary:
        console.say(closing_line(outcome.summary))
    for error in outcome.errors:
        console.error(error)


if __name__ == "__main__":
    sys.exit(main())

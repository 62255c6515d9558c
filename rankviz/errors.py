"""Errors that a user can act on, and how to word them."""

import functools
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, get_args

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class RankvizError(Exception):
    """Something is wrong with the input. The message says what, and what to do."""


class Repaired(RankvizError):
    """Something that can be computed again was damaged, and is gone. The work can simply be started again."""


def again_after_repair(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @functools.wraps(work)
    def tried_twice(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with suppress(Repaired):
            return work(*arguments, **keywords)
        return work(*arguments, **keywords)

    return tried_twice


# What is reported in one line, without a traceback: bad input, and a disk that is full or gone.
EXPECTED = (RankvizError, OSError, sqlite3.OperationalError)


def explain(error: BaseException) -> str:
    if isinstance(error, sqlite3.OperationalError):
        advice = "Check the free disk space"
        if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_CANTOPEN:
            advice = "Too many files may be open, or its folder is gone or read-only"
        return f"rankviz could not use its store ({error}). {advice}; finished work is kept."
    if isinstance(error, OSError) and error.strerror:
        return printable(f"{error.strerror}: {error.filename}" if error.filename else error.strerror)
    if isinstance(error, EXPECTED):
        return printable(str(error))
    return printable(f"{type(error).__name__}: {error}")


def printable(text: str) -> str:
    """One line that any terminal, page or JSON file can hold, whatever bytes a file name had."""
    return text if text.isprintable() else "".join(c if c.isprintable() else _stand_in(c) for c in text)


def _stand_in(character: str) -> str:
    if character.isspace():
        return " "
    return character if character in "\u200c\u200d" else "\ufffd"  # joiners belong to scripts and emoji


def some_of(names: Sequence[str], limit: int = 5) -> str:
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def check_choice(name: str, given: object, literal: Any) -> None:
    """For an argument of a `Literal` type, which may also be None."""
    if given is not None and given not in (choices := get_args(literal)):
        raise RankvizError(f"{name} cannot be “{given}”. Choose from: {', '.join(choices)}.")

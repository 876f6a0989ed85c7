"""What a check says."""

import re
from typing import Literal, NamedTuple

from backend.errors import SurelabelError

SERVE = "Start `surelabel serve` with this environment. If it is running, its log says what is wrong."


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "skip", "FAIL"]
    check: str
    text: str
    fix: str = ""


def passed(check: str, text: str) -> Finding:
    return Finding("ok", check, text)


def noted(check: str, text: str) -> Finding:
    return Finding("note", check, text)


def skipped(check: str, needs: str) -> Finding:
    return Finding("skip", check, f"Needs {needs}.")


def failed(check: str, text: str, fix: str) -> Finding:
    return Finding("FAIL", check, text, fix)


def failed_with(check: str, error: SurelabelError | str, fix: str = "Read the log of `surelabel serve`.") -> Finding:
    """An error ends with its remedy. `fix` is for one that is a single sentence."""
    parts = re.fullmatch(r"(.*\.)\s+([A-Z].*)", str(error), re.S)
    return failed(check, parts[1], parts[2]) if parts else failed(check, str(error), fix)

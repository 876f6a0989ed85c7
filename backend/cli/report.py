"""Word the state of a job for its lead. Plain dicts in, plain lines out, so that stored JSON can be reported too."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

lazy from strategies.job import Status
lazy from strategies.questionnaire import Questionnaire

_STATUSES = ("certain", "agreed", "gold", "model", "review", "open")
_AT_EACH_END = 6  # annotators shown of a long list


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def status_line(counts: Mapping[str, int]) -> str:
    """`counts` has the number of tasks for each status, by its name."""
    by_name = {status.lower(): count for status, count in counts.items()}
    parts = ", ".join(f"{by_name[status]:,} {status}" for status in _STATUSES if by_name.get(status))
    return f"{counted(sum(counts.values()), 'task')}: {parts}" if parts else "No tasks"


def accuracy_lines(accuracy: Mapping[str, Any], target: float) -> list[str]:
    checks, goal = accuracy["checks"], f"{100 * target:g}%"
    if accuracy["verified"]:
        lines = [
            f"Accuracy: {accuracy['estimate']:.1%} (95% interval {accuracy['low']:.1%} to {accuracy['high']:.1%}), "
            f"from {counted(checks, 'spot check')}; the target is {goal}."
        ]
        if accuracy["unverified_tasks"]:
            lines.append(f"That leaves out {counted(accuracy['unverified_tasks'], 'task')} that no spot check covers.")
    else:
        lines = ["Accuracy: unverified, as annotators can agree and still be wrong."]
        if needed := accuracy["checks_needed"]:
            lines[0] += f" About {counted(needed, 'more spot check' if checks else 'spot check')} would verify it."
    if accuracy["reachable"] is not None:
        lines.append(
            f"The spot checks suggest that this team cannot reach the target of {goal}; "
            f"it can reach about {accuracy['reachable']:.0%}. "
            "Lower --target, add stronger annotators, or have a reviewer settle the tasks in review."
        )
    return lines


def verdict_lines(plan: Questionnaire, questions: Sequence[str]) -> list[str]:
    lines = [status_line({Status(status).name: count for status, count in Counter(plan.status.tolist()).items()})]
    for name, planner in zip(questions, plan.questions, strict=True):
        accuracy = accuracy_lines(asdict(planner.verification.accuracy), planner.policy.target)
        lines += [f"{name}: {line}" for line in accuracy] if len(questions) > 1 else accuracy
    return lines


def amount(money: float) -> str:
    return f"{money:,.2f}".removesuffix(".00") if money >= 1 else f"{money:.3g}"


def spend_line(spent: float, budget: float | None) -> str:
    return f"Spent {amount(spent)}" + ("." if budget is None else f" of a budget of {amount(budget)}.")


def skill(report: Mapping[str, Any]) -> str:
    return f"{report['accuracy']:.0%} ({report['accuracy_low']:.0%} to {report['accuracy_high']:.0%})"


def annotator_lines(names: Sequence[str], reports: Sequence[Mapping[str, Any]], has_confidence: bool) -> list[str]:
    """A table of those who answered, best first. Of a large crowd, only the best and the worst."""
    ranked = [(name, report) for name, report in zip(names, reports, strict=True) if report["answers"]]
    ranked.sort(key=lambda entry: -entry[1]["accuracy"])
    hidden = max(len(ranked) - 2 * _AT_EACH_END, 0)
    del ranked[_AT_EACH_END : _AT_EACH_END + hidden]
    rows = [("Annotator", "Answers", "Estimated accuracy", "Confidence" * has_confidence)]
    for name, report in ranked:
        remarks = [report["confidence_reading"]] * has_confidence + [f"stopped: {report['reason']}"] * report["stopped"]
        rows.append((printable(name), f"{report['answers']:,}", skill(report), "; ".join(remarks)))
    width = max(len(row[0]) for row in rows)
    lines = [f"{name:{width}}  {count:>7}  {accuracy:19}  {rest}".rstrip() for name, count, accuracy, rest in rows]
    if hidden:
        lines.insert(1 + _AT_EACH_END, f"... {hidden:,} more")
    return lines if ranked else []


def show(lines: Iterable[str]) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def say(*lines: str) -> None:
    """On standard error, as standard output may carry the labels."""
    print(*map(printable, lines), sep="\n", file=sys.stderr)


def printable(text: str) -> str:
    """Users' text without the characters that steer a terminal."""
    return "".join(" " if char < " " or "\x7f" <= char <= "\x9f" else char for char in text)

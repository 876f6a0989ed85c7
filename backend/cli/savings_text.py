"""Word what a replay would have saved, for the terminal and for the report alike."""

from dataclasses import dataclass

from backend.cli.report import amount, counted, spend_line
from strategies.hindsight import FEWEST_GOLD, Comparison, Outcome
from strategies.job import Status
from strategies.replay import Replay

_UNEVEN = 1.5  # times someone's share of the file


@dataclass(frozen=True)
class Savings:
    comparison: Comparison
    run: Replay
    priced: bool
    budget: float | None

    @property
    def obstacle(self) -> str | None:
        """Why the file cannot show a saving, if it cannot."""
        most = self.comparison.held.max()
        if most == 1:
            return "It has one answer a task, so there is no overlap to save. Replay a project with three or more."
        if most == 2 and not self.comparison.by_gold:
            return (
                "With at most two answers a task, it cannot tell who is right where people disagree. "
                f"Give --gold with the true labels of {FEWEST_GOLD} or more random tasks."
            )
        if not self.comparison.overlaps[-1].money:
            return "Every price is 0, so there is no money to save. Replay it without prices, to count answers."
        return None

    @property
    def measure(self) -> str:
        return "accuracy" if self.comparison.by_gold else "agreement"

    @property
    def headline(self) -> str:
        found = self.comparison
        if self.obstacle:
            return "This file cannot show a saving"
        if self._below_one_answer:
            return "No like-for-like saving"
        if round(100 * (saved := self._saved(found.equal.money))) <= 0:
            return "No saving shown"
        if self._saved(found.equal_money[0]) <= 0:
            return "No clear saving"
        return f"{saved:.0%} {'less money' if self.priced else 'fewer answers'}"

    @property
    def verdict(self) -> str:
        found = self.comparison
        if self.obstacle:
            return self.obstacle
        if self._below_one_answer:
            least = self.cost(found.overlaps[0])
            return f"The replay's {self.measure} is below that of one answer on every task, which takes {least}."
        if found.equal.accuracy < found.replay.accuracy:
            reach = f"does not reach its {self.measure}, and comes closest with {self.cost(found.equal)}"
        else:
            reach = f"needs {self.cost(found.equal)} to reach its {self.measure}"
        verdict = f"Surelabel asked for {self.cost(found.replay)}. Fixed overlap {reach}."
        low, high = map(self._saved, found.equal_money)
        if high > 0:
            verdict += f" The saving's 95% interval is {f'{low:.0%}' if low > 0 else 'none'} to {high:.0%}."
        if low <= 0 and not found.by_gold:
            verdict += " Where the majority is often wrong, only --gold can show a saving."
        return verdict

    @property
    def reference(self) -> str:
        found = self.comparison
        if found.by_gold:
            return (
                f"Accuracy is measured on the {counted(found.measured, 'task')} in --gold, by the label that the "
                "answers gave before gold overruled it. No model learned from those true labels, though as spot checks "
                "they could raise the bar for finishing."
            )
        few = f"--gold has fewer than {FEWEST_GOLD} spot checks" if self._gold else "There are no true labels"
        return (
            f"{few}, so agreement is measured against the majority of all the file's answers. That is not accuracy: "
            "both sides are judged partly by their own answers, errors that people share go unseen, and Surelabel is "
            "marked wrong where it rightly overrules the majority."
        )

    @property
    def caveats(self) -> list[str]:
        """What the figures leave out."""
        held, status, found = self.comparison.held, self.run.plan.status, []
        if review := int(((status == Status.REVIEW) & (held > 0)).sum()):
            found.append(
                f"Left for a reviewer: {counted(review, 'task')}, counted by the likeliest label, at no further cost."
            )
        if by_model := int((status == Status.MODEL).sum()):
            found.append(f"Model-labelled, as the budget ran out: {counted(by_model, 'task')}.")
        if 0 < (lone := int((held == 1).sum())) < (held > 0).sum():
            found.append(f"With just one answer in the file, and so nothing to save: {counted(lone, 'task')}.")
        if (load := self.comparison.busiest) > _UNEVEN:
            found.append(
                f"Surelabel chose who works, and gave people up to {load:.1f} times their share of the file. "
                "A team in which everyone must work as before tends to save less: try --max-load 1."
            )
        return found

    def cost(self, outcome: Outcome) -> str:
        price = f" (cost: {amount(outcome.money)})" if self.priced else ""
        return f"{counted(round(outcome.answers), 'answer')}{price}"

    def lines(self) -> list[str]:
        run, file, tasks = self.comparison.replay, self.comparison.overlaps[-1], len(self.comparison.held)
        lines = [
            f"Asked for {run.answers:,.0f} of {file.answers:,.0f} answers: {run.answers / tasks:.2f} a task, "
            f"against {file.answers / tasks:.2f}."
        ]
        if self.priced or self.budget is not None:
            lines.append(f"{spend_line(run.money, self.budget)} All the file's answers cost {amount(file.money)}.")
        if self.obstacle:
            return [*lines, f"{self.headline}. {self.verdict}"]
        whole = f", against {file.accuracy:.1%} for a majority of all answers" if self.comparison.by_gold else ""
        level = f"The replay's {self.measure} is {run.accuracy:.1%}{whole}."
        return [*lines, f"{self.headline}. {self.verdict}", f"{level} {self.reference}", *self.caveats]

    @property
    def _gold(self) -> bool:
        return any(planner.job.truth.supplied.any() for planner in self.run.plan.questions)

    @property
    def _below_one_answer(self) -> bool:
        """Cheaper than any overlap, but also worse."""
        run, least = self.comparison.replay, self.comparison.overlaps[0]
        return run.accuracy < least.accuracy and run.money < least.money

    def _saved(self, money: float) -> float:
        return 1 - self.comparison.replay.money / money if money else 0

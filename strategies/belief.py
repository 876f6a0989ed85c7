"""What the annotators' evidence says of each task, before any spot check."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import logit

from strategies.job import Floats, Ints
from strategies.set_arrays import sets_of

MOST_EVIDENCE = 200.0  # log odds


class Belief(NamedTuple):
    probabilities: Floats  # (tasks, classes); of each option being ticked, where several may be
    label: Ints  # (tasks,) the likeliest
    certainty: Floats  # (tasks,) its probability
    evidence: Floats  # (tasks,) its log odds

    @classmethod
    def of(cls, probabilities: Floats) -> Self:
        label = probabilities.argmax(axis=1)
        top, others = (np.arange(len(label)), label), probabilities.copy()
        others[top] = 0  # summing the other classes keeps the precision that 1 - top would lose
        return cls(probabilities, label, probabilities[top], _log_odds(probabilities[top], np.einsum("tc->t", others)))

    @classmethod
    def from_certainty(cls, probabilities: Floats, label: Ints, certainty: Floats) -> Self:
        """For a strategy whose `probabilities` choose the label, but are no estimate of its being correct."""
        return cls(probabilities, label, certainty, logit(certainty).clip(-MOST_EVIDENCE, MOST_EVIDENCE))

    @classmethod
    def of_options(cls, options: Sequence[Self]) -> Self:
        """options: a binary belief for each. The label is a set (see sets.py), and is right only if every option is."""
        ticked = np.column_stack([option.probabilities[:, 1] for option in options])
        label = sets_of(np.column_stack([option.label == 1 for option in options]))
        log_right = -np.logaddexp(0, -np.column_stack([option.evidence for option in options])).sum(axis=1)
        return cls(ticked, label, np.exp(log_right), _log_odds(np.exp(log_right), -np.expm1(log_right)))

    def replace_labels(self, tasks: Ints, labels: Ints, certainties: Floats) -> Self:
        """Return a copy in which `tasks` have `labels` and `certainties`."""
        label, certainty, evidence = self.label.copy(), self.certainty.copy(), self.evidence.copy()
        label[tasks], certainty[tasks] = labels, certainties
        evidence[tasks] = logit(certainties).clip(-MOST_EVIDENCE, MOST_EVIDENCE)
        return self._replace(label=label, certainty=certainty, evidence=evidence)


def _log_odds(right: Floats, wrong: Floats) -> Floats:
    return np.asarray(np.log(right / (wrong + np.exp(-MOST_EVIDENCE))))

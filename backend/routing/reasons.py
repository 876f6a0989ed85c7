"""Why a task goes to a person, noted at that moment: later the models, and who is at work, have changed."""

from collections.abc import Collection

import numpy as np

from backend.routing.standing import Standing
from backend.store.summary import Reason
from strategies.job import Floats, Status
from strategies.routing import chance_right


def reasons_for(standing: Standing, pairs: Collection[tuple[int, int]]) -> dict[tuple[int, int], Reason]:
    """pairs: (task, person), by id."""
    rows = standing.rows([task for task, _ in pairs])
    columns = standing.columns([person for _, person in pairs])
    plan, chances = standing.plan, list[Floats]()
    for planner in plan.questions:
        beliefs = (strategy.belief.probabilities[rows] for strategy in planner.parts)
        chances += map(chance_right, planner.models, [rows] * len(planner.models), beliefs, strict=True)
    reasons = {}
    for pair, row, column, chance in zip(pairs, rows, columns, np.mean(chances, axis=0), strict=True):
        reviews, others = pair[1] in standing.team.reviewers, standing.available[row].copy()
        others[column] = False
        causes = {
            "pinned": standing.settings.decisions.pins.get(pair[0]) == pair[1],
            "qualification": standing.jobs[0].truth.qualifying[row],
            "spot check": reviews and any(row in planner.verification.next_checks for planner in plan.questions),
            "review": reviews,
            "probation": plan.stopped[column],
            "newcomer": plan.status[row] != Status.OPEN,
            "first answer": not plan.answers[row],
            "second opinion": True,
        }
        reasons[pair] = Reason.model_validate(
            {
                "cause": next(cause for cause, applies in causes.items() if applies),
                "chance": None if reviews else round(chance[column], 3),
                "others_chance": round(chance[others].mean(), 3) if others.any() and not reviews else None,
                "price": standing.money.prices[column],
            }
        )
    return reasons

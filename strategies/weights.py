"""The weights of the logistic error models, and what is believed of them before any answer.

The team and each person have a vector of the same layout, and a person's is their departure from the team's:
one weight for each term of an answer, a leaning to each label, and a cell for each (true class, label).
Where that would be too many, a person's vector is shorter: see `count_personal_weights`.
"""

import numpy as np

from strategies.job import Floats, Ints

REGIONS = 3  # the directions of feature space along which a person's accuracy may vary
SKILL, SURENESS, USUAL_SURENESS = range(3)
TERMS = 3 + REGIONS
REGION_TERMS = slice(3, TERMS)

# All in log-odds. A stranger is right nearly three times in four, and their stated confidence is mostly believed.
TEAM_MEAN = (1.0, 0.8, 0.7)
TEAM_SD, PERSON_SD = (0.3, 0.3, 0.3), (0.8, 0.25, 1e-3)
REGION_SD = 0.1
SHARPNESS = 4
SHRUNK = 1.5  # fitted cells spread less than true ones. From 2 on, noise alone would keep widening their prior
TEAM_LEANING_SD, PERSON_LEANING_SD = 0.2, 0.4
TEAM_CLASS_SD, TEAM_MIX_UP_SD, PERSON_CELL_SD = 0.35, 0.7, 0.4
MAX_CLASS_WEIGHT_COUNT = 1_000_000  # over all annotators; the optimiser holds about 300 bytes for each


def team_prior(classes: int) -> tuple[Floats, Floats]:
    """The mean and standard deviation of each of the team's weights."""
    cells = np.where(np.eye(classes, dtype=bool) | (classes == 2), TEAM_CLASS_SD, TEAM_MIX_UP_SD)
    sd = np.concatenate([TEAM_SD, np.full(REGIONS, REGION_SD), np.full(classes, TEAM_LEANING_SD), cells.ravel()])
    return np.concatenate([TEAM_MEAN, np.zeros(len(sd) - len(TEAM_MEAN))]), sd


def count_personal_weights(classes: int, annotator_count: int) -> int:
    """Return the length of each annotator's vector, which identifies its layout.

    Beyond MAX_CLASS_WEIGHT_COUNT only the diagonal cells are personal; beyond it again, no cell or leaning is.
    """
    if classes**2 * annotator_count <= MAX_CLASS_WEIGHT_COUNT:
        return TERMS + classes + classes**2
    return TERMS + 2 * classes if 2 * classes * annotator_count <= MAX_CLASS_WEIGHT_COUNT else TERMS


def convert_layout(people: Floats, classes: int) -> Floats:
    """Return `people` (weights, annotators) in the layout for its annotator count. Added weights are 0."""
    row_count = count_personal_weights(classes, people.shape[1])
    if len(people) == row_count:
        return people
    converted = np.zeros((row_count, people.shape[1]))
    source, target = _get_shared_rows(len(people), classes), _get_shared_rows(row_count, classes)
    converted[target[: len(source)]] = people[source[: len(target)]]
    return converted


def _get_shared_rows(row_count: int, classes: int) -> Ints:
    """Return the rows of the terms, leanings and diagonal cells, as far as the layout has them."""
    if row_count <= TERMS + 2 * classes:
        return np.arange(row_count)
    return np.append(np.arange(TERMS + classes), TERMS + classes + (classes + 1) * np.arange(classes))


def person_sd(classes: int, skill_sd: float, cell_sd: float) -> Floats:
    """The standard deviation of each of a person's departures from the team. A shorter layout's are a prefix."""
    rest = np.repeat([REGION_SD, PERSON_LEANING_SD, cell_sd], [REGIONS, classes, classes**2])
    return np.concatenate([[skill_sd], PERSON_SD[1:], rest])


def cell_spread(people: Floats, classes: int) -> float:
    """How far the fitted people differ in their mix-ups, if that is further than was believed."""
    cells = people[TERMS + classes :]
    return max(PERSON_CELL_SD, float(np.sqrt((cells**2).mean())) * SHRUNK) if cells.size else PERSON_CELL_SD


def above_chance(log_odds: Floats, classes: int) -> tuple[Floats, Floats]:
    """Bend log-odds of being right so that they never fall below a guess's; and the slope of that bend.

    Without it, unsure answers could be read as evidence against their own label, and teach the classifiers so.
    """
    guess = -np.log(max(classes - 1, 1))
    excess = np.exp(SHARPNESS * (log_odds - guess).clip(-20, 20))
    return guess + np.log1p(excess) / SHARPNESS, excess / (1 + excess)


def compute_team_gradient(team: Floats, by_term: Floats, by_leaning: Floats, by_cell: Floats) -> Floats:
    """Return the gradient by the team's weights.

    by_term: (TERMS, annotators). by_leaning: (label, annotators). by_cell: (true class, label), by the result of
    `compute_team_cells`.
    """
    classes = len(by_cell)
    if classes > 2:
        wrong, shares = ~np.eye(classes, dtype=bool), np.exp(compute_team_cells(team, classes)) / (classes - 1)
        mix_ups = wrong * (by_cell - shares * (by_cell * wrong).sum(axis=1, keepdims=True))
        by_cell = np.where(wrong, mix_ups + mix_ups.T, by_cell)
    return np.concatenate([by_term.sum(axis=1), by_leaning.sum(axis=1), by_cell.ravel()])


def compute_team_cells(team: Floats, classes: int) -> Floats:
    """A team that takes cats for dogs also takes dogs for cats, so mix-ups are symmetric. They share out the wrong
    answers without adding to them: else two classes could cheaply trade names."""
    cells, wrong = team[TERMS + classes :].reshape(classes, classes), ~np.eye(classes, dtype=bool)
    if classes <= 2:
        return cells
    mix_ups = cells + cells.T
    level = np.log((np.exp(mix_ups) * wrong).sum(axis=1, keepdims=True) / (classes - 1))
    return np.where(wrong, mix_ups - level, cells)

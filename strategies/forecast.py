"""How many more answers a job will take."""

import numpy as np

from strategies.job import Bools, Ints

# Until tasks show otherwise, this share of them needs one answer more than it has.
FIRST_GUESS, TASKS_BEHIND_GUESS = 0.5, 40


def answers_to_finish(answers: Ints, wanted: Bools, most: int) -> float:
    """From how often tasks so far went on to need another answer, at each count of answers.

    The mean over finished tasks would be too low, as easy tasks finish first. answers, wanted: (tasks,).
    """
    counts = np.minimum(answers, most)
    open_at = np.bincount(counts[wanted], minlength=most + 1)
    reached = np.bincount(counts, minlength=most + 2)[::-1].cumsum()[::-1]
    goes_on = (reached[1:] + open_at + FIRST_GUESS * TASKS_BEHIND_GUESS) / (reached[:-1] + TASKS_BEHIND_GUESS)
    still_needed = np.ones(most + 1)
    for count in reversed(range(most - 1)):
        still_needed[count] += goes_on[count + 1] * still_needed[count + 1]
    return float(open_at @ still_needed)

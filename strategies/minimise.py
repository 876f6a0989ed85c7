"""L-BFGS with a limit on each step."""

from collections import deque
from collections.abc import Callable

import numpy as np

from strategies.job import Floats

MEMORY = 6
SMALLEST_GAIN = 2e-3
SHORTEST_STEP = 1e-3


def minimise(objective: Callable[[Floats], tuple[float, Floats]], start: Floats, reach: Floats, steps: int) -> Floats:
    """objective gives a value and its gradient. No coordinate moves further than its `reach` in one step.

    SciPy's solver has no such limit, and one long step can land where two classes have swapped names.
    """
    point, scale = start, 0.5
    value, gradient = objective(point)
    history = deque[tuple[Floats, Floats]](maxlen=MEMORY)
    for _ in range(steps):
        direction = -_curved(gradient, history, scale)
        gain = -gradient @ direction
        if not gain > SMALLEST_GAIN:
            break
        length = min(1.0, 1 / np.abs(direction / reach).max())
        while (found := objective(point + length * direction))[0] > value - 1e-4 * length * gain:
            length *= 0.3
            if length < SHORTEST_STEP:
                return point
        move, change = length * direction, found[1] - gradient
        if move @ change > 1e-10:
            history.append((move, change))
            scale = float(move @ change / (change @ change))
        point, (value, gradient) = point + move, found
    return point


def _curved(gradient: Floats, history: deque[tuple[Floats, Floats]], scale: float) -> Floats:
    """The two-loop recursion: the gradient times the inverse Hessian that the recent moves imply."""
    result, shares = gradient.copy(), []
    for move, change in reversed(history):
        shares.append(move @ result / (move @ change))
        result -= shares[-1] * change
    result *= scale
    for move, change in history:
        result += move * (shares.pop() - change @ result / (move @ change))
    return result

import numpy as np
import pytest

from strategies.set_arrays import sets_of, ticks_in
from strategies.sets import most_ticks


@pytest.mark.parametrize(("options", "most"), [(3, 3), (62, 62), (63, 31), (80, 19), (200, 11)])
def test_every_set_that_fits_comes_back_from_its_number(options, most):
    assert most_ticks(options) == most
    sizes = np.arange(most + 1)[:, None]
    first = np.arange(options) < sizes
    ticked = np.vstack([first, first[:, ::-1], np.random.default_rng(0).permuted(first, axis=1)])
    numbers = sets_of(ticked)
    assert numbers.min() == 0
    assert (ticks_in(numbers, options) == ticked).all()

import numpy as np
import pytest

from backend.store.arrays import load_features, save_features
from backend.store.project import ProjectStore
from strategies.arrays import MOST_IN_DOUBLE


@pytest.mark.parametrize(("count", "dtype"), [(3, np.float64), (MOST_IN_DOUBLE + 1, np.float32)])
def test_features_come_back_finite_and_a_new_task_gets_the_average(redis, count, dtype):
    store, tasks = ProjectStore(redis, "7.100"), np.arange(count)
    save_features(store, tasks, np.column_stack([tasks, tasks * 1e90]), {})
    same, grown = load_features(store, tasks), load_features(store, np.arange(1, count + 2))
    assert same.dtype == grown.dtype == dtype
    assert np.isfinite(grown).all()
    assert same[:, 0].tolist() == tasks.tolist()
    assert grown[:, 0].tolist() == [*tasks[1:], tasks.mean(), tasks.mean()]

from backend.store.figures import MOST_MOMENTS, Figures, Moment
from backend.store.project import ProjectStore
from tests.backend.builders import UID


def test_the_history_holds_only_changes_and_stays_small_and_even(redis):
    figures = Figures(ProjectStore(redis, UID))
    for second in range(1600):
        figures.record(Moment(at=second, statuses={}, answers=second // 2, spent=0))
    times = [moment.at for moment in figures.history()]
    assert len(times) <= MOST_MOMENTS
    assert (times[0], times[-1]) == (0, 1598)
    assert all(any(start <= at < start + 40 for at in times) for start in range(0, 1600, 40))

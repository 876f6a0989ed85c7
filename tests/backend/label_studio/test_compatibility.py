import pytest

from backend.label_studio.compatibility import release_warning


@pytest.mark.parametrize(
    ("release", "warned"),
    [("1.9.2", True), ("1.21.0", True), ("1.23.2", False), ("2.0.0.dev1", False), ("next", False)],
)
def test_a_release_whose_label_button_may_drop_the_filter_is_warned_of(release, warned):
    assert bool(release_warning(release)) == warned

from backend.routing.classification import Kind
from backend.routing.standing import Standing
from backend.store.settings import Team
from strategies.job import NONE, Status
from tests.backend.builders import annotation, ledger, skip, task

CAT, DOG = 0, 1


def votes(built):
    return [(vote["task"], vote["person"], vote["label"][0]) for vote in built.of_kind(Kind.VOTE)]


def standing(built, annotators=(2, 3), reviewers=(1,), horizons=()):
    return Standing(built, Team(list(annotators), list(reviewers)), list(horizons), None)


def test_skips_and_empty_submits_are_not_votes_but_the_person_is_not_asked_again():
    built = ledger(task(1, skip(2), annotation(3, None)))
    assert votes(built) == []
    assert standing(built, annotators=(2, 3, 4)).available.tolist() == [[False, False, False, True]]


def test_a_person_has_one_vote_and_it_is_their_last_word():
    edited_later = annotation(2, "cat", at=1, updated_at=9)
    assert votes(ledger(task(1, edited_later, annotation(2, "dog", at=5)))) == [(1, 2, CAT)]


def test_imports_under_one_name_are_separate_votes():
    imported = [annotation(1, label, imported=True, ground_truth=True) for label in ("dog", "cat", "cat")]
    counted = votes(ledger(task(1, *imported)))
    assert [label for _, _, label in counted] == [DOG, CAT, CAT]
    assert len({person for _, person, _ in counted}) == 3


def test_the_ground_truth_flag_counts_only_when_trusted():
    flagged = task(1, annotation(9, "dog", imported=True, ground_truth=True))
    assert standing(ledger(flagged)).jobs[0].truth.label.tolist() == [NONE]
    trusting = standing(ledger(flagged, trust_ground_truth=True))
    assert trusting.plan.status.tolist() == [Status.GOLD]
    assert trusting.jobs[0].truth.cohort.tolist() == [NONE]  # nobody drew it at random


def test_a_reviewer_gives_gold_only_when_asked():
    tasks = task(1, annotation(1, "dog")), task(2, annotation(1, "dog")), task(3, skip(1))
    job = standing(ledger(*tasks, asked={(1, 1), (3, 1)})).jobs[0]
    assert job.truth.label.tolist() == [DOG, NONE, NONE]
    assert job.truth.declined.tolist() == [False, False, True]
    assert job.answers.task.tolist() == [1]
    assert job.truth.cohort.tolist() == [0, NONE, 0]  # Label Studio will not serve them task 2 again


def test_newcomers_are_waited_for_only_until_someone_has_started():
    imported = task(1, annotation(9, "cat", 1, imported=True))
    assert standing(ledger(imported, target=0.99)).plan.status.tolist() == [Status.OPEN]
    imported.annotations.append(annotation(2, "dog", 1))
    assert standing(ledger(imported, target=0.99)).plan.status.tolist() == [Status.REVIEW]


def test_later_imports_are_later_cohorts():
    built = ledger(*map(task, (1, 5, 6, 9, 12)))
    assert standing(built, horizons=(5, 9)).jobs[0].truth.cohort.tolist() == [0, 0, 1, 1, 2]


def test_a_task_finished_earlier_stays_closed_until_its_answers_change():
    finished = task(1, annotation(2, "cat", 1), is_labeled=True)
    other = task(2, annotation(3))
    built = ledger(finished, other, kept={1: finished.answers_digest()}, target=0.99)
    before = standing(built).plan
    assert before.status[0] != Status.OPEN
    assert 0 not in before.reviews(10)
    finished.annotations[0].readings = annotation(2, "cat").readings  # the same annotation, read with another config
    built.update({1: finished}, [1])
    assert built.kept == {1}
    finished.annotations[0].updated_at += 1
    built.update({1: finished}, [1])
    assert standing(built).plan.status[0] == Status.OPEN


def test_updating_equals_building_anew():
    first, second, third = task(1, annotation(2)), task(2, annotation(3)), task(3, annotation(2, "dog"))
    built = ledger(third, second)
    third.annotations.append(annotation(3))
    built.update({1: first, 3: third}, [1, 2, 3])
    assert built.digest() == ledger(first, third).digest()
    assert votes(built) == [(1, 2, CAT), (3, 2, DOG), (3, 3, CAT)]

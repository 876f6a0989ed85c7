"""The project in the planner's terms: Label Studio's ids become rows and columns."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from backend.label_studio.questions import Question
from backend.routing.classification import Kind
from backend.routing.ledger import Ledger
from backend.store.arrays import FittedModel, ModelReader, rows_in
from backend.store.project import ProjectStore
from backend.store.settings import Settings, Team
from strategies.catalogue import learn
from strategies.fitted import Models, accuracy_of
from strategies.job import NONE, Answers, Bools, Floats, Ints, Job, Pairs, Scale, Status, Truth
from strategies.money import Money, Terms
from strategies.questionnaire import Questionnaire


class Standing:
    def __init__(self, ledger: Ledger, team: Team, horizons: list[int], fitted: FittedModel | None) -> None:
        self.ledger, self.team, self.fitted, self.settings = ledger, team, fitted, ledger.settings
        self.tasks, self._horizons = ledger.tasks, horizons
        self.policy = self.settings.options.policy(self.settings.seed)
        voters = ledger.entries["person"][ledger.entries["kind"] == Kind.VOTE]
        others = np.array([*team.annotators, *team.reviewers, *ledger.accounts.answers], np.int64)
        self.people: Ints = np.union1d(voters, others)

    def rows(self, tasks: Ints | Sequence[int]) -> Ints:
        return rows_in(self.tasks, np.asarray(tasks, np.int64))

    def columns(self, people: Ints | Sequence[int]) -> Ints:
        return rows_in(self.people, np.asarray(people, np.int64))

    @cached_property
    def jobs(self) -> list[Job]:
        """One for each question."""
        votes = self.ledger.of_kind(Kind.VOTE)
        task, person = self.rows(votes["task"]), self.columns(votes["person"])
        jobs = []
        for place, question in enumerate(self.settings.form.questions):
            answers = Answers(task, person, votes["label"][:, place], votes["confidence"][:, place])
            stated = question.confidence
            scale = Scale(stated.low, stated.high, stated.is_probability) if stated else None
            given, truth = answers.take(np.flatnonzero(answers.label != NONE)), self._truth(place, question)
            jobs.append(
                Job(
                    self.tasks,
                    len(self.people),
                    len(question.classes),
                    given,
                    scale,
                    truth,
                    question.multiple,
                    self._terms.prices,
                    self._terms.may_run_out(len(self.tasks)),
                )
            )
        return jobs

    @cached_property
    def models(self) -> list[Models] | None:
        return self.fitted.aligned(self.tasks, self.people) if self.fitted else None

    def refitted(self, features: Floats | None, afresh: bool = False) -> Standing:
        previous = None if afresh else self.models
        models = [
            learn(job, features, previous[place] if previous else None, self.policy)
            for place, job in enumerate(self.jobs)
        ]
        return Standing(self.ledger, self.team, self._horizons, FittedModel(models, self.tasks, self.people))

    @cached_property
    def seen(self) -> Bools:
        """(tasks, people). Label Studio serves nobody a task that they have answered or skipped."""
        entries = self.ledger.entries
        columns = self.columns(entries["person"])
        seen = np.zeros((len(self.tasks), len(self.people)), bool)
        seen[self.rows(entries["task"][columns != NONE]), columns[columns != NONE]] = True
        return seen

    @cached_property
    def pins(self) -> Pairs:
        """The lead's, that have yet to be answered. A paused person's lapse until they resume."""
        decisions = self.settings.decisions
        at_work = {*self.team.annotators, *self.team.reviewers}.difference(decisions.paused)
        pins = {task: person for task, person in decisions.pins.items() if person in at_work}
        pairs = Pairs(self.rows(list(pins)), self.columns(list(pins.values())))
        pairs = pairs.take(np.flatnonzero(pairs.task != NONE))
        return pairs.take(np.flatnonzero(~self.seen[pairs]))

    @cached_property
    def kept(self) -> Bools:
        """(tasks,) finished before `connect`, and left alone."""
        kept = self._among(self.ledger.kept) & ~self._among(self.settings.qualifying)
        kept[self.pins.task] = False
        return kept

    @cached_property
    def available(self) -> Bools:
        """(tasks, people): who may still be asked what."""
        return ~self.seen & np.isin(self.people, self.team.annotators) & ~self.kept[:, None]

    @cached_property
    def started(self) -> Bools:
        """(people,)"""
        return np.isin(self.people, self.ledger.people_started())

    @cached_property
    def beyond_reviewers(self) -> Bools:
        """(tasks,): every reviewer has a vote on it, as after an import in their name, so none can be served it."""
        return self.seen[:, self.columns(self.team.reviewers)].all(1) & ~self._reviewed & bool(self.team.reviewers)

    @cached_property
    def money(self) -> Money:
        accounts = self.ledger.accounts
        answers = np.array([accounts.answers[person] for person in self.people.tolist()], np.int64)
        money = self._terms.money(0, answers, accuracy_of(self.models or [], len(self.people)))
        spent = sum(map(accounts.spent, self.people.tolist(), money.prices.tolist(), strict=True))
        return Money(money.prices, money.left - spent, money.quota)

    @cached_property
    def plan(self) -> Questionnaire:
        """Waits only for people who have started, once anyone on the team has."""
        return self._plan(self._on_duty & self.started if (self._on_duty & self.started).any() else self._on_duty)

    @cached_property
    def patient_plan(self) -> Questionnaire:
        """Waits for everyone, so it also opens the tasks that only a newcomer could still answer."""
        if self.started[self._on_duty].all() or not np.isin(self.plan.status, (Status.REVIEW, Status.MODEL)).any():
            return self.plan
        return self._plan(self._on_duty, weighed=self.plan)

    @cached_property
    def reviews(self) -> Ints:
        """Every task that a reviewer could be given, most pressing first."""
        return self.plan.reviews(len(self.tasks) if self.team.reviewers else 0)

    @cached_property
    def _on_duty(self) -> Bools:
        """(people,) annotators who are not paused. With all of them paused, the job is held and not given up."""
        annotators = np.isin(self.people, self.team.annotators)
        unpaused = annotators & ~np.isin(self.people, self.settings.decisions.paused)
        return unpaused if unpaused.any() else annotators

    @cached_property
    def _terms(self) -> Terms:
        names = [self.team.names.get(person, "") for person in self.people.tolist()]
        return self.settings.options.terms(names, [self.team.names.get(person, "?") for person in self.team.reviewers])

    def _plan(self, waited_for: Bools, weighed: Questionnaire | None = None) -> Questionnaire:
        jobs, models, policy = self.jobs, self.models, self.policy
        return Questionnaire(jobs, models, policy, self.available, waited_for, self.money, self.pins, weighed)

    @cached_property
    def _reviewed(self) -> Bools:
        return self._among(self.ledger.of_kind(Kind.GOLD, Kind.DECLINED)["task"].tolist())

    def _among(self, tasks: Iterable[int]) -> Bools:
        return np.isin(self.tasks, np.fromiter(tasks, np.int64))

    def _truth(self, place: int, question: Question) -> Truth:
        truth = Truth.unknown(len(self.tasks))
        for kind in (Kind.TRUSTED, Kind.GOLD):
            entries = self.ledger.of_kind(kind)
            entries = entries[entries["label"][:, place] != NONE]
            truth.label[self.rows(entries["task"])] = entries["label"][:, place]
        settled = self.settings.decisions.settled
        for row, labels in zip(self.rows(list(settled)).tolist(), settled.values(), strict=True):
            if (
                row != NONE
                and question.name in labels
                and (label := question.number(labels[question.name])) is not None
            ):
                truth.label[row] = label
        truth.declined[:] = self._reviewed & (truth.label == NONE)
        truth.qualifying[:] = self._among(self.settings.qualifying)
        truth.cohort[:] = np.searchsorted(self._horizons, self.tasks)
        trusted = self._among(self.ledger.of_kind(Kind.TRUSTED)["task"].tolist())
        truth.cohort[(self.kept | trusted | self.beyond_reviewers) & ~self._reviewed] = NONE
        return truth


def standing_of(store: ProjectStore, settings: Settings, ledger: Ledger) -> Standing:
    """With the stored team and model, for those who look at a project without routing it."""
    fitted = ModelReader(store).read(ledger.model_digest())
    return Standing(ledger, settings.team(store.members()), store.horizons(), fitted)

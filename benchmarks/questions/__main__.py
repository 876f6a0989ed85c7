"""What each kind of form costs a simulated team and how right it ends; or what the largest ones cost the server."""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from backend.cli.progress import progress
from benchmarks.questions.pace import finish
from benchmarks.questions.team import Asked, Team
from benchmarks.tables import markdown
from strategies.catalogue import learn
from strategies.job import Pairs, Policy, Status
from strategies.limits import MOST_CLASSES, MOST_MODELS, MOST_OPTIONS
from strategies.questionnaire import Questionnaire

Form = Callable[[Team], list[Asked]]

FORMS: dict[str, Form] = {
    "One of 4": lambda team: [team.single(4)],
    "Three single choices": lambda team: [team.single(4), team.single(2), team.single(5)],
    "Any of 5": lambda team: [team.several(5)],
    "Any of 20": lambda team: [team.several(20)],
    "Any of 6, seldom ticked": lambda team: [team.several(6, ticks=0.2)],
    "One of 20": lambda team: [team.single(20)],
    "Any of 20, where one is meant": lambda team: [team.one_path(20)],
}
LARGEST: dict[str, Form] = {
    "One of 4": FORMS["One of 4"],
    "One of 100": lambda team: [team.single(100)],
    f"One of {MOST_CLASSES}": lambda team: [team.single(MOST_CLASSES)],
    f"Any of {MOST_OPTIONS}": lambda team: [team.several(MOST_OPTIONS)],
    f"{MOST_MODELS} questions, each one of 4": lambda team: [team.single(4) for _ in range(MOST_MODELS)],
}
SEEDS = range(100, 103)


def quality(form: Form) -> list[str]:
    """400 tasks and 8 people, of whom one guesses."""
    runs = []
    for seed in SEEDS:
        asked = form(Team(400, 8, seed, guessers=1))
        plan = finish([question.job for question in asked], Policy(seed=seed))
        agreed = plan.status == Status.AGREED
        right = [planner.verdicts.label == one.truth for planner, one in zip(plan.questions, asked, strict=True)]
        wholly = np.all(right, axis=0)[agreed].mean()
        runs.append((plan.answers.mean(), agreed.mean(), wholly, plan.stopped[0], plan.stopped[1:].sum()))
    answers, finished, accuracy, guesser, others = np.array(runs).T
    figures = [f"{answers.mean():.2f}", f"{finished.mean():.1%}", f"{accuracy.mean():.1%}"]
    return [*figures, f"{guesser.sum():.0f} of {len(SEEDS)}", f"{others.sum():.0f}"]


def cost(form: Form) -> list[str]:
    """5,000 tasks, 20 people and 10,000 answers."""
    team = Team(5000, 20, seed=0)
    rows = np.sort(team.random.choice(team.tasks * team.people, 10_000, replace=False))
    jobs = [replace(asked.job, answers=asked.job.answers.take(rows)) for asked in form(team)]
    available, everyone = np.ones((team.tasks, team.people), bool), np.ones(team.people, bool)
    available[jobs[0].answers.task, jobs[0].answers.annotator] = False
    tracemalloc.start()
    started = time.process_time()
    models = [learn(job, None, None, Policy()) for job in jobs]
    fitted = time.process_time()
    Questionnaire(jobs, models, Policy(), available, everyone).assign(everyone.astype(np.int64), Pairs.none())
    planned, peak = time.process_time(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{fitted - started:.1f} s", f"{planned - fitted:.2f} s", f"{peak / 1e6:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.questions", description=__doc__)
    parser.add_argument("what", choices=["quality", "limits"])
    if parser.parse_args().what == "quality":
        forms, measure = FORMS, quality
        head = ["Answers a task", "Agreed", "Of those, wholly right", "Guesser stopped", "Others stopped"]
    else:
        forms, measure, head = LARGEST, cost, ["First fit", "Filling the queues", "Memory"]
    rows = []
    with progress("Measuring") as advance:
        for done, (name, form) in enumerate(forms.items()):
            advance(done, len(forms))
            rows.append([name, *measure(form)])
    print(markdown(["Form", *head], rows))


if __name__ == "__main__":
    main()

"""The demo, which uses Surelabel through its commands, as a lead would."""

import csv
import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np
import typer

from backend.cli.progress import progress
from backend.cli.report import status_line
from backend.demo.digits import make_digits
from backend.demo.member import Member
from backend.demo.studio import free_port, isolated, label_studio, running, scratch_folder
from backend.demo.team import SimulatedTeam
from backend.environment import Environment
from backend.errors import SurelabelError
from backend.label_studio.links import link

SURELABEL = [sys.executable, "-P", "-m", "backend.cli"]
USER = "you@example.com"
TARGET = 0.95
PRICE = 0.05
TASKS_FOR_THE_USER = 60
TURN_SECONDS = 0.7
LOOK_SECONDS = 4
HUMAN_PACE_SECONDS = 20

Command = Callable[..., str]


def run_demo(tasks: int, seed: int, exit_when_done: bool) -> None:
    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder())
        _say("Starting Label Studio. The first run downloads it; any start takes about half a minute.")
        url = stack.enter_context(label_studio(folder / "label-studio"))
        team = SimulatedTeam(url, make_digits(tasks + TASKS_FOR_THE_USER, seed))
        team.add_tasks(tasks)
        user, port = Member(url, USER), free_port()
        settings = {
            "LABEL_STUDIO_URL": url,
            "LABEL_STUDIO_API_KEY": team.reviewer.call("POST", "/api/token/")["token"],
            "SURELABEL_DATA_DIR": str(folder / "surelabel"),
            "SURELABEL_PORT": str(port),
        }
        stack.enter_context(running([*SURELABEL, "serve"], settings, f"http://127.0.0.1:{port}", folder / "serve.log"))

        def surelabel(command: str, *flags: str) -> str:
            words = [*SURELABEL, command, str(team.project), *flags]
            done = subprocess.run(words, env=isolated(settings), capture_output=True, text=True)
            if done.returncode:
                raise SurelabelError(f"`surelabel {command}` failed: {done.stderr.strip()}")
            return done.stdout

        surelabel(
            "connect", "--target", str(TARGET), "--price", str(PRICE), "--budget", _budget(tasks), "--seed", str(seed)
        )
        _say(f"\nA simulated team labels {tasks} of scikit-learn's digit images, to a certainty of {TARGET}:")
        _say(*(f"  {line}" for line in team.introductions()))
        own_link = link(url, team.project, user.tab(team.project)["id"])
        login = f"{own_link}\n  Log in as {user.email}, password {user.password}"
        _say(f"\nYou can label too:\n  {login}\n")
        password = Environment.model_construct(surelabel_data_dir=folder / "surelabel").password()
        dashboard = f"http://127.0.0.1:{port}/dashboard/\n  Log in with the password {password}"
        _say(f"Watch it on the dashboard:\n  {dashboard}\n")
        if sys.stdout.isatty() and not exit_when_done:
            typer.launch(surelabel("dashboard").strip())
        _work(team, surelabel)
        _say(surelabel("status"))
        _compare(team, list(csv.DictReader(surelabel("export").splitlines())))
        if not exit_when_done:
            surelabel("set", "--budget", _budget(tasks + TASKS_FOR_THE_USER))
            team.add_tasks(TASKS_FOR_THE_USER)
            _say(f"\n{TASKS_FOR_THE_USER} more digits wait for you, and the simulated team has slowed down:\n  {login}")
            _say(f"The dashboard:\n  {dashboard}")
            _say("Ctrl-C stops everything and deletes the demo's data.")
            while True:
                time.sleep(HUMAN_PACE_SECONDS)
                team.take_turns()


def _budget(tasks: int) -> str:
    """Enough to finish: two answers a task, and some for getting to know the team."""
    return f"{PRICE * (2 * tasks + 100):g}"


def _work(team: SimulatedTeam, surelabel: Command) -> None:
    """Until no task is open and a whole look's time has gone by with nothing to answer."""
    with progress("Tasks finished") as on_progress:
        while True:
            answered, look = 0, time.monotonic() + LOOK_SECONDS
            while (started := time.monotonic()) < look:
                answered += team.take_turns()
                time.sleep(max(0, started + TURN_SECONDS - time.monotonic()))
            status = json.loads(surelabel("status", "--json"))
            tasks, still_open = sum(status["statuses"].values()), status["statuses"]["open"]
            on_progress(tasks - still_open, tasks)
            if not sys.stderr.isatty():  # no bar is drawn
                _say(status_line(status["statuses"]))
            if not answered and (not still_open or _only_the_user_is_left(status)):
                return


def _only_the_user_is_left(status: Any) -> bool:
    return [person["email"] for person in status["people"] if person["waiting"]] == [USER]


def _compare(team: SimulatedTeam, labels: list[dict[str, str]]) -> None:
    labels = [row for row in labels if int(row["task"]) in team.rows]
    answers = sum(int(row["answers"]) for row in labels)
    own = [row for row in labels if row["status"] != "gold"]
    rows = np.array([team.rows[int(row["task"])] for row in own], np.int64)
    _say(f"{'':<18}{'answers':>8}{'a task':>8}{'right':>8}")
    hits = team.digits.truth[rows].astype(str) == [row["label"] for row in own]
    results = {"Surelabel": (answers, float(hits.mean()))}
    for overlap in (1, 3, 5):
        results[f"Fixed overlap {overlap}"] = overlap * len(labels), team.digits.fixed_overlap_accuracy(rows, overlap)
    for name, (cost, right) in results.items():
        _say(f"{name:<18}{cost:>8}{cost / len(labels):>8.2f}{right:>8.1%}")
    _say(
        f"The simulated reviewer also labeled {len(labels) - len(own)} tasks; accuracy is on the other {len(own)}.",
        "Fixed overlap is a majority vote of the same simulated annotators, picked at random.",
    )


def _say(*lines: str) -> None:
    print(*lines, sep="\n", flush=True)

"""One project from `connect` to `export`, timed."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from backend.demo.member import Member
from backend.demo.run import SURELABEL
from backend.demo.studio import free_port, isolated, running
from benchmarks.speed.live import probes
from benchmarks.speed.live.shift import work
from benchmarks.speed.live.studios import Studio
from benchmarks.speed.timing import waited

WARM_UP_SECONDS, WEBHOOKS_A_SECOND, FLOOD_SECONDS = 20, 100, 10
LONE_SUBMITS, LONE_PACE_SECONDS = 15, 1
PAGES = ("", "/accuracy", "/people", "/tasks", "/tasks/1", "/settings")

Figures = Iterator[tuple[str, str]]


class Run:
    def __init__(self, studio: Studio, folder: Path, tasks: int, annotators: int, seconds: float) -> None:
        self.studio, self.folder, self.tasks, self.seconds = studio, folder, tasks, seconds
        url, port = studio.url, free_port()
        self.lead = Member(url, "lead@example.com")
        self.team = [Member(url, f"simulated-{number}@example.com") for number in range(annotators)]
        self.url, self.data = f"http://127.0.0.1:{port}", folder / "surelabel"
        self.settings = {
            "LABEL_STUDIO_URL": url,
            "LABEL_STUDIO_API_KEY": self.lead.call("POST", "/api/token/")["token"],
            "SURELABEL_DATA_DIR": str(self.data),
            "SURELABEL_PORT": str(port),
        }

    def figures(self) -> Figures:
        fresh = iter(range(self.tasks, 0, -1))
        path = "/api/dm/actions?id=next_task&project=1"
        alone = work(
            self.team,
            lambda member: member.call("POST", path, {"selectedItems": {"all": False, "included": [next(fresh)]}}),
            WARM_UP_SECONDS,
        )
        submit_alone = alone.median_submit
        yield "Submit with no backend, median", _seconds(submit_alone)
        sizes = list[int]()
        with (
            running([*SURELABEL, "serve"], self.settings, self.url, self.folder / "serve.log") as server,
            probes.repeating(lambda: sizes.append(sum(probes.memory(server.pid).values())), 2),
        ):
            yield from self._connect()
            settled = len(sizes)
            yield from self._work(submit_alone)
            median, most = np.percentile(sizes[settled:], [50, 100]) / 1e6
            yield "Memory with Redis while people work, median and most", f"{median:,.0f} and {most:,.0f} MB"
            yield from self._lone_submits()
            yield from self._webhooks()
            yield from self._routes()
            yield from self._commands()
            yield "Memory with Redis at any time, most", f"{max(sizes) / 1e6:,.0f} MB"

    def _connect(self) -> Figures:
        began = time.monotonic()
        # A high target keeps work coming even in a small project.
        self._surelabel("connect", "1", "--target", "0.999")
        yield "`connect`, until everyone has work", _seconds(time.monotonic() - began)
        self._wait(lambda status: sum(status["statuses"].values()) == self.tasks)
        yield "Until every task is read", _seconds(time.monotonic() - began)
        self._wait(lambda status: status["features"] and not status["writes_waiting"])
        fits = self._status()["fits"]
        self.lead.call("POST", f"/api/ml/{self.lead.call('GET', '/api/ml/?project=1')[0]['id']}/train", {})
        self._wait(lambda status: status["fits"] > fits)

    def _work(self, submit_alone: float) -> Figures:
        tabs, log = {member.id: member.tab(1) for member in self.team}, self.studio.log
        markers = probes.Markers(self.studio)
        first = work(self.team, lambda member: member.next_task(tabs[member.id]), WARM_UP_SECONDS)
        writes = probes.writes(log)
        with probes.repeating(markers.look, 2):
            shift = work(self.team, lambda member: member.next_task(tabs[member.id]), self.seconds)
            time.sleep(3)
        submit, waits = shift.median_submit, markers.waits(shift)
        calls = len(first.next_task_seconds + shift.next_task_seconds)
        yield "Answers a second", f"{len(shift.submits) / (self.seconds + 2.5):.1f}"
        yield "Submit, median", f"{_seconds(submit)} ({submit / submit_alone:.2f}x)"
        yield "Submits that failed", str(first.refused + shift.refused)
        yield "Next task, median", _seconds(np.median(shift.next_task_seconds))
        yield "Answer to top-up, median and p95", " and ".join(map(_seconds, np.percentile(waits, [50, 95])))
        yield "Writes to Label Studio an answer", f"{(probes.writes(log) - writes) / len(shift.submits):.2f}"
        yield "Dry queues", f"{first.dry + shift.dry} of {calls} calls"

    def _lone_submits(self) -> Figures:
        """What the webhook itself adds. It is on and off by turns, as the machine's speed drifts."""
        member, (hook,) = self.team[0], self.lead.call("GET", "/api/webhooks/?project=1")
        tab, times = member.tab(1), {False: list[float](), True: list[float]()}
        for is_active in [False, True] * LONE_SUBMITS:
            self.lead.call("PATCH", f"/api/webhooks/{hook['id']}/", {"is_active": is_active})
            time.sleep(LONE_PACE_SECONDS)
            if task := member.next_task(tab):
                times[is_active].append(waited(partial(member.submit, task["id"], task["data"]["truth"], 5)))
        without, with_it = map(np.median, times.values())
        yield "Submit of one person, with the webhook", f"{_seconds(with_it)} ({with_it / without:.2f}x)"

    def _webhooks(self) -> Figures:
        project, secret = self.lead.call("GET", "/api/projects/1/"), (self.data / "secret").read_text().strip()
        (hook,) = self.lead.call("GET", "/api/webhooks/?project=1")
        train, url = {"action": "START_TRAINING", "project": project}, f"{self.url}/webhook"
        # A refit from nothing takes a small project under a second, so it is asked for again and again.
        with probes.repeating(
            lambda: httpx.post(url, json=train, auth=("", secret)).close(), self.tasks / 10_000 + 0.4
        ):
            probes.flood(url, hook["headers"], train, 1, 1)
            times = probes.flood(
                url, hook["headers"], {"action": "ANNOTATION_CREATED"}, WEBHOOKS_A_SECOND, FLOOD_SECONDS
            )
        yield "`/webhook` during a refit, median and p99", " and ".join(map(_seconds, np.percentile(times, [50, 99])))
        predict = {"project": self._status()["uid"], "tasks": [{"id": id} for id in range(1, 101)]}
        with httpx.Client(base_url=self.url, auth=("", secret), timeout=120) as client:
            yield "`/predict`, 100 tasks", _timed(lambda: client.post("/predict", json=predict).raise_for_status())

    def _routes(self) -> Figures:
        password = (self.data / "dashboard-password").read_text().strip()
        with httpx.Client(base_url=self.url, headers={"Authorization": f"Bearer {password}"}, timeout=120) as client:
            client.post("/dashboard/login", data={"password": password})
            groups = {
                "Slowest dashboard page": [f"/dashboard/projects/1{page}" for page in PAGES],
                "Slowest API call": [f"/api/projects/1{part}" for part in ("", "/insights", "/tasks", "/tasks/1")],
                "`/metrics`": ["/metrics"],
            }
            for name, paths in groups.items():
                times = [
                    [client.get(path).raise_for_status().elapsed.total_seconds() for _ in range(3)] for path in paths
                ]
                yield name, _seconds(np.median(times, axis=1).max())

    def _commands(self) -> Figures:
        out = str(self.folder / "labels.csv")
        for words in (["--help"], ["status", "1"], ["set", "1", "--budget", "1e6"], ["doctor", "1"]):
            yield f"`{words[0]}`", _timed(partial(self._surelabel, *words))
        yield "`export`", _timed(lambda: self._surelabel("export", "1", "--out", out), repeats=1)

    def _surelabel(self, *words: str) -> str:
        done = subprocess.run([*SURELABEL, *words], env=isolated(self.settings), capture_output=True, text=True)
        assert not done.returncode, done.stdout + done.stderr
        return done.stdout

    def _status(self) -> Any:
        return json.loads(self._surelabel("status", "1", "--json"))

    def _wait(self, is_ready: Callable[[Any], object]) -> None:
        while not is_ready(self._status()):
            time.sleep(max(1, self.tasks / 20_000))


def _timed(call: Callable[[], object], repeats: int = 3) -> str:
    return _seconds(waited(call, repeats))


def _seconds(seconds: Any) -> str:
    return f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"

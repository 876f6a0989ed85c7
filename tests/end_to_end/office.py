"""A real Label Studio with `surelabel serve` beside it, and projects to try things on."""

import copy
import csv
import json
import os
import signal
from contextlib import ExitStack

from typer.testing import CliRunner

from backend.cli.main import app
from backend.demo.member import Member
from backend.demo.run import SURELABEL
from backend.demo.studio import free_port, running
from backend.environment import Environment
from backend.errors import SurelabelError
from tests.end_to_end.studios import label_studio
from tests.waiting import wait_until

CONFIG = """<View>
  <Text name="item" value="$text"/>
  <Choices name="label" toName="item"><Choice value="cat"/><Choice value="dog"/></Choices>
  <Rating name="confidence" toName="item"/>
</View>"""
WORDS = {"cat": ["purrs", "meows", "climbs the curtains"], "dog": ["barks", "fetches a stick", "wags its tail"]}


def pets(count):
    kinds = ["cat", "dog"] * count
    return [{"text": f"Pet number {n} {WORDS[kinds[n]][n % 3]}", "truth": kinds[n]} for n in range(count)]


class Studio(ExitStack):
    """A Label Studio that can be closed and started again, with its data and its address."""

    def __init__(self, folder, local_backends):
        super().__init__()
        self._arguments = folder, local_backends, free_port()

    def __enter__(self):
        self.start()
        return self

    def start(self):
        self.url = self.enter_context(label_studio(*self._arguments))


class Office:
    def __init__(self, studio, folder):
        self.studio, self.url = studio, studio.url
        self.lead = Member(self.url, "lead@example.com")
        self.a, self.b, self.c = self.team = [Member(self.url, f"{name}@example.com") for name in "abc"]
        token = self.lead.call("POST", "/api/token/")["token"]
        self._move_into(folder, {"LABEL_STUDIO_URL": self.url, "LABEL_STUDIO_API_KEY": token})

    def branch(self, folder, **settings):
        """Another Surelabel, not yet started, for the same Label Studio and people."""
        other = copy.copy(self)
        other._move_into(folder, self.settings)
        other.settings |= settings
        return other

    def _move_into(self, folder, settings):
        self.folder, self.port, self.log = folder, free_port(), folder / "serve.log"
        self.settings = settings | {"SURELABEL_DATA_DIR": str(folder / "surelabel"), "SURELABEL_PORT": str(self.port)}
        self.backend_url = f"http://127.0.0.1:{self.port}"
        self.projects = []
        self._serving = ExitStack()

    @property
    def environment(self):
        unset = dict.fromkeys(["redis_url", "surelabel_url", "label_studio_public_url"])
        return Environment(**unset | {name.lower(): value for name, value in self.settings.items()})

    def start(self):
        self.server = self._serving.enter_context(
            running([*SURELABEL, "serve"], self.settings, self.backend_url, self.log)
        )

    @property
    def secret(self):
        return (self.folder / "surelabel" / "secret").read_text().strip()

    def stop(self):
        self._serving.close()

    def crash(self):
        os.killpg(self.server.pid, signal.SIGKILL)
        self.stop()

    def run(self, *words, **settings):
        unset = dict.fromkeys(["REDIS_URL", "SURELABEL_HOST", "SURELABEL_URL", "LABEL_STUDIO_PUBLIC_URL"])
        done = CliRunner().invoke(
            app, list(map(str, words)), env=unset | self.settings | settings, catch_exceptions=False
        )
        assert done.exit_code == 0, done.output
        return done.stdout

    def project(self, tasks, config=CONFIG, **settings):
        self.projects.append(Project(self, pets(tasks) if isinstance(tasks, int) else tasks, config, settings))
        return self.projects[-1]

    def clear(self):
        while self.projects:
            try:
                self.run("disconnect", self.projects.pop().id)
            except SurelabelError as error:
                assert "not connected" in str(error)


class Project:
    def __init__(self, office, tasks, config, settings):
        self.office, self.call = office, office.lead.call
        self.id = self.call("POST", "/api/projects/", {"title": "Pets", "label_config": config})["id"]
        self.update(**settings)
        self.ids = self.add(tasks) if tasks else []

    def add(self, tasks):
        return self.call("POST", f"/api/projects/{self.id}/import?return_task_ids=true", tasks)["task_ids"]

    def update(self, **settings):
        self.call("PATCH", f"/api/projects/{self.id}/", settings)

    def settings(self):
        return self.call("GET", f"/api/projects/{self.id}/")

    def connect(self, *flags, **settings):
        return self.office.run("connect", self.id, "--seed", 0, *flags, **settings)

    def status(self):
        return json.loads(self.office.run("status", self.id, "--json"))

    def labels(self):
        return {int(row["task"]): row for row in csv.DictReader(self.office.run("export", self.id).splitlines())}

    def tasks(self):
        listing = self.call("GET", f"/api/tasks/?project={self.id}&fields=all&page_size=1000")
        return {task["id"]: task for task in listing["tasks"]}

    def views(self):
        return self.call("GET", f"/api/dm/views/?project={self.id}")

    def backends(self):
        return self.call("GET", f"/api/ml/?project={self.id}")

    def webhooks(self):
        return self.call("GET", f"/api/webhooks/?project={self.id}")

    def queue(self, member):
        """What the member's tab would serve, in order."""
        listing = self.call("GET", f"/api/tasks/?project={self.id}&view={member.tab(self.id)['id']}")
        return [task["id"] for task in listing["tasks"] if not task["is_labeled"]]

    def next_task(self, member):
        return member.next_task(member.tab(self.id))

    def finish(self, members):
        """Answer truthfully until no task is open. Returns the (task, member) pairs that were answered."""
        given = []

        def take_turns():
            before = len(given)
            for member in members:
                if task := self.next_task(member):
                    member.submit(task["id"], task["data"]["truth"], 5)
                    given.append((task["id"], member.id))
            return len(given) == before and all(row["status"] != "open" for row in self.labels().values())

        wait_until(take_turns, timeout_seconds=180)
        return given

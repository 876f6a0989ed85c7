"""Time each page of the dashboard on a large project with simulated answers. No Label Studio takes part."""

import argparse
import time

import numpy as np
from werkzeug.test import Client

from backend.cli.progress import progress
from backend.demo.studio import free_port, scratch_folder
from backend.environment import Environment
from backend.label_studio.labeling_config import parse_form
from backend.serving.private_redis import redis_for_command
from backend.store.project import ProjectStore
from backend.store.settings import Options, Settings
from backend.web.server import whole_site
from benchmarks.dashboard.scene import Scene

CONFIG = """<View><Text name="item" value="$text"/><Choices name="label" toName="item">{}</Choices>
<Rating name="confidence" toName="item"/></View>""".format("".join(f'<Choice value="{name}"/>' for name in "abcde"))
PAGES = ("", "/accuracy", "/people", "/people/2", "/tasks", "/tasks?status=open&page=9", "/tasks/1", "/settings")
ANNOTATORS, ANSWERS, CHECKS, VIEWS = 50, 3, 200, 5


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dashboard", description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    tasks = parser.parse_args().tasks
    with scratch_folder() as folder:
        nowhere = {"label_studio_url": f"http://127.0.0.1:{free_port()}", "label_studio_api_key": "none"}
        environment = Environment.model_validate(nowhere | {"surelabel_data_dir": folder, "redis_url": None})
        with redis_for_command(environment) as redis:
            with progress("Simulating"):
                scene = Scene(ProjectStore(redis, "1.0"), _settings(environment), tasks, ANNOTATORS)
                scene.answer(slice(None), ANSWERS, CHECKS)
                scene.publish()
            browser = Client(whole_site(redis, environment))
            browser.post("/dashboard/login", data={"password": environment.password()})
            for page in PAGES:
                wall, cpu = np.max([_time(browser, f"/dashboard/projects/1{page}") for _ in range(VIEWS)], axis=0)
                print(f"{page or '/':28}{1000 * wall:5.0f} ms, {1000 * cpu:4.0f} ms of CPU: the most of {VIEWS} views")


def _settings(environment: Environment) -> Settings:
    return Settings(
        project=1,
        title="Simulated",
        studio_url=environment.studio_url,
        options=Options(price=0.05),
        label_config=CONFIG,
        form=parse_form(CONFIG),
        features=[],
        annotators=None,
        reviewers=[],
        seed=0,
        webhooks=True,
    )


def _time(browser: Client, path: str) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    reply = browser.get(path)
    assert reply.status_code == 200, reply.text
    return time.perf_counter() - wall, time.process_time() - cpu


if __name__ == "__main__":
    main()

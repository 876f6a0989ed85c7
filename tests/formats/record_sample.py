"""Record the sample of the current stored format: python tests/formats/record_sample.py tests/formats/FORMAT

A simulated team works in a real Label Studio. The output is a backup, and what the API and the commands reported at
that moment. Record each format once, with the commit that introduces it, and never change a sample afterwards.
"""

import gzip
import json
import random
import subprocess
import sys
import time
from pathlib import Path

import httpx

from backend.demo.member import Member
from backend.demo.run import SURELABEL
from backend.demo.studio import free_port, isolated, label_studio, running, scratch_folder

CONFIG = """<View><Text name="item" value="$text"/>
<Choices name="animal" toName="item" required="true"><Choice value="cat"/><Choice value="dog"/></Choices>
<Choices name="traits" toName="item" choice="multiple"><Choice value="young"/><Choice value="große"/></Choices>
<Choices name="confidence" toName="item"><Choice value="70"/><Choice value="80"/><Choice value="90"/></Choices>
</View>"""
ROUTES = ("", "/history", "/insights", "/health", "/settings", "/tasks", "/tasks?page=2")
PROJECT_FLAGS = (
    "--target 0.9 --budget 200 --price 0.5 --price simulated-2@example.com=2 --cap 60",
    "--target 0.8 --strategy bmo --label animal --qualification 1",
)


def build_result(rng, data, accuracy):
    animal = data["animal"] if rng.random() < accuracy else {"cat": "dog", "dog": "cat"}[data["animal"]]
    choices = {"animal": [animal], "traits": data["traits"], "confidence": [rng.choice(["70", "80", "90"])]}
    return [
        {"from_name": name, "to_name": "item", "type": "choices", "value": {"choices": selected}}
        for name, selected in choices.items()
        if selected
    ]


def create_project(rng, lead):
    project = lead.call("POST", "/api/projects/", {"title": "Pets (simulated team)", "label_config": CONFIG})["id"]
    tasks = []
    for index in range(40):
        animal, traits = rng.choice(["cat", "dog"]), rng.sample(["young", "große"], rng.randrange(3))
        text = f"Pet {index} {'purrs' if animal == 'cat' else 'barks'} {' '.join(traits)}"
        data = {"text": text, "animal": animal, "traits": traits}
        tasks.append({"data": data, "annotations": [{"result": build_result(rng, data, 1)}] if index < 2 else []})
    return project, lead.call("POST", f"/api/projects/{project}/import?return_task_ids=true", tasks)["task_ids"]


def simulate_work(rng, project, accuracies):
    """Return the annotations of 22 rounds in which each member answers their next task."""
    annotations = []
    for _ in range(22):
        for member, accuracy in accuracies.items():
            if task := member.next_task(member.tab(project)):
                body = {"result": build_result(rng, task["data"], accuracy), "lead_time": rng.randrange(2, 9)}
                annotations.append(member.call("POST", f"/api/tasks/{task['id']}/annotations/", body))
    return annotations


def record_sample(output_directory, directory, url):
    rng, lead = random.Random(0), Member(url, "simulated-reviewer@example.com")
    team = [Member(url, f"simulated-{number}@example.com") for number in (1, 2, 3)]
    backend_url = f"http://127.0.0.1:{(port := free_port())}"
    environment = {
        "LABEL_STUDIO_URL": url,
        "LABEL_STUDIO_API_KEY": lead.call("POST", "/api/token/")["token"],
        "SURELABEL_DATA_DIR": str(directory / "data"),
        "SURELABEL_PORT": str(port),
    }

    def run_command(*arguments):
        return subprocess.check_output([*SURELABEL, *map(str, arguments)], env=isolated(environment), text=True)

    def read_api(path):
        token = (directory / "data" / "dashboard-password").read_text().strip()
        reply = httpx.get(f"{backend_url}/api{path}", headers={"Authorization": f"Bearer {token}"}, trust_env=False)
        return reply.raise_for_status().json()

    def read_replies():
        paths = ["/projects", *(f"/projects/{project}{route}" for project in projects for route in ROUTES)]
        return {path: read_api(path) for path in paths}

    projects = []
    with running([*SURELABEL, "serve"], environment, backend_url, directory / "serve.log"):
        for flags in PROJECT_FLAGS:
            project, tasks = create_project(rng, lead)
            projects.append(project)
            run_command("connect", project, *flags.split())
            annotations = simulate_work(rng, project, dict(zip([*team, lead], (0.95, 0.85, 0.7, 1), strict=True)))
            deleted, overwritten = [one for one in annotations if one["completed_by"] == team[0].id][1:3]
            lead.call("DELETE", f"/api/annotations/{deleted['id']}/")
            result = build_result(rng, {"animal": "dog", "traits": ["young"]}, 1)
            team[1].call("PATCH", f"/api/annotations/{overwritten['id']}/", {"result": result})
            run_command("settle", project, tasks[-1], "animal=dog" if len(projects) == 1 else "dog")
            run_command("pin", project, tasks[0], team[1].email)
            run_command("pause", project, team[2].email)
        time.sleep(75)  # until everyone counts as away, after which no figure but the sync time changes
        run_command("backup", output_directory / "surelabel.backup")
        expected = {
            "api": read_replies(),
            "status": [json.loads(line) for line in run_command("status", "--json").splitlines()],
            "export": {project: run_command("export", project) for project in projects},
        }
    (output_directory / "expected.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode(), mtime=0))


if __name__ == "__main__":
    (output := Path(sys.argv[1])).mkdir()
    with scratch_folder() as scratch, label_studio(scratch / "label-studio") as label_studio_url:
        record_sample(output, scratch, label_studio_url)

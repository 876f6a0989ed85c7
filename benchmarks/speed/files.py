"""CPU time to read a large job from each kind of file, and to write its labels: python -m benchmarks.speed.files"""

import csv
import json
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from backend.files.answers import read_recording
from backend.files.labels import FORMATS, write_labels
from backend.files.results import Results
from benchmarks.datasets import simulate
from benchmarks.speed.timing import timed
from strategies.job import Policy
from strategies.replay import aggregate

TASKS, TEAM = 100_000, (0.9, 0.8, 0.7)
MOMENT = "2026-01-01T00:00:00.000000Z"
UNREAD = ("draft_created_at", "import_id", "last_action", "updated_by", "parent_prediction", "parent_annotation")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path in _save(folder):
            seconds, job = timed(partial(read_recording, path))
            print(f"read {path.name} ({path.stat().st_size / 1e6:.0f} MB): {seconds:.1f} s")
        plan = aggregate(job.jobs, None, Policy())
        results = Results(job.tasks, job.annotators, job.questions, plan, job.data)
        for kind, format in FORMATS.items():
            seconds, _ = timed(partial(write_labels, folder / "labels", results, format))
            print(f"write {kind}: {seconds:.1f} s")


def _save(folder: Path) -> list[Path]:
    answers = simulate(TEAM, TASKS, classes=4, rated=True).job.answers
    data = [{"text": f"Simulated text {id}. " * 5} for id in range(TASKS)]
    plain, flat, by_task = [], [], dict[int, list[Any]]()
    for id, (task, who, label, stars) in enumerate(zip(*(c.tolist() for c in vars(answers).values()), strict=True)):
        values = {"topic": {"choices": [f"class {label}"]}, "confidence": {"rating": int(stars)}}
        result = [{"id": str(id), "from_name": key, "to_name": "text", "value": values[key]} for key in values]
        times = {"created_at": MOMENT, "updated_at": MOMENT, "lead_time": 2.5}
        annotation = {"id": id, "completed_by": who + 1, "result": result, **times, **dict.fromkeys(UNREAD)}
        by_task.setdefault(task, []).append(annotation)
        plain.append({"task": task, "annotator": who, "label": f"class {label}", "confidence": int(stars)})
        row = {**data[task], "id": task, "topic": f"class {label}"}
        flat.append(row | {"confidence": [values["confidence"]], "annotator": who + 1, "annotation_id": id, **times})
    paths = [folder / name for name in ("plain.csv", "export.csv", "export-min.json", "export.json")]
    cells = [row | {"confidence": json.dumps(row["confidence"])} for row in flat]
    for path, rows in zip(paths, (plain, cells), strict=False):
        with path.open("w", newline="") as stream:
            csv.writer(stream).writerows([rows[0].keys(), *(row.values() for row in rows)])
    paths[2].write_text(json.dumps(flat, indent=2))
    paths[3].write_text(json.dumps([{"id": id, "data": data[id], "annotations": by_task[id]} for id in by_task]))
    return paths


if __name__ == "__main__":
    main()

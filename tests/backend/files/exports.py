"""One small project, in each of the ways in which Label Studio exports it."""

import csv
import io
import itertools
import json

_ids = itertools.count(1)


def annotation(user, cancelled=False, **values):
    """A text stands for one choice. Later calls make later annotations."""
    id = next(_ids)
    values = {name: {"choices": [value]} if isinstance(value, str) else value for name, value in values.items()}
    result = [{"from_name": name, "to_name": "item", "value": value} for name, value in values.items()]
    moment = f"2026-01-01T00:00:00.{id:06}Z"
    return {"id": id, "completed_by": user, "result": result, "was_cancelled": cancelled, "updated_at": moment}


def task(id, *annotations, **data):
    return {"id": id, "data": data or {"text": f"The story of pet number {id}"}, "annotations": list(annotations)}


def as_json(tasks):
    return json.dumps(tasks)


def as_min(tasks):
    return json.dumps(list(_rows(tasks)), indent=2)


def as_csv(tasks, delimiter=","):
    rows, text = list(_rows(tasks)), io.StringIO()
    writer = csv.DictWriter(text, sorted(set().union(*rows)), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(
        {key: json.dumps(v) if isinstance(v, list | dict) else v for key, v in row.items()} for row in rows
    )
    return text.getvalue()


def _rows(tasks):
    for task in tasks:
        for made in [made for made in reversed(task["annotations"]) if not made["was_cancelled"]] or [{}]:
            user = made.get("completed_by")
            yield {
                **task["data"],
                "id": task["id"],
                **{item["from_name"]: _flat(item["value"]) for item in made.get("result", [])},
                "annotator": user["email"] if isinstance(user, dict) else user,
                "annotation_id": made.get("id"),
                "updated_at": made.get("updated_at"),
                "lead_time": 2.5 if made else None,
            }


def _flat(value):
    if "choices" in value:
        return value["choices"][0] if len(value["choices"]) == 1 else value
    return value["text"][0] if value.keys() == {"text"} else [value]


def votes(recording, question=0):
    answers, named = recording.jobs[question].answers, recording.questions[question].label
    return [
        (recording.tasks[task], recording.annotators[who], "+".join(named(label)), sure if sure == sure else None)
        for task, who, label, sure in zip(*(column.tolist() for column in vars(answers).values()), strict=True)
    ]

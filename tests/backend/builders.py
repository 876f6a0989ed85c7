"""Small projects, as the backend stores them."""

import itertools

from backend.label_studio.annotations import Annotation
from backend.label_studio.labeling_config import parse_form
from backend.label_studio.questions import Reading
from backend.label_studio.records import Stamp, Task
from backend.routing.ledger import Ledger
from backend.routing.standing import standing_of
from backend.routing.summary import describe_tasks
from backend.store.figures import Figures
from backend.store.settings import Options, Settings

CONFIG = """<View><Text name="item" value="$text"/>
<Choices name="label" toName="item"><Choice value="cat"/><Choice value="dog"/></Choices>
<Rating name="confidence" toName="item"/></View>"""
UID = "7.1767225600"
PROJECT = {"id": 7, "created_at": "2026-01-01T00:00:00.250000Z"}

_ids = itertools.count(1)


def settings(annotators=None, reviewers=(), **options):
    return Settings(
        project=7,
        title="Pets",
        studio_url="http://127.0.0.1:1",
        options=Options(**options),
        label_config=CONFIG,
        form=parse_form(CONFIG),
        features=[],
        annotators=annotators,
        reviewers=list(reviewers),
        seed=0,
        webhooks=True,
        connected_at=-0.5,
    )


def annotation(author, label="cat", confidence=None, at=0.0, **changes):
    fields = {"id": next(_ids), "author": author, "readings": {"label": Reading((label,), confidence)} if label else {}}
    fields |= {"lead_time": None}
    fields |= {"skipped": False, "blank": False, "imported": False, "ground_truth": False}
    return Annotation(**fields | {"created_at": at, "updated_at": at} | changes)


def skip(author):
    return annotation(author, None, skipped=True)


def task(id, *annotations, overlap=1, is_labeled=False, markers=None, read_at=0.0):
    return Task(
        id=id,
        overlap=overlap,
        is_labeled=is_labeled,
        annotations=list(annotations),
        markers=markers or {},
        other_predictions=0,
        data_digest=0,
        stamp=Stamp(read_at, overlap, is_labeled, len(annotations), 0, 0),
    )


def ledger(*tasks, kept=None, asked=(), payments=None, **options):
    built = Ledger(settings(**options), kept or {}, set(asked), payments or {})
    built.update({task.id: task for task in tasks}, [task.id for task in tasks])
    return built


def annotation_json(id=1, task=1, label="cat", second=10, **changes):
    moment = f"2026-01-01T00:00:{second:02}Z"
    result = [{"from_name": "label", "to_name": "item", "type": "choices", "value": {"choices": [label]}}]
    fields = {"id": id, "task": task, "completed_by": 2, "updated_by": 2, "result": result}
    return fields | {"created_at": moment, "updated_at": moment} | changes


def publish(store, *tasks):
    """Store the tasks and their verdicts, as the router does."""
    store.save_tasks(tasks, [], 1.0)
    standing = standing_of(store, store.settings(), Ledger.load(store, store.settings()))
    Figures(store).save_verdicts(store.settings(), describe_tasks(standing))

"""Upgrades a stored project to the current format. Each step reads plain JSON, so that no class can change it."""

import json
from collections.abc import Callable
from typing import Any

from redis import Redis

type KeyName = Callable[[str], str]

# Indexes into the stored arrays of format 1.
_TASK_ANNOTATIONS = 3
_TASK_STAMP = 7
_ANNOTATION_ID = 0
_ANNOTATION_AUTHOR = 1
_STAMP_ANNOTATION_COUNT = 3


def migrate_project(redis: Redis, key: KeyName, target_format: int) -> None:
    """Each step is one transaction. Any number of processes may call this at once."""

    def apply_next_step(transaction: Any) -> bool:
        stored_format = int(transaction.get(key("format")))
        if stored_format >= target_format:
            return False
        transaction.multi()
        _STEPS[stored_format](redis, transaction, key)
        transaction.set(key("format"), stored_format + 1)
        return True

    while redis.transaction(apply_next_step, key("format"), value_from_callable=True):  # type: ignore[arg-type]
        pass


def _upgrade_format_1(redis: Any, transaction: Any, key: KeyName) -> None:
    tasks = {int(task_id): json.loads(task) for task_id, task in redis.hscan_iter(key("tasks"), count=5000)}
    answered = {task_id: task for task_id, task in tasks.items() if task[_TASK_ANNOTATIONS]}
    if payments := redis.hgetall(key("payments")):
        transaction.hset(key("annotation_payments"), mapping=_key_payments_by_annotation(payments, answered))
    # While the mirror is incomplete, a task that it lacks may still have the annotation that was paid for.
    if unmatched := [field for field in payments if int(field.partition(b":")[0]) not in tasks]:
        transaction.sadd(key("unmatched_payments"), *unmatched)
    transaction.delete(key("payments"))
    # Format 1 lacks each annotation's writer. A stamp that matches nothing has the router read the task again.
    for task in answered.values():
        task[_TASK_STAMP][_STAMP_ANNOTATION_COUNT] = -1
    if answered:
        transaction.hset(key("tasks"), mapping={task_id: json.dumps(task) for task_id, task in answered.items()})
    # Confidence scales are inferred differently. A config that differs from Label Studio's is parsed again.
    transaction.set(key("settings"), json.dumps(json.loads(redis.get(key("settings"))) | {"label_config": ""}))
    # Its task priors can be overconfident on uninformative features, so the model is marked for a cold refit.
    if model_info := redis.hget(key("model"), "info"):
        transaction.hset(key("model"), "info", json.dumps(json.loads(model_info) | {"form": None}))


def _key_payments_by_annotation(payments: dict[bytes, bytes], tasks: dict[int, Any]) -> dict[str, bytes]:
    converted = {}
    for field, amount in payments.items():
        task_id, user = map(int, field.split(b":"))
        annotations = tasks[task_id][_TASK_ANNOTATIONS] if task_id in tasks else []
        own_ids = [annotation[_ANNOTATION_ID] for annotation in annotations if annotation[_ANNOTATION_AUTHOR] == user]
        charged_id, *duplicate_ids = own_ids or [-task_id]  # the id of a deleted annotation is unknown
        converted[f"{charged_id}:{user}"] = amount
        converted |= {f"{duplicate_id}:{user}": b"duplicate" for duplicate_id in duplicate_ids}
    return converted


_STEPS = {1: _upgrade_format_1}

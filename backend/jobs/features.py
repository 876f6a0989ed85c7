"""Build a project's task features from the data in Label Studio."""

import hashlib
import random
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backend.environment import read_environment
from backend.errors import SurelabelError
from backend.features.choice import choose_fields
from backend.features.describing import Described, Reader, batches, describe, subjects
from backend.features.field import Field, Row
from backend.features.matrix import build_features
from backend.jobs.context import project_job
from backend.jobs.schedule import MEDIA_RETRY_SECONDS, features_are_fresh, features_source, get_data_digests
from backend.label_studio.media import open_media
from backend.label_studio.project import StudioProject
from backend.label_studio.session import open_session
from backend.store.arrays import save_features
from backend.store.descriptions import Descriptions
from backend.store.project import ProjectStore

# A turn ends with features of what is described so far, and then other projects get theirs.
SHORTEST_TURN_SECONDS, LONGEST_TURN_SECONDS = 10, 600
TURN_TO_OVERHEAD = 5  # every turn reads all tasks and builds the matrix anew, so a large project's turns are longer


class Turn(NamedTuple):
    described: Described
    failures: list[str]
    waiting: int  # how many the next turn should start on at once


def refresh_features(uid: str, forced: bool) -> None:
    with project_job(uid, "features") as store:
        if (settings := store.settings()) is None:
            return
        data_digests = get_data_digests(store.each_task())
        source, last = features_source(settings, data_digests), store.blob_info("features")
        if features_are_fresh(last, source) and not forced:
            return
        environment, options, started = read_environment(), settings.options, time.monotonic()
        session = open_session(environment)
        data = StudioProject(session, settings.project).data()
        rows = list(data.values())
        # A project can be connected before it has the tasks to choose by.
        fields = (
            settings.features
            or choose_fields(
                settings.form.shown, rows, options.features, options.text_model, options.image_model
            ).fields
        )
        overhead = time.monotonic() - started + last.get("seconds", 0)
        seconds = min(max(SHORTEST_TURN_SECONDS, TURN_TO_OVERHEAD * overhead), LONGEST_TURN_SECONDS)
        turn = take_turn(store, fields, rows, open_media(environment, session, settings.project).read, seconds)
        started = time.monotonic()
        matrix = build_features(fields, rows, turn.described)
        # The mirror may lag Label Studio, so the source names the tasks that were read.
        source = features_source(settings, {id: data_digests.get(id, 0) for id in data})
        info = {"source": source, "built_at": time.time(), "seconds": time.monotonic() - started}
        if turn.failures or turn.waiting:
            info |= {"retry_at": time.time() + MEDIA_RETRY_SECONDS * (not turn.waiting), "waiting": turn.waiting}
        save_features(store, np.fromiter(data, np.int64), matrix, info)
        count = len(turn.failures)
        trouble = f"{count} file{'s' * (count > 1)} could not be read, and routing carries on without"
        store.save_problem("media", f"{trouble}: {turn.failures[0]}" if turn.failures else None)


def take_turn(store: ProjectStore, fields: Sequence[Field], rows: Sequence[Row], read: Reader, seconds: float) -> Turn:
    """Describes what is not yet described, for about `seconds`, and at least one batch."""
    stored, deadline = Descriptions(store), time.monotonic() + seconds
    known, failed = stored.load()
    keys = {field: {subject: _key(field, subject) for subject in subjects(field, rows)} for field in fields}
    wanted = {key for of_field in keys.values() for key in of_field.values()}
    stored.forget((known.keys() | failed.keys()) - wanted)
    new = _work(keys, wanted - known.keys() - failed.keys())
    # Those that failed before go last and in any order, or a few of them could use up every turn.
    again = _work(keys, wanted & failed.keys())
    work, mended = new + random.sample(again, len(again)), False
    while work:
        field, batch = work.pop(0)
        outcomes = {keys[field][subject]: outcome for subject, outcome in describe(field, batch, read).items()}
        good = {key: outcome for key, outcome in outcomes.items() if isinstance(outcome, bytes)}
        bad = {key: str(outcome) for key, outcome in outcomes.items() if isinstance(outcome, SurelabelError)}
        stored.save(good, bad)
        mended |= any(key in failed for key in good)
        known |= good
        failed |= bad
        if time.monotonic() > deadline:
            break
    return Turn(
        {field.name: {subject: known[key] for subject, key in keys[field].items() if key in known} for field in keys},
        [reason for key, reason in failed.items() if key in wanted and key not in known],
        sum(len(batch) for _, batch in (work if mended else work[: max(len(work) - len(again), 0)])),
    )


def _key(field: Field, subject: str) -> bytes:
    return hashlib.sha256(ascii((field.kind, field.model, field.is_url, subject)).encode()).digest()[:16]


def _work(keys: dict[Field, dict[str, bytes]], among: set[bytes]) -> list[tuple[Field, Sequence[str]]]:
    return [
        (field, batch)
        for field, of_field in keys.items()
        for batch in batches([subject for subject, key in of_field.items() if key in among])
    ]

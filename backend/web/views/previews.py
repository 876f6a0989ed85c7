"""A glimpse of each task's content. Surelabel stores none, so it is asked of Label Studio, and no page waits long."""

import base64
import io
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from backend.environment import Environment
from backend.errors import SurelabelError
from backend.features.images import read_image
from backend.features.values import as_prose, as_text, value_at
from backend.label_studio.media import Media, open_media
from backend.label_studio.project import StudioProject
from backend.label_studio.session import Session, open_session
from backend.web.views.project import ProjectView

PATIENCE_SECONDS = 0.5  # after which the page goes out without; the fetch goes on, for its next refresh
FRESH_SECONDS = 300
MOST_KEPT = 300
IMAGE_SIDE, LONGEST_TEXT = 320, 5000


class Preview(NamedTuple):
    text: str
    image: str | None  # a data address
    read_at: float


class Previews:
    """Kept in memory alone. One fetch runs at a time, so a slow Label Studio is not asked more."""

    def __init__(self, environment: Environment) -> None:
        self._environment, self._thread = environment, ThreadPoolExecutor(1)
        self._kept: dict[tuple[str, int], Preview] = {}
        self._fetch: Future[None] | None = None

    def of(self, project: ProjectView, tasks: Sequence[int]) -> dict[int, Preview]:
        found, since = self._known(project, tasks), time.time() - FRESH_SECONDS
        wanted = [task for task in tasks if task not in found or found[task].read_at < since]
        if wanted and (self._fetch is None or self._fetch.done()):
            self._fetch = self._thread.submit(self._read, project, wanted)
            wait([self._fetch], PATIENCE_SECONDS)
        return self._known(project, tasks)

    @cached_property
    def _session(self) -> Session:
        return open_session(self._environment)

    def _known(self, project: ProjectView, tasks: Sequence[int]) -> dict[int, Preview]:
        return {task: preview for task in tasks if (preview := self._kept.get((project.store.uid, task)))}

    def _read(self, project: ProjectView, tasks: list[int]) -> None:
        with suppress(SurelabelError):  # "Is it working?" says what is wrong with Label Studio
            media = open_media(self._environment, self._session, project.id)
            for task in StudioProject(self._session, project.id).tasks_by_id(tasks):
                self._kept[project.store.uid, task.id] = _preview(project, task.data, media)
                if len(self._kept) > MOST_KEPT:
                    del self._kept[next(iter(self._kept))]


def _preview(project: ProjectView, data: Mapping[str, Any], media: Media) -> Preview:
    texts, image = [], None
    for shown in project.settings.form.shown:
        value = value_at(data, shown.field)
        if shown.tag.lower() == "image" and isinstance(value, str) and image is None:
            image = _thumbnail(value, media)
        if not (shown.tag.lower() == "image" and image) and not str(value).startswith("data:"):
            texts.append(as_prose(value) if shown.tag.lower() == "hypertext" else as_text(value)[:LONGEST_TEXT])
    text = "\n\n".join(filter(None, texts)).encode(errors="replace").decode()  # JSON can hold half a character
    return Preview(text, image, time.time())


def _thumbnail(address: str, media: Media) -> str | None:
    packed = io.BytesIO()
    try:
        read_image(media.read(address), IMAGE_SIDE, keep_shape=True).save(packed, "JPEG")
    except SurelabelError:
        return None
    return "data:image/jpeg;base64," + base64.b64encode(packed.getvalue()).decode()

"""Surelabel's entry under Settings > Model, and the webhook that comes with it."""

from typing import Any

from pydantic import BaseModel

from backend.label_studio.payloads import PROJECT_HEADER
from backend.label_studio.project import StudioProject
from backend.label_studio.records import SCORE_VERSION, is_our_version
from backend.label_studio.session import StudioError

USER = "surelabel"


class Backend(BaseModel):
    id: int
    url: str
    title: str | None
    model_version: str | None
    state: str | None = None  # as Label Studio just found it: CO(nnected), DI(sconnected), or ER(ror) from /setup

    def is_ours(self, url: str) -> bool:
        """One added by hand may spell our address differently, but carries the version that /setup gave."""
        return self.url.rstrip("/") == url or is_our_version(self.model_version)


def backends(project: StudioProject) -> list[Backend]:
    return [Backend.model_validate(item) for item in project.session.call("GET", "/api/ml/", project=project.id)]


def register(project: StudioProject, uid: str, url: str, secret: str, existing: Backend | None) -> None:
    """Add or adopt the backend, and put the secret on its webhook. Raises StudioError when Label Studio refuses."""
    call = project.session.call
    if existing:
        save_backend(project, existing.id, url, SCORE_VERSION, secret)
        if existing.url.rstrip("/") != url:
            _remove_webhooks(project, existing)
    else:
        call("POST", "/api/ml/", _entry(project, url, SCORE_VERSION, secret))
    hook = {
        "project": project.id,
        "headers": _headers(uid, secret),
        "send_payload": False,
        "send_for_all_actions": True,
        "is_active": True,
    }
    if hooks := _webhooks(project, url):  # without its address: Label Studio refuses a host with no dot, as in Docker
        call("PATCH", f"/api/webhooks/{hooks[0]['id']}/", hook)
    else:
        call("POST", "/api/webhooks/", hook | {"url": f"{url}/webhook"})


def webhook_fault(project: StudioProject, uid: str, url: str, secret: str) -> str | None:
    """How the webhook differs from the one that `register` leaves."""
    if not (hooks := _webhooks(project, url)):
        return "is missing"
    if not hooks[0]["is_active"]:
        return "is turned off"
    if not hooks[0]["send_for_all_actions"]:
        return "does not send every event"
    if not _headers(uid, secret).items() <= hooks[0]["headers"].items():
        return "does not carry the secret and the project's name"
    return "sends a payload, which slows every Submit" if hooks[0]["send_payload"] else None


def save_backend(project: StudioProject, backend: int, url: str, title: str | None, secret: str) -> None:
    project.session.call("PATCH", f"/api/ml/{backend}", _entry(project, url, title, secret))


def remove_backend(project: StudioProject, backend: Backend) -> None:
    _remove_webhooks(project, backend)  # they would outlive it
    project.session.call("DELETE", f"/api/ml/{backend.id}")


def is_private_address_refusal(error: StudioError) -> bool:
    return error.status == 403


def _headers(uid: str, secret: str) -> dict[str, str]:
    """Label Studio sends the backend's credentials with every call but webhooks."""
    return {"Authorization": f"Bearer {secret}", PROJECT_HEADER: uid}


def _entry(project: StudioProject, url: str, title: str | None, secret: str) -> dict[str, object]:
    credentials = {"auth_method": "BASIC_AUTH", "basic_auth_user": USER, "basic_auth_pass": secret}
    return {"project": project.id, "url": url, "title": title, **credentials}


def _remove_webhooks(project: StudioProject, backend: Backend) -> None:
    for hook in _webhooks(project, backend.url.rstrip("/")):
        project.session.call("DELETE", f"/api/webhooks/{hook['id']}/")


def _webhooks(project: StudioProject, url: str) -> list[dict[str, Any]]:
    hooks = project.session.call("GET", "/api/webhooks/", project=project.id)
    return [hook for hook in hooks if hook["url"] == f"{url}/webhook" and hook["project"] == project.id]

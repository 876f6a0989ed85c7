"""A Label Studio account that makes the calls a browser makes."""

import secrets
from typing import Any

import httpx


class Member:
    def __init__(self, url: str, email: str) -> None:
        self.url, self.email, self.password = url, email, secrets.token_hex(6)
        no_keep_alive = httpx.Limits(max_keepalive_connections=0)
        self.http = httpx.Client(base_url=url, timeout=120, trust_env=False, limits=no_keep_alive)
        csrf = self.http.get("/user/signup/").cookies["csrftoken"]
        form = {"email": email, "password": self.password, "how_find_us": "Other", "csrfmiddlewaretoken": csrf}
        self.http.post("/user/signup/", data=form)
        self.http.headers["X-CSRFToken"] = self.http.cookies["csrftoken"]
        self.id: int = self.call("GET", "/api/current-user/whoami")["id"]

    def call(self, method: str, path: str, body: Any = None) -> Any:
        """The reply's JSON, or None if there is no such thing."""
        reply = self.http.request(method, path, json=body)
        return reply.json() if reply.status_code != 404 and reply.raise_for_status().content else None

    def tab(self, project: int) -> Any:
        views = self.call("GET", f"/api/dm/views/?project={project}")
        return next((view for view in views if view["data"].get("title", "").startswith(f"{self.email} ")), None)

    def next_task(self, tab: Any) -> Any:
        data = tab["data"]
        query = {"filters": data["filters"], "ordering": data["ordering"], "selectedItems": data["selected"]}
        return self.call("POST", f"/api/dm/actions?id=next_task&tabID={tab['id']}&project={tab['project']}", query)

    def submit(self, task: int, label: str, stars: int | None, seconds: float | None = None) -> Any:
        annotation = {"result": result(label, stars), "lead_time": seconds}
        return self.call("POST", f"/api/tasks/{task}/annotations/", annotation)


def result(label: str, stars: int | None) -> list[dict[str, Any]]:
    """For a config whose controls "label" and "confidence" both point at "item"."""
    items = [{"from_name": "label", "to_name": "item", "type": "choices", "value": {"choices": [label]}}]
    if stars:
        items.append({"from_name": "confidence", "to_name": "item", "type": "rating", "value": {"rating": stars}})
    return items

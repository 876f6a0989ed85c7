"""The parts that can be started apart, and the processes of each."""

from collections.abc import Collection
from enum import StrEnum


class Part(StrEnum):
    WEB = "web"
    ROUTER = "router"
    WORKER = "worker"


_PROCESSES = {Part.WEB: ["web"], Part.ROUTER: ["router"], Part.WORKER: ["refit worker", "feature worker"]}


def processes_of(parts: Collection[Part]) -> list[str]:
    return [name for part in Part if part in parts for name in _PROCESSES[part]]

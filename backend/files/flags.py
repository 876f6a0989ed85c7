"""What the user says about how to read their files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from backend.label_studio.labeling_config import NO_CONTROL


@dataclass(frozen=True)
class Flags:
    label: Sequence[str] = ()
    confidence: Sequence[str] = ()
    confidence_order: Sequence[str] = ()
    config: Path | None = None
    match: Sequence[str] = ()
    same_people: bool = False

    @property
    def scales(self) -> list[str]:
        return [name for name in self.confidence if name.casefold() != NO_CONTROL]

"""A project's settings from before `connect`, in a file, so that they outlive Redis."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from backend.environment import Environment
from backend.errors import SurelabelError
from backend.files.output import replacing
from backend.label_studio.records import Project
from backend.label_studio.registration import Backend
from backend.schemas.data_files import OriginalsSchema


class Originals(BaseModel):
    project: Project
    overlaps: dict[int, int]  # of the tasks whose overlap was not the project's
    backend: Backend | None  # Surelabel, if the lead had added it by hand
    config_edit: tuple[str, str] | None = None  # the labeling config before and after we added a confidence control


def originals_path(environment: Environment, uid: str) -> Path:
    return environment.folder("originals") / f"{uid}.json"


def read_originals(path: Path) -> Originals | None:
    try:
        return OriginalsSchema.decode(path.read_bytes(), Originals) if path.exists() else None
    except ValidationError:
        raise SurelabelError(f"{path} is damaged or from a newer Surelabel. Mend it, or move it away.") from None


def write_originals(path: Path, originals: Originals) -> None:
    with replacing(path) as stream:
        stream.write(OriginalsSchema.encode(originals, indent=1))

"""Tell Label Studio's exports apart."""

import re
from collections.abc import Collection

from msgspec import DecodeError, Raw, ValidationError, json

from backend.errors import SurelabelError
from backend.label_studio.flat_export import MARKS, read_min_export
from backend.label_studio.json_export import read_json_export
from backend.sheet import Sheet

_JSON = re.compile(r'\s*(\[\s*[{\]]|\{\s*")')
_UPLOAD = re.compile(r"\A(?:https?://[^/]+)?/(?:\S*/)?upload/\d+/[0-9a-f]{8}-")
_REMEDY = "Export the project again, as JSON, JSON-MIN or CSV."


def is_json(text: str) -> bool:
    return bool(_JSON.match(text))


def read_json(name: str, text: str, named: Collection[str], has_labels: bool) -> Sheet:
    """JSON or JSON-MIN. The last two arguments are as for `read_flat_export`."""
    try:
        if not (entries := json.decode(text, type=list[Raw])):
            raise SurelabelError(f"{name} has no tasks. Export the project once it has annotations.")
        if json.decode(entries[0], type=dict[str, Raw]).keys() >= set(MARKS):
            return read_min_export(name, text, named, has_labels)
        return read_json_export(name, text)
    except ValidationError as error:
        raise SurelabelError(f"{name} is not a Label Studio export: {error}. {_REMEDY}") from None
    except DecodeError as error:
        raise SurelabelError(f"Cannot read {name}: {error}. {_REMEDY}") from None


def without_upload_folder(value: str) -> str:
    """Each upload gets its project's folder and a random prefix, which tell nothing of the file."""
    return _UPLOAD.sub("", value)

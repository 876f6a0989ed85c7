"""Embeddings from a pretrained model, which the user names. The only module that needs the `embeddings` extra."""

import logging
import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image
lazy import transformers
lazy from sentence_transformers import SentenceTransformer

from backend.errors import SurelabelError

Medium = Literal["text", "image"]

EXAMPLES = {"text": "sentence-transformers/all-MiniLM-L6-v2", "image": "facebook/dinov2-small"}
_MOST_KEPT = 4  # models in memory


def checked_model(given: str | None, medium: Medium) -> str | None:
    """The name under which any process finds the model, once it has been seen to work. None for "none"."""
    if given is None or given.strip().lower() in ("", "none"):
        return None
    name = given
    with suppress(OSError, RuntimeError):  # no such folder, so a name on the hub
        name = str(Path(given).expanduser().resolve(strict=True))
    embed(name, medium, ["a trial"] if medium == "text" else [Image.new("RGB", (64, 64))])
    return name


def embed(name: str, medium: Medium, items: Sequence[str | Image.Image]) -> NDArray[np.float32]:
    """One row of length 1 for each item."""
    model = _load(name, medium)
    try:
        return np.asarray(model.encode(list(items), normalize_embeddings=True, show_progress_bar=False), np.float32)
    except Exception as error:  # each architecture fails in its own way
        raise _refusal(name, medium, f"gives no embedding ({_cause(error)})") from error


@lru_cache(_MOST_KEPT)
def _load(name: str, medium: Medium) -> Any:
    if name.startswith(("/", ".", "~")) and not Path(name).is_dir():
        raise _refusal(name, medium, "is not a folder on this machine")
    if not all(map(find_spec, ("transformers", "sentence_transformers"))):
        raise SurelabelError(
            f'--{medium}-model needs the `embeddings` extra. In the checkout, run: pip install ".[embeddings]"'
        )
    transformers.logging.set_verbosity_error()  # it warns of every classifier head that is left out
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        model = SentenceTransformer(name, trust_remote_code=False)
    except Exception as error:
        own_code = "trust_remote_code" in str(error)
        fault = "needs code of its own, which is never run" if own_code else f"cannot be loaded ({_cause(error)})"
        raise _refusal(name, medium, fault) from error
    if medium not in model.modalities:
        raise _refusal(name, medium, f"does not read {medium}s")
    return model


def _refusal(name: str, medium: Medium, fault: str) -> SurelabelError:
    return SurelabelError(
        f'The model "{name}" {fault}.\n'
        f"Give --{medium}-model a folder or a name on huggingface.co, such as {EXAMPLES[medium]}."
    )


def _cause(error: Exception) -> str:
    return textwrap.shorten(str(error).strip().partition("\n")[0], 200).rstrip(".") or type(error).__name__

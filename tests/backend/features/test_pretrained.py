import json
import shutil
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_image

from backend.errors import SurelabelError
from backend.features import pretrained
from backend.features.describing import describe_all
from backend.features.field import Field
from backend.features.matrix import build_features
from backend.features.pretrained import checked_model
from tests.backend.features.test_images import saved

TEXT_MODEL, IMAGE_MODEL = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"

needs_extra = pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the `embeddings` extra")


def nearest(field, values, files=None):
    rows = [{"x": value} for value in values]
    matrix = build_features([field], rows, describe_all([field], rows, lambda *_: None, (files or {}).get))
    return np.linalg.norm(matrix[:, None] - matrix, axis=2).argsort()[:, 1].tolist()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "mine"
    pretrained._load(TEXT_MODEL, "text").save(str(path), create_model_card=False)
    return path


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(SurelabelError, match="--image-model needs the `embeddings` extra"):
        checked_model("any", "image")


def test_none_is_no_model():
    assert checked_model("None", "text") is checked_model(None, "text") is None


@needs_extra
def test_texts_that_share_no_word_are_matched_by_meaning():
    texts = ["my kitten purrs", "shares fell sharply", "<p>a sleepy cat</p> \ud800", "stock market crash"]
    assert nearest(Field(name="x", kind="text", model=TEXT_MODEL), texts) == [2, 3, 0, 1]


@needs_extra
def test_photos_are_matched_by_subject_whatever_their_colour():
    photos = [Image.fromarray(load_sample_image(name)) for name in ("china.jpg", "flower.jpg")]
    photos += [photo.convert("L").transpose(Image.Transpose.FLIP_LEFT_RIGHT) for photo in photos]
    files = {str(number): saved(photo) for number, photo in enumerate(photos)}
    assert nearest(Field(name="x", kind="image", model=IMAGE_MODEL), files, files) == [2, 3, 0, 1]


@needs_extra
def test_a_folder_gets_a_name_that_holds_in_any_working_directory(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    assert checked_model("mine", "text") == str(folder.resolve())


@needs_extra
def test_code_that_comes_with_a_model_is_not_run(folder, tmp_path):
    copy, trace = shutil.copytree(folder, tmp_path / "copy"), tmp_path / "ran"
    (copy / "own.py").write_text(f"open({str(trace)!r}, 'w')\nclass Module: ...")
    (copy / "modules.json").write_text(json.dumps([{"idx": 0, "name": "0", "path": "", "type": "own.Module"}]))
    with pytest.raises(SurelabelError, match="needs code of its own"):
        checked_model(str(copy), "text")
    assert not trace.exists()


@needs_extra
@pytest.mark.parametrize(
    ("name", "fault"),
    [(TEXT_MODEL, "does not read images"), ("./no/such/folder", "is not a folder"), ("{empty}", "cannot be loaded")],
)
def test_a_model_that_will_not_do_is_refused_in_two_lines(name, fault, tmp_path):
    with pytest.raises(SurelabelError, match=f"^The model .* {fault}.*\nGive --image-model .*$"):
        checked_model(name.format(empty=tmp_path), "image")

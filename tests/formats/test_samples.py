"""A backup of every stored format opens whole. `record_sample.py` made each, with the release of that format."""

import csv
import gzip
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner
from werkzeug.test import Client

from backend.cli.main import app
from backend.connection.current import current_state
from backend.connection.lost import find_lost
from backend.connection.originals import originals_path, read_originals
from backend.environment import Environment
from backend.files.labels import as_csv
from backend.files.live import results_of
from backend.schemas.data_files import OriginalsSchema
from backend.schemas.insights import InsightsSchema
from backend.schemas.settings import SettingsSchema
from backend.schemas.summary import SummarySchema
from backend.serving.archive import read_archive
from backend.store.arrays import ModelReader, load_features
from backend.store.figures import Figures
from backend.store.project import FORMAT, ProjectStore
from backend.web.server import whole_site

RENAMED_KEYS = {"payments": "annotation_payments"}


class RestoredSample:
    def __init__(self, stored_format, redis, data_directory):
        directory = Path(__file__).with_name(str(stored_format))
        self.archive = read_archive(directory / "surelabel.backup")
        self.expected = json.loads(gzip.decompress((directory / "expected.json.gz").read_bytes()))
        self.stores = [ProjectStore(redis, uid) for uid in self.archive.projects]
        url = json.loads(self.archive.projects[self.stores[0].uid].strings["settings"])["studio_url"]
        self.environment = Environment(surelabel_data_dir=data_directory, label_studio_url=url)
        self._variables = {
            "SURELABEL_DATA_DIR": str(data_directory),
            "LABEL_STUDIO_URL": url,
            "REDIS_URL": f"unix://{redis.get_connection_kwargs()['path']}",
        }
        self.run_command("restore", str(directory / "surelabel.backup"))

    def run_command(self, *arguments):
        return CliRunner().invoke(app, arguments, env=self._variables, catch_exceptions=False).stdout


@pytest.fixture(params=range(1, FORMAT + 1))
def sample(request, redis, tmp_path):
    restored = RestoredSample(request.param, redis, tmp_path)
    assert (restored.archive.format, len(restored.stores)) == (request.param, 2)
    return restored


def select_fields(actual, expected):
    """Return `actual` without the fields that were added since `expected` was recorded."""
    if isinstance(actual, dict) and isinstance(expected, dict) and expected:
        return {name: select_fields(actual[name], expected[name]) for name in actual if name in expected}
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return list(map(select_fields, actual, expected, strict=True))
    return actual


def drop_fields(value, *names):
    return {name: item for name, item in value.items() if name not in names}


def test_every_key_and_file_is_restored(sample, redis):
    for store, snapshot in zip(sample.stores, sample.archive.projects.values(), strict=True):
        names = [*snapshot.strings, *snapshot.hashes, *snapshot.lists, *snapshot.sets]
        assert [name for name in names if not redis.exists(store.key(RENAMED_KEYS.get(name, name)))] == []
        assert int(redis.get(store.key("format"))) == FORMAT
        originals = read_originals(originals_path(sample.environment, store.uid))
        expected = json.loads(sample.archive.files[f"originals/{store.uid}.json"])
        assert select_fields(OriginalsSchema.serialize(originals), expected) == expected
    assert sample.environment.password() == sample.archive.files["dashboard-password"].decode().strip()
    redis.flushall()
    assert "--budget 200" in find_lost(sample.environment, sample.stores[0]).command


def test_the_api_gives_the_recorded_replies(sample, redis):
    client = Client(whole_site(redis, sample.environment))
    for path, expected in sample.expected["api"].items():
        actual = client.get(f"/api{path}", headers={"Authorization": f"Bearer {sample.environment.password()}"}).json
        if path.endswith("/health"):  # no router runs here
            assert (actual.keys(), actual["checks"][0].keys()) == (expected.keys(), expected["checks"][0].keys())
            continue
        if "summary" in expected:
            expected["summary"] = drop_fields(expected["summary"], "synced_at")
        assert select_fields(actual, expected) == expected, path


def test_status_gives_the_recorded_figures(sample):
    actual = list(map(json.loads, sample.run_command("status", "--json").splitlines()))
    expected = [drop_fields(project, "synced_at", "form") for project in sample.expected["status"]]
    assert select_fields(actual, expected) == expected


def test_votes_gold_labels_and_costs_are_derived_as_recorded(sample):
    def select_stable_columns(lines):
        """The other columns depend on the label model, which may improve."""
        return [
            [row["task"], row["answers"], row["label"] if row["status"] == "gold" else None]
            + [value for name, value in row.items() if name.endswith("votes")]
            for row in csv.DictReader(lines)
        ]

    for store, status in zip(sample.stores, sample.expected["status"], strict=True):
        standing = current_state(store, store.settings(), None)
        expected = select_stable_columns(sample.expected["export"][str(store.project)].splitlines())
        assert select_stable_columns(as_csv(results_of(standing))) == expected
        spent = [standing.ledger.accounts.spent(person["id"], person["price"]) for person in status["people"]]
        assert spent == pytest.approx([person["spent"] for person in status["people"]])


def test_the_stored_models_and_features_load(sample):
    for store in sample.stores:
        fitted = ModelReader(store).read(store.blob_info("model")["form"])
        standing = current_state(store, store.settings(), None)
        assert [len(parts) for parts in fitted.aligned(standing.tasks, standing.people)] == [
            len(job.parts) for job in standing.jobs
        ]
        assert len(load_features(store, standing.tasks)) == len(standing.tasks) == 40
    assert fitted.models[0][0].lesson is not None  # the last project's strategy has a classifier


def test_the_schemas_store_every_attribute(sample):
    store = sample.stores[0]
    settings = store.settings()
    stored = {
        SettingsSchema: settings,
        SummarySchema: store.summary(),
        InsightsSchema: Figures(store).insights(settings),
    }
    for schema, value in stored.items():
        assert schema.model_validate(value).model_dump(mode="json", by_alias=True) == value.model_dump(mode="json")

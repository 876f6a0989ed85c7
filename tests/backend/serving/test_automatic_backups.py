import shutil

import pytest
from typer.testing import CliRunner

from backend.cli.main import app
from backend.connection.disconnect import stop_routing
from backend.connection.lost import find_lost, write_note
from backend.controls import Controls
from backend.environment import Environment
from backend.errors import SurelabelError
from backend.label_studio.records import Marker
from backend.routing.classification import Kind
from backend.routing.ledger import Ledger
from backend.serving.backup_files import DAILY_BACKUP_COUNT, RECENT_BACKUP_COUNT, preserve_latest_backup
from backend.serving.backup_scheduler import ANSWERS_INTERVAL_SECONDS, RETRY_INTERVAL_SECONDS, BackupScheduler
from backend.store.project import ProjectStore
from benchmarks.dashboard.scene import REVIEWER, Scene
from tests.backend import builders as build
from tests.fake_clock import FakeClock


class Installation:
    """One project with a simulated team, and a scheduler on a fake clock."""

    def __init__(self, redis, directory):
        self.store, self.clock = ProjectStore(redis, build.UID), FakeClock()
        self.environment = Environment(surelabel_data_dir=directory, label_studio_url=build.settings().studio_url)
        self.scheduler = BackupScheduler(self.environment, redis, self.clock)
        self.scene = Scene(self.store, build.settings(budget=100, price=2), 20, annotators=3)
        self.scene.answer(slice(5), 2, checks=2)
        self.scene.publish()
        write_note(self.environment, build.UID, self.store.settings())

    def tick(self, seconds=1, **options):
        """Return the names of the project's backups after `seconds`."""
        self.clock.sleep(seconds)
        self.scheduler.back_up_changed_projects(**options)
        return sorted(path.name for path in self.environment.folder().glob(f"backups/{build.UID}/*.backup"))

    def restore(self, *flags):
        variables = {
            "SURELABEL_DATA_DIR": str(self.environment.folder()),
            "REDIS_URL": f"unix://{self.store.redis.get_connection_kwargs()['path']}",
        }
        return CliRunner().invoke(app, ["restore", *flags], env=variables, catch_exceptions=False).stdout

    def list_gold_tasks(self):
        return sorted(Ledger.load(self.store, self.store.settings()).of_kind(Kind.GOLD)["task"].tolist())


@pytest.fixture
def installation(redis, tmp_path):
    return Installation(redis, tmp_path / "data")


def test_settings_are_backed_up_at_once_and_answers_periodically(installation):
    assert len(installation.tick()) == len(installation.tick(86400)) == 1
    Controls(installation.store).change({"budget": 50})
    assert len(installation.tick()) == 2
    installation.scene.answer(slice(5, 6), 2)
    installation.scene.publish()
    assert len(installation.tick()) == 2
    assert len(installation.tick(ANSWERS_INTERVAL_SECONDS)) == 3
    installation.scene.answer(slice(6, 7), 2)
    installation.scene.publish()
    assert len(installation.tick(is_shutdown=True)) == 4


def test_rotation_keeps_the_recent_backups_and_one_a_day(installation):
    for budget in range(20 * 6 - 1):
        Controls(installation.store).change({"budget": budget})
        names = installation.tick(4 * 3600)
    assert len(names) == DAILY_BACKUP_COUNT + RECENT_BACKUP_COUNT - 1
    assert (names[0], names[-1]) == ("2026-01-07T200000Z.backup", "2026-01-20T200000Z.backup")


def test_a_lost_project_is_restored_from_its_last_backup(installation, redis):
    store = installation.store
    installation.tick()
    Controls(store).change({"budget": 50})
    names, expected = installation.tick(), (store.settings(), store.payments(), installation.list_gold_tasks())
    redis.flushall()
    assert installation.tick(86400) == names
    assert "`surelabel restore`" in find_lost(installation.environment, store).remedy[0]

    other = ProjectStore(redis, "8.100")
    Scene(other, build.settings(budget=1), 3, annotators=2)
    assert "Restored 1 project" in installation.restore()
    assert (store.settings(), store.payments(), installation.list_gold_tasks()) == expected
    assert other.settings().options.budget == 1


def test_restore_rolls_back_only_on_request(installation):
    with pytest.raises(SurelabelError, match="has no automatic backup"):
        installation.restore()
    installation.tick()
    Controls(installation.store).change({"budget": 50})
    with pytest.raises(SurelabelError, match="add --replace"):
        installation.restore()
    assert installation.store.settings().options.budget == 50
    installation.restore("--replace")
    assert installation.store.settings().options.budget == 100


def test_reviews_made_after_the_backup_come_back_as_gold(installation, redis):
    store, earlier_gold = installation.store, installation.list_gold_tasks()
    store.save_tasks([build.task(101, build.annotation(REVIEWER))], [], None)  # not requested, so a vote
    installation.tick()
    redis.flushall()
    installation.restore()

    queued = build.task(103, markers={1: Marker(REVIEWER, 0)})
    store.save_tasks([build.task(102, build.annotation(REVIEWER)), queued], [], 1.0)
    Ledger.load(store, store.settings()).finish_loading(store)
    store.save_tasks([build.task(id, build.annotation(REVIEWER)) for id in (103, 104)], [], 1.0)
    assert installation.list_gold_tasks() == [*earlier_gold, 102, 103]


def test_a_failed_backup_is_reported_and_retried(installation):
    directory = installation.environment.folder("backups")
    shutil.rmtree(directory)
    directory.touch()
    assert installation.tick() == []
    assert "The automatic backup failed" in installation.store.problems()["backup"]
    directory.unlink()
    assert installation.tick() == []
    assert len(installation.tick(RETRY_INTERVAL_SECONDS)) == 1
    assert installation.store.problems() == {}


def test_a_project_that_was_disconnected_after_its_last_backup_stays_disconnected(installation, redis):
    installation.tick()
    expected = installation.list_gold_tasks()
    redis.flushall()
    stop_routing(installation.environment, installation.store)
    installation.restore()
    assert (installation.store.settings().connected, installation.list_gold_tasks()) == (False, expected)


def test_a_damaged_backup_does_not_block_other_projects(installation, redis):
    installation.tick()
    redis.flushall()
    (installation.environment.folder("backups", "1.100") / "2026-01-01T000000Z.backup").write_text("damaged")
    with pytest.raises(SurelabelError, match=r"1\.100/.*is damaged"):
        installation.restore()
    assert installation.store.settings().options.budget == 100


def test_a_preserved_backup_is_never_rotated_out(installation):
    installation.tick()
    path = preserve_latest_backup(installation.environment, build.UID)
    for budget in range(2 * RECENT_BACKUP_COUNT):
        Controls(installation.store).change({"budget": budget})
        installation.tick()
    installation.restore("--replace", str(path))
    assert installation.store.settings().options.budget == 100

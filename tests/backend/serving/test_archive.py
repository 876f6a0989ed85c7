import gzip
import tracemalloc

import pytest
from msgspec import msgpack
from typer.testing import CliRunner

from backend.cli.main import app
from backend.environment import Environment
from backend.errors import SurelabelError
from backend.serving.archive import MAX_EXPANDED_BYTES
from backend.serving.private_redis import redis_for_command
from backend.store.project import FORMAT, ProjectStore
from backend.store.registry import record_project
from benchmarks.dashboard.scene import Scene
from tests.backend import builders as build


@pytest.fixture
def run(redis, tmp_path):
    """In the data folder `place`. "own" uses REDIS_URL, and any other a private Redis."""

    def run(place, *words):
        url = f"unix://{redis.get_connection_kwargs()['path']}" if place == "own" else None
        settings = {"SURELABEL_DATA_DIR": str(tmp_path / place), "REDIS_URL": url}
        return CliRunner().invoke(app, list(map(str, words)), env=settings, catch_exceptions=False).stdout

    return run


@pytest.fixture
def store(redis):
    store = ProjectStore(redis, build.UID)
    store.save_settings(build.settings())
    record_project(redis, store.uid)
    return store


def everything(redis):
    read = {
        b"string": redis.get,
        b"hash": redis.hgetall,
        b"set": redis.smembers,
        b"list": lambda key: redis.lrange(key, 0, -1),
    }
    return {key: read[redis.type(key)](key) for key in redis.scan_iter() if not key.endswith(b":recovery")}


def files(folder):
    return {path.name: path.read_bytes() for path in [folder / "secret", *folder.glob("d*d"), *folder.glob("*/*.json")]}


def test_a_project_moves_to_a_private_redis_and_back_whole(redis, run, tmp_path):
    store = ProjectStore(redis, build.UID)
    scene = Scene(store, build.settings(budget=900, price=2), 80, annotators=3)
    scene.answer(slice(60), 3, checks=25)
    # At an earlier price, which Label Studio could not tell.
    paid = {(one.id, one.author): 1.5 for task in store.tasks()[0].values() for one in task.annotations}
    store.save_payments(paid)
    scene.publish()
    own = Environment(surelabel_data_dir=tmp_path / "own")
    own.secret(), own.password(), (own.folder("originals") / f"{store.uid}.json").write_text("{}")
    before = everything(redis)

    assert "Saved 1 project" in run("own", "backup", tmp_path / "first")
    assert "Restored 1 project" in run("private", "restore", tmp_path / "first")
    with redis_for_command(Environment(surelabel_data_dir=tmp_path / "private", redis_url=None)) as private:
        assert everything(private) == before
    assert files(tmp_path / "private") == files(tmp_path / "own")
    assert len(files(tmp_path / "private")) == 3
    assert {(tmp_path / name).stat().st_mode & 0o777 for name in ("first", "private/secret")} == {0o600}

    run("private", "backup", tmp_path / "second")
    redis.flushall()
    run("own", "restore", tmp_path / "second")
    assert everything(redis) == before
    scene.publish()
    assert (store.summary().statuses["gold"], store.summary().money.spent) == (25, 1.5 * (60 * 3 + 25))


def test_what_is_there_is_replaced_only_on_request(store, run, tmp_path):
    run("own", "backup", tmp_path / "file")
    store.save_payments({(1, 2): 3})
    with pytest.raises(SurelabelError, match=r"holds projects \(7\).*--replace"):
        run("own", "restore", tmp_path / "file")
    assert store.payments() == {(1, 2): 3}
    run("own", "restore", tmp_path / "file", "--replace")
    assert (store.payments(), store.settings()) == ({}, build.settings())


def test_an_emptied_redis_does_not_overwrite_the_last_backup(store, redis, run, tmp_path):
    run("own", "backup", tmp_path / "file")
    saved = (tmp_path / "file").read_bytes()
    redis.flushall()
    with pytest.raises(SurelabelError, match="holds no project"):
        run("own", "backup", tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == saved


def naming_another_file(saved):
    return gzip.compress(msgpack.encode(msgpack.decode(gzip.decompress(saved)) | {"files": {"../other": b"x"}}))


@pytest.mark.parametrize(
    "damage", [lambda saved: saved[:-9], lambda _: b"task,label", lambda _: b"", naming_another_file]
)
def test_a_damaged_file_changes_nothing(store, redis, run, tmp_path, damage):
    run("own", "backup", file := tmp_path / "file")
    file.write_bytes(damage(file.read_bytes()))
    redis.flushall()
    with pytest.raises(SurelabelError, match="is damaged"):
        run("own", "restore", file)
    assert redis.keys() == []


def test_a_file_that_expands_past_the_limit_is_refused_without_being_held_in_memory(run, tmp_path):
    (file := tmp_path / "file").write_bytes(gzip.compress(bytes(2**20)) * (8 * MAX_EXPANDED_BYTES // 2**20))
    tracemalloc.start()
    try:
        with pytest.raises(SurelabelError, match="expands to more than 512 MiB"):
            run("own", "restore", file)
        assert tracemalloc.get_traced_memory()[1] < MAX_EXPANDED_BYTES / 8
    finally:
        tracemalloc.stop()


def test_a_backup_is_never_compressed_past_that_limit(store, run, tmp_path, monkeypatch):
    monkeypatch.setattr("backend.serving.archive.MAX_EXPANDED_BYTES", 2**16)
    store.redis.hset(store.key("model"), "zeros", bytes(2**22))
    run("own", "backup", tmp_path / "file")
    assert "Restored 1 project" in run("own", "restore", tmp_path / "file", "--replace")


def test_a_newer_format_is_named(run, tmp_path):
    (file := tmp_path / "file").write_bytes(gzip.compress(msgpack.encode({"format": FORMAT + 1, "other": "layout"})))
    with pytest.raises(SurelabelError, match="A newer Surelabel"):
        run("own", "restore", file)

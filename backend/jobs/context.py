"""What every job starts with."""

from collections.abc import Iterator
from contextlib import contextmanager

from rq import get_current_job

from backend.errors import SurelabelError, unexpected
from backend.jobs.queue import JobName
from backend.store.project import ProjectStore


@contextmanager
def project_job(uid: str, name: JobName) -> Iterator[ProjectStore]:
    """Lets the job be asked for again, and leaves any failure where `status` shows it."""
    job = get_current_job()
    assert job is not None, "jobs run in an RQ worker"
    store = ProjectStore(job.connection, uid)
    store.release_job(name)
    try:
        yield store
    except SurelabelError as error:
        store.save_problem(name, str(error))
    except Exception as error:
        store.save_problem(name, unexpected(error))
        raise
    else:
        store.save_problem(name, None)

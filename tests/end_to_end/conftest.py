import pytest

from backend.demo.studio import scratch_folder
from tests.end_to_end.office import Office, Studio


def open_office(local_backends):
    with scratch_folder() as folder, Studio(folder / "label-studio", local_backends) as studio:
        office = Office(studio, folder)
        office.start()
        try:
            yield office
        finally:
            office.stop()


@pytest.fixture(scope="session")
def _with_webhooks():
    yield from open_office(local_backends=True)


@pytest.fixture(scope="session")
def _with_polling():
    """Label Studio as it comes, which refuses a backend on this machine."""
    yield from open_office(local_backends=False)


@pytest.fixture
def office(request):
    office = request.getfixturevalue(f"_with_{getattr(request, 'param', 'webhooks')}")
    logged = office.log.stat().st_size
    yield office
    office.clear()
    log = office.log.read_bytes()[logged:].decode()
    assert "Traceback" not in log, log
    assert office.settings["LABEL_STUDIO_API_KEY"] not in log
    assert office.secret not in log

import pytest

from backend.environment import Environment, read_environment
from backend.errors import SurelabelError


def test_the_default_is_loopback(monkeypatch):
    monkeypatch.delenv("SURELABEL_HOST", raising=False)
    monkeypatch.setenv("SURELABEL_PORT", "")
    assert read_environment().bind == "127.0.0.1:9090"


def test_the_secret_is_made_once_for_this_user_alone(tmp_path):
    first, second = Environment(surelabel_data_dir=tmp_path / "a"), Environment(surelabel_data_dir=tmp_path / "b")
    assert first.secret() == first.secret() != second.secret()
    assert len(first.secret()) >= 32
    assert first.secret_file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SURELABEL_PORT", "nine"),
        ("LABEL_STUDIO_URL", "localhost"),
        ("SURELABEL_MEDIA_HOSTS", "*"),
        ("SURELABEL_MEDIA_HOSTS", "https://example.com/a"),
        ("LABEL_STUDIO_URL", "http://me:pw@localhost"),
    ],
)
def test_a_bad_value_names_its_variable(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SurelabelError, match=f"^{name}: "):
        read_environment()


def test_media_hosts_are_a_list(monkeypatch):
    monkeypatch.setenv("SURELABEL_MEDIA_HOSTS", "CDN.example.com, *.example.org,[::1]:9000,")
    assert read_environment().surelabel_media_hosts == ("cdn.example.com", "*.example.org", "[::1]:9000")

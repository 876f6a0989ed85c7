"""What the environment variables say, and the files in the data folder."""

import re
import secrets
from pathlib import Path
from typing import Annotated

from filelock import FileLock, Timeout
from platformdirs import user_data_path
from pydantic import Field, HttpUrl, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from backend.errors import SurelabelError

LOCK_TIMEOUT_SECONDS = 30
_HOST = re.compile(r"((\*\.)?[\w-]+(\.[\w-]+)*|\[[0-9a-f:]+\])(:\d+)?")


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, str_strip_whitespace=True)

    label_studio_url: HttpUrl | None = None
    label_studio_public_url: HttpUrl | None = None
    label_studio_api_key: SecretStr | None = None
    redis_url: SecretStr | None = None
    surelabel_data_dir: Path = Field(default_factory=lambda: user_data_path("surelabel"))
    surelabel_host: str = "127.0.0.1"
    surelabel_port: int = Field(default=9090, ge=1, le=65535)
    surelabel_url: HttpUrl | None = None
    surelabel_media_hosts: Annotated[tuple[str, ...], NoDecode] = ()

    @field_validator("surelabel_media_hosts", mode="before")
    @classmethod
    def _bare_hosts(cls, given: str | tuple[str, ...]) -> list[str]:
        hosts = given.lower().replace(",", " ").split() if isinstance(given, str) else list(given)
        if not all(map(_HOST.fullmatch, hosts)):
            raise ValueError("give hosts alone, as in cdn.example.com,*.example.org,files.example.com:8443")
        return hosts

    @field_validator("label_studio_url", "label_studio_public_url", "surelabel_url")
    @classmethod
    def _bare_address(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url and (url.username or url.password or url.query or url.fragment):
            raise ValueError("give the address alone, with no user name, password or query")
        return url

    @property
    def studio_url(self) -> str:
        if self.label_studio_url is None:
            raise SurelabelError("LABEL_STUDIO_URL is not set. Set it to Label Studio's address, as in your browser.")
        return str(self.label_studio_url).rstrip("/")

    @property
    def studio_token(self) -> str:
        if self.label_studio_api_key is None:
            raise SurelabelError("LABEL_STUDIO_API_KEY is not set. Label Studio makes one under Account & Settings.")
        token = self.label_studio_api_key.get_secret_value().strip()
        if not (token.isascii() and token.isprintable()) or " " in token:
            raise SurelabelError("LABEL_STUDIO_API_KEY holds spaces or odd characters. Set it to the token alone.")
        return token

    @property
    def public_studio_url(self) -> str:
        return str(self.label_studio_public_url or self.studio_url).rstrip("/")

    @property
    def bind(self) -> str:
        return _with_port(self.surelabel_host, self.surelabel_port)

    @property
    def local_url(self) -> str:
        """Where a command on this machine finds the server."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.surelabel_host, self.surelabel_host)
        return f"http://{_with_port(host, self.surelabel_port)}"

    @property
    def backend_url(self) -> str:
        """Where Label Studio finds the server."""
        return str(self.surelabel_url or self.local_url).rstrip("/")

    @property
    def secret_file(self) -> Path:
        return self.folder() / "secret"

    @property
    def password_file(self) -> Path:
        return self.folder() / "dashboard-password"

    def folder(self, *parts: str) -> Path:
        """A folder in the data folder, made on first use, for this user alone."""
        root = self.surelabel_data_dir.expanduser().absolute()
        try:
            for path in (root, root.joinpath(*parts)):
                path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SurelabelError(f"Cannot use {root}: {error.strerror}. Set SURELABEL_DATA_DIR.") from error
        return path

    def secret(self) -> str:
        """What Label Studio calls with. Its members can read it there, so it opens nothing of the lead's."""
        return _made_on_first_use(self.secret_file)

    def password(self) -> str:
        """Of the dashboard and the API."""
        return _made_on_first_use(self.password_file)


def read_environment() -> Environment:
    try:
        return Environment()
    except ValidationError as error:
        fault = error.errors()[0]
        raise SurelabelError(f"{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}.") from None


def _made_on_first_use(file: Path) -> str:
    """Processes that start together get the same one. A file that is there already may be read-only."""
    try:
        if not (file.exists() and file.read_text().strip()):
            with FileLock(file.with_name(".lock"), timeout=LOCK_TIMEOUT_SECONDS):
                file.touch(mode=0o600)
                if not file.read_text().strip():
                    file.write_text(secrets.token_urlsafe(32) + "\n")
        return file.read_text().strip()
    except Timeout as error:
        hint = "Resume or stop the Surelabel process that holds it."
        raise SurelabelError(f"Timed out after {LOCK_TIMEOUT_SECONDS} s acquiring {error.lock_file}. {hint}") from None
    except OSError as error:
        raise SurelabelError(f"Cannot use {file}: {error.strerror}. Give it to this user.") from None


def _with_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"

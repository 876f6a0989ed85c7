from pathlib import Path

import pytest

from backend.files.answers import read_recording
from backend.files.flags import Flags


@pytest.fixture
def read_files(tmp_path, monkeypatch):
    """Saves the texts as a.txt, b.txt and so on, and reads them as one job."""
    monkeypatch.chdir(tmp_path)

    def saved(name, text):
        Path(name).write_text(text or "", encoding="utf-8")
        return Path(name) if text else None

    def read_files(*texts, gold=None, config=None, **flags):
        paths = [saved(f"{name}.txt", text) for name, text in zip("abc", texts, strict=False)]
        flags = Flags(config=saved("config.xml", config), **flags)
        return read_recording(*paths, gold=saved("gold.csv", gold), flags=flags)

    return read_files

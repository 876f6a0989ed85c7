import pytest

from backend.cli.main import main


def test_an_error_cannot_steer_the_terminal_with_what_it_quotes(tmp_path, monkeypatch):
    (answers := tmp_path / "answers.csv").write_text("task,annotator,label\n1,ana,\x1b[2Jcat\n")
    monkeypatch.setattr("sys.argv", ["surelabel", "aggregate", str(answers)])
    with pytest.raises(SystemExit, match=r'^Error: .*" \[2Jcat"'):
        main()

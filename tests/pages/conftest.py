"""Short ways to write a wrapper, to learn one, and to run the command."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import wrapind
from wrapind.cli import main
from wrapind.rules.file import parse_spec


@pytest.fixture
def root():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def written():
    return lambda text: wrapind.Wrapper(parse_spec(f"format: 1\n{text}"))


@pytest.fixture(scope="session")
def learn():
    """From (html, records) pairs."""

    def run(labelled, unlabelled=(), complete=True, **options):
        labels = [{"html": html, "records": records, "complete": complete} for html, records in labelled]
        return wrapind.induce(labels, list(unlabelled), **options)

    return run


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run

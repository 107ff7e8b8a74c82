import json
import sys

import pytest

from mcp_notebook import connect
from tests.support.tools import ROOT


class Library:
    """The server with planted faults."""

    def __init__(self, folder):
        self._log = folder / "calls.jsonl"
        self._log.touch()
        self.command = [sys.executable, str(ROOT / "tests/support/faulty_server.py"), str(self._log)]

    def connect(self, name="library", **options):
        connect(name, self.command, **options)

    def take_calls(self):
        """What has reached the server since the last time."""
        lines = self._log.read_text().splitlines()
        self._log.write_text("")
        return [tuple(json.loads(line)) for line in lines]


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)

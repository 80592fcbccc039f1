import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient

from cr_refiner.agents.conversation import Conversations
from cr_refiner.apps.web.app import create_app


@pytest.fixture
def conversations(demo_library):
    with Conversations(demo_library, k=3) as opened:
        yield opened


@pytest.fixture
def client(demo_library, conversations):
    return TestClient(create_app(demo_library, conversations), base_url="http://127.0.0.1:8000")


@pytest.fixture(scope="session")
def serving():
    """Runs `cr-refiner serve` on a free loopback port, and gives the link that it prints."""

    @contextmanager
    def run(*options):
        command = [sys.executable, "-m", "cr_refiner", "serve", "--port", "0"]
        with subprocess.Popen([*command, *map(str, options)], stderr=subprocess.PIPE, text=True) as server:
            try:
                link = re.search(r"http://\S+", line := server.stderr.readline())
                assert link, line
                yield link[0]
            finally:
                server.terminate()
                assert "Traceback" not in server.communicate(timeout=60)[1]

    return run

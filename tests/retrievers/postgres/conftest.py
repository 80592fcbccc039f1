import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from cr_refiner.retrievers.postgres import PostgresLibrary


def setting(name):
    return os.environ.get(name) or pytest.skip(f'set {name}, with eval "$(.ci/postgres)"')


@pytest.fixture(scope="session")
def new_database():
    """Each test has a database of its own, since a database holds one library."""
    server = setting("CR_REFINER_TEST_DATABASE_URL")

    @contextmanager
    def made():
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
            try:
                yield urlsplit(server)._replace(path=name).geturl()
            finally:
                connection.execute(f"DROP DATABASE {name} WITH (FORCE)")

    return made


@pytest.fixture
def url(new_database):
    with new_database() as url:
        yield url


@pytest.fixture(scope="session")
def demo_url(new_database, demo_library):
    with new_database() as url:
        PostgresLibrary.load(demo_library, url).close()
        yield url


@pytest.fixture(scope="session")
def demo(demo_url):
    with PostgresLibrary.open(demo_url) as library:
        yield library


class Server:
    """A Postgres that a test may crash."""

    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self._user = {} if os.geteuid() else {"user": "nobody", "extra_groups": []}
        self.password = secrets.token_hex(12)
        (folder / "password").write_text(self.password)
        for path in (folder, folder / "password") if self._user else ():
            shutil.chown(path, "nobody")
        self._run("initdb", "-U", "postgres", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-sync")
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self._port = listener.getsockname()[1]
        self.url = f"postgresql://postgres:{self.password}@127.0.0.1:{self._port}/postgres"

    def start(self):
        self._run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {self._port} -k '' -c fsync=off")

    def crash(self, check=True):
        self._run("pg_ctl", "stop", "-m", "immediate", check=check)

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, stdout=subprocess.DEVNULL, check=check, **self._user)


@pytest.fixture(scope="session")
def own_server(demo_library):
    programs = Path(setting("CR_REFINER_TEST_POSTGRES_PROGRAMS"))
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # No other user can enter pytest's folders.
        server = Server(programs, Path(folder))
        server.start()
        try:
            PostgresLibrary.load(demo_library, server.url).close()
            yield server
        finally:
            server.crash(check=False)

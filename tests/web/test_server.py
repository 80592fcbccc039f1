import socket

import httpx
import pytest

from cr_refiner.apps.web.server import Settings, serve, serve_stored
from cr_refiner.errors import CRRefinerError


def test_workers_share_conversations_and_the_token_and_outlive_a_restart(serving, demo_library, monkeypatch):
    with serving("--index", demo_library.path, "--workers", 2, "--allow-host", "studio.example") as link:
        address, _, token = link.partition("#token=")
        assert address.startswith("http://127.0.0.1:")
        assert httpx.get(f"{address}api/rooms", timeout=120, trust_env=False).status_code == 401
        # With no connection kept, each turn goes to whichever worker takes it.
        headers = {"authorization": f"Bearer {token}", "connection": "close"}
        with httpx.Client(base_url=f"{address}api/", headers=headers, timeout=120, trust_env=False) as client:
            key = client.post("conversations", json={"room": "demo/bedroom-1"}).json()["conversation"]
            for number, color in enumerate(["blue", "green", "pink", "grey"] * 3, 1):
                turn = client.post(
                    f"conversations/{key}/turns", json={"action": "say", "text": f"a {color} bed"}
                ).json()
                assert (turn["turn"], turn["edit"]["operations"][0]["looks"]["colors"]) == (number, [color])
    monkeypatch.setenv("CR_REFINER_DATABASE_URL", "no database, since --index wins over the environment")
    with serving("--index", demo_library.path) as address:
        assert httpx.get(f"{address}api/conversations/{key}", timeout=120, trust_env=False).json() == turn


def test_a_port_in_use_is_a_clear_error(demo_library):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(CRRefinerError, match="another --host or --port"),
    ):
        serve(demo_library, port=taken.getsockname()[1])


@pytest.mark.parametrize("settings", [Settings(), Settings(index="index", database="postgresql://")])
def test_it_takes_an_index_or_a_database(settings):
    with pytest.raises(CRRefinerError, match="either --index DIR or --database URL"):
        serve_stored(settings)

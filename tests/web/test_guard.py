"""Every request here stays inside the process: the addresses are only words in its headers."""

import pytest
from fastapi.testclient import TestClient

from cr_refiner.apps.web.app import create_app
from cr_refiner.apps.web.guard import MAX_REQUEST, MAX_UPLOAD, token_for
from cr_refiner.errors import InputError

TOKEN = "a-long-enough-token"
BEARER = {"authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def guarded(demo_library, conversations):
    app = create_app(demo_library, conversations, token=TOKEN, allowed_hosts=["studio.example"])
    return TestClient(app, base_url="http://studio.example", client=("192.0.2.7", 50_000))


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:9", "[::1]:8000"])
def test_loopback_names_are_answered(client, host):
    assert client.get("/", headers={"host": host}).status_code == 200


@pytest.mark.parametrize(
    "host",
    [
        "other.example",
        "localhost.other.example",
        "127.0.0.1.example",
        "a@localhost",
        "localhost/x",
        "[",
        "",
        "192.0.2.1",
    ],
)
def test_any_other_host_is_refused(client, host):
    assert {client.get(path, headers={"host": host}).status_code for path in ("/", "/api/rooms")} == {400}


@pytest.mark.parametrize("origin", ["http://other.example", "http://127.0.0.1:8001", "http://127.0.0.1", "null"])
def test_a_request_from_another_site_is_refused(client, origin):
    assert client.post("/api/conversations", json={}, headers={"origin": origin}).status_code == 403
    assert client.post("/api/conversations", json={}, headers={"origin": "http://127.0.0.1:8000"}).status_code == 201


def test_another_site_may_link_to_the_page_but_not_to_the_api(client):
    headers = {"sec-fetch-site": "cross-site"}
    assert [client.get(path, headers=headers).status_code for path in ("/", "/api/rooms")] == [200, 403]


def test_a_request_past_its_limit_is_refused(client):
    assert client.post("/api/conversations", content=bytes(MAX_REQUEST + 1)).status_code == 413
    assert client.post("/api/uploads", content=bytes(MAX_REQUEST + 1)).status_code == 400
    assert "32 MB" in client.post("/api/uploads", content=bytes(MAX_UPLOAD + 1)).json()["error"]
    assert client.post("/api/uploads", content=iter([b"{}"])).status_code == 411


def test_every_route_of_the_api_needs_the_token(guarded):
    routes = guarded.get("/api/openapi.json", headers=BEARER).json()["paths"]
    assert len(routes) >= 9
    for path, methods in routes.items():
        for method in methods:
            for headers in ({}, {"authorization": f"Bearer {TOKEN[:-1]}"}, {"authorization": "Bearer é".encode()}):
                assert guarded.request(method, path, headers=headers).status_code == 401, path
    assert guarded.get("/api/rooms", params={"token": TOKEN}).status_code == 401


def test_with_the_token_it_answers_to_its_names_and_to_addresses(guarded):
    hosts = ("studio.example", "192.0.2.1:8000", "other.example")
    assert [guarded.get("/api/rooms", headers=BEARER | {"host": host}).status_code for host in hosts] == [200, 200, 400]


def test_with_no_token_another_machine_is_refused_however_the_app_is_run(demo_library, conversations):
    stranger = TestClient(create_app(demo_library, conversations), base_url="http://localhost", client=("192.0.2.7", 1))
    assert stranger.get("/api/rooms").status_code == 403


def test_only_loopback_goes_without_a_token():
    assert [token_for(host, (), None) for host in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    made = [token_for(host, (), None) for host in ("0.0.0.0", "::", "", "192.0.2.1", "studio.example")]
    made.append(token_for("127.0.0.1", ["studio.example"], None))
    assert len(set(made)) == 6 and all(len(token) >= 32 for token in made)
    for weak in ("", "secret"):
        with pytest.raises(InputError, match="at least 16"):
            token_for("0.0.0.0", (), weak)


def test_the_page_may_load_only_its_own_files(client):
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
    assert client.get("/docs").status_code == 404

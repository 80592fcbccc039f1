import csv
import gzip
import io
import json
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from cr_refiner.agents.conversation import Conversations
from cr_refiner.apps.web.app import create_app
from cr_refiner.rooms.generator import generate_rooms
from tests.scripted_server import Fail, ScriptedServer


def start(client, **body):
    response = client.post("/api/conversations", json=body or {"room": "demo/bedroom-1"})
    assert response.status_code == 201, response.text
    return f"/api/conversations/{response.json()['conversation']}", response.json()


def act(client, path, action, **fields):
    response = client.post(f"{path}/turns", json={"action": action, **fields})
    assert response.status_code == 200, response.text
    return response.json()


def operations(turn):
    return [each["op"] for each in turn["edit"]["operations"]]


def test_a_turn_gives_the_librarys_answer_with_a_plan_for_each_room(client, demo_library):
    path, _ = start(client)
    turn = act(client, path, "say", text="lose the wardrobe")
    expected = [match.room_id for match in demo_library.search("lose the wardrobe", "demo/bedroom-1", 3).matches]
    assert [match["room_id"] for match in turn["matches"]] == expected
    assert [card["room_id"] for card in turn["view"]["results"]] == expected
    for card in (turn["view"]["reference"], *turn["view"]["results"]):
        assert ElementTree.fromstring(card["plan"]).tag.endswith("svg")
    assert client.get(path).json() == turn


def test_every_action_reaches_the_conversation(client):
    path, _ = start(client)
    act(client, path, "say", text="lose the wardrobe")
    both = act(client, path, "say", text="a single bed instead")
    assert operations(both) == ["remove", "replace"]
    assert operations(act(client, path, "undo")) == ["remove"]
    assert operations(act(client, path, "redo")) == ["remove", "replace"]
    assert operations(act(client, path, "drop", chip=both["chips"][0]["id"])) == ["replace"]
    assert act(client, path, "more")["skipped"] == 3
    assert act(client, path, "why_not", room="demo/living-room-2")["explained"]["room_id"] == "demo/living-room-2"
    assert operations(act(client, path, "start_over")) == []
    assert operations(act(client, path, "go_back", turn=both["turn"])) == ["remove", "replace"]
    second = both["matches"][1]["room_id"]
    assert act(client, path, "shortlist", room=2, note="airy")["shortlist"] == [{"room_id": second, "note": "airy"}]
    assert act(client, path, "unshortlist", room=second)["shortlist"] == []
    assert act(client, path, "use", room=2)["room"] == second
    assert client.get(f"{path}/history").json()[1]["said"] == "lose the wardrobe"
    assert client.delete(path).status_code == 204 and client.get(path).status_code == 404


def test_a_blocker_comes_with_the_click_that_relaxes_it(client):
    path, turn = start(client, room="demo/bedroom-1", brief="a glass wardrobe")
    [blocker] = turn["view"]["blockers"]
    assert not turn["matches"] and turn["near_misses"] and "glass" in blocker["message"] and blocker["relaxation"]
    assert act(client, path, "relax", chip=blocker["chip"])["matches"]


def test_a_model_that_fails_leaves_the_edits_and_says_so(demo_library):
    with (
        ScriptedServer(default=Fail(400)) as model,
        Conversations(demo_library, llm=model.model()) as conversations,
    ):
        client = TestClient(create_app(demo_library, conversations), base_url="http://localhost")
        path, _ = start(client, room="demo/bedroom-1", brief="lose the wardrobe")
        turn = act(client, path, "say", text="put a cat on the bed")
    assert model.requests and turn["failed"] and operations(turn) == ["remove"] and "model" in turn["view"]["reply"]


def test_imperial_changes_the_view_and_not_the_data(client):
    path, metric = start(client, room="demo/bedroom-1", brief="a wardrobe under 1.5 m wide")
    imperial = client.get(path, params={"imperial": True}).json()
    assert imperial["matches"] == metric["matches"]
    assert not re.search(r"\d m(\b|²)", json.dumps(imperial["view"], ensure_ascii=False))
    assert "4′11″" in imperial["view"]["chips"][0]["text"]


def test_every_suggested_edit_is_understood(client):
    suggested = set()
    for room in generate_rooms(40):
        for text in set(start(client, room=room.id)[1]["view"]["suggestions"]) - suggested:
            turn = start(client, room=room.id, brief=text)[1]
            assert turn["matches"] and len(turn["chips"]) == 1, text
            suggested.add(text)
    assert len(suggested) >= 8


def test_the_gallery_pages_through_every_room_of_a_type(client, demo_library):
    seen, page = [], {"has_more": True}
    while page["has_more"]:
        page = client.get("/api/rooms", params={"type": "study", "offset": len(seen)}).json()
        seen += [card["room_id"] for card in page["rooms"]]
    assert seen == [name for name in demo_library if "study" in name] and len(seen) > 48


def test_an_uploaded_room_can_be_edited(client):
    room = next(generate_rooms(1, seed=5)).to_dict() | {"id": "mine"}
    found = client.post("/api/uploads", params={"name": "mine.json"}, content=json.dumps(room)).json()
    _, turn = start(client, room=found["native"][0], brief="lose the wardrobe")
    assert turn["room"] == "mine" and turn["matches"]


def test_a_schedule_with_no_unit_is_read_once_one_is_named(client):
    schedule = "Room,Item,Width,Depth\nDen,Sofa,210,90\n"
    # The page asks for the unit when it sees this word.
    assert "--unit" in client.post("/api/uploads?name=a.csv", content=schedule).json()["error"]
    [room] = client.post("/api/uploads?name=a.csv&unit=cm", content=schedule).json()["native"]
    assert room["objects"][0]["size"][0] == 2.1


def test_only_the_first_rooms_of_a_large_upload_are_offered(client):
    lines = gzip.compress("\n".join(room.to_json() for room in generate_rooms(200)).encode())
    found = client.post("/api/uploads?name=all.jsonl.gz", content=lines).json()
    assert (len(found["rooms"]), found["has_more"]) == (60, True)


def test_the_shortlist_exports_as_a_page_a_schedule_and_plans(client, demo_library):
    path, turn = start(client, room="demo/bedroom-1", brief="a single bed instead")
    act(client, path, "shortlist", room=1, note="Room for a desk")
    page = client.get(f"{path}/client.html")
    assert "Room for a desk" in page.text and "demo/" not in page.text and page.text.count("<svg") == 2
    rows = list(csv.reader(io.StringIO(client.get(f"{path}/schedule.csv").text)))
    assert len(rows) > 3 and all(turn["matches"][0]["room_id"] in row for row in rows[1:])
    plans = zipfile.ZipFile(io.BytesIO(client.get(f"{path}/plans.zip").content))
    assert plans.namelist() == ["before.svg", "option-1.svg"] and b"single" in plans.read("option-1.svg")


def test_the_clients_before_is_their_own_room_even_after_a_result_is_adopted(client):
    path, _ = start(client, room="demo/bedroom-1", brief="a single bed instead")
    act(client, path, "use", room=1)
    act(client, path, "shortlist", room=1)
    plans = zipfile.ZipFile(io.BytesIO(client.get(f"{path}/plans.zip").content))
    assert b"double bed" in plans.read("before.svg") and b"single bed" in plans.read("option-1.svg")


def test_a_shortlist_from_a_brief_has_no_before(client):
    path, _ = start(client, brief="a study with a bookcase")
    act(client, path, "shortlist", room=1)
    assert zipfile.ZipFile(io.BytesIO(client.get(f"{path}/plans.zip").content)).namelist() == ["option-1.svg"]


def test_a_request_never_reads_a_path(client, tmp_path):
    (file := tmp_path / "private.json").write_text('{"id": "private", "objects": [{"category": "safe"}]}')
    assert client.post("/api/conversations", json={"room": str(file)}).status_code == 404
    assert client.post("/api/uploads", params={"name": str(file)}).status_code == 400
    path, _ = start(client)
    assert client.post(f"{path}/turns", json={"action": "use", "room": str(file)}).status_code == 404
    assert client.get("/static/%2e%2e/guard.py").status_code == 404


def test_no_error_names_the_servers_folders(client, demo_library):
    assert str(demo_library.path) not in client.post("/api/conversations", json={"room": "demo/bedrom-1"}).text


def test_conversations_cannot_be_listed_or_guessed(client):
    start(client)
    assert client.get("/api/conversations").status_code == 405
    assert {client.get(f"/api/conversations/{key}").status_code for key in ("0" * 32, "1", "%25", "*")} == {404}


def test_twenty_conversations_at_once_keep_their_own_state(client, demo_library):
    def converse(room):
        path, _ = start(client, room=room)
        act(client, path, "say", text=f"exactly {len(room) % 3 + 2} pianos")
        act(client, path, "shortlist", room="demo/bedroom-1", note=room)
        turn = client.get(path).json()
        return turn["room"], turn["turn"], turn["shortlist"][0]["note"], turn["edit"]["operations"][0]["at_most"]

    rooms = list(demo_library)[2:22]
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(converse, rooms)) == [(room, 2, room, len(room) % 3 + 2) for room in rooms]


@pytest.mark.parametrize(
    "body",
    [
        b"", b"{", b"[]", b"[" * 100_000, b"\xff\xfe", b'{"action": "fly"}', b'{"action": "say"}',
        b'{"action": "say", "text": " "}', b'{"action": "say", "text": "%s"}' % (b"a" * 5_000),
        b'{"action": "drop", "chip": "stale"}', b'{"action": "use", "room": 99}', b'{"action": "use", "room": true}',
        b'{"action": "use", "room": "\\ud800"}', b'{"action": "go_back", "turn": 7}', b'{"action": "delete"}',
    ],
    ids=lambda body: repr(body[:40]),
)  # fmt: skip
def test_a_bad_turn_gets_a_message_and_changes_nothing(client, body):
    path, before = start(client)
    response = client.post(f"{path}/turns", content=body, headers={"content-type": "application/json"})
    assert response.status_code in (400, 404) and response.json()["error"]
    assert client.get(path).json() == before


KEYS = st.sampled_from(["id", "objects", "category", "size", "position", "outline", "type", "yaw", "price"])
VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.dictionaries(KEYS, VALUES), st.dictionaries(KEYS, VALUES, max_size=2), st.binary(max_size=40))
def test_no_room_or_upload_makes_the_server_fail(client, fields, thing, data):
    for room in (fields, {"id": "a", "objects": [{"category": "bed", **thing}]}):
        body, headers = json.dumps({"room": room}), {"content-type": "application/json"}
        assert client.post("/api/conversations", content=body, headers=headers).status_code in (201, 400)
    assert client.post("/api/uploads", content=data).status_code in (200, 400)


def test_the_client_is_not_told_that_a_near_miss_has_what_it_misses(client):
    path, _ = start(client, room="demo/bedroom-1", brief="a glass wardrobe and add a desk")
    act(client, path, "shortlist", room=1)
    page = client.get(f"{path}/client.html").text
    assert re.findall(r'<li class="chip">(.*?)</li>', page) == ["Add a desk"]
    assert "not in this room: make the wardrobe glass." in page

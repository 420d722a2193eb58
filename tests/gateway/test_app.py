import pytest

from npcforge_gateway import create_app


@pytest.fixture
def client():
    return create_app().test_client()


def test_health(client):
    assert client.get("/health").json["status"] == "ok"


def test_a_reply_proposes_its_tools(client):
    reply = client.post("/api/chat/termy", json={"message": "create a.txt"}).json
    assert reply["tools"][0][0]["arguments"]["command"] == "touch a.txt"


@pytest.mark.parametrize(
    ("npc", "request_options", "status"),
    [
        ("termy", {"json": {"message": " "}}, 400),
        ("termy", {"json": ["hi"]}, 400),
        ("termy", {"data": "{", "content_type": "application/json"}, 400),
        ("termy", {"data": '{"message": "hi"}', "content_type": "text/plain"}, 415),
        ("termy", {"json": {"message": "a" * (8 << 20)}}, 413),
        ("termy", {"json": {"message": "hi"}, "headers": {"Host": "elsewhere.example"}}, 403),
        ("nobody", {"json": {"message": "hi"}}, 404),
    ],
)
def test_errors_are_json(client, npc, request_options, status):
    response = client.post(f"/api/chat/{npc}", **request_options)
    assert (response.status_code, list(response.json)) == (status, ["error"])


def test_a_folder_cannot_be_reached_by_its_path(client, npc_folder, monkeypatch):
    monkeypatch.chdir(npc_folder({"input": ["hi"], "output": "secret"}).parent)
    assert client.post("/api/chat/bot", json={"message": "hi"}).status_code == 404

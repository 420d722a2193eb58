import pytest

from npcforge_core import NpcForgeError
from npcforge_gateway import Settings, create_app

KEY = {"Authorization": "Bearer a=b=="}


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(host, 200) for host in ("localhost:5000", "127.0.0.1", "[::1]:80", "app.localhost", "Bots.Example.org:8")],
        *[(host, 200) for host in ("team.example", "a.team.example")],
        *[(host, 403) for host in ("example.org", "localhost.example.org", "127.0.0.1.example.org", "steam.example")],
        *[(host, 403) for host in ("192.0.2.1", "example.org@localhost", "[", "")],
    ],
)
def test_host(make_client, host, status):
    client = make_client(allowed_hosts=["bots.example.org", ".team.example"])
    for path in ("/v1/models", "/health"):
        assert client.get(path, environ_overrides={"HTTP_HOST": host}).status_code == status


@pytest.mark.parametrize(
    ("origin", "is_allowed"),
    [
        *[(origin, True) for origin in ("http://localhost:3000", "http://[::1]:1", "https://app.example.org")],
        *[(origin, False) for origin in ("http://app.example.org", "http://localhost.example.org", "null", "")],
    ],
)
def test_origin(make_client, origin, is_allowed):
    client = make_client(allowed_origins=["https://app.example.org/"], api_key="a=b==")
    asks = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-stainless-os"}
    preflight = client.options("/v1/chat/completions", headers={"Origin": origin, **asks})
    response = client.post("/api/chat/helper", json={"message": "hello"}, headers={"Origin": origin, **KEY})
    assert (preflight.status_code, response.status_code) == ((204, 200) if is_allowed else (403, 403))
    for each in (preflight, response):
        assert each.headers.get("Access-Control-Allow-Origin") == (origin if is_allowed else None)
    assert preflight.headers.get("Access-Control-Allow-Headers") == ("x-stainless-os" if is_allowed else None)


def test_a_key_guards_everything_but_health(make_client):
    client = make_client(host="0.0.0.0", api_key="a=b==")
    for path in ("/v1/models", "/metrics", "/openapi.json", "/", "/helper/chat/", "/nothing"):
        for header in ("", "Bearer", "Bearer a=b", "Bearer é", "Basic !", "a=b=="):
            assert client.get(path, headers={"Authorization": header}).status_code == 401
    assert client.get("/v1/models").json["error"]["code"] == "invalid_api_key"
    assert client.get("/health").status_code == 200
    remote = {"base_url": "http://bots.example.org", "environ_overrides": {"REMOTE_ADDR": "192.0.2.1"}}
    assert client.get("/v1/models", headers=KEY | {"Origin": "http://bots.example.org"}, **remote).status_code == 200


def test_a_browser_gives_the_key_as_a_password(make_client):
    client = make_client(api_key="k")
    assert client.get("/", headers={"Accept": "text/html"}).www_authenticate.type == "basic"
    assert client.get("/v1/models", auth=("anyone", "k")).status_code == 200


def test_without_a_key_any_is_accepted_but_only_from_this_machine(client):
    assert client.get("/v1/models", headers={"Authorization": "Bearer dummy"}).status_code == 200
    assert client.get("/v1/models", environ_overrides={"REMOTE_ADDR": "192.0.2.1"}).status_code == 403


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("HOST", "0.0.0.0", "NPCFORGE_API_KEY"),
        ("PORT", "http", "NPCFORGE_PORT .* whole number"),
        ("PORT", "70000", "0 to 65535"),
        ("LOG_MESSAGES", "maybe", "true or false"),
        ("API_KEY", "two words", "no space"),
        ("ALLOWED_HOSTS", "a.example, https://b.example", "https://b.example.* a name alone"),
        ("ALLOWED_ORIGINS", "example.org", "scheme"),
        ("SESSIONS", "sessions.db", "not a URL"),
        ("SESSIONS", "postgres://ana:secret@db", "npcforge-postgres"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value, words):
    monkeypatch.setenv(f"NPCFORGE_{name}", value)
    with pytest.raises(NpcForgeError, match=words) as raised:
        create_app()
    assert "secret" not in str(raised.value)


def test_settings_do_not_show_their_secrets():
    assert "secret" not in repr(Settings(api_key="secret", sessions="redis://:secret@localhost"))

"""The pages as the server sends them."""

import json
import re
import shlex
from html import unescape
from urllib.parse import urljoin

import pytest

import npcforge_core
from npcforge_gateway import Settings, create_app

HELLO = {"input": ["hello"], "output": "Hi."}


@pytest.fixture
def client(monkeypatch):
    """It serves the folders that a test installs, and none of the packages."""
    monkeypatch.setattr("npcforge_core.registry.entry_points", lambda group: [])
    return create_app(Settings()).test_client()


def test_the_index_lists_the_npcs_that_load_and_names_those_that_do_not(client, install):
    install("ada", HELLO, npc_name="Ada Lovelace")
    install("cracked", files={"config.json": "{"})
    page = client.get("/").text
    assert re.findall(r'class="npc" href="(.*?)"', page) == ["./ada/chat/"]
    assert "Ada Lovelace" in page
    assert "npc-forge validate cracked" in page


def test_an_empty_index_says_how_to_make_an_npc(client):
    page = client.get("/").text
    assert "npc-forge create" in page
    assert "Base URL" not in page


def test_the_request_that_the_index_shows_works(client, install):
    install("o'hara", {"input": ['it\'s "me"'], "output": "You!"}, gateway={"starters": ['it\'s "me"']})
    shown = re.search(r">(curl .*?)</pre>", client.get("/").text, re.DOTALL)[1]
    _, url, *_, body = shlex.split(unescape(re.sub(r"<.*?>|\\\n", "", shown)))
    assert client.post(url, json=json.loads(body)).json["choices"][0]["message"]["content"] == "You!"


@pytest.mark.parametrize("path", ["/", "/static/chat", "/static/chat/", "/Static/chat/", "/nobody/chat/"])
def test_links_are_relative_and_lead_somewhere(client, install, path):
    install("static", HELLO)
    install("a b#?é", HELLO)
    response = client.get(path)
    assert (response.status_code, response.mimetype) == (404 if "nobody" in path else 200, "text/html")
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert "unsafe" not in response.headers["Content-Security-Policy"]
    links = re.findall(r'(?:href|src)="([^#].*?)"', response.text)
    assert len(links) > 3
    for link in links:
        target = urljoin(f"/prefix{path}", link)
        assert target.startswith("/prefix/")
        with client.get(target.removeprefix("/prefix")) as found:
            assert found.status_code == 200, link


def test_there_is_a_favicon_for_the_json_routes(client):
    with client.get("/favicon.ico") as response:
        assert response.mimetype == "image/svg+xml"


def test_a_missing_npc_is_explained(client, install):
    install("ada", HELLO)
    install("cracked", files={"config.json": "{"})
    assert 'Did you mean "ada"?' in unescape(client.get("/adda/chat/").text)
    assert "<code>npc-forge validate cracked</code>" in client.get("/cracked/chat/").text
    assert "<img src=x" not in client.get("/<img src=x>/chat/").text


def test_nothing_of_the_dataset_is_given_away(client, install):
    install("guard", {"input": ["swordfish"], "description": "swordfish", "output": "swordfish"})
    assert "swordfish" not in client.get("/").text + client.get("/guard/chat/").text


@pytest.mark.parametrize("name", ["", " ", "half a pair \ud83d"])
def test_an_odd_name_breaks_no_page(client, install, name):
    install("odd", HELLO, npc_name=name, gateway={"starters": [name]})
    assert [client.get(path).status_code for path in ("/", "/odd/chat/")] == [200, 200]


@pytest.mark.parametrize("name", ["example", "termy"])
def test_the_starters_that_we_ship_are_sure_matches(name):
    npc = npcforge_core.load(name)
    starters = npc.config.options["gateway"]["starters"]
    assert [text for text in starters if npc.respond(text).sure] == starters != []

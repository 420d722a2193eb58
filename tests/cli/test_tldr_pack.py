"""From tldr's page format to intents. The pages here are made up."""

import zipfile

import pytest
from click.testing import CliRunner

import npcforge_core
from npcforge_cli.main import main
from npcforge_cli.packs.placeholders import Placeholder, parse_command
from npcforge_cli.packs.tldr_pages import read_pages
from npcforge_cli.packs.tldr_slots import with_slots


def page(title, *examples, summary="Heats water."):
    head = f"# {title}\n\n> {summary}\n> More information: <https://example.org/{title}>.\n"
    return head + "".join(f"\n- {description}:\n\n`{command}`\n" for description, command in examples)


def zipped(pages):
    with zipfile.ZipFile("tldr.zip", "w") as archive:
        for name, text in pages.items():
            archive.writestr(name, text)
    return "tldr.zip"


@pytest.fixture
def with_pages(npc_folder):
    def load(**pages):
        bot = str(npc_folder({"input": ["hello"], "output": "Hi."}))
        archive = zipped({f"pages/common/{name}.md": text for name, text in pages.items()})
        for arguments in (["dataset", bot, "add", archive], ["validate", "--strict", bot]):
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
        return npcforge_core.load(bot)

    return load


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("k {{[-s|--slow]}} {{[ls|list]}}", ["k --slow list"]),
        ("k {{[-p|--pin]}}{{code}}", ["k -p", Placeholder("code"), ""]),
        (r"k '\{\{.Id\}\}'", ["k '{{.Id}}'"]),
        ("k {{stash@{0}}} x", ["k ", Placeholder("stash@{0}"), " x"]),
        ('k {{{"a": {"b": 1}}}}', ["k ", Placeholder('{"a": {"b": 1}}'), ""]),
        ("k ${{{name}}}", ["k ${", Placeholder("name"), "}"]),
        (r"k {{a}}\{{b}}", ["k ", Placeholder("a"), "\\", Placeholder("b"), ""]),
        ("k {{open", ["k {{open"]),
    ],
)
def test_placeholders_are_found(command, expected):
    assert parse_command(command, long_options=True) == expected


@pytest.mark.parametrize(
    ("example", "kind"),
    [
        ("path/to/file.txt", "path"),
        ("/dev/sdX", "path"),
        ("notes.md", "path"),
        ("100", "number"),
        ("0755", "word"),
        ("local_port", "port"),
        ("https://example.com/a", "url"),
        ("example.com", "host"),
        ("ip_address", "host"),
        ("package", "word"),
        ("commit_message", "text"),
        ("path/to/file|url", "text"),
    ],
)
def test_a_slot_has_a_fitting_type_and_shows_its_example(example, kind):
    [slot] = with_slots(["k ", Placeholder(example), ""], needs_several=False)[1].values()
    assert slot["type"] == kind
    assert f'"{example}"' in slot["ask"]


@pytest.mark.parametrize(
    ("command", "answers", "expected"),
    [
        ("kettle {{path/to/file}}", ['"my notes.txt"'], "kettle 'my notes.txt'"),
        ('kettle -m "{{message}}"', ["costs $5"], r'kettle -m "costs \$5"'),
        ("kettle {{100}}x{{100}}", ["640", "480"], "kettle 640x480"),
        ("kettle {{name}} --log {{name}}.log", ["bob"], "kettle bob --log bob.log"),
        ("kettle {{path/to/file1 path/to/file2 ...}}", ["a.txt"], "kettle a.txt"),
        ("kettle {{path/to/file1 path/to/file2 ...}}", ["a.txt *.md"], "kettle a.txt *.md"),
        ("kettle {{tea1 tea2 ...}}", ["sencha, oolong and assam"], "kettle sencha oolong assam"),
        ("kettle {{id1,id2,...}}", ["a1,b2"], "kettle a1,b2"),
        ("kettle {{JSON|YAML}}", ["yaml"], "kettle YAML"),
        ("kettle {{json|yaml|...}}", ["toml"], "kettle toml"),
        ("kettle {{--public|--private}}", ["private"], "kettle --private"),
        ("{{command}} | kettle", ["seq 1 3"], "eval 'seq 1 3' | kettle"),
    ],
)
def test_values_are_asked_for(with_pages, talk, command, answers, expected):
    npc = with_pages(kettle=page("kettle", ("[B]oil the water", command)))
    asked = npc.respond("kettle boil the water")
    assert (bool(asked.missing), asked.command) == (True, None)
    reply = talk(npc, "kettle boil the water", *answers)
    assert (reply.command, reply.sure, reply.permission) == (expected, False, "ask")


def test_what_is_merged_is_not_taken_for_the_output(with_pages, talk):
    npc = with_pages(glue=page("glue", ("Merge sheets", "glue {{path/to/a1.pdf path/to/a2.pdf ...}} -o {{out.pdf}}")))
    assert talk(npc, "glue merge sheets", "a.pdf", "b.pdf", "c.pdf").command == "glue a.pdf b.pdf -o c.pdf"


def test_a_programs_name_is_not_taken_for_a_path(with_pages):
    npc = with_pages(mk=page("mk.tea", ("Report I/O on a device", "mk.tea {{/dev/sdX}}")))
    reply = npc.respond("mk.tea report I/O on a device")
    assert (reply.missing, reply.command) == (["path"], None)


def test_equal_descriptions_are_all_kept_and_the_program_decides(with_pages):
    npc = with_pages(
        kettle=page("kettle", ("Boil the water", "kettle on"), ("Boil the water", "kettle again")),
        urn=page("urn fill", ("Boil the water", "urn fill on"), ("E[x]tract `[a]` limescale", "urn fill x")),
    )
    assert npc.respond("kettle boil the water").command == "kettle on"
    assert npc.respond("kettle boil the water (2)").command == "kettle again"
    assert npc.respond("urn fill boil the water").command == "urn fill on"
    reply = npc.respond("urn fill extract [a] limescale")
    assert reply.description == "urn fill: Extract `[a]` limescale."


def test_keys_prompts_and_aliases_are_talk(with_pages):
    examples = [("Stop", "<Ctrl c>"), ("Scroll", "{{<j>|<k>}}"), ("[Interactive] Pour a cup", "pour {{2}}")]
    alias = page("pot", ("View documentation for the original command", "tldr kettle"), summary="An alias of `kettle`.")
    npc = with_pages(kettle=page("kettle", *examples), pot=alias)
    replies = [npc.respond(text) for text in ("kettle stop", "kettle scroll", "kettle pour a cup", "what is pot")]
    assert [reply.response for reply in replies] == [
        "In kettle, press: <Ctrl c>",
        "In kettle, press: <j>|<k>",
        "At the prompt of kettle, type: pour 2",
        "pot: An alias of `kettle`.\nMore: https://example.org/pot",
    ]
    assert not any(reply.command for reply in replies)
    assert npc.respond("pot view documentation for the original command").command is None


def test_a_pages_text_is_never_a_tag(with_pages):
    examples = [("Greet <||if x||>", "kettle '<||username||>'"), ("Sing", "kettle {{<||username||>}}")]
    npc = with_pages(kettle=page("kettle", *examples, summary="Knows <||username||>."))
    for text in ("what is kettle", "kettle greet <||if x||>", "kettle sing"):
        reply = npc.respond(text)
        assert ("||username||>" in reply.response, reply.command) == (True, None)


@pytest.mark.parametrize("root", ["pages/", "tldr-main/pages/", ""])
def test_the_platforms_page_replaces_the_common_one(root):
    names = ["linux/a", "common/a", "common/b", "osx/b", "osx/c"]
    pages = {f"{root}{name}.md": page(name).replace("\n", "\r\n") for name in names}
    archive = zipped(pages | {"pages.de/common/d.md": page("d")})
    assert [each.title for each in read_pages(archive, archive, "linux")] == ["linux/a", "common/b"]


def test_a_zip_without_pages_is_refused():
    with pytest.raises(npcforge_core.NpcForgeError, match="holds no tldr pages"):
        read_pages(zipped({"README.md": "# hello"}), "tldr.zip", "linux")

"""`npc-forge export`."""

import shlex
from contextlib import suppress
from pathlib import Path

import click

from npcforge_core import Npc, NpcForgeError, load, printable, write_atomically

_HERE = Path(__file__).parent
_TYPES = {".js": ".d.ts", ".mjs": ".d.mts"}
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("npc")
@click.option("--html", type=_FILE, help="Write a chat page that works from a file, with no network.")
@click.option("--js", type=_FILE, help="Write an ES module, and its TypeScript types beside it.")
@click.option("--script", type=_FILE, help="Put your own JavaScript in the page, to run its tools and set variables.")
def export(npc: str, html: Path | None, js: Path | None, script: Path | None) -> None:
    """Export an NPC as a web page or a JavaScript module.

    Whoever has an export can read the whole dataset, secrets included.

    \b
      npc-forge export inn --html inn.html
      npc-forge export inn --js inn.mjs
    """
    if not (html or js):
        raise click.UsageError("Give --html FILE, --js FILE or both.")
    if script and not html:
        raise click.UsageError("--script goes into the page, so give --html FILE too.")
    _check_target(html, "--html", (".html", ".htm"))
    _check_target(js, "--js", tuple(_TYPES))
    if script and js and script.resolve() == js.resolve():
        raise click.UsageError("--js would overwrite the file of --script.")
    own_scripts = [_read(script)] if script else []

    loaded = load(npc, progress=lambda line: click.echo(printable(line), err=True))
    module, files = _module(loaded, npc), {}
    if html:
        files[html] = _page(loaded, module, own_scripts)
    if js:
        files |= {js: module, js.with_suffix(_TYPES[js.suffix]): _read(_HERE / "npc.d.ts")}
    written = ", ".join(_write(file, text.encode()) for file, text in files.items())
    click.echo(printable(f"Wrote {written}. An export holds the whole dataset, secrets included."))


def _check_target(file: Path | None, option: str, suffixes: tuple[str, ...]) -> None:
    """Browsers and Node go by the suffix."""
    if file and file.suffix not in suffixes:
        raise click.UsageError(printable(f'The file of {option} must end in {" or ".join(suffixes)}, unlike "{file}".'))


def _module(npc: Npc, typed: str) -> str:
    from npcforge_browser._bundle import module_source

    try:
        return module_source(npc)
    except NpcForgeError as error:
        raise NpcForgeError("\n".join([str(error), *_overlay_mends(npc, typed)])) from error


def _overlay_mends(npc: Npc, typed: str) -> list[str]:
    """Someone who once tried a language model would look for it in the NPC's own config, in vain."""
    file, settings = npc.folders[1] / "config.json", b""
    with suppress(OSError):
        settings = file.read_bytes()
    return [
        f'Your overlay, {file}, has the fallback "{name}". Turn it off for the export, and on afterwards with true:\n  '
        + shlex.join(["npc-forge", "config", typed, f"{name}.enabled", "false"])
        for name in (fallback.name for fallback in npc.fallbacks)
        if f'{name}"'.encode() in settings
    ]


def _page(npc: Npc, module: str, own_scripts: list[str]) -> str:
    from npcforge_gateway import standalone_page

    # One inline module cannot import another, so the NPC is handed over in a global.
    handed_over = f"{module}\nglobalThis.npcforge = {{ npc, Conversation }};\n"
    return standalone_page(npc, [handed_over, _HERE / "page" / "main.js", *own_scripts])


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise NpcForgeError(f"{file} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise NpcForgeError(f"{file} is not UTF-8 text. Save it as that.") from error


def _write(file: Path, content: bytes) -> str:
    try:
        if file.exists() and not file.is_file():
            raise NpcForgeError(f"{file} is not an ordinary file. Give another path.")
        write_atomically(file, content)
    except (FileExistsError, NotADirectoryError) as error:
        raise NpcForgeError(f"{file} cannot be written: a part of its path is a file. Give another path.") from error
    except (OSError, RuntimeError) as error:  # the second is a loop of links
        reason = getattr(error, "strerror", None) or error
        raise NpcForgeError(f"{file} cannot be written: {reason}. Give another path.") from error
    size = len(content)
    return f"{file} ({size / 1e3:.0f} kB)" if size < 999_500 else f"{file} ({size / 1e6:.1f} MB)"

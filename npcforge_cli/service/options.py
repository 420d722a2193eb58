"""A gateway's settings from flags and variables, and the ones that the background gateway was last given."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from npcforge_cli.service import files
from npcforge_core import NpcForgeError, write_atomically
from npcforge_gateway import Settings

_KEY_FILE = "api_key_file"
_KINDS = {name: list if value == () else type(value) for name, value in Settings._field_defaults.items()} | {
    _KEY_FILE: str
}


class Options(NamedTuple):
    """Flags and variables are kept apart, so that at a restart a new variable beats an old one but not an old flag."""

    flags: Mapping[str, Any] = {}
    variables: Mapping[str, Any] = {}
    has_key: bool = False
    """The key itself is not here, but that there was one is: a restart must not drop it unnoticed."""

    def amended(self, flags: Mapping[str, Any]) -> Self:
        """With these flags, and with the variables of this process."""
        found = Settings.from_environment()._asdict() | {_KEY_FILE: _variable(_KEY_FILE)}
        variables = {name: value for name, value in found.items() if _variable(name) and name != "api_key"}
        return self._replace(
            flags={**self.flags, **_anchored(flags)}, variables={**self.variables, **_anchored(variables)}
        )

    def given(self) -> dict[str, Any]:
        return {**self.variables, **self.flags}

    def settings(self) -> Settings:
        """Raises `NpcForgeError` if a gateway should not start with them."""
        given = self.given()
        file = given.pop(_KEY_FILE, "")
        if self.flags.get(_KEY_FILE) or not (key := _variable("api_key")):
            key = _read_key(Path(file)) if file else ""
        if self.has_key and not key:
            raise NpcForgeError(
                "The gateway was last started with an API key, and there is none now. Set NPCFORGE_API_KEY or give "
                "--api-key-file. To do without a key, use `npc-forge stop` and `npc-forge serve`."
            )
        settings = Settings(**given, api_key=key)
        settings.check()
        return settings

    def remember(self, *, with_key: bool) -> None:
        """`with_key` is for systemd, whose services do not get the variables of whoever starts them."""
        files.read(_file())  # which refuses a newer version
        key, variables, copy = self.settings().api_key, dict(self.variables), files.folder() / "api-key"
        with files.errors_named(copy):
            if with_key and _variable("api_key") and not self.flags.get(_KEY_FILE):
                write_atomically(copy, key.encode(), mode=0o600)
                variables[_KEY_FILE] = str(copy)
            elif self.given().get(_KEY_FILE) != str(copy):
                copy.unlink(missing_ok=True)
        files.write(_file(), self._replace(variables=variables, has_key=bool(key))._asdict())


def last() -> Options:
    if (stored := files.read(_file())) is None:
        return Options()
    groups = [stored.get("flags"), stored.get("variables")]
    if stored.keys() == set(Options._fields) and all(map(_is_well_formed, groups)):
        return Options(**stored)
    raise NpcForgeError(f"{_file()} is damaged. Use `npc-forge stop`, then `npc-forge serve` with your options.")


def _is_well_formed(values: object) -> bool:
    return isinstance(values, dict) and all(
        name != "api_key" and type(value) is _KINDS.get(name) for name, value in values.items()
    )


def _file() -> Path:
    return files.folder() / "options.json"


def _variable(name: str) -> str:
    return os.environ.get(f"NPCFORGE_{name.upper()}", "").strip()


def _anchored(values: Mapping[str, Any]) -> dict[str, Any]:
    """Paths are made absolute, because the server and a later restart run in other folders."""
    values = {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}
    if values.get(_KEY_FILE):
        values[_KEY_FILE] = str(Path(values[_KEY_FILE]).expanduser().absolute())
    scheme, _, path = values.get("sessions", "").partition(":")
    if scheme.lower() == "sqlite" and (path := path.removeprefix("//")):
        values["sessions"] = f"sqlite:{Path(path).expanduser().absolute()}"
    return values


def _read_key(file: Path) -> str:
    with files.errors_named(file):
        key = file.read_text(errors="replace").strip()
    if not key:
        raise NpcForgeError(f"{file} is empty. Put the API key in it.")
    return key

"""Which model a config asks for, and where its files are. Only this module may reach the network."""

from pathlib import Path
from typing import NamedTuple

from npcforge_core import Setup

DEFAULT = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER, _NETWORKS = "tokenizer.json", ("onnx/model.onnx", "model.onnx")
_SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "model": {"type": "string", "minLength": 1, "default": DEFAULT},
        "folder": {"type": "string", "minLength": 1},
    },
}


class Model(NamedTuple):
    tokenizer: str
    network: str
    stamp: str
    """Changes when either file does."""

    @classmethod
    def at(cls, tokenizer: str, network: str) -> "Model":
        files = [Path(tokenizer).stat(), Path(network).stat()]
        return cls(tokenizer, network, repr([(file.st_size, file.st_mtime_ns) for file in files]))

    def is_unchanged(self) -> bool:
        try:
            return self == self.at(self.tokenizer, self.network)
        except OSError:
            return False


def source_of(setup: Setup) -> str | Path:
    """A name on the hub, or a folder."""
    settings = setup.settings("semantic", _SCHEMA)
    if "folder" in settings:
        return setup.path(settings["folder"])
    if settings["model"] == DEFAULT and setup.config.lang[:2].lower() != "en":
        mend = (
            'Name a multilingual model in "semantic.model" or "semantic.folder", or take "semantic" out of "matchers".'
        )
        raise setup.error(("lang",), f"The semantic matcher's model, {DEFAULT}, knows only English.", mend)
    return str(settings["model"])


def find_model(setup: Setup, source: str | Path) -> Model:
    return _in_folder(setup, source) if isinstance(source, Path) else _on_hub(setup, source)


def _in_folder(setup: Setup, folder: Path) -> Model:
    network = next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)
    if network is None or not (folder / _TOKENIZER).is_file():
        mend = f"Give a folder with {_TOKENIZER}, and {' or '.join(_NETWORKS)}."
        raise setup.error(("semantic", "folder"), f"There is no model in {folder}.", mend)
    return Model.at(str(folder.absolute() / _TOKENIZER), str(network.absolute()))


def _on_hub(setup: Setup, name: str) -> Model:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def fetch(file: str) -> str:
        if isinstance(path := try_to_load_from_cache(name, file), str):
            return path
        setup.progress(f"downloading {name}")
        return hf_hub_download(name, file)

    try:
        return Model.at(fetch(_TOKENIZER), fetch(_NETWORKS[0]))
    except Exception as error:  # the hub's client lets through the errors of whichever HTTP library it stands on
        reason = " ".join(str(error).split()[:40]) or type(error).__name__
        mend = (
            f"Check the name and the connection, or copy its {_TOKENIZER} and {_NETWORKS[0]} to a folder and give that "
            'as "semantic.folder", or take "semantic" out of "matchers".'
        )
        place = ("semantic", "model") if name != DEFAULT else ("matchers",)
        raise setup.error(place, f"The model {name} could not be downloaded ({reason}).", mend) from error

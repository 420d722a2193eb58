"""Programs that read an argument, or their input, as code."""

from collections.abc import Callable

from .calls import Call, split_options, values_of
from .syntax import HOLE, Word
from .words import ARITHMETIC, VARIABLE_NAME


class Code:
    """What one call reads as code."""

    def __init__(self, reader: str, words: list[Word], *, is_shell: bool = False, reads_input: bool = False) -> None:
        self.reader = reader  # For messages.
        self.words = words
        self.is_shell = is_shell  # Joined by spaces, the words are a shell script.
        self.reads_input = reads_input
        self.files: list[Word] = []  # Their content is code; their names are not.
        self.parameters: list[Word] = []  # They become `$0`, `$1` and so on.


def code_in(call: Call) -> Code | None:
    read = _READERS.get(_family(call))
    return read(call) if read else None


def _family(call: Call) -> str:
    return call.name if call.name in _READERS else call.name.rstrip("0123456789.")


def _script_file(name: str, operands: list[Word]) -> Code:
    code = Code(f"the input of {name}", [], reads_input=not operands or operands[0].text in ("-", "/dev/stdin"))
    code.files = operands[:1]
    return code


def _shell(call: Call) -> Code:
    options, operands = split_options(call.arguments, "-o -O --init-file --rcfile")
    if not values_of(options, "-c"):
        return _script_file(call.name, [] if values_of(options, "-s") else operands)
    code = Code(f"{call.name} -c", operands[:1], is_shell=True)
    code.parameters = operands[1:]
    return code


# The options that hold code, then the other options that take a value.
_LANGUAGES = {
    **dict.fromkeys(("node", "nodejs", "bun"), ("-e -p -pe --eval --print", "-r --require")),
    **dict.fromkeys(("lua", "osascript", "Rscript", "julia"), ("-e", "-l")),
    **dict.fromkeys(("python", "pypy"), ("-c", "-m -W -X")),
    **dict.fromkeys(("pwsh", "powershell"), ("-c -Command", "")),
    "expect": ("-c", ""),
    "perl": ("-e -E -M", "-I"),
    "php": ("-r", "-d"),
    "ruby": ("-e", "-I -r"),
}


def _language(call: Call) -> Code:
    holders, others = _LANGUAGES[_family(call)]
    options, operands = split_options(call.arguments, f"{holders} {others}")
    if words := values_of(options, holders):
        return Code(f"{call.name} {holders.split()[0]}", words)
    if modules := values_of(options, "-m"):
        return Code("the name of a module to run", modules[:1])
    return _script_file(call.name, operands)


def _database(call: Call) -> Code:
    options, operands = split_options(call.arguments, "-c -e -cmd --command --execute", leading=None)
    statements = operands[1:] if call.name == "sqlite3" else []
    return Code("SQL", statements + values_of(options, "-c -e -cmd --command --execute"), reads_input=True)


def _awk(call: Call) -> Code:
    options, operands = split_options(call.arguments, "-e -f -F -i -v --assign --field-separator --file --source")
    has_program = values_of(options, "-e -f --file --source")
    return Code("an awk program", values_of(options, "-e --source") if has_program else operands[:1])


def _sed(call: Call) -> Code:
    options, operands = split_options(call.arguments, "-e -f -l --expression --file", leading=None)
    has_program = values_of(options, "-e -f --expression --file")
    operands = [word for word in operands if word.text]  # BSD's `-i ''` is not the program.
    return Code("a sed program", values_of(options, "-e --expression") if has_program else operands[:1])


def _ssh(call: Call) -> Code:
    valued = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
    options, operands = split_options(call.arguments, valued, leading=1)
    settings = [word for word in values_of(options, "-o") if "command" in word.text.lower() or word.text[:1] == HOLE]
    return Code("the remote command of ssh", operands[1:] + settings, is_shell=True, reads_input=len(operands) < 2)


def _command_option(call: Call) -> Code:
    holders = "-S --split-string" if call.name == "env" else "-c --command"
    options, _ = split_options(call.arguments, holders, leading=None)
    words = values_of(options, holders)
    return Code(f"{call.name} {holders[:2]}", words, is_shell=True, reads_input=call.name == "su" and not words)


def _sudo(call: Call) -> Code:
    options, _ = split_options(call.arguments, "-g -p -u")
    return Code("the input of a shell", [], reads_input=bool(values_of(options, "-i -s")))


def _operands(valued: str = "", count: int | None = None) -> Callable[[Call], Code]:
    return lambda call: Code(call.name, split_options(call.arguments, valued)[1][:count], is_shell=True)


def _declaration(call: Call) -> Code:
    options, operands = split_options(call.arguments, "")
    if values_of(options, "-i"):
        return Code(ARITHMETIC, operands)
    is_evaluated = bool(values_of(options, "-a -A -n"))
    return Code(VARIABLE_NAME, [word for word in operands if is_evaluated or not _has_fixed_name(word)])


def _has_fixed_name(word: Word) -> bool:
    return word.text.partition("=")[0].removesuffix("+").isidentifier()


def _test(call: Call) -> Code:
    pairs = zip(call.arguments, call.arguments[1:], strict=False)
    return Code(VARIABLE_NAME, [word for previous, word in pairs if previous.text == "-v"])


def assigned_names(call: Call) -> list[Word]:
    """The variables that `read`, `mapfile` or `printf -v` fills."""
    if call.name == "printf":
        return values_of(split_options(call.arguments, "-v")[0], "-v")
    options, operands = split_options(call.arguments, "-a -d -i -n -N -p -t -u" if call.name == "read" else "-d -n -s")
    return operands + values_of(options, "-a")


_READERS: dict[str, Callable[[Call], Code]] = {
    **dict.fromkeys(("ash", "bash", "csh", "dash", "fish", "ksh", "sh", "tcsh", "zsh"), _shell),
    **dict.fromkeys(_LANGUAGES, _language),
    **dict.fromkeys(("mariadb", "mysql", "psql", "sqlite3"), _database),
    **dict.fromkeys(("awk", "gawk", "mawk", "nawk"), _awk),
    **dict.fromkeys(("gsed", "sed"), _sed),
    **dict.fromkeys(("env", "flock", "runuser", "script", "su"), _command_option),
    **dict.fromkeys(("declare", "local", "typeset"), _declaration),
    **dict.fromkeys(("[", "test"), _test),
    **dict.fromkeys((".", "source"), lambda call: _script_file(call.name, call.arguments)),
    **dict.fromkeys(("at", "batch", "crontab"), lambda call: _script_file(call.name, [])),
    **dict.fromkeys(("mapfile", "printf", "read", "readarray"), lambda call: Code(VARIABLE_NAME, assigned_names(call))),
    "alias": _operands(),
    "eval": lambda call: Code("eval", call.arguments, is_shell=True),
    "let": lambda call: Code(ARITHMETIC, call.arguments),
    "parallel": _operands("-j --jobs"),
    "ssh": _ssh,
    "sudo": _sudo,
    "trap": _operands(count=1),
    "unset": lambda call: Code(VARIABLE_NAME, call.arguments),
    "watch": _operands("-n --interval"),
}

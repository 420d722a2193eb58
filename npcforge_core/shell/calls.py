"""Which programs a simple command starts, looking behind `sudo`, `xargs`, `find -exec` and their kin."""

from collections.abc import Iterator

from .syntax import Word

_CONTAINER_OPTIONS = (
    "-e -h -l -m -p -u -v -w --add-host --cap-add --cpus --device --entrypoint --env --env-file --gpus --hostname "
    "--label --memory --mount --name --net --network --platform --publish --restart --user --volume --workdir"
)

# Programs that start another: their options that take a value, and how many operands precede the other's name.
_WRAPPERS = {
    **dict.fromkeys(("builtin", "busybox", "command", "nohup", "setsid", "unbuffer", "poetry run"), ("", 0)),
    **dict.fromkeys(("docker exec", "docker run", "podman exec", "podman run"), (_CONTAINER_OPTIONS, 1)),
    **dict.fromkeys(("docker compose exec", "docker compose run", "docker container exec"), (_CONTAINER_OPTIONS, 1)),
    **dict.fromkeys(("docker-compose exec", "docker-compose run", "docker container run"), (_CONTAINER_OPTIONS, 1)),
    "caffeinate": ("-t -w", 0),
    "chroot": ("", 1),
    "doas": ("-C -u", 0),
    "env": ("-C -S -u --chdir --split-string --unset", 0),
    "exec": ("-a", 0),
    "flock": ("-c -E -w --command --timeout", 1),
    "ionice": ("-c -n -p", 0),
    "kubectl exec": ("-c -n --container --namespace", 1),
    "nice": ("-n --adjustment", 0),
    "nsenter": ("-t --target", 0),
    "pkexec": ("--user", 0),
    "stdbuf": ("-e -i -o", 0),
    "strace": ("-e -o -p -s", 0),
    "sudo": ("-C -D -g -h -p -R -T -U -u --chdir --group --user", 0),
    "systemd-run": ("-p -u --property --unit", 0),
    "taskset": ("", 1),
    "time": ("-f -o --format --output", 0),
    "timeout": ("-k -s --kill-after --signal", 1),
    "uv run": ("-p --python --with", 0),
    "xargs": ("-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs", 0),
}
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")

Options = list[tuple[str, Word]]  # Each option's name, and the word that holds its value.


class Call:
    """A program and its own arguments, which exclude any command that it starts."""

    def __init__(self, words: list[Word]) -> None:
        self.program, *self.arguments = words
        self.name = self.program.text.rpartition("/")[2]


def calls(words: list[Word]) -> Iterator[Call]:
    """The programs that the words start, outermost first."""
    if not words:
        return
    call = Call(words)
    if call.name == "find":
        call.arguments, started = _split_find(call.arguments)
    else:
        started = [_wrapped_command(call)]
        del call.arguments[len(call.arguments) - len(started[0]) :]
    yield call
    for command in started:
        yield from calls(command)


def split_options(arguments: list[Word], valued: str, *, leading: int | None = 0) -> tuple[Options, list[Word]]:
    """Options and operands, as getopt sees them. `valued` lists the options that take a value.

    Options may follow the first `leading` operands, or any operand if that is None.
    """
    options: Options = []
    operands: list[Word] = []
    takes_value = valued.split()
    remaining = iter(arguments)
    for word in remaining:
        if word.text == "--":
            break
        if word.text.startswith("-") and word.text != "-":
            names, needs_value = _option_names(word.text, takes_value)
            options += [(name, word) for name in names[:-1]]
            options.append((names[-1], next(remaining, word) if needs_value else word))
            continue
        operands.append(word)
        if leading is not None and len(operands) > leading:
            break
    return options, [*operands, *remaining]


def values_of(options: Options, names: str) -> list[Word]:
    return [word for name, word in options if name in names.split()]


def _option_names(text: str, takes_value: list[str]) -> tuple[list[str], bool]:
    """The options in a word such as `-xvf`, and whether the next word is the value of the last."""
    if text.startswith("--") or text in takes_value:
        return [text.partition("=")[0]], text in takes_value
    names = []
    for letter in text[1:]:
        names.append("-" + letter)
        if names[-1] in takes_value:
            return names, len(names) == len(text) - 1
    return names, False


def _wrapped_command(call: Call) -> list[Word]:
    name, arguments = call.name, call.arguments
    for _subcommand in range(2):
        if name not in _WRAPPERS and arguments:
            name, arguments = f"{name} {arguments[0].text}", arguments[1:]
    if name not in _WRAPPERS:
        return []
    valued, leading = _WRAPPERS[name]
    options, operands = split_options(arguments, valued, leading=leading)
    if name == "command" and values_of(options, "-v -V"):
        return []
    command = operands[leading:]
    while command and ("=" in command[0].text or command[0].text in ("-", "--")) and name in ("env", "sudo"):
        del command[0]
    return command


def _split_find(arguments: list[Word]) -> tuple[list[Word], list[list[Word]]]:
    """The arguments of `find` itself, and the commands that it runs."""
    own: list[Word] = []
    commands: list[list[Word]] = []
    current = own
    for word in arguments:
        if current is own and word.text in _FIND_ACTIONS:
            commands.append(current := [])
        elif current is not own and word.text in (";", "+"):
            current = own
        else:
            current.append(word)
    return own, commands

"""What well-known programs do. A program that is not here is taken to change something.

Patterns are tried on a program's arguments, written with a space before and after each one.
"""


def _each(names: str, pattern: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), pattern)


def _without(options: str) -> str:
    return rf"(?!.* (?:{options}))"


def _subcommand(names: str, before: str = r"(?: -\S+)*") -> str:
    return rf"{before} (?:{names}) "


_ALWAYS = ""
_GIT = r"(?: -C \S+| --no-pager| -P)*"
_LISTING = r"(?: -[alrv]+| --(?:all|list|remotes|verbose|show-current|(?:no-)?merged|sort=\S+|format=\S+))* $"

READS = {
    **_each(
        ": [ apropos arch b2sum basename bc break cal cat cd cksum cmp column comm continue cut df diff dig dirname "
        "du echo egrep exit expand expr factor false fgrep fmt fold free getconf getent grep groups head hexdump host "
        "id join jq last less locale locate ls lsb_release lsblk lscpu lsmod lsof lspci lsusb man md5 md5sum more "
        "netstat nl nproc nslookup numfmt od paste pgrep pidof ping printenv printf ps pstree pwd read readlink "
        "realpath return rev seq sha1sum sha256sum sha512sum shasum sleep stat strings sw_vers tac tail "
        "termy_get_context termy_say test top tput tr traceroute true tty type uname uptime users uuidgen vm_stat "
        "vmstat w wc whatis whereis which who whoami whois zcat zgrep zipinfo "
        # These only run another command, which is judged by itself.
        "builtin command env eval nice stdbuf timeout watch xargs",
        _ALWAYS,
    ),
    **_each("bash dash sh zsh", r"(?: -[a-z]+)* -[a-z]*c "),
    **_each("awk gawk mawk", _without(r"-[fiElopd]|--") + r"(?!.*(?:system|getline|@|\ufffd|print.*[>|]))"),
    **_each("apt apt-cache brew dnf snap yum", _subcommand("depends|info|list|outdated|policy|search|show")),
    **_each("npm pip pip3", _subcommand("freeze|list|ls|outdated|show|view")),
    **_each(
        "docker podman",
        _subcommand(
            "diff|history|images|info|inspect|logs|port|ps|stats|top|version"
            "|(?:compose|container|image|network|system|volume) (?:df|inspect|logs|ls|ps)"
        ),
    ),
    **_each("base64 sort time tree", _without(r"-[a-zA-Z]*o|--o|--co")),
    "hostname": r"(?: -[aAdfiIs])* $",
    **_each("uniq xxd", r"(?: -\S+)*(?: \S+)? $"),  # A second operand is the output.
    "crontab": r" -l $",
    "curl": r"(?: -[fiIkLsS]+| (?:-m|--max-time) \S+| [^-\s]\S*)* $",
    "date": r"(?: -[uR]| -I\S*| (?:-[dr]|--date) \S+| \+\S*| --(?:utc|date=\S*|iso-8601\S*|rfc-\S+))* $",
    "dmesg": r"(?: -[HTkwx]+)* $",
    "dpkg": r" (?:-[lLsS]|--list|--listfiles|--search|--status) ",
    "file": _without(r"-[a-zA-Z]*C|--co"),
    "find": _without("-fprint|-fls"),
    "git": _without("--output|--open|-O")
    + _GIT
    + r" (?:(?:blame|describe|diff|grep|log|ls-files|rev-list|rev-parse|shortlog|show|status|stash (?:list|show)"
    + rf"|config (?:--get|--list|-l)|remote get-url) |(?:branch|reflog|remote|tag){_LISTING})",
    "ip": r"(?: -(?:[46cjos]|br|brief))* (?:a|addr|address|link|n|neigh|r|route)(?: $| (?:show|list|get) )",
    "journalctl": _without("--(?:vacuum|rotate|flush|sync|setup|update|relinquish)"),
    "kubectl": _subcommand("describe|get|logs|top|version"),
    "mount": r" $",
    "rg": _without("--pre|--hostname-bin"),
    "sed": _without(r"-[a-zA-Z]*[if]|--[if]"),  # Its program is checked too.
    "set": r"(?: [-+][euxo]+| pipefail)* $",
    "ss": _without(r"-[a-zA-Z]*[KD]|--kill|--diag"),
    "sudo": _without(r"-[a-zA-Z]*[eis]|--(?:edit|login|shell)"),
    "systemctl": _subcommand(r"cat|is-\S+|list-\S+|show|status"),
    "tar": r" -?[vzjJ]*t[vzjJ]*f \S+ $",
    "unzip": r" -l \S+ $",
}

# Addresses, then printing, deleting, quitting or substituting: nothing that writes a file or runs a command.
READING_SED_PROGRAM = (
    r"(?:(?:[0-9$,~+! ]|/(?:\\.|[^\\/])*/)*(?:[pdq=]|s([/|#,])(?:(?:\\.|(?!\1)[^\\])*\1){2}[gipI0-9]*)(?:;|$))+"
)

DESTROYS = {
    **_each(
        "blkdiscard deluser delgroup dropdb groupdel halt killall lvremove mke2fs mkfs mkswap pkill poweroff reboot rm "
        "rmdir shred shutdown srm truncate unlink userdel wipefs",
        _ALWAYS,
    ),
    **_each(
        "apk apt apt-get aptitude brew cargo conda dnf flatpak gem npm pip pip3 pipx pnpm snap uv yarn yum zypper",
        r" (?:autopurge|autoremove|del|erase|purge|remove|rm|uninstall) ",
    ),
    **_each("docker docker-compose podman", r"^(?: \S+){0,3} (?:down|kill|prune|rm|rmi) "),
    **_each("fdisk parted sfdisk sgdisk", r"^(?!.* (?:-l|--list|print) )"),
    **_each("helm kubectl terraform", r" (?:delete|destroy|uninstall) "),
    **_each("python python3", r" -m pip uninstall "),
    "crontab": r" -[a-z]*r",
    "dd": r" of=(?!/dev/null )",
    "diskutil": r" (?:erase|zero|secureErase|partition)",
    "dpkg": r" (?:-[rP]|--remove|--purge) ",
    "find": r" -delete ",
    "git": r"^(?: -[Cc] \S+| -\S+)*+ (?:clean |rm |filter-branch |stash (?:clear|drop) |reset(?: \S+)* --hard "
    r"|restore (?!--staged (?!.*(?:-W|--worktree)))|checkout(?: \S+)* (?:--|\.|-f|--force) "
    r"|push(?: \S+)* (?:-[a-z]*[fd] |--force|--delete|--mirror|[+:])|(?:branch|tag)(?: \S+)* (?:-[a-z]*[dD]|--delete))",
    "init": r" [06] ",
    "kill": r"^(?! -[0lL] )",
    "pacman": r" (?:-R|--remove)",
    "rpm": r" (?:-e|--erase)",
    "fuser": r" -\w*k| --kill",
    "rsync": r" --(?:del|remove-source-files)",
    "systemctl": r" (?:halt|kill|poweroff|reboot) ",
}

# Setting one of these makes a reading program run something else.
STEERING_VARIABLE = r"(?:PATH|BASH_ENV|ENV|LD_\w+|DYLD_\w+|GIT_\w+|LESS\w*|\w*PAGER)"
SYSTEM_FOLDERS = ("", "/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/")
HARMLESS_FILES = ("/dev/null", "/dev/stderr", "/dev/stdout", "/dev/tty")

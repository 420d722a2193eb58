# Records the folder and the environment before and after a command, as names and values that end in NUL.
# A last pair with no name shows that a full disk has not cut the record short.
# shellcheck shell=bash disable=SC2154

_termy_snapshot() {
  local _termy_name IFS=$'\n'
  for _termy_name in PWD $(compgen -e); do
    builtin printf '%s\0%s\0' "$_termy_name" "${!_termy_name-}" || return 0
  done
  builtin printf '\0end\0'
}

# With several commands in one reply, the changes that count are those of the last.
_termy_snapshot 2>/dev/null >|"$_termy_workspace/before"
trap '{ set +eux; _termy_snapshot >|"$_termy_workspace/after"; } 2>/dev/null' EXIT

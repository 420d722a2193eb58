# termy for bash. In ~/.bashrc: eval "$(termy --init bash)"
# shellcheck shell=bash

termy() {
  local _termy_folder _termy_status=0 _termy_kind _termy_name _termy_value
  _termy_folder=$(command mktemp -d "${TMPDIR:-/tmp}/termy.XXXXXXXX") || {
    command termy "$@"
    return
  }
  HISTTIMEFORMAT='' builtin history 10000 >|"$_termy_folder/history"
  builtin alias >|"$_termy_folder/alias"
  builtin jobs -l >|"$_termy_folder/jobs"
  : >|"$_termy_folder/changes"
  TERMY_HANDOFF=1:bash:$_termy_folder command termy "$@" || _termy_status=$?

  # What comes back is data: nothing in it is evaluated.
  while IFS= read -r -d '' _termy_kind && IFS= read -r -d '' _termy_name && IFS= read -r -d '' _termy_value; do
    case $_termy_kind in
      cd) builtin cd -- "$_termy_value" || _termy_status=$? ;;
      export) builtin export -- "$_termy_name=$_termy_value" ;;
      unset) builtin unset -v -- "$_termy_name" ;;
      history) _termy_remember "$_termy_value" ;;
      leave-venv) if declare -F deactivate >/dev/null; then deactivate; fi ;;
      enter-venv) _termy_define_deactivate ;;
    esac
  done <"$_termy_folder/changes"
  command -p rm -rf -- "$_termy_folder"
  return "$_termy_status"
}

# The first `history -s` of a command line replaces that line's own entry, so the entry is put back first.
_termy_remember() {
  local typed
  [[ -o history ]] || return 0
  typed=$(HISTTIMEFORMAT='' builtin history 1)
  typed=${typed#*[0-9][ *] }
  if [[ $typed == *termy* ]]; then builtin history -s -- "$typed"; fi
  builtin history -s -- "$1"
}

_termy_define_deactivate() {
  # shellcheck disable=SC2317,SC2329
  deactivate() {
    local path=:$PATH:
    while [[ $path == *":${VIRTUAL_ENV-}/bin:"* && ${VIRTUAL_ENV-} ]]; do path=${path/":$VIRTUAL_ENV/bin:"/:}; done
    path=${path#:}
    PATH=${path%:}
    unset VIRTUAL_ENV VIRTUAL_ENV_PROMPT
    unset -f deactivate
  }
}

# Turns the line being typed into its command, and leaves it alone if there is none.
_termy_line() {
  local command
  [[ $READLINE_LINE == *[![:space:]]* ]] || return 0
  if command=$(command termy --shell bash -- "$READLINE_LINE" </dev/null) && [[ $command ]]; then
    READLINE_LINE=$command
    READLINE_POINT=${#command}
  fi
}

if [[ -o emacs || -o vi ]]; then
  bind -m emacs-standard -x '"\C-g": _termy_line'
  bind -m vi-insert -x '"\C-g": _termy_line'
fi

# termy for zsh. In ~/.zshrc: eval "$(termy --init zsh)"

function termy {
  local _termy_folder _termy_status=0 _termy_kind _termy_name _termy_value
  _termy_folder=$(command mktemp -d "${TMPDIR:-/tmp}/termy.XXXXXXXX") || {
    command termy "$@"
    return
  }
  {
    builtin fc -l -10000 >|"$_termy_folder/history" 2>/dev/null || true
    builtin alias >|"$_termy_folder/alias"
    # In a subshell: at the end of a pipeline, `jobs` can make zsh lose its own standard output for good.
    (builtin jobs -l) >|"$_termy_folder/jobs"
    : >|"$_termy_folder/changes"
    TERMY_HANDOFF=1:zsh:$_termy_folder command termy "$@" || _termy_status=$?

    # What comes back is data: nothing in it is evaluated.
    while IFS= read -r -d '' _termy_kind && IFS= read -r -d '' _termy_name && IFS= read -r -d '' _termy_value; do
      case $_termy_kind in
        cd) builtin cd -- "$_termy_value" </dev/null || _termy_status=$? ;;
        export) builtin export -- "$_termy_name=$_termy_value" ;;
        unset) builtin unset -- "$_termy_name" ;;
        history) builtin print -rs -- "$_termy_value" ;;
        leave-venv) if (( ${+functions[deactivate]} )); then deactivate; fi ;;
        enter-venv) _termy_define_deactivate ;;
      esac
    done <"$_termy_folder/changes"
  } always {
    command -p rm -rf -- "$_termy_folder"
  }
  return $_termy_status
}

# Or zsh would refuse `termy is git installed?`, since no file fits "installed?".
alias termy='noglob termy'

_termy_define_deactivate() {
  deactivate() {
    emulate -L zsh
    [[ -z $VIRTUAL_ENV ]] || path=("${(@)path:#$VIRTUAL_ENV/bin}")
    unset VIRTUAL_ENV VIRTUAL_ENV_PROMPT
    unfunction deactivate
  }
}

# Turns the line being typed into its command, and leaves it alone if there is none.
_termy_line() {
  emulate -L zsh
  local line
  [[ $BUFFER == *[^[:space:]]* ]] || return 0
  zle -I
  if line=$(command termy --shell zsh -- "$BUFFER" </dev/null) && [[ -n $line ]]; then
    BUFFER=$line
    CURSOR=$#BUFFER
  fi
}

if [[ -o zle ]]; then
  zle -N _termy_line
  bindkey -M emacs '^G' _termy_line
  bindkey -M viins '^G' _termy_line
fi

# The functions that commands can call. termy sets the TERMY_ and _termy_ variables before it sources this.
# shellcheck shell=bash disable=SC2317,SC2329
export TERMY_CONTEXT TERMY_PYTHON TERMY_TTS

termy_get_context() {
  local file=$TERMY_CONTEXT/value.${1//[^A-Za-z0-9_.-]/_} value
  [[ -s $file ]] || return 1
  IFS= read -r -d '' value <"$file" || true
  printf '%s' "$value"
}

termy_set_context() {
  local value
  while (($#)); do
    value=${2-}
    if [[ $1 == active_file ]]; then
      case $value in
        '' | /*) ;;
        \~ | \~/*) value=$HOME${value#\~} ;;
        *) value=${PWD%/}/${value#./} ;;
      esac
    fi
    printf '%s' "$value" >|"$TERMY_CONTEXT/value.${1//[^A-Za-z0-9_.-]/_}" || return
    shift 2 || break
  done
}

termy_say() {
  local format='%s\n' is_silent='' text IFS=' '
  while (($#)); do
    case $1 in
      -s | --silent) is_silent=1 ;;
      -e) format='%b\n' ;;
      --) shift && break ;;
      *) break ;;
    esac
    shift
  done
  # shellcheck disable=SC2059
  printf -v text "$format" "$*"
  [[ $is_silent ]] || printf '%s' "$text"
  if [[ $TERMY_TTS && $(termy_get_context tts) == on ]]; then
    text=${text%$'\n'}
    text=${text#"${text%%[!-]*}"} # a leading dash would be an option
    eval "$TERMY_TTS"' "$text"' </dev/null >/dev/null 2>&1 || true
  fi
}

termy_voice_on() { termy_set_context tts on; }
termy_voice_off() { termy_set_context tts off; }

export -f termy_get_context termy_set_context termy_say

if ! declare -F termy_question >/dev/null; then
  termy_question() {
    printf '%s ' "$1" >&2
    IFS= read -r "${2:-REPLY}"
  }
fi

if ! declare -F termy_menu >/dev/null; then
  termy_menu() {
    local number=0 option
    printf '%s\n' "$1" >&2
    shift
    for option; do printf '  %d) %s\n' $((++number)) "$option" >&2; done
    read -r -p '> ' number && [[ $number =~ ^[1-9][0-9]{0,3}$ ]] && ((number <= $#)) && printf '%s\n' "${!number}"
  }
fi

if ! type -P termy >/dev/null; then
  termy() { "$TERMY_PYTHON" -P -m npc_termy "$@"; }
fi

# The real one is a function of the shell that activated the environment.
deactivate() {
  if [[ -z ${VIRTUAL_ENV-} ]]; then
    echo 'No virtual environment is active.' >&2
    return 1
  fi
  local path=:$PATH:
  path=${path//":$VIRTUAL_ENV/bin:"/:}
  path=${path#:}
  PATH=${path%:}
  unset VIRTUAL_ENV VIRTUAL_ENV_PROMPT
}

# These list what the user's shell has, since this one has nothing.
if [[ ${_termy_history-} ]]; then
  history() { tail -n "${1:-+1}" -- "$_termy_history"; }
fi
if [[ ${_termy_alias-} ]]; then
  alias() { cat -- "$_termy_alias"; }
fi
if [[ ${_termy_jobs-} ]]; then
  jobs() { cat -- "$_termy_jobs"; }
fi

# termy for fish. In ~/.config/fish/config.fish: termy --init fish | source

function termy --description 'Turn English into a shell command'
    set -l _termy_folder /tmp
    test -n "$TMPDIR"; and set _termy_folder $TMPDIR
    if not set _termy_folder (command mktemp -d $_termy_folder/termy.XXXXXXXX)
        command termy $argv
        return
    end
    set -l _termy_history (builtin history --max 10000)
    string join \n -- $_termy_history[-1..1] | command cat -n >$_termy_folder/history
    alias >$_termy_folder/alias
    builtin jobs >$_termy_folder/jobs
    true >$_termy_folder/changes
    OLDPWD="$dirprev[-1]" TERMY_HANDOFF=1:fish:$_termy_folder command termy $argv
    set -l _termy_status $status

    # What comes back is data: nothing in it is evaluated.
    set -l _termy_fields (string split0 <$_termy_folder/changes)
    command rm -rf -- $_termy_folder
    while set -q _termy_fields[3]
        switch $_termy_fields[1]
            case cd
                cd $_termy_fields[3]; or set _termy_status $status
            case export
                set -gx -- $_termy_fields[2] $_termy_fields[3]
            case unset
                set -eg -- $_termy_fields[2]
            case history
                _termy_remember $_termy_fields[3]
            case leave-venv
                functions -q deactivate; and deactivate
            case enter-venv
                _termy_define_deactivate
        end
        set -e _termy_fields[1..3]
    end
    return $_termy_status
end

function _termy_remember --argument-names line
    if test (string split . $version)[1] -ge 4
        builtin history append -- $line
    else if status is-interactive; and test -z "$fish_private_mode"
        # Before fish 4, an entry can only come in through the history file.
        set -l name fish
        set -q fish_history; and set name $fish_history
        test -n "$name"; or return
        set -l escaped (string split \n -- $line | string replace -a \\ \\\\ | string join '\n')
        builtin history save
        printf '- cmd: %s\n  when: %s\n' $escaped (command date +%s) >>$__fish_user_data_dir/"$name"_history
        builtin history merge
    end
end

function _termy_define_deactivate
    function deactivate
        while set -l at (contains --index -- $VIRTUAL_ENV/bin $PATH); and set -q VIRTUAL_ENV[1]
            set -e PATH[$at]
        end
        set -eg VIRTUAL_ENV
        set -eg VIRTUAL_ENV_PROMPT
        functions -e deactivate
    end
end

# Turns the line being typed into its command, and leaves it alone if there is none.
function _termy_line
    set -l typed (commandline | string collect)
    string match -qr '\S' -- $typed; or return
    echo >&2
    set -l line (command termy --shell fish -- $typed </dev/null | string collect)
    test -n "$line"; and commandline --replace -- $line
    commandline -f repaint
end

if status is-interactive
    bind \cg _termy_line
    bind -M insert \cg _termy_line
end

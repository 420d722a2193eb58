"""None of these commands is ever run."""

import pytest

from npcforge_core.shell import infer_risk

COMMANDS = {
    "read": r"""
        ls -la § 2>/dev/null | sort -r | head -n 5 >&2
        date +%F
        date -d tomorrow '+%A %d'
        find . -name '*.py' -exec grep -l § {} +
        git -C § log --oneline
        git branch -a
        docker ps -a
        termy_say "It is $(termy_get_context city)"
        if [ -f § ]; then true; else false; fi
        for f in *; do wc -l < "$f"; done
        echo rm -rf § # rm
        command -v rm
        sudo cat §
        bash -c 'ls | wc -l'
        sed -n '1,5p;s/a/b/g' §
        awk '$1 > 5 {print $2}' §
        systemctl status §
    """,
    "change": r"""
        frobnicate
        ./ls
        ls > §
        cp § §
        date -s tomorrow
        hostname §
        sort -o out in
        uniq in out
        sed -i 1d f
        sed 'w out' f
        awk '{system("a")}'
        awk '{print > "f"}'
        find . -exec chmod 600 {} \;
        git branch new
        git commit -m 'reset --hard'
        git push
        git restore --staged f
        docker run --rm image
        curl -X POST example.invalid
        dd if=a
        PATH=. ls
        env LD_PRELOAD=a.so ls
        bash -c 'ls §'
        eval "ls $x"
        $program
        echo 'unterminated
    """,
    "destroy": r"""
        rm §
        \rm a
        sudo -u root /bin/rm a
        ls | xargs -0 shred
        find . -delete
        find . -exec rm {} \;
        bash -c 'cd a && rm b'
        bash <<< 'rm a'
        ssh host reboot
        echo "$(rm a)"
        echo `pkill a`
        case a in a) kill 1;; esac
        dd if=a of=b
        mkfs.ext4 a
        truncate -s 0 a
        sudo apt-get -y remove §
        pip uninstall §
        git reset --hard HEAD
        git clean -fd
        git push origin main --force
        docker system prune
        docker exec web rm a
        rsync -a --delete a b
    """,
}


@pytest.mark.parametrize(
    ("template", "risk"),
    [(line.strip(), risk) for risk, lines in COMMANDS.items() for line in lines.strip().split("\n")],
)
def test_risk(parts, template, risk):
    assert infer_risk(parts(template)) == risk


def test_values_count_as_they_would_arrive(parts):
    assert infer_risk(parts("find §", "-delete")) == "destroy"
    assert infer_risk(parts("find §", "-delete", kind="path")) == "read"
    assert infer_risk(parts("echo §", "; rm a")) == "read"


@pytest.mark.parametrize("text", ["$(" * 2000, "eval " * 100])
def test_code_too_deep_to_read_is_taken_for_the_worst(parts, text):
    assert infer_risk(parts("bash -c §", text)) == "destroy"

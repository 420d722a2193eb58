import pytest

from npcforge_core.shell import Hazard, hazards

CODE = r"""
bash -c 'echo §'
sudo -u root env A=b nohup /bin/sh -lc §
timeout -s KILL 5 zsh -o pipefail -c §
find . -exec sh -c 'cat §' \;
ls | xargs -n 1 dash -c §
docker exec -it -u root web bash -c §
kubectl exec pod -- sh -c §
eval echo §
eval "$(echo §)"
ssh -p 22 host ls §
ssh host bash <<< §
ssh -o ProxyCommand=§ host
watch -n 1 ls §
su root -c §
trap 'echo §' EXIT
alias a=§
echo $((§ + 1))
((§))
for ((i = 0; i < §; i++)); do :; done
let x=§
echo ${a[§]}
a[§]=1
echo ${v:§}
[[ § -eq 1 ]]
[[ 1 -lt § ]]
declare -i n; n=§
read §
printf -v § x
awk -F: '/§/' file
sed -i 's/a/§/' file
sed -i '' 's/a/§/' file
sed file -e §
python3.12 -c 'print(§)'
perl -pi -e 's/a/§/' file
node --eval=§
echo § | sh
echo § | tr a b | sudo python3 -
{ echo a; echo §; } | bash
echo § | xargs -I{} sh -c 'echo {}'
bash <(echo §)
§ --help
sudo §
echo $§
echo ${§}
x=§; y="a $x"; eval "$y"
x=§; echo $((x + 1))
export x=§; bash -c 'eval "$x"'
x=§; $x
x=§; echo a >&"$x"
x=§; echo ${!x}
for x in §; do sh -c "$x"; done
echo § | while read -r line; do eval "$line"; done
f() { eval "$1"; }; f §
bash -c 'eval "$1"' _ §
"""

DATA = r"""
grep -- § f
printf '%s\n' §
sed -n 1p §
sed -e 1p § §
awk -v x=§ -F § '{print x}' §
ssh -p § -i § §
ssh host cat <<< §
bash § §
bash -c 'echo "$1"' _ §
python3 -c 'import sys' §
python3 script.py -c §
echo § | python3 -m json.tool
echo § | python3 script.py
echo § | xargs sh -c 'echo "$1"' _
sudo -u § ls §
timeout § ls
env A=§ ls
command -v §
watch -n § ls
docker exec § ls
docker run --rm -p §:80 --name § §
find § -name § -exec grep § {} +
x=§; echo "$x" $((${#x} + 1))
n=$(wc -l < §); echo $((n + 1))
[ § -eq 1 ]
[[ § == a ]]
echo ${x:-§}
local x=§
read -p § answer
trap 'echo a' §
echo bash -c § # eval §
"""


@pytest.mark.parametrize("template", [*CODE.strip().splitlines(), "python3 <<'EOF'\n§\nEOF"])
def test_code(parts, template):
    assert [hazard[:2] for hazard in hazards(parts(template))] == [(1, "code")]


@pytest.mark.parametrize("template", [*DATA.strip().splitlines(), "cat > f <<EOF\n§\nEOF"])
def test_data(parts, template):
    assert hazards(parts(template)) == []


def test_a_hazard_names_its_value_and_its_reader(parts):
    assert hazards(parts("sudo grep § f | awk § §", "-r", "a")) == [
        Hazard(1, "option", "grep"),
        Hazard(3, "code", "an awk program"),
    ]


@pytest.mark.parametrize("template", ["rm §", "rm '§'.txt", "sudo -- rm §", "printf §", "echo $(ls §)", "rm § --"])
def test_option(parts, template):
    assert [hazard[:2] for hazard in hazards(parts(template, "-rf"))] == [(1, "option")]


@pytest.mark.parametrize("template", ["rm -- §", "rm ./§", "echo §", "sudo echo §", "printf %s §", "x=§", "ls > §"])
def test_not_an_option(parts, template):
    assert hazards(parts(template, "-rf")) == []


@pytest.mark.parametrize(("text", "kind"), [("-5", "text"), ("-0.5", "text"), ("-rf", "path"), ("-*", "glob")])
def test_numbers_and_file_names_are_not_options(parts, text, kind):
    assert hazards(parts("seq §", text, kind=kind)) == []

"""No secret from the source, the arguments or the variables reaches a file under `--out`."""

import json
import re
from pathlib import Path

import pytest

from pinprobe.store.ownership import DIAGNOSIS, clashes
from pinprobe.support.credentials import in_source
from pinprobe.support.hidden_values import conceal_addresses, conceal_arguments, reveal
from pinprobe.support.privacy import HIDDEN, hide_in_json, public, redact, scrub_code, scrub_prose
from tests.conftest import DENSE, STOCK, toy

SECRETS = {
    "DB_PASS": "hunter2-alpha",
    "MY_TOKEN2": "quote'and\\slash-beta",
    "SLACK_WEBHOOK": "https://hooks.example/services/gamma-T0",
    "DATABASE": "postgres://me:delta/pw@db.example/x",
    "ANYTHING": "epsilon \u00e9 value",
}
SWITCHES = {"TF_ENABLE_ONEDNN_OPTS": "0", "KERAS_TORCH_DEVICE": "cpu", "WORKERS": "4", "X": "true"}


def test_only_switches_are_shown():
    assert public(SECRETS | SWITCHES) == dict.fromkeys(SECRETS, HIDDEN) | SWITCHES
    assert public({"TF_API_TOKEN": "abc", "CARD_PIN": "1234"}) == {
        "CARD_PIN": HIDDEN,
        "TF_API_TOKEN": HIDDEN,
    }


@pytest.mark.parametrize("password", ["plain", "a/slash", "an@at", "a:colon"])
def test_a_password_in_an_address_is_removed(password):
    assert redact(f"at https://me:{password}@host/x?key=1.") == "at https://host/x"


@pytest.mark.parametrize("note", ["password: zeta9", "API key = zeta9", "the token is zeta9"])
def test_credentials_in_a_note_are_hidden(note):
    assert "zeta9" not in scrub_prose(note)


def test_no_secret_reaches_any_file_of_the_report(project):
    project.write(
        "step.py",
        f"""
        import json, os

        def make_step():
            values = [os.environ[name] for name in {list(SECRETS)}]
            print(*values, values, json.dumps(values), [value.encode() for value in values])
            raise ValueError(values)
        """,
    )
    pair = STOCK | {"env": SECRETS, "note": "Log in with password: zeta9"}
    done = project.matrix(pair, workloads=["step.py"], checks=["numerics"]).pinprobe("run")
    files = [path for path in (project.folder / "reports").rglob("*") if path.is_file()]
    shown = done.stdout + done.stderr + "".join(path.read_text() for path in files)
    assert "ValueError" in shown
    words = ["hunter2", "slash-beta", "gamma-T0", "delta/pw", "epsilon ", "zeta9"]
    assert [word for word in words if word in shown] == []


HF, GITHUB = "hf_" + "qTzRwYbNmKdLpXcVsGhJfAeUoIiZxWqErT", "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    "line",
    [
        'login("SECRET")',
        'wandb.login(key="SECRET")',
        'headers = {"Authorization": "Bearer SECRET"}',
        'os.environ["DB_PASSWORD"] = "SECRET"',
        'token = os.getenv("HUB_TOKEN", "SECRET")',
        'parser.add_argument("--api-key", default="SECRET")',
        'requests.get(url, auth=("me", "SECRET"))',
        'def connect(host, password="SECRET"): ...',
        'engine = create("postgres://me:SECRET@db/x")',
    ],
)
def test_a_secret_in_source_is_known_by_its_place(line):
    assert "swordfish7" in in_source(line.replace("SECRET", "swordfish7"))


@pytest.mark.parametrize("secret", [HF, GITHUB, "AKIA" + "IOSFODNN7EXAMPLE", "9f86d081884c" * 3])
@pytest.mark.parametrize("line", ['connect("{}")', "x = 1  # {}", 'x = f"{{y}} {}"'])
def test_a_secret_in_source_is_known_by_its_form(line, secret):
    assert secret not in scrub_code(line.format(secret))


def test_ordinary_scripts_hold_no_secret():
    folder = Path(__file__).parents[1]
    sources = [path.read_text() for path in folder.glob("tutorials/*.py")]
    sources += ['sort_key = "val_accuracy"; pad_token = "<|endoftext|>"; get("EfficientNetV2B0")']
    assert len(sources) > 15 and set().union(*map(in_source, sources)) == set()


def test_only_secret_arguments_are_marked_and_each_comes_back(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    plain = ["fit", "--epochs", "30", "--max-tokens=512", "--model", "resnet50", "data/x.csv"]
    plain += ["--pad-token", "[PAD]", "-k", "test_fit"]
    secret = ["--token", "abc", "--api-key=two words", "db.password=x1", "-p", "sesame", HF]
    marked = conceal_arguments([*plain, *secret])
    assert [re.sub(r":\w+", "", word) for word in marked] == [
        *(*plain, "--token", HIDDEN, f"--api-key={HIDDEN}", f"db.password={HIDDEN}"),
        *("-p", HIDDEN, HIDDEN),
    ]
    assert reveal(marked) == [*plain, *secret]
    assert {path.stat().st_mode & 0o77 for path in (tmp_path / "pinprobe/hidden").iterdir()} == {0}


def test_a_password_that_is_a_word_leaves_a_documents_names_alone(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "numerics")
    document = json.dumps({"check": "numerics", "log": "the password numerics", "text": GITHUB})
    assert json.loads(hide_in_json(document)) == {
        "check": "numerics",
        "log": f"the password {HIDDEN}",
        "text": HIDDEN,
    }


def test_compare_stores_no_secret_and_its_matrix_still_works(project, tmp_path):
    project.write("requirements.txt", "tensorflow-cpu==2.15.1\nsix==1.16.0\n")
    project.write(".env", "SERVICE_KEY='from-dotenv-file'\n")
    project.write("settings.py", 'PASSWORD = "in-the-neighbour"\n')
    project.write(
        "train.py",
        f"""
        import os, sys
        import six
        import settings

        def login(token): return token
        hub = login("{HF}")
        headers = {{"Authorization": "Bearer in-the-header-1"}}
        UNRELATED = "a line that no finding needs"
        given = [hub, headers, settings.PASSWORD, sys.argv, os.environ["ANY"], open(".env").read()]
        for each in [*given, "{GITHUB}"[:9] + "{GITHUB}"[9:]]:
            print(each)
            print(each, six.__version__, 1.5, file=sys.stderr)
        assert (sys.argv[2], os.environ["ANY"]) == ("on-the-command-line", "in-a-variable")
        if six.__version__ != "1.16.0":
            raise ValueError(given, dict(token="on-the-failing-line"))
        """,
    )
    state = {"XDG_STATE_HOME": str(tmp_path / "state")}
    options = ("--to=six==1.17.0", "--check=script", "--no-cures", "--env=ANY=in-a-variable")
    script = ("train.py", "--token", "on-the-command-line")
    done = project.pinprobe("compare", *options, *script, env=state)
    matrix = "--matrix=reports/matrix.toml"
    rows = project.rows("run", matrix, "--pair=six-1.17.0", env=state)
    assert [finding["line"] for finding in rows["six-1.17.0"]["findings"]] == [16]
    assert rows["current"]["findings"] == []
    files = [path for path in (project.folder / "reports").rglob("*") if path.is_file()]
    shown = done.stdout + done.stderr + "".join(path.read_text() for path in files)
    assert "raise ValueError(given" in (project.folder / "reports/report.html").read_text()
    words = [HF, GITHUB, "in-the-header", "in-the-neighbour", "from-dotenv", "on-the-command"]
    words += ["in-a-variable", "on-the-failing-line", "no finding needs"]
    assert [word for word in words if word in shown] == []

    kept = {path.read_text(): path for path in (tmp_path / "state/pinprobe/hidden").iterdir()}
    kept["in-a-variable"].unlink()
    assert "Set ANY in your shell" in project.pinprobe("report", matrix, env=state, code=2).stderr
    state["ANY"] = "in-a-variable"
    assert project.rows("report", matrix, env=state)["six-1.17.0"]["verdict"] == "crashes"
    kept["on-the-command-line"].unlink()
    assert "Write the value" in project.pinprobe("report", matrix, env=state, code=2).stderr


@pytest.mark.slow
def test_a_diagnosis_holds_no_secret_and_its_files_are_known_as_ours(project):
    project.write("mine.py", f'{DENSE.read_text()}\nHUB = "{HF}"\nprint(HUB)\n')
    pair = toy("wrong-forward", env={"ANY": "in-a-variable"})
    project.matrix(pair, workloads=["mine.py"], checks=["numerics"])
    found = project.json("diagnose", pair["id"], "--no-cures", "--with-data")
    files = [path for path in (project.folder / "reports").rglob("*") if path.is_file()]
    assert not [
        p for p in files for word in (HF, "in-a-variable") if word.encode() in p.read_bytes()
    ]
    assert clashes(Path(found["reproducer"]).parent, DIAGNOSIS) == []


def test_a_password_in_a_pin_stays_out_of_the_matrix_and_the_record(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    line = 'extra = ["a @ https://me:sesame-1@host.example/a.whl", "b @ git+https://host:80/b@v1"]'
    assert "sesame" not in conceal_addresses(line) + hide_in_json(line)
    assert reveal(conceal_addresses(line)) == line
    assert "git+https://host:80/b@v1" in hide_in_json(line)

"""A pair's variables are shown only where they are plainly switches."""

import pytest

from pinprobe.support.privacy import HIDDEN, public, redact, scrub_prose
from tests.conftest import STOCK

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

from tests.conftest import STOCK

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_a_note_that_the_locale_cannot_spell_is_whole_in_json_and_no_crash_in_text(project):
    project.matrix(STOCK | {"note": "Zoë's 试验"})
    [row] = project.rows("report", env=ASCII).values()
    assert row["notes"] == ["Zoë's 试验"]
    assert "Zo?'s ??" in project.pinprobe("report", "--verbose", env=ASCII).stdout

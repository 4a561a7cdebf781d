import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

from pinprobe.config import starter
from pinprobe.report.schemas import schema
from tests.report import samples

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["report", "matrix"])
def test_the_published_schema_is_current(project, name):
    published = (ROOT / f"docs/schemas/{name}.json").read_text()
    current = project.pinprobe("schema", name).stdout == published
    assert current, f"Run: pinprobe schema {name} > docs/schemas/{name}.json"


def test_a_real_report_fits_its_schema_even_with_nan(ran, report):
    written = (ran.folder / "reports/report.json").read_text()
    for text in (written, samples.awkward(report).model_dump_json()):
        jsonschema.validate(json.loads(text), schema("report"))


def test_the_matrix_schema_takes_real_files_and_refuses_a_typo():
    for text in ((ROOT / "matrix.toml").read_text(), starter.matrix("macos-arm64", "15.1")):
        jsonschema.validate(tomllib.loads(text), schema("matrix"))
    with pytest.raises(jsonschema.ValidationError, match="plugn"):
        jsonschema.validate({"pair": [{"tensorflow": "2.12", "plugn": "1"}]}, schema("matrix"))

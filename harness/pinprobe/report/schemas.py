"""JSON Schemas, generated from the models that read `matrix.toml` and write `report.json`."""

from typing import Any, Literal

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from pinprobe.config.schema import MatrixFile
from pinprobe.model.report import Report


class _Written(GenerateJsonSchema):
    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        # JSON has no such numbers, so the models write them as strings.
        return {"anyOf": [super().float_schema(schema), {"enum": ["NaN", "Infinity", "-Infinity"]}]}


def schema(file: Literal["report", "matrix"]) -> dict[str, Any]:
    if file == "report":
        body = Report.model_json_schema(mode="serialization", schema_generator=_Written)
    else:
        body = MatrixFile.model_json_schema()
    return {"$schema": GenerateJsonSchema.schema_dialect, **body}

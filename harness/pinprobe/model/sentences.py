"""Fill in a sentence's template from the fields of a finding or a gap."""

import re
from collections.abc import Callable, Mapping
from string import Formatter
from typing import Any

from pinprobe.support.units import duration, listing, percent, size

OPTIONAL = re.compile(r"<([^<>]*)>")
STYLES: dict[str, Callable[[Any], str]] = {
    "list": listing,
    "size": size,
    "duration": duration,
    "percent": percent,
}


class _Styled(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return STYLES[format_spec](value) if format_spec in STYLES else format(value, format_spec)


def fill(template: str, fields: Mapping[str, Any]) -> str:
    """Return the template with its fields filled in, as `str.format` would.

    A part in angle brackets is left out unless all of its fields have a value. A field's format
    may also be one of `STYLES`, as in `{rate:size}`.
    """

    def keep(part: re.Match[str]) -> str:
        names = [name for _, name, _, _ in Formatter().parse(part[1]) if name]
        return part[1] if all(fields.get(name) not in (None, "", []) for name in names) else ""

    return _Styled().vformat(OPTIONAL.sub(keep, template), (), fields)

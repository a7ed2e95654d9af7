"""List each class's fields in the API, with the comments that explain them in the source."""

from typing import Any

import griffe


class Fields(griffe.Extension):
    def on_class_members(self, *, cls: griffe.Class, **_: Any) -> None:
        fields = {name: _comment(each) for name, each in cls.members.items() if _is_field(each)}
        said = cls.docstring.value if cls.docstring else ""
        has_no_signature = "NamedTuple" in map(str, cls.bases)
        if any(fields.values()) or (has_no_signature and not all(name in said for name in fields)):
            items = [f"- `{name}{_type(cls[name])}`{comment}" for name, comment in fields.items()]
            cls.docstring = griffe.Docstring("\n".join([said, "", "**Fields**", "", *items]), parent=cls)


def _is_field(member: Any) -> bool:
    """Public, and declared in the class's body."""
    if not isinstance(member, griffe.Attribute) or member.is_private or "property" in member.labels:
        return False
    return "class-attribute" in member.labels or member.value is None


def _type(field: Any) -> str:
    return f": {field.annotation}" if field.annotation else ""


def _comment(field: Any) -> str:
    """The comment that ends the field's line, or else those just above it."""
    lines, place = field.module.lines, (field.lineno or 1) - 1
    words = lines[place].partition("  # ")[2].partition("noqa")[0]
    while lines[place := place - 1].lstrip().startswith("# "):
        words = f"{lines[place].lstrip(' #')} {words}"
    return f": {words}" if words else ""

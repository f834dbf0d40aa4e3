"""How the API reference shows our docstrings. MkDocs loads this through mkdocs.yml."""

import re
from typing import Any

import griffe


class Tidy(griffe.Extension):
    def on_object(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:  # Markdown would take an example's >>> for a quotation
            obj.docstring.value = re.sub(
                r"(?ms)^>>> .*?(?=\n\n|\Z)", r"```pycon\n\g<0>\n```", obj.docstring.value
            )

    def on_class_members(self, *, cls: griffe.Class, **_: Any) -> None:
        for name, member in list(cls.members.items()):
            if (
                not cls.decorators
                and not member.is_alias
                and member.labels == {"instance-attribute"}
            ):
                cls.del_member(name)  # it only repeats an argument of __init__

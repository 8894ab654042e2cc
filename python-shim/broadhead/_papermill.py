"""Lets `papermill -p` write its parameters as a TypeScript cell.

papermill has entry points for engines but none for translators. So the package declares its standard engine under a
second name, and papermill imports this module to load that.
"""

from __future__ import annotations

import json
from typing import Any

from papermill.engines import NBClientEngine as Engine
from papermill.translators import Translator, papermill_translators

__all__ = ["Engine"]

_LARGEST_EXACT_INTEGER = 2**53 - 1


class TypeScriptTranslator(Translator):  # type: ignore[misc]
    @classmethod
    def translate_escaped_str(cls, text: Any) -> str:
        return json.dumps(str(text), ensure_ascii=False)

    @classmethod
    def translate_none(cls, _: None) -> str:
        return "null"

    @classmethod
    def translate_int(cls, number: int) -> str:
        return f"{number}n" if abs(number) > _LARGEST_EXACT_INTEGER else str(number)

    @classmethod
    def translate_float(cls, number: float) -> str:
        return json.dumps(number)  # it spells NaN and Infinity as JavaScript does

    @classmethod
    def translate_list(cls, items: list[Any]) -> str:
        return f"[{', '.join(map(cls.translate, items))}]"

    @classmethod
    def translate_dict(cls, items: dict[Any, Any]) -> str:
        pairs = (f"{cls.translate_escaped_str(key)}: {cls.translate(value)}" for key, value in items.items())
        return f"{{{', '.join(pairs)}}}"

    @classmethod
    def comment(cls, text: str) -> str:
        return f"// {text}".strip()

    @classmethod
    def assign(cls, name: str, value: str) -> str:
        return f"let {name} = {value};"


papermill_translators.register("broadhead", TypeScriptTranslator)

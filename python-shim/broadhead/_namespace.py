"""TypeScript's variables."""

from __future__ import annotations

from typing import Any

from . import _link, _values
from ._errors import EngineLost
from ._link import Link


class Namespace:
    """The variables of the TypeScript notebook: `ts.flights`, or `ts["$name"]` for a name that Python cannot spell."""

    __slots__ = ("_link",)
    _link: Link | None

    def __init__(self, link: Link | None = None) -> None:
        object.__setattr__(self, "_link", link)

    def __getattr__(self, name: str) -> Any:
        # IPython and pickle ask every object for such names.
        if name.startswith(("__", "_ipython_", "_repr_")):
            raise AttributeError(name)
        link = self._link or _link.current()
        return _values.decode(link, link.request({"op": "variable", "name": name}))

    def __getitem__(self, name: str) -> Any:
        try:
            return self.__getattr__(name)
        except AttributeError as error:
            raise KeyError(str(error)) from None

    def __setattr__(self, name: str, value: Any) -> None:
        link = self._link or _link.current()
        encoded, keep = _values.encode_reply(link, value)
        link.request({"op": "variable", "name": name, "value": encoded}, keep)

    __setitem__ = __setattr__

    def __contains__(self, name: str) -> bool:
        return name in self.__dir__()

    def __dir__(self) -> list[str]:
        return list((self._link or _link.current()).request({"op": "variables"}))

    def __repr__(self) -> str:
        try:
            return f"<TypeScript variables: {', '.join(self.__dir__()) or 'none'}>"
        except EngineLost as error:
            return f"<TypeScript variables: {error}>"


ts = Namespace()

"""Polars' regular expressions, which are Rust's, in the syntax of RE2."""

from __future__ import annotations

import re

import polars as pl

from .._coverage import Unsupported

# Unicode's White_Space, which Rust trims and matches with \s.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680" + "".join(map(chr, range(0x2000, 0x200B))) + "\u2028\u2029\u202f\u205f\u3000"

# RE2's own \d and \s are ASCII.
_CLASSES = {"d": r"\p{Nd}", "s": "".join(f"\\x{{{ord(space):x}}}" for space in WHITE_SPACE)}

# What both read alike. \w and \b are Unicode in Rust, and its classes can nest and have operators.
_ESCAPE = r"\\[!-/:;=?@\[-`{-~ntrds]"
_TOKEN = re.compile(
    rf"""{_ESCAPE} | \\[DSAz]
    | \[ \^? (?: {_ESCAPE} | (?! && | -- | ~~ ) [^\\\[\]] )+ \]
    | \( \? [ims]* [:)] | \( (?! \? )
    | (?: [*+?] | \{{ \d{{1,3}} (?: ,\d{{0,3}} )? \}} ) \?? (?! [*+?{{] )
    | [^\\\[({{*+?]""",
    re.VERBOSE | re.DOTALL,
)


def _translated(token: str) -> str:
    if token.startswith("["):
        return re.sub(r"\\(.)", lambda escape: _CLASSES.get(escape[1], escape[0]), token)
    if token.startswith("\\") and token[1].lower() in _CLASSES:
        return f"[{'^' * token[1].isupper()}{_CLASSES[token[1].lower()]}]"
    return token


def to_re2(pattern: str, may_match_nothing: bool = True) -> str:
    """The two libraries step differently after an empty match, which matters to those that count or replace."""
    tokens = _TOKEN.findall(pattern)
    matches_nothing = pl.Series([""]).str.contains(pattern, strict=False)[0]
    if "".join(tokens) != pattern or matches_nothing is None or (matches_nothing and not may_match_nothing):
        raise Unsupported(f"the regular expression {pattern!r}")
    return "".join(map(_translated, tokens))

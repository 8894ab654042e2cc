"""What the quotes of a CSV file mean, and whether they are closed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Literal

import pyarrow as pa

from ._cells import block_matches, cleaned, has_words

# Which quoted values the file shows to be text: all of them, or those that are plain numbers.
QuotedText = Literal["all", "numbers"] | None

_INSIDE = '[^"]*(?:""[^"]*)*'


def _needs_no_quotes(name: str, separator: str) -> bool:
    return name == name.strip() and name[:1] not in "#" and not set(name) & {'"', "\r", "\n", separator}


def name_to_leave_bare(names: list[str], separator: str) -> int | None:
    """
    Many programs quote dates, or every cell, so quotes alone do not show that a value is text. `write` shows it with a
    header that no such program writes: one name is bare, although a name that is just as plain is quoted.
    """
    plain = [i for i, name in enumerate(names) if _needs_no_quotes(name, separator)]
    # Some programs quote exactly the names that have a space.
    return max(reversed(plain), key=lambda i: " " in names[i]) if len(plain) > 1 else None


def quoted_text(sample: str, separator: str, width: int) -> QuotedText:
    """`sample` starts at the header."""
    cells = re.findall(rf'"{_INSIDE}(?:"|\Z)|[^"\r\n{re.escape(separator)}]+', sample)
    header, values = cells[:width], cells[width:]
    bare_names = [i for i, name in enumerate(header) if not name.startswith('"')]
    if bare_names and bare_names != [name_to_leave_bare([name.strip('"') for name in header], separator)]:
        return None
    bare = cleaned(pa.array([value for value in values if not value.startswith('"')], pa.string())).drop_null()
    if has_words(bare):
        return None
    # R, pyarrow and others quote all text and no number.
    return "all" if bare_names or width == 1 else "numbers" if len(bare) > 0 else None


def check_quotes(blocks: Iterable[bytes], separator: str, skipped: int) -> Iterator[bytes]:
    """
    Passes on blocks of whole lines, and raises at a quote that is never closed: pyarrow lets that swallow the lines up
    to the next quote, or all the rest. The first `skipped` lines are not checked.
    """
    ends = rf"\x{ord(separator):02x}\r\n"
    rest = f'[^"{ends}][^{ends}]*'
    # Text may follow a closing quote, as in `"Big" Joe`, but only in the line of the opening one.
    field = f'(?:"{_INSIDE}" *|"[^"\\r\\n]*(?:""[^"\\r\\n]*)*"{rest}|{rest}|)[{ends}]'

    def is_like(block: bytes, pattern: str) -> bool:
        return block_matches(block, rf"\A{pattern}\z")

    def sound_bytes(block: bytes) -> int:
        pattern, end = re.compile(field.encode()), 0
        while found := pattern.match(block, end):
            end = found.end()
        return end

    def fault(line: int, block: bytes) -> ValueError:
        return ValueError(f"a quote in line {line + _count_lines(block[: sound_bytes(block)])} is never closed.")

    line = 1
    # The block in which a quote that is still open began, and the number of its first line.
    opened: tuple[int, bytes] | None = None
    for block in blocks:
        if line <= skipped:
            *above, block = re.split(rb"\r\n|\r|\n", block, maxsplit=skipped - line + 1)
            line += len(above)
        yield block
        if opened or b'"' in block:
            start, text = (line - 1, b'"\n' + block) if opened else (line, block)
            if is_like(text, f"(?:{field})*"):
                opened = None
            elif not is_like(text, f'(?:{field})*"{_INSIDE}'):
                raise fault(*opened) if opened and sound_bytes(text) == 0 else fault(start, text)
            elif not (opened and is_like(text, f'"{_INSIDE}')):
                opened = start, text
        line += _count_lines(block)
    if opened:
        raise fault(*opened)


def _count_lines(text: bytes) -> int:
    return text.count(b"\n") or text.count(b"\r")

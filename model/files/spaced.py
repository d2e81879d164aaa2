"""Cuts lines into cells at spaces, which also stand inside dates, headings and numbers with units."""

import re
from collections.abc import Iterable, Iterator, Sequence

from flowyard.model.document.typing_in import TIME_WORDS, readings
from flowyard.model.errors import ModelError

NUMBER_START = re.compile(r"[-+−]?[.,]?\d")
CONTINUATION = re.compile(r"0\d\d(?!\d)|\d\d?:\d\d")  # thousands, or the time of a date
GAPS = re.compile(r"|-+|n/?a|nan|null|none|#\S+", re.IGNORECASE)  # what is written for a missing value
HEADING_CUTS = [re.compile(cut) for cut in (r"\s\s+|\t", r"(?<=[)\]])\s+", r"(?<!\bper)\s+(?![\s(\[]|per |\w{,3}/)")]


def count_rows(lines: Iterable[str]) -> int:
    """Of numbers with spaces between them, in which any comma can be a decimal mark."""
    rows = (_cells(line) for line in lines if not re.search(r'[;|"]|,\s|\s,', line))
    return sum(_is_data(cells) and ("," not in "".join(cells) or all(map(_is_bare, cells))) for cells in rows)


def split(lines: Iterable[str], sample: Sequence[str]) -> Iterator[list[str]]:
    first, width = next((n, len(cells)) for n, cells in enumerate(map(_cells, sample), 1) if _is_data(cells))
    headings = max((number for number, line in enumerate(sample[: first - 1], 1) if line.strip()), default=0)
    for number, line in enumerate(lines, 1):
        cells = _cells(line)
        if number < first and not NUMBER_START.match(line.strip()):
            cells = _headings(line.strip("# \t\n"), width)
            if number == headings and len(cells) < width and _names_unit(line):
                raise ModelError(f"Line {number}: it is unclear where each heading ends. Put two spaces between them.")
        elif _is_data(cells) and len(cells) != width:
            raise ModelError(
                f"Spaces cut line {first} into {width} cells, but line {number} into {len(cells)}. "
                "Write numbers without spaces in them, or put tabs between the columns."
            )
        yield cells


def _cells(line: str) -> list[str]:
    cells: list[list[str]] = []
    for word in re.findall(r"[^ \t\n]+", line):
        is_year = bool(cells) and cells[-1][-1].istitle() and re.fullmatch(r"(?:19|20)\d\d", word)
        is_number = NUMBER_START.match(word) and not (is_year or CONTINUATION.match(word))
        if not cells or is_number or GAPS.fullmatch(word):
            cells.append([])
        cells[-1].append(word)
    return [" ".join(words) for words in cells]


def _is_data(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and bool(NUMBER_START.match(cells[0]))


def _is_bare(cell: str) -> bool:
    return bool(readings(cell)) or not re.search(r"[,a-su-z]", cell, re.IGNORECASE)  # a date may have a T


def _headings(line: str, width: int) -> list[str]:
    return next((cells for cut in HEADING_CUTS if len(cells := cut.split(line)) == width), [line])


def _names_unit(line: str) -> bool:
    return bool(re.search(r"[(\[/]", line)) or any(word in TIME_WORDS for word in line.lower().split())

"""Fonts, and finding a free place for each name."""

import textwrap
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice, repeat

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF

from flowyard.gui.canvas.sheet.figures import BELT_RADIUS, LOAD_HEIGHT, Figure
from flowyard.gui.canvas.sheet.geometry import BoxIndex, Port, box_around, grown, overlaps, spanning, step
from flowyard.model.document.element import Element
from flowyard.model.document.equation_elements import Flow, Variable
from flowyard.model.editing.placing import Box

LINE_HEIGHT = 14.0
NAME_WIDTH = 128.0
MOST_NAME_LINES = 3
GAP = 5.0
EXIT_LENGTH = 44.0  # kept free of names in front of each port in use
MOST_COUNTED = 12  # of the things that a place would cover


@cache
def font(pixels: int, bold: bool = False) -> QFont:
    """Sized in the sheet's units and not hinted, so that text keeps its width at any zoom and on paper."""
    made = QFont()
    made.setPixelSize(pixels)
    made.setBold(bold)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made


def name_font() -> QFont:
    return font(12)


def small_font() -> QFont:
    return font(10)


@cache
def metrics(pixels: int, bold: bool = False) -> QFontMetricsF:
    return QFontMetricsF(font(pixels, bold))


def wrapped(name: str) -> tuple[list[str], float]:
    """A name's lines, and their width."""
    measure, text = metrics(12), " ".join(name[:200].split())
    width = measure.horizontalAdvance(text)
    if width <= NAME_WIDTH:
        return [text], width
    letters = max(4, int(len(text) * NAME_WIDTH / width))
    # Words joined by underscores may part there, as at a hyphen.
    lines = textwrap.wrap(text.replace("_", "_\t"), letters + 1, expand_tabs=False, replace_whitespace=False)
    lines = [line.replace("\t", "") for line in lines]
    lines[MOST_NAME_LINES - 1 :] = [" ".join(lines[MOST_NAME_LINES - 1 :])] * (len(lines) >= MOST_NAME_LINES)
    lines = [measure.elidedText(line, Qt.TextElideMode.ElideMiddle, NAME_WIDTH + 10) for line in lines]
    return lines, max(map(measure.horizontalAdvance, lines))


def equation_of(element: Element) -> str:
    """The one that is shown under its name, if any."""
    value = element.rate if isinstance(element, Flow) else element.value if isinstance(element, Variable) else ""
    return value if isinstance(value, str) else ""


def place_name(figure: Figure, above: bool, ports: Collection[Port], taken: BoxIndex, is_piled: bool) -> None:
    """Puts a name, and the figures under it, where they cover no symbol, no other name and no line's way out."""
    figure.name_lines, width = wrapped(figure.element.name)
    symbol = figure.symbol
    width = max(
        width, symbol.reading_width if symbol.readings else 0.0, min(6.5 * len(equation_of(figure.element)), 120)
    )
    height = LINE_HEIGHT * (len(figure.name_lines) + symbol.readings)
    exits = [grown(spanning(at, step(at, outward, EXIT_LENGTH)), 4) for at, outward in ports]
    best: tuple[float, Box, int] | None = None
    for box, side in _places(figure, width, height, -1 if above else 1):
        covered = {other for other, _ in islice(taken.overlapping(grown(box, 1)), MOST_COUNTED)}
        cost = 500.0 * any(map(overlaps, exits, repeat(box)))
        for other in covered:
            cost += 1000 + _shared(box, other)
        if best is None or cost < best[0]:
            best = cost, box, side
        if not cost or is_piled:  # in a pile, no place would help
            break
    assert best is not None
    _, figure.name_box, figure.name_side = best


def _shared(a: Box, b: Box) -> float:
    return max(0.0, min(a[2], b[2]) - max(a[0], b[0])) * max(0.0, min(a[3], b[3]) - max(a[1], b[1]))


def _places(figure: Figure, width: float, height: float, order: int) -> Iterator[tuple[Box, int]]:
    anchors = [figure.box]
    if figure.track:
        anchors = []
        for part in (0.5, 0.35, 0.65, 0.2, 0.8):
            at, direction = figure.track.at(part)
            middle = step(at, figure.load_side(direction), LOAD_HEIGHT / 2)
            anchors.append(box_around(middle, BELT_RADIUS + LOAD_HEIGHT / 2, BELT_RADIUS + LOAD_HEIGHT / 2))
    for gap in (GAP, 16.0, 32.0, 56.0):
        for left, top, right, bottom in anchors:
            x, y = (left + right) / 2, (top + bottom) / 2
            for at_y in (bottom + gap, top - gap - height - 5)[::order]:
                yield (x - width / 2, at_y, x + width / 2, at_y + height), 0
        for left, top, right, bottom in anchors:
            x, y = (left + right) / 2, (top + bottom) / 2
            beside = [(right + gap + 4, left - gap - 4, y - height / 2)]
            beside += [(x + gap + 6, x - gap - 6, at_y) for at_y in (bottom + 2, top - 2 - height)]
            for after, before, at_y in beside:
                yield (before - width, at_y, before, at_y + height), -1
                yield (after, at_y, after + width, at_y + height), 1

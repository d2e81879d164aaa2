"""Positions for a model that has none: material runs from left to right, and long plants wrap like text."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from flowyard.model.document.element import Element, Point
from flowyard.model.document.model import Model
from flowyard.model.document.presentation import Note
from flowyard.model.document.rate_elements import Conveyor
from flowyard.model.editing.altering import altered, redrawn
from flowyard.model.editing.grid import OVERHANG, Block, blocks
from flowyard.model.editing.placing import COLUMN, ROW, extent, framed, is_placed, shifted

ASPECT = 1.7  # of the sheet that is aimed for
WIDEST_UNWRAPPED = 14  # columns
FRAME_MARGIN = 70.0
UNCUT = 10**9  # what it costs to wrap in the middle of a belt


def laid_out(model: Model) -> Model:
    """Gives a place to each element that has none, below those that have."""
    loose = [element for element in model.elements if not is_placed(element)]
    if not loose:
        return model
    placed = [*(element for element in model.elements if is_placed(element)), *model.notes]
    left, _, _, bottom = extent(placed)
    return redrawn(model, _placed(model, loose, (left, round(bottom + ROW, -1)) if placed else (0.0, 0.0)))


def tidy(model: Model) -> Model:
    """Lays everything out afresh. Frames close around what they held, and other notes go above."""
    straight = [replace(connection, bends=()) for connection in model.connections if connection.bends]
    after = redrawn(model, [*_placed(model, model.elements, (0.0, 0.0)), *straight])
    notes, x = [], -COLUMN / 2
    inside = framed(model, [note for note in model.notes if note.frame])
    for note in model.notes:
        if held := [after.by_uid[part.uid] for part in inside.get(note.uid, ()) if isinstance(part, Element)]:
            notes.append(around(note, held))
        else:
            notes.append(shifted(note, (x - note.at[0], -ROW - note.size[1] - note.at[1])))
            x += note.size[0] + 20
    return redrawn(after, notes)


def around(frame: Note, parts: Sequence[object]) -> Note:
    left, top, right, bottom = extent(part for part in parts if isinstance(part, Element | Note))
    size = (right - left + 2 * FRAME_MARGIN, bottom - top + 2 * FRAME_MARGIN + 20)
    return replace(frame, at=(left - FRAME_MARGIN, top - FRAME_MARGIN - 10), size=size)


def _placed(model: Model, elements: Sequence[Element], origin: Point) -> Iterator[Element]:
    pieces = blocks(model, elements)
    area = sum(block.columns * (block.rows + 0.5) for block in pieces)
    width = max(WIDEST_UNWRAPPED, round(math.sqrt(area * ASPECT * ROW / COLUMN)))
    pieces = [band for block in pieces for band in _wrapped(block, width)]
    x = y = shelf = 0.0
    for block in pieces:
        # A few pieces read best one below the other. Many share shelves.
        if x and (len(pieces) <= 5 or block.continues or x + block.columns > width):
            x, y, shelf = 0.0, y + shelf, 0.0
        for element, column, row, span, backward, nudge in block.cells:
            at = (round(origin[0] + (x + column + nudge) * COLUMN, 2), origin[1] + (y + row) * ROW)
            if isinstance(element, Conveyor):
                ends = [(round(at[0] + end * COLUMN, 2), at[1]) for end in (-OVERHANG, span - 1 + OVERHANG)]
                yield altered(element, at=None, points=ends[::-1] if backward else ends)
            else:
                yield altered(element, at=at)
        x, shelf = x + (width if block.continues else block.columns + 1), max(shelf, block.rows + 0.5)


def _wrapped(block: Block, width: int) -> list[Block]:
    """Cuts a long block into bands, where the fewest connections cross."""
    if block.columns <= width or block.columns <= block.rows * ASPECT:
        return [block]
    width = math.ceil(block.columns / math.ceil(block.columns / width))
    steps: Counter[int] = Counter()
    for first, last, weight in [*((a, b, 1) for a, b in block.links), *((c.column, c.end, UNCUT) for c in block.cells)]:
        steps[min(first, last) + 1] += weight
        steps[max(first, last) + 1] -= weight
    crossing = [0]
    for column in range(1, block.columns):
        crossing.append(crossing[-1] + steps[column])
    cuts = [0]
    while block.columns - cuts[-1] > width * 1.25:
        aim = cuts[-1] + width
        choices = range(aim - width // 3, min(aim + width // 3 + 1, block.columns - 1))
        cut = min(choices, key=lambda column: (crossing[column], abs(column - aim)))
        cuts.append(next((at for at in range(cut, block.columns) if crossing[at] < UNCUT), block.columns))
    cuts.append(block.columns)
    band_of = [band for band in range(len(cuts) - 1) for _ in range(cuts[band], cuts[band + 1])]
    bands: list[Block] = [Block([], [], continues=True) for _ in cuts[1:]]
    for cell in block.cells:
        bands[band_of[cell.column]].cells.append(cell)
    return [band.from_origin() for band in bands if band.cells]

"""Which cells must be worked out again when a few have changed."""

from array import array
from itertools import accumulate
from typing import Final, final

from flowyard.model.dynamics.cells import Cell
from flowyard.model.dynamics.graph import Graph
from flowyard.model.dynamics.slats import Room, Transport
from flowyard.model.dynamics.stocks import Ration, Supply


@final
class Readers:
    """Cells go by their places in the order of a step. It is kept in flat arrays, which checkpoints pass by."""

    def __init__(self, graph: Graph, order: list[Cell]) -> None:
        places = [-1] * len(graph.cells)
        for place, cell in enumerate(order):
            places[cell.index] = place
        readers: list[list[int]] = [[] for _ in order]
        for place, cell in enumerate(order):
            for index, _ in graph.needs[cell.index]:
                if places[index] >= 0:
                    readers[places[index]].append(place)
        self.places: Final = array("i", places)
        self.starts: Final = array("i", accumulate([len(each) for each in readers], initial=0))
        self.readers: Final = array("i", [place for each in readers for place in each])
        # These change other cells, or read them before that is done, so they are right only in a whole pass.
        self.entangled: Final = bytes(
            [cell.index in graph.loop_of or isinstance(cell, (Supply, Ration, Room, Transport)) for cell in order]
        )

    def reached(self, changed: list[Cell]) -> list[int] | None:
        """The places of these cells and of all that follow from them, in order. None if all must be worked out."""
        found: list[int] = [self.places[cell.index] for cell in changed]
        seen = set(found)
        for place in found:  # grows meanwhile
            if self.entangled[place]:
                return None
            for reader in self.readers[self.starts[place] : self.starts[place + 1]]:
                if reader not in seen:
                    seen.add(reader)
                    found.append(reader)
        return sorted(seen)

"""The diagram keeps its arrangement, and no symbol hides another."""

import itertools
import math

from flowyard.model.editing.placing import framed
from support.xmile import aux, dimensions, flow, opened, stock, xmile


def at(tag, name, x, y, more=""):
    return f'<{tag} name="{name}" x="{x}" y="{y}" {more}/>'


def least_distance(model):
    return min(math.dist(a.at, b.at) for a, b in itertools.combinations(model.elements, 2))


def test_positions_texts_and_graphs_are_kept():
    view = at("stock", "big_lake", 80, 30, 'width="40" height="40"') + at("aux", "b", 200, 100) + at("aux", "c", "?", 1)
    view += '<text_box x="0" y="200" width="100" height="50">Why it dries</text_box>'
    view += '<stacked_container><graph type="time_series"><plot><entity name="b"/></plot></graph></stacked_container>'
    model = opened(xmile(stock("Big\\nLake", 1), aux("b", 1), aux("c", 1), view=view))
    assert [element.at for element in model.elements] == [(160, 80), (320, 160), None]
    assert [(note.text, note.at) for note in model.notes] == [("Why it dries", (0, 320))]
    assert [plot.curves for plot in model.plots] == [("b.value",)]


def test_an_array_unfolds_into_parallel_rows_and_pushes_the_rest_down():
    variables = stock("s", 0, ["f"], dims=["D"]), flow("f", 1, dims=["D"]), aux("below", 1)
    view = at("flow", "f", 100, 100) + at("stock", "s", 200, 100) + at("aux", "below", 100, 160)
    model = opened(xmile(*variables, view=view, more=dimensions(D=3)))
    rows = [model.by_name[f"s[{count}]"].at[1] for count in (1, 2, 3)]
    assert rows == [model.by_name[f"f[{count}]"].at[1] for count in (1, 2, 3)]
    assert model.by_name["below"].at[1] > max(rows) and least_distance(model) > 60


def test_symbols_on_one_spot_and_large_arrays_are_spread():
    view = "".join(at("aux", name, 100, 150) for name in "abc")
    model = opened(xmile(aux("a", 1), aux("b", 1), aux("c", 1, dims=["D", "D"]), view=view, more=dimensions(D=9)))
    assert least_distance(model) > 60


def test_a_module_gets_a_frame_beside_the_rest():
    view = f"<views><view>{at('aux', 'x', 9, 9)}</view></views>"
    inner = f'<model name="m"><variables>{aux("x", 1)}</variables>{view}</model>'
    model = opened(xmile(aux("a", 1), '<module name="m"/>', view=at("aux", "a", 9, 9), more=inner))
    (frame,) = model.notes
    assert (frame.text, [part.name for part in framed(model, [frame])[frame.uid]]) == ("m", ["m.x"])

import csv
from xml.etree import ElementTree

import numpy
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from flowyard.gui import theme
from flowyard.gui.plots.thinning import Thinner
from flowyard.model.trace.curves import Follower
from flowyard.model.trace.figures import figure_of
from flowyard.model.trace.trace import Trace
from support import forms, mouse
from support.networks import simulate
from support.running import at_rest, drag, legend, open_silo, plot, plotted, press, run_to_the_end

GRADES = [{"name": "ore", "qualities": {"grade": 60}}, {"name": "sand", "qualities": {"grade": 10}}]


@pytest.fixture
def silo(window):
    run_to_the_end(open_silo(window, plots=[{"curves": ["Silo.level"]}], materials=GRADES))
    forms.settle()
    return window


def saved(window):
    return [list(each.curves) for each in window.document.model.plots]


def corners(window, name):
    return list(zip(*(values.tolist() for values in plotted(window)[name]), strict=True))


def pane(window, number=0):
    forms.settle()
    window.grab()  # pyqtgraph lays its axes out as it paints
    forms.settle()
    return window.plots.panel.panes[number]


def point(graph, time):
    return QPoint(round(graph.place(time).x()), round(graph.area().center().y()))


def menu_at(widget, position):
    handle = widget.window().windowHandle()
    QTest.mouseClick(handle, Qt.MouseButton.RightButton, mouse.NO_MODIFIER, forms.pixel(widget, position))
    return QApplication.activePopupWidget()


def test_a_first_run_shows_something_without_changing_the_model(window):
    run_to_the_end(open_silo(window))
    assert legend(window) == {"Silo level": "10 t", "Out inflow": "1 t/h"}
    assert not window.isWindowModified()
    forms.click(pane(window, 1).legend, QPoint(8, 14))
    assert saved(window) == [["Silo.level"]]
    forms.click(pane(window).legend, QPoint(8, 14))
    assert not window.plots.panel.isVisible()


def test_levels_are_lines_and_rates_are_steps_in_a_pane_of_their_own(silo):
    mouse.click(silo.canvas, "In>Silo")
    forms.keys(silo, "Ctrl+P")
    assert saved(silo) == [["Silo.level"], ["In>Silo.rate"]]
    assert corners(silo, "Silo level") == [(0, 4), (6, 10), (20, 10)]
    assert corners(silo, "In → Silo rate") == [(0, 2), (6, 2), (6, 1), (20, 1)]
    assert [pane(silo, number).graph.getAxis("left").labelText for number in (0, 1)] == ["t", "t/h"]
    forms.keys(silo, "Ctrl+Z")
    assert list(plotted(silo)) == ["Silo level"] and silo.session.time == 20


def test_a_double_click_and_the_button_plot_too(silo):
    mouse.double_click(silo.canvas, "In")
    mouse.click(silo.canvas, "Out")
    forms.press(silo.run_controls, "Plot")
    assert saved(silo) == [["Silo.level"], ["In.outflow", "Out.inflow"]]


def test_the_context_menu_offers_qualities_and_stacks(silo):
    for figure in ("Level", "Grade", "Level by material"):
        plot(silo, "Silo", figure)
    press(silo, "Ctrl+F8")
    assert legend(silo) == {"Silo grade": "10", "Silo: sand": "4 t", "Silo: ore": "0 t"}
    assert corners(silo, "Silo: sand") == [(0, 4), (4, 8), (6, 10), (20, 10)]  # it lies on top of the ore


def test_curves_are_rearranged_from_their_menu(silo):
    plot(silo, "Silo", "Inflow")
    mouse.choose(menu_at(pane(silo, 1).legend, QPoint(60, 14)), "Move to Pane 1")
    assert saved(silo) == [["Silo.level", "Silo.inflow"]]
    forms.command(silo, "Plots", "Curves", "Silo inflow", "Stack by Material")
    assert [each.stacked for each in silo.document.model.plots] == [False, True]


def test_the_crosshair_reads_values(silo):
    graph = pane(silo).graph
    QTest.mouseMove(silo.windowHandle(), forms.pixel(graph, point(graph, 3)))
    assert float(legend(silo)["Silo level"].removesuffix(" t")) == pytest.approx(7, abs=0.05)


def test_dragging_the_cursor_goes_back_in_time(silo):
    graph = pane(silo).graph
    drag(graph, point(graph, 20), point(graph, 5))
    assert at_rest(silo).time == silo.canvas.frame.time == pytest.approx(5, abs=0.05)
    assert corners(silo, "Silo level")[-1] == (20, 10)
    forms.click(graph, point(graph, 12))
    assert at_rest(silo).time == pytest.approx(12, abs=0.05)


def test_all_panes_zoom_and_pan_together(silo):
    mouse.double_click(silo.canvas, "In")
    graph = pane(silo).graph
    QTest.wheelEvent(silo.windowHandle(), QPointF(forms.pixel(graph, point(graph, 10))), QPoint(0, 360))
    forms.settle()
    low, high = graph.viewRange()[0]
    assert (low, high) == pytest.approx((5.45, 14.55), abs=0.1)
    drag(graph, point(graph, 12), point(graph, 10))
    assert pane(silo, 1).graph.viewRange()[0] == pytest.approx([low + 2, high + 2], abs=0.1)
    forms.command(silo, "Plots", "Show the Whole Run")
    assert graph.viewRange()[0] == [0, 20]


def test_dates_are_on_the_axis(window):
    run_to_the_end(open_silo(window, {"start": 100, "stop": 196, "start_date": "2030-03-01T06:00"}))
    axis = pane(window, 1).graph.getAxis("bottom")
    spacing, times = 86400, dict(axis.tickValues(100, 196, 400))[86400]
    assert sorted(times) == [118, 142, 166, 190] and "2 Mar" in axis.tickStrings(times, 1, spacing)


def test_renaming_follows_and_a_missing_curve_does_no_harm(window):
    run_to_the_end(open_silo(window, plots=[{"curves": ["Silo.level", "Silo.colour"]}]))
    mouse.click(window.canvas, "Silo")
    forms.keys(window, "F2")
    forms.type_text("<b>Bin")
    press(window, "Return")
    assert legend(window) == {"<b>Bin level": "10 t", "<b>Bin colour": "missing"}


def test_the_plots_follow_the_theme(silo):
    try:
        forms.command(silo, "View", "Theme", "Dark")
        assert pane(silo).grab().toImage().pixelColor(2, 2) == theme.DARK.paper
        assert corners(silo, "Silo level")[-1] == (20, 10)
    finally:
        theme.set_scheme("system")


def test_exports(silo, tmp_path):
    for suffix in ("png", "svg", "csv"):
        forms.answering(tmp_path / f"plots.{suffix}")
        forms.command(silo, "Plots", "Export the Plots…")
    image = QImage(str(tmp_path / "plots.png"))
    assert theme.MATERIAL_COLOURS[0] in {image.pixelColor(1000, y).name() for y in range(image.height())}
    assert {"Silo level", "10 t", "20 h"} <= {
        text.strip() for text in ElementTree.parse(tmp_path / "plots.svg").getroot().itertext()
    }
    with (tmp_path / "plots.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["time", "Silo.level"], ["0.0", "4.0"], ["6.0", "10.0"], ["20.0", "10.0"]]
    assert not silo.banners.shown()


def test_an_export_of_condensed_curves_says_so(window, tmp_path):
    def shorten(simulation):
        simulation.plant.log.chunk_rows, simulation.plant.log.exact_chunks = 100, 2

    window.session.preparers.append(shorten)
    rules = [{"when": {"time": 0, "every": 0.1}, "set": {"In.max_rate": "UNIFORM(0, 1)"}}]
    run_to_the_end(open_silo(window, plots=[{"curves": ["Silo.level"]}], rules=rules))
    forms.answering(tmp_path / "plots.csv")
    forms.command(window, "Plots", "Export the Plots…")
    (banner,) = window.banners.shown()
    assert "plots.csv has its early part condensed" in banner.text
    assert "flowyard run MODEL --csv" in banner.text


@pytest.mark.parametrize("target", ["In.outflow", "Silo.level"])
def test_thinning_keeps_the_extremes_of_every_column_as_a_run_grows(target):
    elements = [
        {"type": "source", "name": "In"},
        {"type": "tank", "name": "Silo"},
        {"type": "sink", "name": "Out", "max_rate": 1},
    ]
    elements[0]["max_rate"] = 1
    simulation = simulate(
        {
            "flowyard": 1,
            "elements": elements,
            "connections": [{"from": "In", "to": "Silo"}, {"from": "Silo", "to": "Out"}],
            "rules": [{"when": {"time": 0.003, "every": 0.013}, "set": {"In.max_rate": "uniform(0, 2)"}}],
        }
    )
    follower = Follower(figure_of(simulation.model, target))
    thinner = Thinner(follower)
    for time in numpy.linspace(0.5, 14, 23):
        simulation.run_until(time)
        follower.follow(Trace(simulation))
        (x, y), is_whole = thinner.points(2, 12, 20)
    assert not is_whole and len(x) < 6 * 22
    assert [x.tolist(), y.tolist()] == [part.tolist() for part in Thinner(follower).points(2, 12, 20)[0]]
    times, values = follower.curve
    for left in numpy.arange(2, 12, 0.5):
        exact, drawn = values[(times >= left) & (times < left + 0.5)], y[(x >= left) & (x < left + 0.5)]
        assert {exact.min(), exact.max()} <= set(drawn)

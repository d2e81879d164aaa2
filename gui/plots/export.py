"""Writes the plots as a picture, or their curves as a table."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from flowyard.gui import theme
from flowyard.gui.plots.graph import Graph
from flowyard.gui.plots.legend import Legend
from flowyard.gui.plots.panel import AXIS_HEIGHT, PlotsPanel
from flowyard.gui.widgets.removal import discard
from flowyard.model.errors import ModelError
from flowyard.model.files.atomic import replacing
from flowyard.model.files.tables import write_csv
from flowyard.model.trace.trace_table import chosen_table

WIDTH, PANE_HEIGHT = 900, 220
PNG_SCALE = 2
CONDENSED = (
    "This run is so long that {name} has its early part condensed, as the plots show it: it has fewer rows, and "
    "rougher shapes. For a row at every event, save the model and use the command: flowyard run MODEL --csv FILE"
)


def export(panel: PlotsPanel, remark: Callable[[str], object], path: Path) -> None:
    trace, model = panel.session.trace, panel.session.document.model
    targets = [line.source for pane in panel.panes for line in pane.lines if not line.fault]
    if trace is None or not targets:
        raise ModelError("There are no curves to export.")
    if path.suffix.lower() == ".csv":
        write_csv(path, chosen_table(trace, list(dict.fromkeys(targets)), model))
        if trace.first:
            remark(CONDENSED.format(name=path.name))
        return
    panel.refresh(wholly=True)
    heights = [max(PANE_HEIGHT, pane.legend.minimumHeight()) for pane in panel.panes]
    heights[-1] += AXIS_HEIGHT
    size = QSize(WIDTH + max(pane.legend.wanted_width() for pane in panel.panes), sum(heights))
    with replacing(path) as draft:
        draft.touch()
        if path.suffix.lower() == ".svg":
            drawing = QSvgGenerator()
            drawing.setFileName(str(draft))
            drawing.setSize(size)
            drawing.setViewBox(QRect(0, 0, size.width(), size.height()))
            drawing.setResolution(panel.logicalDpiX())
            with QPainter(drawing) as painter:
                _paint(painter, panel, size, heights)
        else:
            image = QImage(size * PNG_SCALE, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(PNG_SCALE)
            with QPainter(image) as painter:
                _paint(painter, panel, size, heights)
            if not image.save(str(draft)):
                raise OSError("the picture could not be saved")


def _paint(painter: QPainter, panel: PlotsPanel, size: QSize, heights: list[int]) -> None:
    """The panes are drawn anew, at a size that suits a report whatever the window's."""
    painter.fillRect(0, 0, size.width(), size.height(), theme.colours().paper)
    run = panel.session.document.model.run
    for pane, height in zip(panel.panes, heights, strict=True):
        lines = [line.twin(painter.device().devicePixelRatioF()) for line in pane.lines]
        graph, legend = Graph(panel.timeline, lines, run, pane is panel.panes[-1]), Legend(lines, run)
        graph.shows_marks, legend.time = False, panel.session.time
        graph.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        graph.resize(WIDTH, height)
        graph.show()
        graph.getPlotItem().layout.activate()
        graph.redraw()
        graph.render(painter, QRectF(0, 0, WIDTH, height), QRect(0, 0, WIDTH, height))
        painter.translate(WIDTH, 0)
        legend.paint(painter, QRectF(0, 0, size.width() - WIDTH, height))
        painter.translate(-WIDTH, height)
        discard(graph)

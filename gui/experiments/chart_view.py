"""Draws an experiment's plots, for the panel and for the report."""

import html
import math

import numpy
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette, QResizeEvent
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from flowyard.gui import theme
from flowyard.model.experiments.charts import Chart, Curve

ROW_LABEL_WIDTH = 240
ROW_HEIGHT, AXES_HEIGHT = 17, 75
NO_CHART = Chart("response", "", "", [])


class ChartView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart = NO_CHART
        self.plot = pyqtgraph.PlotWidget(enableMenu=False)
        self.plot.setAntialiasing(True)
        self.plot.setMinimumHeight(60)
        self.plot.getPlotItem().setContentsMargins(6, 8, 14, 2)
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setAutoFillBackground(True)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._legend)
        column.addWidget(self.plot, 1)

    def draw(self, chart: Chart, colours: theme.Colours) -> None:
        self.chart, self._colours = chart, colours
        self.plot.clear()
        self._draw_axes()
        names = list(dict.fromkeys(curve.name for curve in chart.curves))
        shades = dict(zip(names, map(QColor, theme.MATERIAL_COLOURS), strict=False))
        draw = {"response": self._response, "histogram": self._histogram, "overlay": self._overlay}
        for curve in chart.curves:
            if curve.y:
                draw.get(chart.style, self._rows)(curve, shades[curve.name])
        for angle, position in zip((90, 0), chart.mark, strict=True):
            if math.isfinite(position):
                pen = pyqtgraph.mkPen(colours.ink, style=Qt.PenStyle.DashLine)
                self.plot.addItem(pyqtgraph.InfiniteLine(position, angle, pen))
        entries = [
            f"<nobr><span style='color:{shade.name()}'>■</span> "
            f"<span style='color:{colours.ink.name()}'>{html.escape(name[:80])}</span></nobr>"
            for name, shade in shades.items()
            if name
        ]
        self._legend.setText(" &nbsp; ".join(entries))
        self._legend.setVisible(bool(entries))
        self.plot.enableAutoRange()
        self._fit_rows()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Shows as many of the first rows as have room for their names."""
        if self.chart.rows:
            fitting = min(len(self.chart.rows), (self.height() - AXES_HEIGHT) // ROW_HEIGHT)
            self.plot.setYRange(-0.6, max(3, fitting) - 0.4, padding=0)

    def _draw_axes(self) -> None:
        chart, colours = self.chart, self._colours
        palette = self.palette()
        palette.setColor(QPalette.ColorRole.Window, colours.paper)
        self.setPalette(palette)
        self.plot.setBackground(colours.paper)
        for side, text in (("bottom", chart.x_label), ("left", chart.y_label)):
            axis = self.plot.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(colours.line)
            axis.setTextPen(colours.ink if side == "left" and chart.rows else colours.muted)
            axis.setLabel(html.escape(text), color=colours.ink.name())
            axis.setStyle(maxTickLevel=1)
        metrics, left = self.fontMetrics(), self.plot.getAxis("left")
        rows = [metrics.elidedText(row, Qt.TextElideMode.ElideMiddle, ROW_LABEL_WIDTH) for row in chart.rows]
        left.setTicks([list(enumerate(rows))] if rows else None)
        left.setWidth(max(map(metrics.horizontalAdvance, rows)) + 14 if rows else None)
        self.plot.invertY(bool(rows))
        self.plot.showGrid(x=True, y=not rows, alpha=0.18)

    def _response(self, curve: Curve, colour: QColor) -> None:
        x, y, widths = map(numpy.array, curve[1:])
        if len(x) > 1:
            edges = [self.plot.plot(x, y + side * widths, pen=pyqtgraph.mkPen(None)) for side in (-1, 1)]
            self.plot.addItem(pyqtgraph.FillBetweenItem(*edges, brush=theme.faded(colour, 0.2)))
        else:
            self.plot.addItem(pyqtgraph.ErrorBarItem(x=x, y=y, height=2 * widths, pen=colour))
        self.plot.plot(x, y, pen=pyqtgraph.mkPen(colour, width=2), antialias=True, **self._dots(colour))

    def _rows(self, curve: Curve, colour: QColor) -> None:
        rows, means, widths = map(numpy.array, curve[1:])
        if self.chart.style == "bars":
            # A difference that chance could explain is drawn pale.
            brushes = [colour if clear else theme.faded(colour, 0.3) for clear in abs(means) > widths]
            bars = pyqtgraph.BarGraphItem(x0=0, x1=means, y=rows, height=0.62, brushes=brushes, pen=(0, 0, 0, 0))
            self.plot.addItem(bars)
            self.plot.addItem(pyqtgraph.InfiniteLine(0, 90, pyqtgraph.mkPen(self._colours.muted)))
        pen = pyqtgraph.mkPen(self._colours.ink, width=1.2)
        self.plot.addItem(pyqtgraph.ErrorBarItem(x=means, y=rows, left=widths, right=widths, beam=0.25, pen=pen))
        if self.chart.style == "points":
            self.plot.plot(means, rows, pen=None, **self._dots(colour))

    def _histogram(self, curve: Curve, colour: QColor) -> None:
        pen, brush = pyqtgraph.mkPen(colour, width=1.5), theme.faded(colour, 0.3)
        self.plot.plot(curve.x, curve.y, stepMode="center", fillLevel=0, fillOutline=True, pen=pen, brush=brush)

    def _overlay(self, curve: Curve, colour: QColor) -> None:
        x, y = numpy.array(curve.x), numpy.array(curve.y)
        self.plot.plot(x, y, pen=theme.faded(colour, 0.65), connect="finite", antialias=True)

    def _dots(self, colour: QColor) -> dict[str, object]:
        return {"symbol": "o", "symbolSize": 8, "symbolBrush": colour, "symbolPen": self._colours.paper}

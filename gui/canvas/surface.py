"""The part of the canvas that shows: it mirrors the document, paints it, pans and zooms."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPainter, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView, QWidget

from flowyard.gui import theme
from flowyard.gui.canvas.paint import marks, overview, still
from flowyard.gui.canvas.paint.badges import Legend
from flowyard.gui.canvas.paint.inks import Inks
from flowyard.gui.canvas.paint.live import LEGIBLE, LivePainter, peak_rate
from flowyard.gui.canvas.sheet.geometry import as_box, as_rect, grown, union
from flowyard.gui.canvas.sheet.lettering import font
from flowyard.gui.canvas.sheet.sheet import Sheet, Visible
from flowyard.gui.document import Document
from flowyard.model.document.element import Point
from flowyard.model.document.model import Model
from flowyard.model.editing.placing import Box
from flowyard.model.frame import Frame, State

LEAST_ZOOM, GREATEST_ZOOM, GREATEST_FIT = 0.005, 4.0, 1.25
ZOOM_STEP = 1.2
EXTENT = 2e8  # as far as Qt's scroll bars reach at the greatest zoom
FIT_MARGIN = 30  # pixels
INVITATION = "Drag elements here from the palette,\nthen drag from the dot on one element to the next."


class Surface(QGraphicsView):
    """What a run does not change is the view's background, which Qt caches. Only the rest is painted each frame."""

    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self.sheet = Sheet(document.model)
        self.model = self.sheet.model  # the document's, with every element placed
        self.frame: Frame | None = None
        self.trail: list[int] = []
        self.breakpoints: frozenset[int] = frozenset()
        self.shows_influences = self.shows_legend = True
        self._peak = 0.0
        self._overview: overview.Overview | None = None
        self._stays_fitted = True  # until the user moves the view, or an edit changes the drawing's extent
        self._fitted_box = self.sheet.box
        self._restyle()
        self.setScene(QGraphicsScene(-EXTENT, -EXTENT, 2 * EXTENT, 2 * EXTENT, self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheBackground)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setAcceptDrops(False)  # files are dropped on the window
        self.viewport().setAcceptDrops(False)
        document.changed.connect(self._mirror)
        document.opened.connect(self._opened)
        document.selection_changed.connect(self.redraw)
        theme.changed.connect(self._restyle)

    def show_frame(self, frame: Frame | None) -> None:
        """Shows a run at one instant, or with None the model as it starts."""
        before, self.frame = self.frame, frame
        self._peak = max(self._peak, peak_rate(frame)) if frame else 0.0
        if (before is None) != (frame is None):
            self.resetCachedContent()
        self.redraw()

    def highlight(self, uids: Iterable[int]) -> None:
        """Lights up a chain of elements and connections, whose last is the limit that binds."""
        before, self.trail = self.trail, list(uids)
        if self.trail != before:
            self.redraw()

    def mark_breakpoints(self, uids: Iterable[int]) -> None:
        self.breakpoints = frozenset(uids)
        self.redraw()

    def preview(self, model: Model) -> None:
        """Shows what an edit would come to."""
        if model is not self.sheet.model:
            self.sheet.show(model)
            self.redraw_all()

    def redraw(self) -> None:
        self.viewport().update()

    def redraw_all(self) -> None:
        self.resetCachedContent()
        self.redraw()

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    def to_sheet(self, position: QPoint | QPointF) -> Point:
        point = self.viewportTransform().inverted()[0].map(QPointF(position))
        return point.x(), point.y()

    def to_view(self, point: Point) -> QPointF:
        return self.viewportTransform().map(QPointF(*point))

    def in_view(self) -> Box:
        return as_box(self.viewportTransform().inverted()[0].mapRect(QRectF(self.viewport().rect())))

    def fit(self) -> None:
        self.fit_box(self.sheet.box)
        self._stays_fitted, self._fitted_box = True, self.sheet.box

    def fit_box(self, box: Box) -> None:
        rect, room = as_rect(grown(box, 10)), self.viewport().size()
        across, down = ((side - 2 * FIT_MARGIN) for side in (room.width(), room.height()))
        zoom = min(across / rect.width(), down / rect.height(), GREATEST_FIT)
        self.set_zoom(zoom if self.sheet.figures or self.model.notes else 1.0)
        self.centerOn(rect.center())

    def fit_selection(self) -> None:
        boxes = [box for uid in self.document.selection if (box := self.sheet.box_of(uid))]
        self.fit_box(grown(union(boxes), 50) if boxes else self.sheet.box)

    def go_to(self, uid: int) -> None:
        """Selects a part and reveals it, unless it is gone."""
        if uid in self.document.model.by_uid:
            self.document.select([uid])
            self.reveal(uid)

    def reveal(self, uid: int) -> None:
        """Brings a part into view, large enough to read."""
        if box := self.sheet.box_of(uid):
            small = self.zoom < LEGIBLE
            if small:
                self.set_zoom(0.8)
            if small or union([self.in_view(), grown(box, 20)]) != self.in_view():
                self._stays_fitted = False
                self.centerOn(as_rect(box).center())

    def set_zoom(self, zoom: float, about: QPointF | None = None) -> None:
        """The point of the view that it is about, by default the middle, stays where it is."""
        about = QRectF(self.viewport().rect()).center() if about is None else about
        fixed, zoom = self.to_sheet(about), min(max(zoom, LEAST_ZOOM), GREATEST_ZOOM)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.pan((about - self.to_view(fixed)).toPoint())
        self.redraw_all()

    def pan(self, by: QPoint) -> None:
        self._stays_fitted = False
        for bar, distance in ((self.horizontalScrollBar(), by.x()), (self.verticalScrollBar(), by.y())):
            bar.setValue(bar.value() - distance)
        self.resetCachedContent()  # a scrolled copy would drift at a screen scale such as 150%

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a touchpad pan, and zoom with Ctrl."""
        touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan(event.pixelDelta())
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier or event.angleDelta().x():
            self.pan(QPoint((event.angleDelta().x() or event.angleDelta().y()) // 2, 0))
        else:
            self.set_zoom(self.zoom * math.pow(ZOOM_STEP, event.angleDelta().y() / 120), event.position())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.set_zoom(self.zoom * (1 + event.value()), event.position())
            return True
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._stays_fitted:
            self.fit()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        inks, sheet, box = self.inks, self.sheet, self.in_view()
        visible = sheet.visible(box)
        painter.fillRect(QRectF(rect).adjusted(-2, -2, 2, 2), inks.colours.paper)
        painter.setRenderHints(self.renderHints())  # Qt's cache has a painter of its own
        marks.paint_grid(painter, inks, as_box(QRectF(rect)), self.zoom)
        still.paint_notes(painter, inks, sheet, box)
        if overview.is_crowded(visible, self.zoom):
            self._overview_of(visible).paint_still(painter, inks)
        else:
            if self.shows_influences:
                still.paint_influences(painter, inks, sheet, box)
            still.paint_symbols(painter, inks, visible)
            if self.zoom >= LEGIBLE * 0.75:
                still.paint_names(painter, inks, visible)
                marks.paint_open_ends(painter, inks, sheet, visible.figures)
        if self.frame is None:
            self._paint_live(painter, visible)

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        inks, sheet = self.inks, self.sheet
        marks.paint_halos(painter, sheet, self.document.selection, inks.colours.accent, 0.25)
        marks.paint_trail(painter, inks, sheet, self.trail, self.document.selection)
        if self.frame is not None:
            self._paint_live(painter, sheet.visible(self.in_view()))
        if self.trail:
            marks.paint_limit(painter, inks, sheet, self.trail[-1])
        marks.paint_breakpoints(painter, inks, sheet, self.breakpoints)
        painter.save()
        painter.resetTransform()
        room = self.viewport().rect()
        if not sheet.figures and not sheet.model.notes:
            painter.setFont(font(15))
            painter.setPen(inks.colours.muted)
            painter.drawText(room, Qt.AlignmentFlag.AlignCenter, INVITATION)
        elif self.shows_legend:
            legend = Legend(inks, set(State) if self.frame and sheet.has_states else (), room.width() - 24)
            legend.paint(painter, (12, room.height() - legend.height - 4))
        painter.restore()

    def _paint_live(self, painter: QPainter, visible: Visible) -> None:
        painter.save()
        if overview.is_crowded(visible, self.zoom):
            self._overview_of(visible).paint_live(painter, self.inks, self.frame)
        else:
            visible = overview.without_bundles(painter, self.inks, visible, self.frame)
            LivePainter(painter, self.inks, self.sheet, self.frame, self._peak, self.zoom).paint(visible)
        painter.restore()

    def _overview_of(self, visible: Visible) -> overview.Overview:
        if self._overview is None or self._overview.visible is not visible:
            self._overview = overview.Overview(visible, self.zoom)
        return self._overview

    def _mirror(self) -> None:
        self.sheet.show(self.document.model)
        self._stays_fitted = self._stays_fitted and self.sheet.box == self._fitted_box
        self.model = self.sheet.model
        self._restyle()

    def _opened(self) -> None:
        self.trail, self.breakpoints = [], frozenset()
        self.show_frame(None)
        self.fit()

    def _restyle(self) -> None:
        self.inks = Inks(theme.colours(), theme.material_colours(self.document.model))
        self.redraw_all()

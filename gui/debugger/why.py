"""Says why the selection has its rate, and lights the chain on the canvas."""

import html
import threading
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QUrl, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QHBoxLayout, QTextBrowser, QVBoxLayout, QWidget

from flowyard.gui import theme
from flowyard.gui.debugger.refresh import Refresher
from flowyard.gui.run.clock import time_text
from flowyard.gui.widgets.text import label
from flowyard.model.document.element import Connection, Element
from flowyard.model.document.model import Model
from flowyard.model.errors import ModelError
from flowyard.model.results.explanation import Explanation
from flowyard.model.results.words import Paragraph
from flowyard.model.simulation import Simulation
from flowyard.model.trace.changes import described

if TYPE_CHECKING:
    from flowyard.gui.window import MainWindow

INVITATION = "Select an element or a connection to see what sets its rate."
STYLES = {
    "sentence": "<p style='margin: 5px 0 0 0; line-height: 115%'>{}</p>",
    "item": "<table style='margin-top: 3px'><tr><td width=14>&nbsp;•</td><td>{}</td></tr></table>",
    "equation": "<p style='margin: 2px 0 0 14px; font-family: monospace; white-space: pre-wrap'>{}</p>",
}


class WhyPanel(QWidget):
    _answered = Signal(int, object)  # from the thread that explains the start

    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._document, self._session, self._canvas = window.document, window.session, window.canvas
        self._html = ""
        self._start: Simulation | None = None
        self._thread: threading.Thread | None = None
        self.moment = label(role="muted")
        self.text = QTextBrowser(openLinks=False)
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.setAccessibleName("Why this rate?")
        self.text.document().setDocumentMargin(8)
        self.text.anchorClicked.connect(self._go_to)
        heading, column = QHBoxLayout(), QVBoxLayout(self)
        heading.setContentsMargins(8, 4, 8, 0)
        heading.addWidget(label("Why this rate?", "heading"), 1)
        heading.addWidget(self.moment)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(heading)
        column.addWidget(self.text)
        self.setFocusProxy(self.text)
        self._refresher = Refresher(self, self._session, self._refresh, 0.15)
        for signal in (self._document.selection_changed, self._document.changed, theme.changed):
            signal.connect(self._refresher.at_once)
        self._answered.connect(self._show_start, Qt.ConnectionType.QueuedConnection)
        self._document.opened.connect(self._forget)
        window.closing.connect(self._wait)

    def sizeHint(self) -> QSize:
        return QSize(240, 200)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresher.at_once()

    def hideEvent(self, event: QHideEvent) -> None:
        self._canvas.highlight(())

    def _subject(self) -> int:
        uids = self._document.selection
        is_one = len(uids) == 1 and isinstance(self._document.model.by_uid[min(uids)], Element | Connection)
        return min(uids) if is_one else 0

    def _refresh(self) -> None:
        uid = self._subject()
        if not uid:
            self._show(0, (INVITATION, None))
        elif not self._refresher.ask(partial(_explained, uid), partial(self._show, uid)):
            self._wait()
            self._refresher.is_busy = True
            self._thread = threading.Thread(target=self._explain_start, args=(self._document.model, uid), daemon=True)
            self._thread.start()

    def _explain_start(self, model: Model, uid: int) -> None:
        """In a thread, as a large model takes a while to start."""
        answer: Explanation | str = ""
        try:
            if self._start is None or described(self._start.model, model)[0]:
                self._start = Simulation(model, record=False)
            answer = _explained(uid, self._start)[0]
        except ModelError as error:
            answer = f"The model cannot run yet. {error}"
        finally:
            self._answered.emit(uid, answer)

    def _show_start(self, uid: int, answer: Explanation | str) -> None:
        self._refresher.done(0.0)
        self._show(uid, (answer, None))

    def _show(self, uid: int, answer: tuple[Explanation | str, float | None]) -> None:
        (told, time), run = answer, self._document.model.run
        if uid != self._subject():
            return
        if self.text.underMouse() and QApplication.mouseButtons():  # a link is being clicked
            self._refresher.at_once()
            return
        is_told = isinstance(told, Explanation)
        span = abs((run.start if run.stop is None else run.stop) - run.start) or 1.0
        self.moment.setText(
            "" if not is_told else "at the start" if time is None else f"at {time_text(run, time, span)}"
        )
        self._canvas.highlight(told.chain if isinstance(told, Explanation) and told.limits and self._is_wired() else ())
        if (text := _as_html(told)) != self._html:
            self._html, scrolled = text, self.text.verticalScrollBar().value()
            self.text.setHtml(text)
            self.text.verticalScrollBar().setValue(scrolled)

    def _is_wired(self) -> bool:
        """What has only just been dropped on the canvas limits nothing."""
        model = self._document.model
        part = model.by_uid[self._subject()]
        return isinstance(part, Connection) or bool(model.incoming[part.label] or model.outgoing[part.label])

    def _go_to(self, link: QUrl) -> None:
        self._canvas.go_to(int(link.path()))

    def _wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _forget(self) -> None:
        self._wait()
        self._start = None


def _explained(uid: int, simulation: Simulation) -> tuple[Explanation | str, float]:
    part = simulation.model.by_uid.get(uid)
    if isinstance(part, Element | Connection):
        return simulation.explain(part), simulation.time
    return "It is not in the run at this moment.", simulation.time


def _as_html(told: Explanation | str) -> str:
    if isinstance(told, str):
        return f"<p style='color: {theme.colours().muted.name()}'>{html.escape(told)}</p>"
    limits = {limit.uid for limit in told.behind or told.limits}
    return "".join(STYLES[paragraph.style].format(_linked(paragraph, limits)) for paragraph in told.paragraphs)


def _linked(paragraph: Paragraph, limits: set[int]) -> str:
    link = f"color: {theme.colours().accent.name()}; text-decoration: none"
    return "".join(
        html.escape(piece)
        if isinstance(piece, str)
        else f"<a href='part:{piece.uid}' style='{link}{'; font-weight: 600' * (piece.uid in limits)}'>"
        f"{html.escape(piece.name)}</a>"
        for piece in paragraph.pieces
    )

"""The Run menu and the toolbar. They join the session to the canvas, the clock and the messages."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QFont, QKeySequence
from PySide6.QtWidgets import QLabel, QToolBar, QToolButton

from flowyard.gui import theme
from flowyard.gui.run.clock import date_text, pace_text, time_text
from flowyard.gui.run.right_of_way import RightOfWay
from flowyard.gui.run.session import RunState
from flowyard.gui.run.sliders import SpeedSlider, TimeSlider
from flowyard.gui.widgets.icons import SIDE, icon
from flowyard.gui.widgets.text import label, menu_text
from flowyard.model.document.units import Unit
from flowyard.model.errors import ModelError

if TYPE_CHECKING:
    from flowyard.gui.window import MainWindow


class RunControls(QToolBar):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__("Run", window)
        self._window, self._session = window, window.session
        self._icons: dict[QAction, str] = {}
        self.setObjectName("Run")
        self.setMovable(False)
        self.setIconSize(QSize(SIDE, SIDE))
        self.toggleViewAction().setVisible(False)
        self.speed, self.slider = SpeedSlider(self._session), TimeSlider(self._session)
        self.pace, self.clock, self.date, self.stop = (_figures(role) for role in ("muted", "heading", "", "muted"))
        self.menu = window.add_menu("&Run")
        self._add_commands()
        self._add_widgets()
        window.addToolBar(self)
        RightOfWay(window)
        session = self._session
        session.frame_changed.connect(window.canvas.show_frame)
        session.frame_changed.connect(self._show_time)
        session.state_changed.connect(self._show_state)
        session.edited.connect(self._tell_of_edit)
        session.failed.connect(self._report)
        session.mended.connect(window.banners.clear_error)
        self.speed.valueChanged.connect(self._show_time)
        window.document.changed.connect(self._model_changed)
        theme.changed.connect(self._show_state)
        self._show_state()
        self._model_changed()

    def add_button(self, action: QAction, icon_name: str) -> QToolButton:
        self._icons[action] = icon_name
        self.addAction(action)
        self._dress(action)
        button = self.widgetForAction(action)
        assert isinstance(button, QToolButton)
        return button

    def _add_commands(self) -> None:
        session, speed = self._session, self.speed
        add = partial(self._window.add_command, self.menu)
        self.run = add("&Run", self._run_or_pause, "F5")
        self.step = add("&Step One Event", session.step, "F10")
        self.back = add("Step &Back", session.step_back, "F8")
        self.reset = add("R&eset", session.reset, "Shift+F5")
        self.menu.addSeparator()
        add("&Faster", lambda: speed.setValue(speed.value() + 1), "Ctrl+]")
        add("S&lower", lambda: speed.setValue(speed.value() - 1), "Ctrl+[")
        add("Run Flat &Out", self._run_flat_out, "Ctrl+F5")
        self.menu.addSeparator()
        self._travels = [
            add("Go to the S&tart", lambda: session.seek(session.span[0]), "Ctrl+F8"),
            add("Go to the L&atest Time", lambda: session.seek(session.furthest), "Ctrl+F10"),
            add("Go to the Time Sl&ider", self.slider.setFocus, "Ctrl+Shift+T"),
        ]

    def _add_widgets(self) -> None:
        button = self.add_button(self.run, "run")
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setMinimumWidth(SIDE + 24 + self.fontMetrics().horizontalAdvance("Run Again"))
        for action, name in ((self.back, "back"), (self.step, "step"), (self.reset, "reset")):
            self.add_button(action, name)
        self.addSeparator()
        self.addWidget(_figures("muted", "Speed"))
        self.addWidget(self.speed)
        self.addWidget(self.pace)
        self.pace.setMinimumWidth(self.fontMetrics().horizontalAdvance("0.0005 min/s") + 8)
        self.addSeparator()
        self.clock.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for widget in (self.date, self.clock, self.slider, self.stop):
            self.addWidget(widget)
        self.addSeparator()

    def _run_or_pause(self) -> None:
        if self._session.state is RunState.RUNNING:
            self._session.pause()
        else:
            self._session.run()

    def _run_flat_out(self) -> None:
        self.speed.setValue(self.speed.maximum())
        self._session.run()

    def _show_state(self) -> None:
        state = self._session.state
        self.run.setText({RunState.RUNNING: "&Pause", RunState.ENDED: "&Run Again"}.get(state, "&Run"))
        self._icons[self.run] = "pause" if state is RunState.RUNNING else "run"
        for action in (self.back, self.reset, *self._travels):
            action.setEnabled(state is not RunState.RESET)
        self.step.setEnabled(state is not RunState.ENDED)
        for action in self._icons:
            self._dress(action)

    def _dress(self, action: QAction) -> None:
        colours, keys = theme.colours(), action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setIcon(icon(self._icons[action], colours.accent if action is self.run else colours.muted))
        action.setToolTip(f"{action.text().replace('&', '')} ({keys})")

    def _model_changed(self) -> None:
        """Leaves room for the widest readings, so that the slider stays where it is."""
        run, (start, end) = self._window.document.model.run, self._session.span
        self.stop.setText("no stop" if run.stop is None else run.show(run.stop, Unit.TIME, 8))
        widest = max((time_text(run, time, end - start) for time in (start, end)), key=len)
        for widget, text in (
            (self.clock, f"{widest}00"),
            (self.date, date_text(run, start) and "Wed 30 May 2000, 00:00"),
        ):
            _make_room(widget, text)
        self._show_time()

    def _show_time(self) -> None:
        session, run = self._session, self._window.document.model.run
        start, end = session.span
        reading = time_text(run, session.time, min(end - start, 1000.0 * session.pace))
        for widget, text in ((self.clock, reading), (self.date, date_text(run, session.time))):
            widget.setText(text)
            if text and widget.sizeHint().width() > widget.width():
                _make_room(widget, text)
        self.pace.setText(pace_text(run, session.pace))

    def _tell_of_edit(self, words: str) -> None:
        if self._session.state is RunState.ENDED:
            self._window.show_message(f"{words}. The run has ended: press F5 to run it again.")
        else:
            self._window.show_message(f"{words}, from {self.clock.text()} on.")

    def _report(self, error: ModelError) -> None:
        """The selection stays with someone who is in the midst of editing."""
        window, session = self._window, self._session
        window.statusBar().clearMessage()
        parts = window.document.model.by_label.get(error.element, [])
        choices: dict[str, Callable[[], object]] = {}
        if parts:
            choices[f"Show {menu_text(error.element[:30])}"] = partial(window.canvas.go_to, parts[0].uid)
        advice = ""
        if session.state is not RunState.RESET:
            advice = " The run waits until this is mended." if session.is_behind else " Mend it and run on, or reset."
            choices["Reset"] = session.reset
        if parts and not session.is_behind:
            window.canvas.go_to(parts[0].uid)
        window.banners.report(f"{error}{advice}", choices)


def _make_room(widget: QLabel, text: str) -> None:
    """Unless a label's size is fixed, each new text has the whole window laid out again."""
    widget.ensurePolished()
    metrics = widget.fontMetrics()
    widget.setFixedSize(metrics.horizontalAdvance(text) + 14 * bool(text), metrics.height() + 4)


def _figures(role: str, text: str = "") -> QLabel:
    """A label whose digits all have one width."""
    widget = label(text, role)
    font = widget.font()
    font.setFeature(QFont.Tag("tnum"), 1)
    widget.setFont(font)
    widget.setContentsMargins(4, 0, 4, 0)
    return widget

"""The Experiments menu, and the panel's place in the window. The panel is made when it is first wanted."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar

from flowyard.gui.widgets.lazy import Lazy
from flowyard.gui.widgets.removal import discard

if TYPE_CHECKING:
    from flowyard.gui.experiments.panel import ExperimentsPanel
    from flowyard.gui.window import MainWindow

TITLE = "Experiments"
PART_OF_WINDOW = 0.62


class Experiments(Lazy["ExperimentsPanel"]):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(self._make_panel)
        self._window = window
        self._usual_height = 0
        self._dock = window.add_panel(TITLE, self)
        self.follow(self._dock)
        self._dock.visibilityChanged.connect(self._make_room)
        window.closing.connect(lambda: self._make_room(False))  # before the layout is saved
        menu = window.add_menu("E&xperiments")
        window.add_command(menu, "&Set Up an Experiment", self._shown)
        window.add_command(menu, "&Run the Experiment", lambda: self._shown().run(), "F6")
        window.add_command(menu, "What to &Fix First", lambda: self._shown().fix_first(), "Ctrl+F6")
        window.add_command(menu, "&Cancel", lambda: self.panel.cancel(), "Shift+F6")
        for place, text in ((menu, "&Export the Results…"), (window.export_menu, "E&xperiment Results…")):
            window.add_command(place, text, lambda: self._shown().export())

    def _make_panel(self) -> "ExperimentsPanel":
        from flowyard.gui.experiments.panel import ExperimentsPanel

        return ExperimentsPanel(self._window)

    def _shown(self) -> "ExperimentsPanel":
        panel = self.panel
        self._window.show_panel(TITLE, focus=True)
        return panel

    def _tabs_height(self) -> int:
        """Qt counts them in the size that a panel is given."""
        like_them = QTabBar(self)  # a wrapper of the window's own would outlive it
        like_them.addTab(TITLE)
        discard(like_them)
        return like_them.sizeHint().height() if self._window.tabifiedDockWidgets(self._dock) else 0

    def _make_room(self, visible: bool) -> None:
        """A form and its results need more height than the panels that share their place, and give it back."""
        wanted, height = int(self._window.height() * PART_OF_WINDOW), self._dock.height()
        if visible and height < wanted and not self._usual_height and not self._dock.isFloating():
            self._usual_height = height + self._tabs_height()
            self._window.resizeDocks([self._dock], [wanted], Qt.Orientation.Vertical)
        elif not visible and self._usual_height:
            docks = [self._dock, *self._window.tabifiedDockWidgets(self._dock)]
            self._window.resizeDocks(docks, [self._usual_height] * len(docks), Qt.Orientation.Vertical)
            self._usual_height = 0

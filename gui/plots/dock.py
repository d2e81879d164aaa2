"""The plots' place in the window, and the commands that choose curves. The panel is made when it is first wanted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMenu, QStackedWidget

from flowyard.gui.plots import choosing
from flowyard.gui.widgets.removal import descendants, discard
from flowyard.gui.widgets.text import label, menu_text
from flowyard.model.document.element import Connection, Element
from flowyard.model.document.presentation import Plot
from flowyard.model.errors import ModelError, listing
from flowyard.model.trace.figures import by_material, offered

if TYPE_CHECKING:
    from flowyard.gui.plots.panel import PlotsPanel
    from flowyard.gui.window import MainWindow

TITLE = "Plots"
HOW = "To plot an element or a connection, right-click it, or select it and press Ctrl+P."
FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".csv": "CSV table"}
MOST_AT_ONCE = 40


class Plots(QStackedWidget):
    """A model with no plots of its own shows suggested ones. They become its own when they are changed."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window, self._document, self._session = window, window.document, window.session
        self.panel: PlotsPanel | None = None
        self.shown: choosing.Plots = ()
        self._suggested: choosing.Plots | None = None
        self._invitation = label(role="muted", wrap=True)
        self._invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self._invitation)
        self._is_in_sight = True
        window.add_panel(TITLE, self).visibilityChanged.connect(self._set_in_sight)
        self._add_commands()
        window.canvas.context_menu_opening.connect(self._extend_canvas_menu)
        window.canvas.activated.connect(self._plot_double_clicked)
        self._document.changed.connect(self._mirror)
        self._document.opened.connect(self._opened)
        self._document.selection_changed.connect(self._enable)
        self._session.frame_changed.connect(self._show_run)
        self._mirror()

    def add(self, targets: Sequence[str]) -> None:
        model = self._document.model
        self._change(f"plot {listing(targets, 3)}", choosing.with_curves(model, self.shown, targets))

    def export(self) -> None:
        if self.panel is None or self._session.trace is None or not self.shown:
            raise ModelError("There are no plots to export yet. Run the model first.")
        from flowyard.gui.plots.export import export

        remark = partial(self._window.banners.offer, choices={"Dismiss": lambda: None})
        self._window.export("plots", FORMATS, partial(export, self.panel, remark))

    def _add_commands(self) -> None:
        window = self._window
        menu = window.add_menu("&Plots")
        self.plot_selection = window.add_command(menu, "&Plot the Selection", self._plot_selection, "Ctrl+P")
        self.plot_selection.setIconText("Plot")
        button = window.run_controls.add_button(self.plot_selection, "plot")
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        figures, curves = menu.addMenu("Plot a &Figure of It"), menu.addMenu("&Curves")
        figures.aboutToShow.connect(lambda: self._list_figures(figures, self._selected()[:1]))
        curves.aboutToShow.connect(partial(self._list_curves, curves))
        menu.addSeparator()
        self._general = [
            window.add_command(menu, "Zoom &In on the Cursor", partial(self._zoom, 0.5), "Ctrl+Alt+=", "Ctrl+Alt++"),
            window.add_command(menu, "Zoom &Out", partial(self._zoom, 2.0), "Ctrl+Alt+-"),
            window.add_command(menu, "Show the &Whole Run", partial(self._zoom, 1e300), "Ctrl+Alt+0"),
            window.add_command(menu, "&Export the Plots…", self.export),
            window.add_command(menu, "&Remove All", lambda: self._change("remove the plots", ())),
        ]
        window.add_command(window.export_menu, "&Plots…", self.export)

    def _selected(self) -> list[Element | Connection]:
        parts = (self._document.model.by_uid[uid] for uid in sorted(self._document.selection))
        return [part for part in parts if isinstance(part, Element | Connection)]

    def _plot_selection(self) -> None:
        """Of a selection with both, the elements count and the connections between them do not."""
        parts = self._selected()
        parts = [part for part in parts if isinstance(part, Element)] or parts
        if len(parts) > MOST_AT_ONCE:
            raise ModelError(f"Select at most {MOST_AT_ONCE} parts to plot at once.")
        self.add([target for part in parts for target in choosing.main_curve(self._document.model, part)])

    def _plot_double_clicked(self) -> None:
        if self._session.frame is not None and QApplication.mouseButtons() & Qt.MouseButton.LeftButton:
            self.plot_selection.trigger()

    def _extend_canvas_menu(self, menu: QMenu, uid: int | None) -> None:
        part = self._document.model.by_uid.get(uid or 0)
        if isinstance(part, Element | Connection):
            self._list_figures(menu.addMenu("&Plot"), [part])

    def _list_figures(self, menu: QMenu, parts: Sequence[Element | Connection]) -> None:
        model = self._document.model
        menu.clear()
        for part in parts:
            targets = {key: f"{part.label}.{key}" for key in offered(model, part)}
            for key, target in targets.items():
                self._toggle(menu, _heading(key), target, stacked=False)
            menu.addSeparator()
            for key, target in targets.items():
                if len(_materials(self._window, target)) > 1:
                    self._toggle(menu, f"{_heading(key)} by material", target, stacked=True)
        if menu.isEmpty():
            menu.addAction("Select an element or a connection").setEnabled(False)

    def _toggle(self, menu: QMenu, text: str, target: str, stacked: bool) -> None:
        among = [plot for plot in self.shown if plot.stacked == stacked and target in plot.curves]

        def toggle() -> None:
            if among:
                self._change(f"remove the curve {target}", choosing.without(self.shown, among, [target]))
            elif stacked:
                self._change(f"plot {target}", (*self.shown, Plot([target], stacked=True)))
            else:
                self.add([target])

        action = self._window.add_command(menu, menu_text(text), toggle)
        action.setCheckable(True)
        action.setChecked(bool(among))

    def _list_curves(self, menu: QMenu) -> None:
        for submenu in descendants(menu):  # clearing a menu leaves them
            discard(submenu)
        menu.clear()
        for plot in self.shown:
            for target in plot.curves:
                # The wrapper of one that Qt had made would outlive it.
                menu.addMenu(submenu := QMenu(menu_text(choosing.title(self._document.model, target)), menu))
                self._offer(submenu, plot, target)
            menu.addSeparator()

    def _offer(self, menu: QMenu, plot: Plot, target: str) -> None:
        """What can be done with one curve."""
        plots = self.shown

        def offer(text: str, changed: choosing.Plots) -> QAction:
            return self._window.add_command(menu, text, partial(self._change, "rearrange the plots", changed))

        if plot.stacked or _materials(self._window, target):
            action = offer("&Stack by Material", choosing.restacked(plots, plot, target))
            action.setCheckable(True)
            action.setChecked(plot.stacked)
        for number, other in enumerate([*plots, None], 1):
            if other is not plot and (len(plot.curves) > 1 if other is None else not other.stacked):
                moved = choosing.without(choosing.joined(plots, other, target), [plot], [target])
                offer("Move to a &New Pane" if other is None else f"Move to Pane &{number}", moved)
        self._window.add_command(menu, "&Remove the Curve", partial(self._remove, plot, [target]))

    def _pane_menu(self, plot: Plot, target: str) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if target or len(plot.curves) == 1:
            self._offer(menu, plot, target or plot.curves[0])
        if len(plot.curves) > 1:
            self._window.add_command(menu, "Remove the P&ane", partial(self._remove, plot, plot.curves))
        menu.addSeparator()
        menu.addActions(self._general[:-1])
        return menu

    def _remove(self, plot: Plot, targets: Sequence[str]) -> None:
        self._change(f"remove the curve {listing(targets, 3)}", choosing.without(self.shown, [plot], targets))

    def _zoom(self, factor: float) -> None:
        if self.panel:
            self.panel.timeline.zoom(factor, self._session.time)

    def _change(self, description: str, plots: choosing.Plots) -> None:
        self._suggested = () if not plots else self._suggested
        self._document.edit(description, replace(self._document.model, plots=plots))
        self._mirror(wanted=True)
        self._window.show_panel(TITLE)

    def _set_in_sight(self, is_in_sight: bool) -> None:
        self._is_in_sight = is_in_sight
        if self.panel:
            self.panel.set_in_sight(is_in_sight)

    def _opened(self) -> None:
        self._suggested = None
        self._mirror()

    def _show_run(self) -> None:
        """Suggestions are made anew for each run, unless they have been removed."""
        if self._session.frame is None:
            self._suggested = None if self._suggested else self._suggested
            self._mirror()
        elif self._suggested is None or (self.panel is None and self.shown):
            self._suggested = choosing.suggested(self._document.model)
            self._mirror()

    def _mirror(self, *_: object, wanted: bool = False) -> None:
        model = self._document.model
        if self._suggested and model.plots == () and not all(map(self._exists, self._suggested)):
            self._suggested = choosing.suggested(model)
        self.shown = tuple(model.plots) or self._suggested or ()
        if self.panel is None and self.shown and (wanted or self._session.frame):
            from flowyard.gui.plots.panel import PlotsPanel

            self.panel = PlotsPanel(self._session, self._pane_menu, self._remove)
            self.addWidget(self.panel)
            self.panel.set_in_sight(self._is_in_sight)
        if self.panel:
            self.panel.show_plots(self.shown)
        self.setCurrentWidget(self.panel if self.panel and self.shown else self._invitation)
        curves = [choosing.title(model, target) for plot in self.shown[:5] for target in plot.curves[:5]]
        coming = f"Press F5 to run the model and plot {listing(curves, 5)}." if curves else "Press F5 to run the model."
        self._invitation.setText(HOW if self._session.frame else f"{coming}\n{HOW}")
        self._enable()

    def _exists(self, plot: Plot) -> bool:
        return all(target.rpartition(".")[0] in self._document.model.by_label for target in plot.curves)

    def _enable(self) -> None:
        self.plot_selection.setEnabled(bool(self._document.selection))


def _heading(key: str) -> str:
    return key[:1].upper() + key[1:].replace("_", " ")


def _materials(window: "MainWindow", target: str) -> dict[str, str]:
    try:
        return by_material(window.document.model, target)
    except ModelError:
        return {}

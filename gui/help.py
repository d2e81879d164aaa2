"""Help: the reference of each kind of element, the functions of equations, and the shortcuts."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.resources import files

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QKeySequence, QTextDocument, QTextLength, QTextTable
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QMainWindow, QMenu, QTextBrowser

from flowyard.gui import theme
from flowyard.model.about import description
from flowyard.model.document import manual

SHORTCUTS, ABOUT, FUNCTIONS = "Shortcuts", "About", "Functions"


class HelpWindow(QDialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._pages: dict[str, Callable[[], str]] = {
            **{manual.title(kind): partial(manual.reference, kind, 1) for kind in manual.TOPICS},
            FUNCTIONS: partial(manual.functions_reference, 1),
            SHORTCUTS: partial(_shortcuts, window),
            ABOUT: _about,
            "Qt's licence": _qt_licence,
        }
        self.topics, self.text = QListWidget(), QTextBrowser(openLinks=False)
        self.topics.setProperty("role", "list")
        self.topics.addItems(list(self._pages))
        self.topics.setFixedWidth(self.topics.sizeHintForColumn(0) + 32)
        self.topics.currentTextChanged.connect(self._show_page)
        self._page = QTextDocument(self)
        self.text.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        row = QHBoxLayout(self)
        row.addWidget(self.topics)
        row.addWidget(self.text)
        self.setWindowTitle("Flowyard help")
        self.resize(920, 620)

    def show_topic(self, topic: str) -> None:
        self.topics.setCurrentRow(list(self._pages).index(topic))
        self.show()
        self.raise_()
        self.activateWindow()

    def _show_page(self, topic: str) -> None:
        self._page.deleteLater()  # used again, it would hold a wrapper of each frame that it has had
        self._page = QTextDocument(self, documentMargin=16, defaultFont=self.text.font())
        self.text.setDocument(self._page)
        self.text.setMarkdown(self._pages[topic]())
        for table in self._page.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(5)
                look.setBorderBrush(theme.colours().grid)
                look.setWidth(QTextLength(QTextLength.Type.PercentageLength, 99))
                look.setTopMargin(6)
                look.setBottomMargin(14)
                table.setFormat(look)


def _shortcuts(window: QMainWindow) -> str:
    lines = ["# Shortcuts", "", "Alt and an underlined letter open any menu.", "", "| command | keys |", "|---|---|"]
    for menu in window.menuBar().findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
        lines += _commands(menu, menu.title())
    return "\n".join(lines)


def _commands(menu: QMenu, path: str) -> Iterator[str]:
    for action in menu.actions():
        name = f"{path} → {action.text().split(' ')[0] if action.text()[:5] in ('&Undo', '&Redo') else action.text()}"
        if isinstance(inner := action.menu(), QMenu):
            yield from _commands(inner, name)
        elif keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            yield f"| {name.replace('&', '')} | {keys} |"


def _about() -> str:
    purpose = "Discrete rate simulation of how material flows through a plant."
    return f"# About\n\n{description()}, on Qt {qVersion()}.\n\n{purpose}\n\n{_licence('NOTICES.md')}"


def _qt_licence() -> str:
    return f"```\n{_licence('LGPL-3.0.txt')}\n\n{_licence('GPL-3.0.txt')}```"


def _licence(name: str) -> str:
    return files("flowyard.resources").joinpath("licences").joinpath(name).read_text("utf-8")

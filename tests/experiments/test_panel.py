import csv
import multiprocessing
import subprocess
import sys

import pytest

import flowyard
from flowyard import Experiment, Goal, Scenario, Sweep
from flowyard.gui.window import MainWindow, open_windows
from flowyard.model.document.targets import value_at
from flowyard.model.editing.layout import laid_out
from support import forms
from support.two_machines import throughput, two_machines


@pytest.fixture
def set_up(window):
    def shown(model):
        window.document.open(laid_out(model))
        forms.command(window, "Experiments", "Set Up an Experiment")
        forms.activate(window)
        return window.experiments.panel

    return shown


def finish(qtbot, panel):
    qtbot.waitUntil(lambda: panel.job is None, timeout=60_000)
    assert not panel.error.text()
    forms.settle()


def choose_tab(tabs, text):
    [index] = [index for index in range(tabs.count()) if tabs.tabText(index) == text]
    forms.click(tabs, tabs.tabRect(index).center())


def column(table, number):
    return [table.model().index(row, number).data() for row in range(table.model().rowCount())]


def test_how_big_should_the_buffer_be(qtbot, window, set_up, tmp_path):
    panel = set_up(two_machines(5000))
    view, capacities = panel.view, [0, 10, 20, 30, 50]
    forms.press(panel, "+ Add a property")
    [(_, sweep)] = panel.form.editors["sweeps"].lines
    assert (sweep.target.parts.currentText(), sweep.target.keys.currentText()) == ("B", "Capacity")
    forms.fill(sweep.values, "0 to 30 step 10, 50")
    forms.fill(panel.form.editors["warm_up"], "2 weeks")
    forms.fill(panel.form.editors["replications"], "12", then=None)
    forms.click(panel.run_button)
    finish(qtbot, panel)

    [saved] = window.document.model.experiments
    assert (saved.sweeps, saved.warm_up, saved.replications) == ((Sweep("B.capacity", capacities),), 336, 12)
    assert view.verdict.text().startswith("Best is B capacity 50 t")
    assert column(view.cases, 0) == list(map(str, capacities))
    (_, low), (_, high), (x, mean) = (item.getData() for item in view.chart.plot.listDataItems())
    assert list(x) == capacities
    assert all(low[case] < throughput(capacity) < high[case] for case, capacity in enumerate(capacities))

    forms.click_item(view.cases, 2)
    choose_tab(view.plots, "Histogram")
    assert [sum(item.getData()[1]) for item in view.chart.plot.listDataItems()] == [12]
    choose_tab(view.plots, "Over time")
    assert [item.getData()[1][-1] for item in view.chart.plot.listDataItems()] == panel.results.values(2)[:10]
    forms.press(view, "Compare others with this")
    assert [text[0] for text in column(view.cases, 2)] == ["-", "-", "b", "+", "+"]

    forms.answering(tmp_path / "runs.csv")
    forms.press(view, "Export…")
    with (tmp_path / "runs.csv").open() as file:
        unbuffered = [float(row["Out.mean_inflow"]) for row in csv.DictReader(file) if row["B.capacity"] == "0"]
    assert sum(unbuffered) / 12 == pytest.approx(mean[0])

    forms.activate(window)
    choose_tab(view.tables, "Runs")
    forms.click_item(view.runs, 14)
    forms.press(view, "Open this run")
    opened = open_windows()[-1].document.model
    assert (value_at(opened, "B.capacity"), opened.run.seed) == (10, 2_000_000)


def test_one_click_ranks_what_to_fix_first_and_changes_nothing(qtbot, window, set_up, tmp_path):
    panel = set_up(two_machines())
    forms.press(panel, "What should we fix first?")
    finish(qtbot, panel)
    assert panel.view.verdict.text().startswith("Start with")
    assert column(panel.view.cases, 0)[-1] == "B capacity +10%"
    assert not window.file.modified
    forms.answering(tmp_path / "report.html")
    forms.press(panel.view, "Export…")
    assert "A repair time −10%" in (tmp_path / "report.html").read_text("utf-8")
    assert panel.view.origin.isVisible() and "of Fix first, not of Compare" in panel.view.origin.text()
    forms.activate(window)
    forms.press(panel, "Fix first")
    assert not panel.view.origin.isVisible()


def test_a_goal_seek_says_what_is_missing_and_then_finds_the_least(qtbot, window, set_up):
    panel = set_up(two_machines(0.01))
    forms.press(panel, "Goal seek")
    forms.keys(window, "F6")
    qtbot.waitUntil(lambda: "a figure to reach" in panel.error.text())
    editors = panel.form.editors
    forms.pick(editors["goal.target"].parts, "A")
    forms.fill(editors["goal.reach"], "0.4 t/h")
    forms.keys(window, "F6")
    finish(qtbot, panel)
    assert window.document.model.experiments[0].goal == Goal("A.max_rate", reach=0.4, high=4)
    assert panel.view.verdict.text().startswith("A max rate 0.4 t/h is the least")
    forms.fill(forms.select(window, "C")["max_rate"], "2")
    assert "edited since" in panel.view.caution.text()


def test_experiments_are_edited_saved_and_undone_with_the_model(window, set_up, tmp_path):
    panel = set_up(two_machines())
    editors = panel.form.editors
    forms.press(panel, "+ Add a scenario")
    [(_, scenario)] = editors["scenarios"].lines
    [(_, change)] = scenario.settings.lines
    forms.fill(scenario.name, "<b>Quick")
    forms.pick(change.target.parts, "C")
    forms.pick(change.target.keys, "Repair takes")
    forms.fill(change.values, "uniform(1, 3)")
    forms.press(panel, "+ Add a measure")
    forms.fill(editors["precision"], "2%")
    forms.press(panel, "New")
    forms.type_text("Second")
    forms.keys(window, "Return")
    assert not editors["scenarios"].lines
    flowyard.save(window.document.model, tmp_path / "m.flowyard")
    assert flowyard.load(tmp_path / "m.flowyard").experiments == (
        Experiment(
            measures=["Out.mean_inflow", "B.mean_level"],
            scenarios=[Scenario("<b>Quick", {"C.failures.1.down": "uniform(1, 3)"})],
            precision=0.02,
        ),
        Experiment("Second", measures=["Out.mean_inflow"]),
    )
    forms.press(panel, "Delete this experiment")
    assert len(editors["scenarios"].lines) == 1
    for _ in range(window.document.undo_stack.count()):
        forms.keys(window, "Ctrl+Z")
    assert window.document.model.experiments == ()


def test_a_refused_value_is_shown_in_place_and_nothing_runs(set_up):
    panel = set_up(two_machines(experiments=[Experiment(sweeps=[Sweep("B.capacity", [1, 2])])]))
    [(_, sweep)] = panel.form.editors["sweeps"].lines
    forms.fill(sweep.values, "5, -1", then=None)
    forms.click(panel.run_button)
    assert "0 or more" in sweep.values.error
    assert panel.job is None


@pytest.mark.parametrize("end", ["cancel", "close"])
def test_cancelling_or_closing_leaves_no_worker(qtbot, window, set_up, end):
    panel = set_up(two_machines(experiments=[Experiment(sweeps=[Sweep("run.stop", [10, 1e13])])]))
    before = set(multiprocessing.active_children())
    forms.click(panel.run_button)
    qtbot.waitUntil(lambda: " left" in panel.status.text(), timeout=60_000)
    assert set(multiprocessing.active_children()) > before
    if end == "cancel":
        forms.press(panel, "Cancel")
        qtbot.waitUntil(lambda: panel.job is None, timeout=10_000)
        assert "Cancelled after" in panel.view.caution.text()
    else:
        window.close()
    assert set(multiprocessing.active_children()) == before


def test_the_window_starts_without_what_experiments_need(desktop):
    script = (
        "import sys; from flowyard.gui import start; app = start.application(); start.first_window(None);"
        "app.processEvents(); print({'joblib', 'scipy', 'flowyard.gui.experiments.panel'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_the_values_of_a_new_sweep_can_be_typed_at_once(window, set_up):
    forms.press(set_up(two_machines(50)), "+ Add a property")
    forms.type_text("2, 6")
    forms.keys(window, "Return")
    assert window.document.model.experiments[0].sweeps == (Sweep("B.capacity", [2, 6]),)


def test_the_canvas_gets_its_room_back_after_an_experiment(qtbot, window, set_up):
    forms.settle()
    usual = window.canvas.height()
    panel = set_up(two_machines(50))
    forms.keys(window, "F6")
    finish(qtbot, panel)
    assert window.canvas.height() < usual
    forms.command(window, "View", "Panels", "Plots")
    assert window.canvas.height() == usual
    forms.command(window, "Experiments", "Set Up an Experiment")
    window.document.undo_stack.setClean()
    window.close()
    (again := MainWindow()).show()
    forms.command(again, "View", "Panels", "Plots")
    assert again.canvas.height() > 0.5 * again.height()

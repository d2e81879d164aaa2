import subprocess
import sys
import threading

import pytest

from flowyard.gui.run.session import RunState
from flowyard.gui.run.worker import Worker
from flowyard.model.engine.recording.log import EDIT
from support import forms, mouse
from support.running import at_rest, open_silo, press, run_to_the_end, slide_to, view, wait_for

BUSY = [{"when": {"time": 0, "every": 0.01}, "set": {"In.max_rate": "uniform(0, 2)"}}]


def edits(session):
    events = session.trace.events()
    return [
        (time, session.trace.remark(value))
        for time, value in events[events["kind"] == EDIT][["time", "value"]].tolist()
    ]


def workers():
    return [thread for thread in threading.enumerate() if thread.name == "run"]


def test_f5_runs_at_a_watchable_pace_and_pauses(silo):
    session, frames = silo.session, []
    session.frame_changed.connect(frames.append)
    forms.keys(silo, "F5")
    wait_for(lambda: session.time > 0.1)
    assert session.state is RunState.RUNNING and silo.run_controls.run.text() == "&Pause"
    press(silo, "F5")
    assert session.state is RunState.PAUSED and session.time < 20
    assert silo.canvas.frame is frames[-1] and view(silo, "Silo").level == pytest.approx(min(4 + session.time, 10))
    assert silo.run_controls.clock.text() == f"{session.time:.3f} h"


def test_stepping_forward_and_back(silo):
    assert [press(silo, "F10").time for _ in range(4)] == [0, 4, 6, 20]
    assert silo.session.state is RunState.ENDED
    assert [press(silo, "F8").time for _ in range(4)] == [6, 4, 0, 0]
    forms.press(silo.run_controls, "Step One Event")
    assert at_rest(silo).time == 4


def test_the_speed_goes_from_slow_motion_to_flat_out(silo):
    controls = silo.run_controls
    assert controls.pace.text() == "1 h/s"
    forms.keys(silo, "Ctrl+[")
    assert controls.pace.text() == "30 min/s"
    forms.click(controls.speed, controls.speed.place(controls.speed.maximum()).toPoint())
    assert controls.pace.text() == "flat out"
    assert press(silo, "F5").time == 20


def test_the_clock_shows_the_date(window):
    run_to_the_end(open_silo(window, {"start_date": "2030-03-01T06:00"}))
    assert window.run_controls.date.text() == "Sat 2 Mar 2030, 02:00"


def test_a_run_with_no_stop_pauses_once_nothing_more_will_happen(window):
    session = press(open_silo(window, {"stop": None}), "Ctrl+F5")
    assert session.state is RunState.PAUSED and view(window, "Silo").level == 10


def test_reset_repeats_a_run_exactly(window):
    session = run_to_the_end(open_silo(window, {"stop": 3}, rules=BUSY))
    ending = session.frame
    press(window, "Shift+F5")
    assert session.state is RunState.RESET and window.canvas.frame is None
    assert run_to_the_end(window).frame == ending
    assert press(window, "F5").frame == ending  # a run that has ended starts again


@pytest.mark.parametrize("shortcut", ["Shift+F5", "Ctrl+N", "Ctrl+W"])
def test_leaving_in_mid_run_ends_the_thread(window, shortcut):
    session, frames = open_silo(window, {"stop": 1e4}, rules=BUSY).session, []
    session.frame_changed.connect(frames.append)
    forms.keys(window, "Ctrl+F5")
    wait_for(lambda: session.frame and session.frame.events > 2000)
    assert len(frames) < session.frame.events / 10
    mouse.keys(window, shortcut)
    wait_for(lambda: not workers())
    assert shortcut == "Ctrl+W" or frames[-1] is None


def test_an_edit_takes_effect_now_and_is_logged_and_so_is_its_undoing(silo):
    session = press(silo, "F10", "F10")
    forms.fill(forms.select(silo, "In")["max_rate"], "3")
    assert at_rest(silo).time == 4 and view(silo, "Silo").inflow == 3
    press(silo, "F10", "Alt+0", "Ctrl+Z")
    assert edits(session) == [(4, "In: max_rate 2 t/h → 3 t/h"), (5, "In: max_rate 3 t/h → 2 t/h")]


def test_moving_a_symbol_does_not_touch_the_run(silo):
    session = run_to_the_end(silo)
    press(silo, "F8")
    before = silo.document.model
    mouse.click(silo.canvas, "Silo")
    press(silo, "Down")
    assert silo.document.model != before and (edits(session), session.furthest) == ([], 20)


def test_wiring_changes_in_mid_run(silo):
    session = press(silo, "F10", "F10")
    mouse.click(silo.canvas, "Out")
    press(silo, "Delete", "F10")
    assert (session.time, edits(session)) == (5, [(4, "Out removed; Silo>Out removed")])


def test_an_edit_at_the_start_counts_from_the_start(silo):
    session = press(silo, "F10")
    forms.fill(forms.select(silo, "Silo")["contents"].cards[0].editor.entries[0].item, "7")
    at_rest(silo)
    assert (session.state, view(silo, "Silo").level) == (RunState.PAUSED, 7)


def test_an_edit_that_cannot_run_holds_the_run_until_it_is_mended(silo):
    session = silo.session
    forms.keys(silo, "F5")
    wait_for(lambda: session.time > 0)
    forms.fill(forms.select(silo, "In")["max_rate"], "1 / (TIME - TIME)")
    wait_for(lambda: silo.banners.shown())
    held = press(silo, "F10").time
    assert "In" in silo.banners.shown()[0].text and press(silo, "F5").time == held
    forms.fill(forms.select(silo, "In")["max_rate"], "3")
    wait_for(lambda: session.time > held)
    assert not silo.banners.shown() and session.state is RunState.RUNNING


def test_an_error_selects_its_element_and_the_run_goes_on_once_it_is_mended(silo):
    forms.fill(forms.select(silo, "Out")["max_rate"], "ABS(3 / (TIME - 3))")
    mouse.click(silo.canvas, "In")
    session = press(silo, "Ctrl+F5")
    assert (session.state, session.time) == (RunState.PAUSED, 3)
    assert "time 3" in silo.banners.shown()[0].text
    assert silo.document.selection == {silo.document.model.part("Out").uid}
    forms.fill(forms.editors(silo.editing.inspector.properties)["max_rate"], "1")
    assert run_to_the_end(silo).trace.curve("Out.inflow").values.tolist() == [1, 1.5, 3, 1, 1]
    assert not silo.banners.shown()


def test_a_model_that_cannot_start_says_why(window):
    forms.open_model(window, ("source", "In"), ("sink", "Out"), links="In>Out")
    assert press(window, "F5").state is RunState.RESET
    assert "Nothing limits" in window.banners.shown()[0].text and window.document.selection


def test_a_fault_in_the_engine_ends_in_a_message(silo, capsys):
    silo.session.preparers.append(lambda simulation: setattr(simulation, "frame", None))
    assert press(silo, "F5").state is RunState.RESET
    assert "fault in Flowyard" in silo.banners.shown()[0].text and "TypeError" in capsys.readouterr().err


def test_the_slider_shows_the_past_and_an_edit_there_drops_the_future(silo):
    session = run_to_the_end(silo)
    time = slide_to(silo, 2).time
    assert time == pytest.approx(2, abs=0.1)
    sand, ore = view(silo, "Silo").layers
    assert (sand.amount, ore.amount, session.furthest) == pytest.approx((4 - time, 2 * time, 20))
    forms.fill(forms.select(silo, "In")["max_rate"], "0")
    assert at_rest(silo).furthest == time == slide_to(silo, 15).time
    assert run_to_the_end(silo).trace.curve("Silo.level").values.tolist() == pytest.approx([4, 4 + time, 0, 0])


def test_the_keys_move_through_time(silo):
    run_to_the_end(silo)
    assert [press(silo, key).time for key in ("Ctrl+F8", "Ctrl+F10", "Ctrl+Shift+T", "PgDown")] == [0, 20, 20, 18]


def test_undoing_an_edit_that_lies_ahead_drops_it(silo):
    press(silo, "F10", "F10")
    forms.fill(forms.select(silo, "In")["max_rate"], "0")
    run_to_the_end(silo)
    slide_to(silo, 2)
    session = press(silo, "Alt+0", "Ctrl+Z", "Ctrl+F5")
    assert (edits(session), view(silo, "Silo").level) == ([], 10)


def test_others_can_ask_the_simulation(silo):
    answers = []
    assert not silo.session.ask(id, answers.append)
    session = press(silo, "F10", "F10")
    session.ask(lambda simulation: (simulation.value("Silo.level"), threading.current_thread().name), answers.append)
    wait_for(lambda: answers)
    assert answers == [(8, "run")]


def test_a_breakpoint_pauses_the_session_but_not_a_seek(silo):
    silo.session.preparers.append(lambda simulation: simulation.breakpoints.add("level", "Silo", 7))
    session = press(silo, "Ctrl+F5")
    assert (session.state, session.time) == (RunState.PAUSED, 3)
    assert [press(silo, key).time for key in ("F5", "Ctrl+F8", "Ctrl+F10")] == [20, 0, 20]


def test_the_window_opens_without_the_libraries_of_the_plots():
    code = "import sys, flowyard.gui.window; sys.exit('pyqtgraph' in sys.modules or 'numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_run_gives_way_to_a_click_and_then_goes_on(silo, monkeypatch):
    session, holds, hold = silo.session, [], Worker.hold
    monkeypatch.setattr(Worker, "hold", lambda worker, is_held: (holds.append(is_held), hold(worker, is_held)))
    forms.keys(silo, "F5")
    mouse.click(silo.canvas, "Silo")
    wait_for(lambda: holds[-1:] == [False])
    assert holds[0] is True
    time = session.time
    wait_for(lambda: session.time > time)


def test_the_clock_of_an_endless_run_makes_room_for_its_reading(window):
    open_silo(window, {"stop": None}, rules=[{"when": {"time": 1e12}, "set": {"In.max_rate": 1}}])
    clock = window.run_controls.clock
    assert press(window, "Ctrl+F5").time >= 1e12
    assert clock.width() >= clock.sizeHint().width()
    assert clock.height() >= clock.sizeHint().height()


def test_another_model_is_no_edit_of_the_run(window):
    edits = []
    press(open_silo(window), "Ctrl+F5").edited.connect(edits.append)
    assert press(window, "Ctrl+N").state is RunState.RESET
    assert not window.document.model.elements and not edits

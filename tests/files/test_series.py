import random
import zipfile
from datetime import datetime, time

import openpyxl
import pytest

import flowyard
from flowyard import ModelError, Unit
from flowyard.model.document.model import Run
from flowyard.model.files import cells

RUN = Run(time_unit="hour", amount_unit="t", start_date="2027-03-13")
MEANT = [(6, 1250.5), (30, 0)]
SPELLINGS = [
    "6,1250.5\n30,0",
    "\ufefftime,rate\r\n30,0\r\n6,1250.5\r\n\r\n",
    "Feed, week 10\nSite;North\n\nZeit;Menge\n6;1.250,5\n;\n30;0\nSumme;1250,5\n",
    "sep=|\nt|rate\n6|1 250.5\n# a pause\n30|0\n",
    'rate,time\n"1,250.5",6\n0,30\n',
    "6;1250,5\n30;0,0\n",
    "Time (min)\tRate\n360\t1250.5 t/h\n1800\t0 t/h\n",
    "time,rate\nd,t/d\n0.25,30012\n1.25,0\n",
    "when,rate,note\n2027-03-13T06:00:00,1250.5,fine\n2027-03-14 06:00,0,belt down\n",
    "13/03/2027 06:00,1250.5\n14/03/2027 06:00,0\n",
    "3/13/27 6:00 AM,1250.5\n3/14/27 6:00 AM,0\n",
    "Datum;Zeit;Menge\n13.03.2027;06:00;1250,5\n14.03.2027;06:00;0\n",
    '13-Mar-2027 06:00,1250.5\n"March 14, 2027 6:00",0\n',
    "2027/03/13 06:00 +01:00,1250.5\n2027/03/14 07:00 +02:00,0\n",
    "date,rate\n46459.25,1250.5\n46460.25,0\n",
    "timestamp,rate\n1804917600,1250.5\n1805004000,0\n",
    "06:00,1250.5\n30:00,0\n",
    "Time/min,Feed per day\n360,30012\n1800,0\n",
    "time (ms),feed (t per day)\n21600000,30012\n108000000,0\n",
    "Time [s],feed_per_day\n21600,30012\n108000,0\n",
    "timestamp (s),rate\n1804917600,1250.5\n1805004000,0\n",
    "step,downtime\n6,1250.5\n30,0\n",
    "6 1250.5\n30 0",
    "6 1250,5\n30 0,0\n",
    "# time rate\n   6   1.2505e+03\n  30\t0\n",
    "Feed log\n\nTime (min) Feed rate (t/d)\n360 30012\n1800 0\n",
    "Elapsed time (min)   Feed per day\n360 30012\n1800 0\n",
    "Time/min Feed t/d\n360 30012\n1800 0\n",
    "6 h 30012 t/d\n30 h 0 t/d\n",
    "date time rate\n2027-03-13 06:00 1250,5\n2027-03-14 06:00 0\n",
    "13 Mar 2027 6:00 AM 1250.5\n14 Mar 2027 6:00 AM 0\n",
    "6, 1250.5\n30, 0\n",
]


@pytest.fixture
def read(tmp_path):
    def read(content, run=RUN, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return flowyard.read_series(path, run, unit=Unit.RATE, **options)

    return read


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("text", SPELLINGS)
def test_tables_as_people_save_them(read, text):
    assert read(text) == MEANT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert read("durée\tdébit\n6\t1250,5\n30\t0\n".encode(encoding)) == MEANT


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("n,cycle time\n0,5\n1,7\n2,6\n", [(0, 5), (1, 7), (2, 6)]),
        ("02:00,1\n01:00,2\n23:00,3\n22:00,4\n21:00,5\n", [(21, 5), (22, 4), (23, 3), (25, 2), (26, 1)]),
        ("22:00,1\n06:00,2\n22:00,1\n06:00,2\n", [(22, 1), (30, 2), (46, 1), (54, 2)]),
        ("2,0\n1,3\n1,2\n0,2\n", [(0, 2), (1, 2), (1, 3), (2, 0)]),
        ("0,1\n1,1\n1,2\n2,2\n2,3\n", [(0, 1), (1, 1), (1, 2), (2, 2), (2, 3)]),
        ("2027-03-13 23:00,1\n2027-03-13 24:00,2\n", [(23, 1), (24, 2)]),
        ("Year,rate\n2027,1\n2028,2\n", [(-71 * 24, 1), (294 * 24, 2)]),
    ],
)
def test_the_times_are_found_and_put_in_order(read, text, points):
    assert read(text) == points


def test_negative_numbers_and_switches(read):
    assert read("0,−1.5\n1,(2)\n2,3-\n") == [(0, -1.5), (1, -2), (2, -3)]
    assert read("0 −1.5\n1 -.5\n") == [(0, -1.5), (1, -0.5)]
    assert read("0,on\n1,OFF\n") == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    ("text", "message", "option", "points"),
    [
        ("01/04/2027,5\n", "Line 1: '01/04/2027'.*day_first=True", {"day_first": True}, [(456, 5)]),
        ("t;x\n0;1.234\n", "Line 2: '1.234'.*decimal=','", {"decimal": ","}, [(0, 1234)]),
        ("t,Wet,Dry\n0,1,2\n", "Wet and Dry.*column=2", {"column": "dry"}, [(0, 2)]),
        ("t,x\n0,\n1,#N/A\n2,7\n", "Line 2 has nothing.*skip_gaps=True", {"skip_gaps": True}, [(2, 7)]),
        ("t x\n0 NaN\n1\n2 7\n", "Line 2 has 'NaN'.*skip_gaps=True", {"skip_gaps": True}, [(2, 7)]),
        ("t,x\n46459,7\n", "Line 2: '46459'.*dates=True", {"dates": False}, [(46459, 7)]),
    ],
)
def test_what_is_ambiguous_needs_an_option(read, text, message, option, points):
    with pytest.raises(ModelError, match=message):
        read(text)
    assert read(text, **option) == points


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,x\n0,about 5\n1,2\n2,3\n", "Line 2: 'about 5' is not a number"),
        ("t,x\n#REF!,1\n1,2\n2,3\n", "Line 2: '#REF!' is not a number"),
        ("t,x\n0,1\n1,2\nNaN,3\n", "Line 4: 'NaN' is not a number"),
        ("t,x\n0,1\nlater,2\n2,3\n", "Line 3: 'later' is not a number"),
        ("13/03/2027,1\n03/14/2027,2\n", "Line 2: '03/14/2027' is not a date"),
        ("0;1,5\n1;2.5\n", "Line 2: '2.5' has another decimal mark"),
        ("t,rate (kg/h)\n0,1\n", "counts amounts in t"),
        ("date,tag,x\n2027-03-13,A,5\n2027-03-13,B,60\n2027-03-14,A,6\n2027-03-14,B,61\n", "Lines 2 and 3 give one"),
        ("t,price\n0,$12\n", r"Line 2 has the cells \['0', '\$12'\]"),
        ("0 900\n1 1 200\n", "Spaces cut line 1 into 2 cells, but line 2 into 3"),
        ("Time Feed rate (t/min)\n0 1\n", "Line 1: it is unclear where each heading ends"),
        ("1 000\n2 000\n", "No row has a time and a value"),
        ("time,rate\n", "No row has a time and a value"),
        (b"\xd0\xcf\x11\xe0\0\0", "neither CSV text nor an XLSX"),
    ],
)
def test_refusals_name_the_place(read, text, message):
    with pytest.raises(ModelError, match=f"data.csv: .*{message}"):
        read(text)


def test_dates_need_a_start_date(read):
    with pytest.raises(ModelError, match="start_date"):
        read("2027-03-13,1\n", Run())


def test_workbooks(tmp_path):
    rows = [["Feed log"], [], [None, "Day", "Hour", "Rate"]]
    rows += [[None, datetime(2027, 3, day), time(6), rate] for day, rate in ((13, 1250.5), (14, 0))]
    assert flowyard.read_series(workbook(tmp_path / "a.xlsx", Notes=[["See Log"]], Log=rows), RUN) == MEANT
    two = workbook(tmp_path / "b.xlsx", Log=rows, Plan=[[0, 1.234]])
    with pytest.raises(ModelError, match="sheet='Log' or sheet='Plan'"):
        flowyard.read_series(two, RUN)
    assert flowyard.read_series(two, sheet="Plan") == [(0, 1.234)]


def test_limits(read, tmp_path, monkeypatch):
    with pytest.raises(ModelError, match="1,000 columns"):
        read("1," * 2000)
    monkeypatch.setattr(cells, "MOST_UNPACKED_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2_000_000)
    with pytest.raises(ModelError, match="limit of 1 MB"):
        flowyard.read_series(tmp_path / "big.xlsx")


def test_any_input_gives_data_or_a_model_error(read, tmp_path):
    chance = random.Random(1)
    book = workbook(tmp_path / "a.xlsx", Log=[[0, 1], [2, 3]]).read_bytes()
    pieces = [*b',;\t\n\r"-/.:09 ()%#\0\xff']
    words = [bytes([piece]) for piece in pieces] + [b"1e999", b"9999", b"Mar", b"+99:99", b"pm", "²٣".encode(), b""]
    outcomes = set()
    for turn in range(1500):
        content = bytearray(book if turn % 50 == 0 else chance.choice(SPELLINGS).encode())
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.randint(0, 3)] = chance.choice(words)
        try:
            points = read(bytes(content), skip_gaps=turn % 2 == 0)
        except ModelError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert flowyard.Model.from_data({"series": [{"target": "A.b", "points": points}]}).series[0].points
    assert outcomes == {"read", "refused"}

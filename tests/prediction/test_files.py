import gzip

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from policyengine import InputError
from policyengine.inputs import batches
from policyengine.prediction.reading import Survey
from policyengine.prediction.rows import level_name, person_name
from policyengine.prediction.training import train
from tests.prediction.conftest import save_csv

COLUMNS = ["participant", "data", "purpose", "age", "comfort", "allow"]


@pytest.fixture(scope="module")
def table(records):
    rows = [row | {"age": 20.5 + row["iuipc_control"]} for row in records[:120]]
    return [COLUMNS, *([row[name] for name in COLUMNS] for row in rows)]


@pytest.fixture(params=["small", "streamed"])
def size(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(batches, "_HEAD_BYTES", 2048)


def text(table, separator=",", cell=str):
    return "".join(separator.join(map(cell, row)) + "\n" for row in table)


def worded(table, no, yes):
    return [table[0], *([*row[:-1], (no, yes)[row[-1]]] for row in table[1:])]


def trained(path):
    return train(Survey.read(path, ["Data", "purpose"], ["age"])).to_json()


@pytest.fixture(scope="module")
def clean(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "clean.csv"
    path.write_text(text(table))
    return trained(path)


@pytest.mark.parametrize(
    "export",
    [
        lambda table: text(worded(table, "No", "Yes"), ";", lambda cell: str(cell).replace(".", ",")),
        lambda table: text(worded(table, "Deny", "Allow"), " , ", lambda cell: str(cell).upper().replace("_", " ")),
        lambda table: "\ufeffOur survey, 2026\r\n\r\n" + text(table).replace("\n", "\r\n\r\n,,,,,\r\n  \r\n"),
        lambda table: text(worded(table, "FALSE", "TRUE"), "\t").encode("utf-16"),
        lambda table: (
            text(table[:50])
            + text(table[:1])
            + text(table[50:70])
            + "\ufeff"
            + text(table[:1]).title()
            + text(table[70:])
        ),
    ],
)
def test_exports_give_the_same_model(table, clean, write, size, export):
    assert trained(write("survey.csv", export(table))) == clean


def test_xlsx_and_parquet_give_the_same_model(table, clean, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Our survey"], [], *table]:
        book.active.append(row)
    book.save(tmp_path / "survey.xlsx")
    rows = [dict(zip(COLUMNS, row, strict=True)) for row in worded(table, False, True)[1:]]
    parquet.write_table(pa.Table.from_pylist(rows), tmp_path / "survey.parquet")
    assert trained(tmp_path / "survey.xlsx") == trained(tmp_path / "survey.parquet") == clean


@pytest.mark.parametrize(
    ("column", "cell"),
    [("allow", "maybe"), ("allow", "2"), ("comfort", "high"), ("age", '"1,234"'), ("age", "inf"), ("participant", "")],
)
def test_a_bad_cell_is_named_by_row_and_column(table, write, size, column, cell):
    table = [list(row) for row in table]
    table[40][COLUMNS.index(column)] = cell
    with pytest.raises(InputError, match=rf"survey.csv:43: error: column '{column}'"):
        trained(write("survey.csv", "Title\n" + text(table[:9]) + "\n" + text(table[9:])))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: text(worded(table, 1, 1)), "every answer in column 'allow' is allow"),
        (lambda table: text(table[:20]), "4 people answered, but at least 10"),
        (lambda table: text(table[:1]), "0 people answered"),
        (lambda table: text(table).replace("purpose", "purposes"), "no column is called 'purpose'.*\n.*'purposes'"),
        (lambda table: text(table) + "a,b,c,1,1,1,1\n", "7"),
        (lambda table: "PAR1 and no more", "bad-table"),
        (lambda table: "", "no column is called"),
    ],
)
def test_an_unusable_survey_is_a_clear_error(table, write, size, spoil, message):
    with pytest.raises(InputError, match=message):
        trained(write("survey.csv", spoil(table)))


def test_numbers_as_names_match_however_they_are_spelt():
    assert {level_name(x) for x in ("10", "10.0", "10,00")} == {"10"}
    assert len({level_name(x) for x in ("1", "-1", "10", "0", "0.1", "1-2")}) == 6
    assert person_name("17.0") == person_name("17") != person_name("017")


def test_an_answer_cannot_be_a_factor_or_a_trait(run, examples, tmp_path):
    result = run("survey", "train", examples / "survey/synthetic.csv", "--traits", "comfort", "-o", tmp_path / "model")
    assert (result.exit_code, "cannot be used this way" in result.stderr) == (2, True)


def test_another_survey_may_use_the_smart_home_names(records):
    rows = [
        row | {"notification": row["purpose"], "price": row["data"], "price_condition": ""} for row in records[:120]
    ]
    assert "sleep" in train(Survey.of(rows, ["price"], [])).layout.factors["price"]


def test_gaps_in_training_are_reported(records):
    rows = [
        row | {"iuipc_awareness": 7, "iuipc_control": "NA" if n < 12 else 1 + n // 30}
        for n, row in enumerate(records[:120])
    ]
    messages = [found.message for found in train(Survey.of(rows)).diagnostics]
    assert "column 'iuipc_awareness' is left out" in messages[0]
    assert "'iuipc_control' is missing for 2 people" in messages[1]


def test_unseen_values_and_missing_traits_are_handled_and_reported(run, model_file, tmp_path):
    flow = {"participant": "a", "data": "Dreams", "purpose": "advertising", "device": "smart_lock"}
    flows, answers = save_csv(tmp_path / "flows.csv", [flow]), save_csv(tmp_path / "a.csv", [flow | {"comfort": 6}])
    result = run("survey", "predict", model_file, flows, "--answers", answers, "--format", "json")
    assert 0.3 < result.objects[0]["allow"] < 1
    assert "flows.csv:2: warning: column 'data': 'Dreams' was not in training" in result.stderr
    assert "'iuipc_control' is missing" in result.stderr
    assert "off the model's scale of 1 to 5" in result.stderr


def test_batches_hold_every_row_once(write, size):
    path = write("big.csv", "a,b\n" + "".join(f'{n},"x,{n % 7}"\n' for n in range(60_000)))
    pieces = list(batches.stream_table(path, lambda names: "a" in names, 10_000).batches)
    assert len(pieces) > 2
    rows = [(row.line, row.cells["a"], row.cells["b"]) for piece in pieces for row in piece.rows()]
    assert rows == [(n + 2, str(n), f"x,{n % 7}") for n in range(60_000)]


def test_a_gzipped_table_is_read_as_what_it_holds(table, size, write):
    packed = gzip.compress(text(table).encode())
    assert trained(write("survey.csv.gz", packed)) == trained(write("survey.csv", text(table)))
    with pytest.raises(InputError, match="not valid gzip"):
        trained(write("cut.csv.gz", packed[:-20]))

"""Parquet and JSON Lines as DataFrames whose rows know their file and their number in it. The driver reads no row."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from policyengine.inputs.names import is_crawl
from policyengine.model.diagnostics import InputError, error, quote
from policyengine.spark.libraries import DataFrame, Window, compute, functions, types

FILE, ROW = "_file", "_row"
LINE = "_line"
"""The bytes of a line of JSON Lines, not yet parsed."""

_TASK_BYTES = "16m"
_LEAST_TASK_BYTES = "256k"
_TASKS_PER_CORE = 2
_ROWS_AT_ONCE = 2**16
_WRITTEN_BY_SPARK = r".*/part-[^/]*\.json(\.gz)?"


def read_records(session: Any, argument: str) -> DataFrame:
    """A file, a folder or an address. Parquet gives its columns, and JSON Lines gives `LINE`."""
    _size_tasks(session)
    if "://" not in argument and not Path(argument).exists():
        raise InputError(error("unreadable", "there is no such file or folder", "check the path").at(argument))
    path = _address(argument)
    listing = session.read.format("binaryFile").option("recursiveFileLookup", True).load(_literal(path))
    files = sorted(listing.inputFiles())
    is_parquet = _is_parquet(argument, files)
    frame = _reader(session, argument, files).format("parquet" if is_parquet else "text").load(_literal(path))
    if is_parquet:
        return frame.withColumns({FILE: _metadata("file_path"), ROW: _metadata("row_index") + 1})
    return _numbered_lines(frame)


def read_table(session: Any, argument: str) -> DataFrame:
    """Like `read_records`, with a column of text for each key in JSON Lines."""
    frame = read_records(session, argument)
    if LINE not in frame.columns:
        return frame
    options = {"primitivesAsString": "true", "recursiveFileLookup": "true", "mode": "FAILFAST"}
    schema = session.read.options(**options).json(_literal(_address(argument))).schema
    line = functions.col(LINE).cast("string")
    parsed = frame.where(line.rlike(r"\S")).withColumn(LINE, functions.from_json(line, schema, options))
    return parsed.select(f"{LINE}.*", *(column(name) for name in frame.columns if name != LINE))


def write(frame: DataFrame, target: str) -> DataFrame:
    """Writes a new folder of Parquet, and gives what is then in it."""
    frame.write.mode("errorifexists").parquet(_address(target))
    return frame.sparkSession.read.schema(frame.schema).parquet(_literal(_address(target)))


def column(name: str) -> Any:
    """A dot in its name is only a dot."""
    return functions.col("`" + name.replace("`", "``") + "`")


def by_file(batch: Any) -> Iterator[tuple[str | None, Any]]:
    """The runs of an Arrow batch that come from one file, with its path. A DataFrame of the user's own names none."""
    if FILE not in batch.schema.names:
        yield None, batch
        return
    runs, start = compute.run_end_encode(batch[FILE]), 0
    for file, end in zip(runs.values.to_pylist(), runs.run_ends.to_pylist(), strict=True):
        yield re.sub("^file:/+", "/", unquote(file)), batch.slice(start, end - start)
        start = end


def _size_tasks(session: Any) -> None:
    """Spark's defaults suit work that is light for each byte. The user's own settings stand."""
    given = session.sparkContext.getConf()
    for key, value in {
        "spark.sql.files.maxPartitionBytes": _TASK_BYTES,
        # Spark cuts no piece smaller than this. Its own 4 MB would leave 10,000 policies to one core.
        "spark.sql.files.openCostInBytes": _LEAST_TASK_BYTES,
        # Once fixed, it also cuts a file at the same places in every pass, whichever executors come and go.
        "spark.sql.files.minPartitionNum": _TASKS_PER_CORE * session.sparkContext.defaultParallelism,
        "spark.sql.execution.arrow.maxRecordsPerBatch": _ROWS_AT_ONCE,
        "spark.sql.execution.arrow.maxBytesPerBatch": _TASK_BYTES,
    }.items():
        session.conf.set(key, given.get(key, str(value)))


def _reader(session: Any, argument: str, files: list[str]) -> Any:
    """Spark takes columns from folders named `key=value`, but then passes over any file outside them."""
    folders = [_below(_address(argument), file).split("/")[1:-1] for file in files]
    has_keys = any("=" in name for names in folders for name in names)
    if has_keys and not all(names and all("=" in name for name in names) for names in folders):
        hint = "keep either all the files in folders named key=value, or none"
        raise _refusal(argument, "Spark would leave out the files that are not in folders named key=value", hint)
    return session.read.option("recursiveFileLookup", not has_keys).option("mergeSchema", True)


def _is_parquet(argument: str, files: list[str]) -> bool:
    kinds = "executors read .parquet, .jsonl and .ndjson files, the last two also as .gz"
    if not files:
        raise _refusal(argument, "there is nothing in it to read", kinds)
    for file in files:
        if not is_crawl(file) and not re.fullmatch(_WRITTEN_BY_SPARK, file):
            name = quote(unquote(file.rpartition("/")[2]))
            raise _refusal(argument, f"{name} is neither Parquet nor JSON Lines", kinds)
    parquet = [file for file in files if file.lower().endswith(".parquet")]
    if parquet and parquet != files:
        raise _refusal(argument, "it holds both Parquet and JSON Lines", "keep each kind in a folder of its own")
    return bool(parquet)


def _numbered_lines(text: DataFrame) -> DataFrame:
    """A task may start in the middle of a file, so a first pass counts the lines in each piece."""
    place = {FILE: _metadata("file_path"), "_start": _metadata("file_block_start")}
    lines = text.withColumns({**place, ROW: functions.monotonically_increasing_id()})
    pieces = lines.groupBy(*place).agg(functions.min(ROW).alias("_first"), functions.count(ROW).alias("_count"))
    before = functions.sum("_count").over(Window.partitionBy(FILE).orderBy("_start")) - functions.col("_count")
    shifts = pieces.select(*place, (before + 1 - functions.col("_first")).alias("_shift"))
    numbered = lines.join(functions.broadcast(shifts), list(place), "left").withColumns(
        {ROW: functions.col(ROW) + functions.col("_shift"), LINE: functions.col("value").cast(types.BinaryType())}
    )
    return numbered.drop("value", "_start", "_shift")


def _metadata(field: str) -> Any:
    return functions.col(f"_metadata.{field}")


def _address(argument: str) -> str:
    """A plain path is of this machine, whatever Spark's default file system is."""
    return argument if "://" in argument else f"file://{Path(argument).resolve()}"


def _literal(path: str) -> str:
    return re.sub(r"[][{}*?\\]", r"\\\g<0>", path)


def _root(path: str) -> str:
    return "/" + path.partition("://")[2].partition("/")[2].strip("/")


def _below(path: str, file: str) -> str:
    return unquote(urlsplit(file).path).removeprefix(_root(path))


def _refusal(argument: str, message: str, hint: str) -> InputError:
    return InputError(error("not-partitioned", message, hint).at(argument))

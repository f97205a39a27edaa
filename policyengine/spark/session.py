"""A Spark session for one command, and its failures in our own words."""

import json
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from policyengine.extras import needs_extra
from policyengine.model.diagnostics import Diagnostic, InputError, error, quote

_LOOPBACK = "127.0.0.1"
_ON_THIS_MACHINE = r"local(-cluster)?(\[.*)?|spark://(127\.0\.0\.1|localhost):\d+"
_MASTERS = "give a master such as local[2] or spark://HOST:7077"
_QUICK_COMPILER_ONLY = "-XX:TieredStopAtLevel=1"
_FAULTS = "policyengine faults: "


@contextmanager
def session_on(master: str) -> Iterator[Any]:
    """A job that fails within the block raises `InputError`."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pyspark")  # about versions of pandas, which holds none of our data
        warnings.filterwarnings("ignore", message=".*pandas")
        session = _started(master)
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException

        try:
            session.sparkContext.setLogLevel("OFF")  # A bad cell would print a Java stack trace for each attempt.
            yield session
        except (Py4JError, PySparkException) as failure:
            raise _explained(failure) from None
        finally:
            session.stop()


@contextmanager
def faults_sent_to_driver() -> Iterator[None]:
    """For an executor. Spark passes on only the text of an exception, so the diagnostics go into that."""
    try:
        yield
    except InputError as failure:
        failure.add_note(_FAULTS + json.dumps(failure.diagnostics))
        raise


def _started(master: str) -> Any:
    if not master.startswith(("local", "spark://", "k8s://", "yarn")):
        raise InputError(error("no-spark", f"{quote(master)} is not a Spark master", _MASTERS))
    with needs_extra("spark", "running on Spark"):
        from pyspark.sql import SparkSession
    builder = SparkSession.builder.master(master).appName("policyengine")
    builder.config("spark.ui.showConsoleProgress", "false").config("spark.log.level", "ERROR")
    if re.fullmatch(_ON_THIS_MACHINE, master):
        os.environ["SPARK_LOCAL_IP"] = _LOOPBACK
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        builder.config("spark.driver.bindAddress", _LOOPBACK).config("spark.driver.host", _LOOPBACK)
        builder.config("spark.ui.enabled", "false")
    if not re.fullmatch(r"local(\[.*)?", master):
        # This driver only plans and waits, and Java would spend a third of its time on optimising that.
        os.environ["SPARK_SUBMIT_OPTS"] = f"{_QUICK_COMPILER_ONLY} {os.environ.get('SPARK_SUBMIT_OPTS', '')}"
    try:
        return builder.getOrCreate()
    except Exception as failure:  # py4j's, pyspark's and the launcher's errors share no other type
        hint = f"install Java 17 or later, and {_MASTERS}"
        message = f"Spark did not start on {quote(master)}: {_gist(failure)}"
        raise InputError(error("no-spark", message, hint)) from None


def _explained(failure: Exception) -> InputError:
    if sent := re.search(rf"^\s*{_FAULTS}(.*)", str(failure), re.MULTILINE):
        return InputError(*(Diagnostic(*fields) for fields in json.loads(sent[1])))
    hint = "every executor needs the same versions of Python and privacy-policyengine, and must reach what it reads"
    return InputError(error("spark-failed", f"the Spark job failed: {_gist(failure)}", hint))


def _gist(failure: Exception) -> str:
    """The line that names the cause, out of a Java stack trace."""
    lines = [line.strip(" :") for line in str(failure).splitlines() if line and not line[0].isspace()]
    causes = [line for line in lines if "Error:" in line or "Exception:" in line]
    return (causes or lines or [type(failure).__name__])[-1][:300]

"""Score a folder of JSONL on Apache Spark, with `bounce` as the filter.

Rows go from the JVM to `bounce` and back, and never pass through Python. Every record needs an id,
because record numbers would restart in each partition. A bad record fails the job.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

# Spark searches PATH before the files that it ships, so the copy needs a name of its own.
SHIPPED = "bounce-shipped"

# Valid JSON never holds a raw control character, so each result stays in one field.
QUERY = f"""
    SELECT TRANSFORM (value)
    USING '{SHIPPED} score --from jsonl --to jsonl --require-ids --threads 1 --quiet'
    AS (result STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\u0001'
    FROM sets
"""

# Spark may notice that the filter has stopped reading before it reads the filter's message.
WHERE_TO_LOOK = (
    "The job failed. If a record was bad, the message from bounce starts with 'error: <stdin>'. "
    "If Spark reports only 'Broken pipe', look for that message in the executor's stderr log, "
    "or run 'bounce score --require-ids' on the same folder to get the file and the line."
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", help="a folder of JSONL files")
    parser.add_argument("results", help="a folder to create, for JSONL results")
    parser.add_argument(
        "--bounce",
        default=shutil.which("bounce"),
        help="a binary that runs on the executors (default: the one on PATH)",
    )
    args = parser.parse_args()
    if args.bounce is None or not Path(args.bounce).is_file():
        parser.error("cannot find the bounce binary; name it with --bounce")

    with (
        tempfile.TemporaryDirectory() as folder,
        SparkSession.builder.appName("bounce score").getOrCreate() as spark,
    ):
        spark.sparkContext.addFile(str(shutil.copy(args.bounce, Path(folder, SHIPPED))))
        spark.read.text(args.sets).createTempView("sets")
        try:
            spark.sql(QUERY).write.text(args.results)
        except Exception:
            print(WHERE_TO_LOOK, file=sys.stderr)
            raise


if __name__ == "__main__":
    main()

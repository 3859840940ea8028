"""Have Spark write a file with times, score it with --keep-all, and have Spark read the result."""

import subprocess
import sys

from pyspark.sql import SparkSession

ROWS = """
    VALUES
        ('a', array(42, 13, 17, 17), timestamp'2024-01-02 03:04:05.678901'),
        ('b', array(1337), timestamp'9999-12-31 23:59:59'),
        ('c', array(2, 4), NULL)
    AS sets(id, tiles, seen)
"""


def main() -> None:
    spark = SparkSession.builder.getOrCreate()
    sets = spark.sql(ROWS)
    sets.write.parquet("timed")
    score = [sys.argv[1], "score", "-q", "timed", "--keep-all", "-o", "timed.parquet"]
    subprocess.run(score, check=True)
    scored = spark.read.parquet("timed.parquet")
    kept = scored.select(*sets.columns)
    if kept.dtypes != sets.dtypes or kept.exceptAll(sets).count() > 0:
        sys.exit("the kept columns have changed")
    if [row["score"] for row in scored.orderBy("id").select("score").collect()] != [139, 1337, 6]:
        sys.exit("the scores are wrong")


if __name__ == "__main__":
    main()

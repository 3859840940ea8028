//! Parquet on the command line. We made the files in `tests/parquet` with the tools that they are
//! named after, or else with pyarrow.

use crate::support::{Folder, repository};

pub fn with_files() -> Folder {
    let folder = Folder::new();
    std::os::unix::fs::symlink(repository().join("tests/parquet"), folder.path("p")).unwrap();
    folder
}

#[cfg(not(feature = "parquet"))]
#[test]
fn a_build_without_the_feature_says_how_to_get_it() {
    let folder = with_files();
    let install = "--features parquet";
    for command in
        ["bounce score p/polars.parquet", "bounce score p/", "cat p/polars.parquet | bounce score"]
    {
        folder.run(command).fails(3, install);
    }
    for command in ["bounce score data/examples.csv -o x.parquet", "bounce generate --to parquet"] {
        folder.run(command).fails(2, install);
    }
    assert!(!folder.run("bounce --version").out.contains("parquet"));
}

#[cfg(feature = "parquet")]
mod with_the_feature {
    use arrow_schema::DataType;
    use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

    use super::*;

    fn types(folder: &Folder, name: &str) -> Vec<DataType> {
        let reader = ParquetRecordBatchReaderBuilder::try_new(
            std::fs::File::open(folder.path(name)).unwrap(),
        );
        reader.unwrap().schema().fields().iter().map(|field| field.data_type().clone()).collect()
    }

    #[test]
    fn the_usual_tools_are_read_with_no_flags() {
        for tool in ["pyarrow", "pandas", "pandas-wide", "polars", "duckdb"] {
            with_files()
                .run(&format!("bounce score < p/{tool}.parquet"))
                .scores("a=139 b=1337 c=14")
                .says_no("warning");
        }
        let bench = with_files().run("bounce bench p/polars.parquet --runs 1");
        assert!(bench.exits(0).out.contains("3 sets"));
        assert!(with_files().run("bounce --version").out.contains("parquet"));
    }

    #[test]
    fn tiles_may_have_many_types() {
        let folder = with_files();
        for column in [
            "u64",
            "floats",
            "decimals",
            "strings",
            "text",
            "bytes",
            "fixed --pad 0",
            "board.tiles",
        ] {
            let run = folder
                .run(&format!("bounce score p/types.parquet --check=some --id n --tiles {column}"));
            run.scores("7=139 2=1337 9=14").says_no("warning");
        }
        folder.run("bounce score p/types.parquet").fails(3, "--tiles board.tiles");
        folder
            .run("bounce score p/types.parquet --tiles fixed")
            .fails(3, "types.parquet:2:")
            .says("--pad 0");
    }

    #[test]
    fn bad_rows_are_rejected_by_their_number() {
        let folder = with_files();
        let run = folder.run("bounce score p/bad-rows.parquet --source --rejects bad --summary s");
        assert_eq!(run.scores("1=6 6=8").column("line"), ["1", "6"]);
        assert_eq!(
            folder.json("s")["reasons"],
            serde_json::json!({"no_tiles": 2, "gap": 1, "out_of_range": 1})
        );
        assert!(folder.read("bad").contains(r#""text":"{\"id\":4,\"tiles\":[2,null,4]}""#));
        folder.run("bounce score p/bad-rows.parquet --skip-lines 5").scores("6=8");
    }

    #[test]
    fn a_pipe_or_half_a_file_is_refused() {
        with_files()
            .run("cat p/polars.parquet | bounce score")
            .fails(3, "cannot be read from a pipe");
        with_files()
            .run("head -c 300 p/polars.parquet > in; bounce score in")
            .fails(3, "truncated");
    }

    #[test]
    fn kept_values_are_formatted_or_keep_their_types() {
        let folder = with_files();
        let score = "bounce score p/types.parquet --tiles u64 --id n --keep when,board";
        assert_eq!(folder.run(score).column("when")[0], "2024-01-02T03:04:05Z");
        assert!(
            folder
                .run(&format!("{score} --to jsonl"))
                .out
                .contains(r#""board":{"tiles":[1337],"name":"b"}"#)
        );
        folder.run(&format!("{score} --check=some -o out.parquet")).exits(0);
        let input = types(&folder, "p/types.parquet");
        let output = types(&folder, "out.parquet");
        use DataType::{Boolean, Int16, Int64, Utf8};
        assert_eq!(
            output,
            [Int16, Int64, Int64, Utf8, Int64, Boolean, input[9].clone(), input[8].clone()]
        );
        folder.run("bounce score out.parquet --tiles board.tiles").scores("7=139 2=1337 9=14");
    }

    #[test]
    fn ids_of_several_types_become_strings_in_any_order() {
        let folder = with_files();
        for inputs in [
            "data/examples.csv p/bad-rows.parquet",
            "p/bad-rows.parquet p/polars.parquet",
            "p/polars.parquet p/bad-rows.parquet",
        ] {
            let score = format!("bounce score {inputs} --skip-bad -o x.parquet");
            folder.run(&score).exits(0).says("`id`");
            assert_eq!(types(&folder, "x.parquet")[0], DataType::Utf8);
        }
    }

    #[test]
    fn a_score_beyond_64_bits_needs_decimals() {
        let folder = with_files();
        let generate =
            "bounce generate -q -n 1 --length 200k --pattern worst | bounce score -o out.parquet";
        folder.run(generate).fails(3, "--decimal-scores");
        folder.run(&format!("{generate} --decimal-scores")).exits(0);
        assert_eq!(types(&folder, "out.parquet")[1], DataType::Decimal128(38, 0));
    }

    #[test]
    fn the_bytes_do_not_depend_on_threads_or_pipes() {
        let script = "set -e; g='bounce generate -q -n 60k --length 1..9 --with-expected'
            $g -j 1 -o 1.parquet; $g -j 5 -o 5.parquet; cmp 1.parquet 5.parquet
            $g --wide -o wide.parquet; $g -o in.csv
            cmp <(bounce score -q --check 1.parquet) <(bounce score -q --check in.csv)
            cmp <(bounce score -q --check wide.parquet) <(bounce score -q --check in.csv)
            (head -c 99999 in.csv; sleep 0.2; tail -c +100000 in.csv) | bounce score -q -j 1 -o a.parquet
            bounce score -q -j 5 in.csv -o b.parquet; cmp a.parquet b.parquet";
        Folder::new().run(script).exits(0).says_no("error");
    }
}

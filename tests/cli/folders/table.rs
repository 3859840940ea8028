//! Other programs read the folder as one table.

use super::update::NIGHTLY;
use crate::support::Folder;

#[test]
fn only_results_have_bytes_in_them() {
    let folder = Folder::with("lake/a.csv", "2,4\n");
    folder.run(&format!("{NIGHTLY} && find scored -type f -size +0")).prints("scored/a.csv\n");
}

#[test]
fn all_parts_have_the_same_columns_on_every_night() {
    let folder = Folder::with_files(&[("lake/a.csv", "tiles,x\n2 4,1\n"), ("lake/e.csv", "")]);
    let night = format!("{NIGHTLY} --to csv && head -qn1 scored/*.csv | uniq");
    folder.run(&night).prints("id,score,start,direction,tiles,x\n");
    for (file, up_to_date) in [("b", 0), ("c", 3)] {
        folder.write(&format!("lake/{file}.jsonl"), r#"{"tiles":[2],"y":1}"#);
        folder.run(&night).prints("id,score,start,direction,tiles,x,y\n");
        assert_eq!(folder.json("s")["up_to_date"], up_to_date);
    }
}

#[test]
#[cfg(feature = "parquet")]
fn a_new_part_widens_the_types_of_the_others() {
    let folder = Folder::with("lake/a.jsonl", r#"{"tiles":[2],"w":1}"#);
    let night = format!("{NIGHTLY} --to parquet && bounce score -q scored/a.parquet --keep w");
    assert_eq!(folder.run(&night).column("w"), ["1"]);
    folder.write("lake/b.jsonl", r#"{"tiles":[2],"w":2.25}"#);
    assert_eq!(folder.run(&night).column("w"), ["1.0"]);
}

#[test]
fn a_partition_does_not_hide_a_column_of_ours() {
    let folder =
        Folder::with_files(&[("lake/score=4/id=7/a.csv", "2,4\n"), ("lake/day=1_$folder$", "")]);
    folder
        .run(&format!("{NIGHTLY} && find scored -name '[a-z]*' -path '*=*' -type f"))
        .prints("scored/input_score=4/id=7/a.csv\n");
}

#[test]
fn a_field_stays_if_the_outputs_path_has_another_value_for_it() {
    let folder = Folder::with("lake/day=1/a.csv", "2,4\n");
    for (output, has_day) in [("same/day=1/", false), ("other/day=2/", true)] {
        let run = folder
            .run(&format!("bounce score lake/day=1 --keep-all -o {output}; cat {output}a.csv"));
        assert_eq!(run.out.contains("day"), has_day, "{output}");
    }
}

#[test]
fn only_text_that_could_call_something_is_guarded() {
    let folder = Folder::with("lake/a.csv", "id,tiles\n-Xk3,2 4\n-f(1),2 4\n=A1,2 4\n");
    assert_eq!(
        folder.run(&format!("{NIGHTLY}; cat scored/a.csv")).column("id"),
        ["-Xk3", "'-f(1)", "'=A1"]
    );
    assert_eq!(folder.run("bounce score lake").column("id")[0], "'-Xk3");
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_text_do_not_collide() {
    let folder = Folder::new();
    let files = r"mkdir lake; echo 2,4 > lake/$'\xfe'.csv; echo 2,8 > lake/$'\xff'.csv";
    folder.run(&format!("{files}; {NIGHTLY} && {NIGHTLY}")).exits(0);
    assert_eq!(folder.json("s")["up_to_date"], 2);
}

#[cfg(feature = "parquet")]
#[test]
fn one_warning_tells_of_a_type_that_changes_overnight() {
    let folder = Folder::with("lake/a.jsonl", r#"{"tiles":[2],"weight":9}"#);
    let night = "bounce score -q lake --keep-all --to parquet -o scored/ --update --stale delete";
    folder.run(night).exits(0);
    folder.write("lake/b.csv", "tiles,weight\n2 4,7\n");
    folder.write("lake/c.csv", "tiles,weight\n2 4,n/a\n");
    let run = folder.run(night);
    run.exits(0).says("`weight` changes from Int64 to text").says("because of lake/c.csv");
    assert_eq!(run.err.matches("warning").count(), 1, "{}", run.err);
    folder.run(&format!("rm lake/c.csv; {night}")).says("text to Int64").says("scored/c.parquet");
    folder.run(night).exits(0).says_no("warning");

    folder.write("lake/b.csv", "tiles,weight\n2 4,n/a\n");
    folder.run(night).exits(0).says("Int64 to text").says("because of lake/b.csv");
    folder.write("lake/b.csv", "tiles,weight\n2 4,7\n");
    folder.run(night).exits(0).says_no("warning");
}

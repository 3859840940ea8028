//! A folder as the output, `--update` and `--max-bad`.

use std::process::Command;

use serde_json::json;

use crate::support::{BOUNCE, Folder};

pub const NIGHTLY: &str = "bounce score lake --keep-all -o scored/ --update --summary s";
pub const SAME_AS_FRESH: &str =
    "bounce score -q lake --keep-all -o fresh/ && diff -r -x .bounce scored fresh";

fn counts<const N: usize>(folder: &Folder, keys: [&str; N]) -> serde_json::Value {
    keys.iter().map(|&key| folder.json("s")[key].clone()).collect()
}

#[test]
fn each_input_gets_an_output_of_its_own_name_and_format() {
    let folder = Folder::with_files(&[
        ("lake/day=1/a.txt", "tiles\tn\n2 4\tx\n"),
        ("lake/b.csv", "2;4\n8;8\n"),
        ("lake/e.jsonl", ""),
    ]);
    folder.run("echo '[[42,13]]' | gzip > c.json.gz; bounce score lake c.json.gz --as-is --keep-all -o scored/").exits(0);
    assert_eq!(
        folder.read("scored/day=1/a.txt"),
        "id\tscore\tstart\tdirection\ttiles\tn\n1\t6\t0\tright\t2 4\tx\n"
    );
    folder.run("cut -d, -f1,2 scored/b.csv").prints("id,score\n1,6\n2,16\n");
    folder.run("gzip -dc scored/c.json.gz | cut -d, -f1,2").prints("{\"id\":1,\"score\":97\n");
    assert_eq!(folder.read("scored/e.jsonl") + &folder.read("scored/_SUCCESS"), "");
    folder
        .run("mkdir t; bounce score lake/b.csv c.json.gz --to tsv -o t; ls t/*.ts*")
        .prints("t/b.tsv\nt/c.tsv.gz\n");
    folder
        .run("bounce score lake/day=1 --keep-all -o flat/; cut -f7 flat/a.txt")
        .prints("day\n1\n");
}

#[test]
fn unsafe_places_are_refused_before_any_work() {
    let folder = Folder::with_files(&[
        ("lake/a.csv", "2,4\n"),
        ("lake/a.jsonl", "[2]\n"),
        ("lake/d/b.csv", "2,2\n"),
    ]);
    folder.run("ln -s lake link; mkdir out1 out2; ln -s ../lake/d out1/d; ln -s ../lake/a.csv out2/a.csv").exits(0);
    for (arguments, why) in [
        ("lake -o out/ --to csv", "lake/a.csv and the results of lake/a.jsonl"),
        ("lake -o link/new/", "inside the input folder"),
        ("lake -o absent/../lake/", "inside the input folder"),
        ("lake -o out1", "inside the input folder"),
        ("lake -o out/ --rejects lake/bad", "inside the input folder"),
        ("lake/a.csv -o lake", "same file"),
        ("lake/a.csv -o out2", "same file"),
        ("lake -o out/ --summary out/a.csv", "inside the output folder"),
        ("lake -o out/ --rejects out/bad/", "inside the output folder"),
        ("- -o out/ < lake/a.csv", "standard input"),
        ("<(echo 2) -o out/", "a file with a name"),
        ("lake --update", "--update needs a folder"),
    ] {
        folder.run(&format!("bounce score {arguments}")).fails(2, why);
    }
    assert_eq!(folder.names(), ["lake", "link", "out1", "out2"]);
    assert_eq!(folder.read("lake/a.csv"), "2,4\n");
}

#[test]
fn only_what_needs_it_is_scored_again() {
    let folder = Folder::with_files(&[
        ("lake/1.csv", "2,4,7"),
        ("lake/2.csv", "2,4"),
        ("lake/3.csv", "2,4"),
    ]);
    for (change, flags, up_to_date) in [
        ("true", "", 0),
        ("true", "-j 1 -q", 3),
        ("echo -n 2,6 > lake/2.csv; touch -t 200101010000 lake/2.csv", "", 2),
        ("rm scored/3.csv; echo 8 > lake/4.csv", "", 2),
        ("echo spoilt >> scored/1.csv", "", 3),
        ("true", "--pad 7", 0),
        ("true", "", 0),
        ("rm scored/.bounce/3-*", "", 0),
        ("echo -n 2,8 > new; touch -r lake/2.csv new; mv new lake/2.csv", "", 3),
        ("rm -r scored/.bounce", "", 0),
        ("true", "", 4),
    ] {
        folder.run(&format!("{change}; {NIGHTLY} {flags}")).exits(0).says_no("warning");
        assert_eq!(folder.json("s")["up_to_date"], up_to_date, "{change} {flags}");
    }
    folder.run(SAME_AS_FRESH).exits(0);
    assert_eq!(folder.json("s")["total"]["scored"], 4);
}

#[test]
fn a_bad_file_spoils_only_itself_and_its_rejects_go_once_it_is_mended() {
    let folder = Folder::with_files(&[("lake/d/1.csv", "2,4\n2,x\n"), ("lake/2.csv", "2,4\n")]);
    folder
        .run(&format!("{NIGHTLY} --rejects bad/ --max-bad 10%"))
        .fails(3, "lake/d/1.csv: 1 bad record among 2");
    assert_eq!(
        (folder.json("s")["exit_code"].clone(), folder.json("bad/d/1.csv.jsonl")["line"].clone()),
        (json!(3), json!(2))
    );
    folder
        .run("ls scored/*.csv scored/d scored/_S* 2> /dev/null")
        .prints("scored/2.csv\n\nscored/d:\n");
    for (limit, code) in [("50%", 0), ("1", 0), ("0", 3)] {
        folder.run(&format!("{NIGHTLY} --rejects bad/ --max-bad {limit}")).exits(code);
        assert_eq!(folder.path("scored/_SUCCESS").exists(), code == 0);
    }
    folder
        .run(&format!("echo 2,8 > lake/d/1.csv; {NIGHTLY} --rejects bad/ --max-bad 0 && ls bad/d"))
        .exits(0)
        .prints("");
    assert_eq!(
        counts(&folder, ["scored", "up_to_date", "exit_code", "error"]),
        json!([1, 1, 0, null])
    );
}

#[test]
fn a_mismatch_is_remembered_and_a_part_need_not_have_anything_to_check() {
    let folder =
        Folder::with_files(&[("lake/0.csv", "tiles,expected\n2 4,7\n"), ("lake/1.csv", "")]);
    for up_to_date in [0, 2] {
        folder.run(&format!("{NIGHTLY} --check")).fails(1, "scored/0.csv");
        assert_eq!(counts(&folder, ["up_to_date", "exit_code"]), json!([up_to_date, 1]));
    }
    folder
        .run(&format!("rm lake/0.csv; {NIGHTLY} --check --stale delete"))
        .fails(3, "nothing to check");
}

#[test]
fn a_second_run_on_one_folder_is_refused() {
    let folder = Folder::with("lake/0.csv", "2,4");
    folder.run(NIGHTLY).exits(0);
    let record = std::fs::File::open(folder.path("scored/.bounce/lock")).unwrap();
    record.lock().unwrap();
    folder.run(NIGHTLY).fails(2, "another run");
    assert!(folder.path("scored/_SUCCESS").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn after_kills_and_a_full_disk_an_update_gives_the_bytes_of_a_clean_run() {
    let folder = Folder::new();
    let generate = "bounce generate -q -n 200k --length 1..9 --parts 40 -o 'lake/{}.jsonl'";
    folder.run(&format!("{generate}; cat lake/0000* > lake/00030b.jsonl")).exits(0);
    for files in [1, 5, 12, 25] {
        let mut child = Command::new(BOUNCE)
            .args(NIGHTLY.split(' ').skip(1))
            .arg("-q")
            .current_dir(folder.path(""))
            .spawn()
            .unwrap();
        let written = || std::fs::read_dir(folder.path("scored")).map_or(0, Iterator::count);
        while written() < files && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    // A limit on the size of a file fails a write half-way, as a full disk does.
    folder
        .run(&format!("touch lake/00030b.jsonl; trap '' XFSZ; ulimit -f 2000; {NIGHTLY}"))
        .fails(4, "scored/00030b.jsonl");
    assert_eq!(folder.json("s")["exit_code"], 4);
    assert!(!folder.path("scored/_SUCCESS").exists());
    folder.run(&format!("{NIGHTLY} && {SAME_AS_FRESH}")).exits(0);
    assert!(folder.json("s")["up_to_date"].as_u64() >= Some(30));
}

#[test]
fn max_bad_and_the_summary_serve_one_output_file_too() {
    let folder = Folder::with("in", "[2]\n".repeat(993) + &"[0]\n".repeat(7));
    for (limit, code) in [("7", 0), ("0.7%", 0), ("6", 3), ("0.69%", 3), ("101%", 2)] {
        folder.run(&format!("rm -f out; bounce score in --max-bad {limit} -o out")).exits(code);
        assert_eq!(folder.path("out").exists(), code == 0);
    }
    for (input, code) in [("empty", 3), ("absent", 4)] {
        folder.run(&format!("mkdir -p empty; bounce score {input} --summary s")).exits(code);
        assert_eq!(counts(&folder, ["exit_code", "read"]), json!([code, 0]));
        assert!(folder.json("s")["error"].as_str().unwrap().contains(input));
    }
}

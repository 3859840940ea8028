//! Files are safe: whole or not at all, and never an input.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::{BOUNCE, Folder, run};

const RESULT: &str = "id,score,start,direction\n1,97,0,right\n";

fn with_earlier_output() -> Folder {
    let folder = Folder::with("out.csv", "earlier");
    folder.write("in", "42,13\n");
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder) {
    assert_eq!(folder.read("out.csv"), "earlier");
    if cfg!(target_os = "linux") {
        assert_eq!(folder.names(), ["in", "out.csv"]);
    }
}

#[test]
fn an_earlier_output_survives_a_bad_record() {
    let folder = with_earlier_output();
    folder
        .run("(yes 42,13 | head -n 400000; echo 0) | bounce score -o out.csv")
        .fails(3, "<stdin>:400001");
    assert_untouched(&folder);
}

#[test]
fn an_earlier_output_survives_a_failed_write() {
    let folder = with_earlier_output();
    for command in ["bounce score <(yes 42,13 | head -n 99999)", "bounce generate"] {
        folder.run(&format!("trap '' XFSZ; ulimit -f 8; {command} -o out.csv")).fails(4, "out.csv");
        assert_untouched(&folder);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_earlier_output_survives_a_signal() {
    for signal in ["-INT", "-TERM", "-KILL"] {
        let folder = with_earlier_output();
        // A test run as a background job would pass on an ignored SIGINT.
        let mut command = Command::new("env");
        command.args(["--default-signal=INT", BOUNCE]);
        command.args([
            "score",
            "-q",
            "-o",
            "out.csv",
            "--rejects",
            "bad.jsonl",
            "--summary",
            "summary.json",
        ]);
        let mut child = command.current_dir(folder.path("")).stdin(Stdio::piped()).spawn().unwrap();
        // This is more than the pipeline can hold, so results have been written when it returns.
        let mut input = child.stdin.take().unwrap();
        input.write_all("42,13\n".repeat(2_000_000).as_bytes()).unwrap();
        folder.run(&format!("kill {signal} {}", child.id())).exits(0);
        assert_eq!(child.wait().unwrap().code(), None);
        assert_untouched(&folder);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_exits_4() {
    let folder = with_earlier_output();
    for flags in [
        "> /dev/full",
        "-o /dev/full",
        "-o out.csv --summary /dev/full",
        "<(echo [0]) -o out.csv --rejects /dev/full",
    ] {
        folder.run(&format!("bounce score in {flags}")).fails(4, "No space left");
        assert_untouched(&folder);
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let quiet = |script: &str, code| assert_eq!(run(script).exits(code).err, "", "{script}");
    quiet("bounce score <(yes 42,13) | head -1", 0);
    run("bounce score --check <(yes '{\"tiles\":[2,2],\"expected\":5}') | head -1")
        .exits(1)
        .says_no("error");
    quiet("bounce generate --size 1TB | head -1", 0);
    quiet("bounce explain $(yes 1 | head -n 2000) --turns | head -1", 0);
    quiet("bounce completions bash | true", 0);
}

#[test]
fn every_input_is_checked_before_any_work() {
    let folder = with_earlier_output();
    folder.run("bounce score in absent").fails(4, "absent").prints("");
    folder.run("bounce score in data/absent/").fails(4, "data").prints("");
    for output in ["out.csv/absent/below", "out.csv/below"] {
        folder.run(&format!("bounce score in -o {output}")).fails(4, "out.csv/");
    }
    assert_untouched(&folder);
}

#[test]
fn an_output_that_is_an_input_or_another_output_is_refused() {
    let folder = with_earlier_output();
    folder.run("ln -s ../in data/soft && ln in data/hard && ln -s ../new data/dangling").exits(0);
    let clashes = [
        "score in -o in",
        "score in -o data/../in",
        "score in --rejects data/soft",
        "score data/hard --summary in",
        "score -o in < in",
        "score in >> in",
        "score in -o new --rejects ./new",
        "score in -o new --summary data/dangling",
        "score in --summary out.csv >> out.csv",
        "score in --summary -",
        "bench in --json in",
        "bench --baseline in --json in",
        "explain --file in --record 1 --svg data/soft",
    ];
    for clash in clashes {
        folder.run(&format!("bounce {clash}")).fails(2, "");
        assert_eq!(folder.read("in"), "42,13\n");
        assert_untouched(&folder);
    }
    folder.run("bounce score in -o /dev/null --rejects /dev/null").exits(0);
}

#[test]
fn links_are_followed_and_pipes_are_written_in_place() {
    let folder = with_earlier_output();
    folder.run("ln -s out.csv link && chmod 600 out.csv && bounce score in -o link && test -L link && ls -l out.csv | cut -c1-10").prints("-rw-------\n");
    assert_eq!(folder.read("out.csv"), RESULT);
    folder.run("ln -s new dangling && bounce score in -o dangling && cat new").prints(RESULT);
    folder
        .run("mkfifo pipe; cat pipe & bounce score in -o pipe; wait; test -p pipe")
        .exits(0)
        .prints(RESULT);
    folder
        .run("echo kept > log; bounce score in -o /dev/stdout >> log; cat log")
        .prints(&format!("kept\n{RESULT}"));
}

//! A pipe that pauses. Each test waits for an answer before it sends more, so none is timed.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::support::{BOUNCE, score};

struct Live {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Live {
    /// Messages are mixed with the results. A run that hangs is ended, which fails the test.
    fn start(flags: &str) -> Self {
        let script = format!("exec timeout 60 {BOUNCE:?} score {flags} 2>&1");
        let mut child = Command::new("bash")
            .args(["-c", &script])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn send(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn next_line(&mut self) -> String {
        self.lines.next().unwrap().unwrap()
    }

    fn close(mut self) -> Vec<String> {
        self.child.stdin.take();
        let rest = self.lines.map(Result::unwrap).collect();
        assert!(self.child.wait().unwrap().success());
        rest
    }
}

#[test]
fn each_line_of_jsonl_is_answered_and_an_error_ends_a_stalled_run() {
    let mut live = Live::start("-q --source");
    live.send("[2,4]\n[8");
    assert_eq!([live.next_line(), live.next_line()][1], "1,6,0,right,<stdin>,1");
    live.send("]\n\n");
    assert_eq!(live.next_line(), "2,8,0,right,<stdin>,2");
    live.send("[oops]\n");
    assert!(live.next_line().starts_with("error: <stdin>:4:"));
    let _still_open = live.child.stdin.take();
    assert_eq!(live.child.wait().unwrap().code(), Some(3));
}

#[test]
fn csv_is_answered_once_its_first_rows_have_come() {
    let mut live = Live::start("--to jsonl");
    live.send("id,tiles\na,2,4\n");
    assert!(live.next_line().starts_with("note: <stdin>: waiting for the first 100 rows"));
    live.send(&"b,8,8\n".repeat(99));
    assert!(live.next_line().starts_with(r#"{"id":"a","score":6"#));
    assert_eq!(live.close().iter().filter(|line| line.contains(r#""score":16"#)).count(), 99);
}

#[test]
fn lines_that_were_answered_early_change_no_later_result() {
    let first = "[2,4]\n{\"tiles\":\n";
    let rest = "[8]\n}\n[6]\n";
    let mut live = Live::start("-q --to jsonl");
    live.send(first);
    let mut lines = vec![live.next_line()];
    live.send(rest);
    lines.extend(live.close());
    score(first.to_owned() + rest, "--to jsonl").prints(&(lines.join("\n") + "\n"));
}

#[test]
fn a_file_that_changes_while_it_is_read_exits_4() {
    // The first byte of the results shows that the run has started, and it cannot end until the
    // rest are read.
    let script = "yes '[42,13]' | head -n 2000000 > in
        bounce score in -j 2 | { head -c 1; echo '[7]' >> in; cat; } > /dev/null";
    crate::support::run(script).fails(4, "in: the file changed while it was read");
}

#[test]
fn a_standard_output_that_does_not_block_is_waited_for() {
    use std::io::Read;
    let (ours, theirs) = std::os::unix::net::UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    // With its buffer full from the start, the first write is sure to be refused.
    let filler = std::iter::from_fn(|| (&theirs).write(&[b'x'; 4096]).ok()).count();
    let mut command = Command::new(BOUNCE);
    let mut child = command
        .args(["generate", "-q", "-n", "300"])
        .stdout(std::os::fd::OwnedFd::from(theirs))
        .spawn()
        .unwrap();
    drop(command);
    let lines = BufReader::new(ours).bytes().filter(|byte| matches!(byte, Ok(b'\n'))).count();
    assert!(filler > 0 && child.wait().unwrap().success());
    assert_eq!(lines, 301);
}

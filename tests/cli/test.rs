//! `bounce test`, and the files that a judge needs.

use crate::support::{Folder, Run, run, score};

/// A solver that knows the count `$n`, the `$tiles` and the right score `$s`, and then runs `end`.
fn solver(end: &str) -> Folder {
    let start = "read n; read tiles; s=$(echo \"[$tiles]\" | tr ' ' , | bounce score -q | tail -n 1 | cut -d, -f2)";
    Folder::with("solver", format!("{start}\n{end}\n"))
}

fn failure(end: &str, flags: &str) -> (Run, Vec<u32>) {
    let folder = solver(end);
    let run = folder.run(&format!("bounce test -n 40 --save in {flags} -- bash solver"));
    run.fails(1, "the solver failed: the score is ").says("; its input is in in");
    let numbers: Vec<u32> =
        folder.read("in").split_whitespace().map(|word| word.parse().unwrap()).collect();
    assert_eq!(numbers[0] as usize, numbers.len() - 1);
    (run, numbers[1..].to_vec())
}

#[test]
fn a_right_solver_passes_and_nothing_is_saved() {
    let folder = solver("printf ' %s\\r\\n\\n' $s");
    let run = folder.run("bounce test -n 40 --save in -- bash solver");
    let lines: Vec<_> = run.exits(0).out.lines().collect();
    assert_eq!((lines.len(), lines[0]), (2, "The solver is right on 40 boards."));
    assert!(lines[1].starts_with("The slowest board took "), "{}", run.out);
    assert_eq!(folder.names(), ["solver"]);
}

#[test]
fn adding_up_is_shrunk_to_two_tiles_on_any_threads() {
    for threads in [1, 3] {
        let (run, board) = failure("echo $((${tiles// /+}))", &format!("-j {threads}"));
        assert_eq!(board, [1, 1]);
        assert!(run.out.contains("The right score: 4\n  It printed:      2\n"), "{}", run.out);
    }
}

#[test]
fn an_overflow_and_another_play_are_named() {
    let (run, board) =
        failure("echo $(((s + 2**31) % 2**32 - 2**31))", "--length 1..3 --values 999999990..1e9");
    assert!(board.len() == 2 && run.out.contains("wrapped to 32 bits"), "{}", run.out);
    // The solver drops the plays that overflow, as a maximum of wrapped sums does.
    let (run, _) =
        failure("echo $((s < 2**31 ? s : ${tiles%% *}))", "--length 1..3 --values 999999990..1e9");
    assert!(run.out.lines().nth(3).unwrap().contains("too large for 32 bits"), "{}", run.out);
    let (run, _) = failure("echo ${tiles%% *}", "");
    assert!(run.out.contains("the score of another play"), "{}", run.out);
}

#[test]
fn the_limits_are_always_tried_and_a_crash_stays_text() {
    let (run, board) = failure(
        "[ $n -lt 9 ] && echo $s || { printf 'oops\\e[2J' >&2; exit 7; }",
        "--length 2..9 --values 5..5",
    );
    assert_eq!(board, [5; 9]);
    assert!(
        run.out.contains("exit status: 7") && run.out.contains("oops\\u{1b}[2J"),
        "{}",
        run.out
    );
    solver("[ $n = 2000 ] || echo $s")
        .run("bounce test -n 1 --length 1999..2000 --values 1 -- bash solver")
        .exits(1);
}

#[test]
fn endless_output_a_timeout_and_a_missing_program() {
    assert!(run("bounce test -- yes").exits(1).out.contains("did not stop printing"));
    let slow = run("bounce test --timeout 0.05 --length 1 --values 1 -- sleep 999");
    assert!(slow.exits(1).out.contains("ran out of time"));
    run("bounce test -- ./absent").fails(4, "cannot start ./absent");
    solver("").run("bounce test --save solver -- bash solver").fails(2, "the same file");
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_outlives_a_run_or_an_interrupt() {
    let children = "sleep 999 & echo $! >> pids; setsid sleep 999 & echo $! >> pids";
    let none_left =
        "for pid in $(cat pids); do if kill -0 $pid; then echo $pid; fi; done 2> /dev/null";
    let folder = solver(&format!("{children}; echo $s"));
    folder.run("bounce test -n 5 -- bash solver").exits(0);
    folder.run(none_left).prints("");
    // The search for orphans races with the solver's end, so one interrupt shows little.
    for _ in 0..200 {
        let folder = Folder::with("solver", format!("{children}; touch started; wait\n"));
        folder.run("bounce test -j 1 --timeout 999 -- bash solver & until [ -e started ]; do sleep 0.001; done; kill $!; wait $!").exits(143);
        folder.run(none_left).prints("");
    }
}

#[test]
fn a_judge_gets_every_small_board_with_its_answer() {
    let folder = Folder::new();
    folder.run("bounce generate --exhaustive --length 1..2 --values 1..2 --tests t").exits(0);
    folder.run("cat t/*.in").prints("1\n1\n1\n2\n2\n1 1\n2\n1 2\n2\n2 1\n2\n2 2\n");
    folder.run("cat t/0003.ans t/0006.ans").prints("4\n4\n");
    folder
        .run("bounce generate -n 2 --tests t")
        .fails(2, "t/0003.in would be taken for a file of this run");
    folder
        .run("cat t/0001.in; bounce generate -n 2 --first 7 --tests t && ls t | wc -l")
        .prints("1\n1\n16\n");
    run("bounce generate --exhaustive --length 9 --values 1..10").fails(2, "1,000,000,000 sets");
    run("bounce generate --exhaustive").fails(2, "about 10^18000 sets");
}

#[test]
fn missing_answers_are_counted_and_negative_ones_mismatch() {
    score("id,tiles,expected\na,42 13,97\nb,2 4,\nc,2,\n", "--check")
        .fails(1, "2 of 3 scored records have no expected score");
    let run = score("id,tiles,expected\na,42 13,-97\nb,2 4,6\n", "--check");
    assert_eq!(run.exits(1).column("expected"), ["-97", "6"]);
}

#[test]
fn a_judges_input_can_be_scored_and_explained() {
    let tiles = vec!["999999999"; 16].join(" ");
    let folder = Folder::with("failing.in", format!("16\n{tiles}\n"));
    folder.run("bounce score < failing.in").fails(3, "--from judge");
    folder
        .run("bounce explain --file failing.in --from csv --as-is")
        .fails(2, "more than one record");
    let run = folder.run("bounce explain --file failing.in");
    let board: Vec<_> =
        run.exits(0).out.lines().skip(1).take(3).flat_map(str::split_whitespace).collect();
    assert_eq!(board.join(" "), tiles);
}

const CLASS: &str = "#include <vector>
struct EllysBounceGame {
    long long getScore(std::vector<int> tiles) { TYPE sum = 0; for (int tile : tiles) sum += tile; return sum; }
};
";

#[test]
#[ignore = "needs a C++ compiler"]
fn a_solution_in_the_contests_form_is_compiled() {
    let own_main =
        "#include <cstdio>\nint main() { int n, t; scanf(\"%d%d\", &n, &t); printf(\"%d\", t); }";
    let folder = Folder::with_files(&[
        ("sum.cpp", &CLASS.replace("TYPE", "long long")),
        ("broken.cpp", &CLASS.replace("TYPE", "no_such_type")),
        ("main.cc", own_main),
    ]);
    folder
        .run("bounce test -n 20 --values 2..2 sum.cpp && bounce test -n 20 --length 1 main.cc")
        .exits(0);
    folder.run("bounce test -n 20 sum.cpp").fails(1, "the solver failed");
    folder.run("mkdir tmp; TMPDIR=tmp bounce test broken.cpp").fails(4, "no_such_type");
    folder.run("CXX=absent bounce test sum.cpp").fails(4, "absent");
    folder.run("rmdir tmp && ls").prints("broken.cpp\ndata\nmain.cc\nsum.cpp\n");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_solution_is_compiled_as_a_judge_would_whatever_its_macros() {
    for (opening, parameter) in [
        ("#define int long long", "std::vector<int> t"),
        ("#define endl '\\n'\n#define printf(...)\n#define tiles 0", "const std::vector<int> &t"),
        ("#ifndef ONLINE_JUDGE\n#error\n#endif\ntypeof(1) one = MINE;", "std::vector<int> &t"),
    ] {
        let class =
            format!("struct EllysBounceGame {{ long getScore({parameter}) {{ return t[0]; }} }};");
        Folder::with("a.cpp", format!("#include <vector>\n{opening}\n{class}"))
            .run("CXX='env c++ -DMINE=1' bounce test -n 5 a.cpp --length 1 | sed -n 1p")
            .exits(0)
            .prints("The solver is right on 5 boards.\n");
    }
}

#[test]
fn a_script_is_not_called_missing() {
    for name in ["solver", "./solver"] {
        solver("echo $s")
            .run(&format!("bounce test {name}"))
            .fails(4, "bounce test -- python3")
            .says_no("No such file");
    }
}

#[test]
fn first_guesses_get_a_hint() {
    run("bounce score 42 13 17 17")
        .fails(4, "`bounce explain 42 13 17 17`")
        .says("echo 42,13,17,17 | bounce score");
    run("bounce score absent").fails(4, "absent").says_no("explain");
    score("tiles,x\n2 4,7\n", "--expected x").exits(0).says("warning: nothing is checked");
}

#[test]
#[cfg(target_os = "linux")]
fn sets_go_to_a_terminal_only_if_their_amount_is_given() {
    let on_terminal = |flags| run(&format!("script -qec 'bounce generate -q {flags}' /dev/null"));
    assert!(on_terminal("--length 1").exits(2).out.contains("bounce generate -n"));
    for flags in [
        "--length 1 -n 1000",
        "--size 1",
        "--exhaustive --length 1 --values 1",
        "--length 1 -o a.csv",
    ] {
        on_terminal(flags).exits(0);
    }
}

#[test]
fn a_solver_cannot_take_back_what_it_printed() {
    let (run, _) = failure("echo debug; echo $s > /dev/stdout", "--length 2");
    assert!(run.out.contains("debug"));
}

#[test]
#[cfg(target_os = "linux")]
fn only_a_solvers_own_processes_are_ended_and_at_once() {
    let folder = solver("echo 0");
    let script =
        "bash -c 'exec bounce test -q -- bash solver > >(sleep 0.5; cat > report; echo)' | cat";
    folder.run(script).exits(1);
    assert!(folder.read("report").contains("wrong answer"));

    // Each solver fails if the child of the one before it is still there.
    let end =
        "kill -0 $(cat child) 2> /dev/null && exit 1; setsid sleep 99 & echo $! > child; echo $s";
    solver(end).run("bounce test -j 1 -n 10 --length 2 -- bash solver").exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn an_ignored_signal_stays_ignored() {
    let folder = solver("kill -HUP $PPID; echo $s");
    folder.run("trap '' HUP; bounce test -n 10 --length 2 -- bash solver").exits(0);
}

#[test]
fn the_boards_of_a_file_or_a_folder_are_tried_and_shrunk() {
    let folder = solver("[ $n -lt 3 ] && echo $s || echo 0");
    folder.write("short.csv", "id,board\na,2 4\nb,7\n");
    folder.write("judge/1.in", "1\n5\n");
    folder.write("judge/2.in", "5\n9 8 7 6 5\n");
    let run = folder.run("bounce test --boards short.csv --tiles board -- bash solver");
    assert!(run.exits(0).out.starts_with("The solver is right on 2 boards.\n"), "{}", run.out);
    folder.run("bounce test --boards judge --save x.in -- bash solver").fails(1, "judge/2.in:1");
    assert_eq!(folder.read("x.in"), "3\n1 1 1\n");
    folder.run("bounce test --boards x.in -- bash solver").fails(1, "but it printed 0");
    folder.run("bounce test --boards x.in --save x.in -- bash solver").fails(2, "the same file");
    folder.run("bounce test --boards x.in -n 5 -- bash solver").fails(2, "--boards");
    folder.run("echo [0] > bad; bounce test --boards bad -- bash solver").fails(3, "bad:1");
}

#[test]
fn a_pass_shows_the_first_complaint() {
    let folder = solver("[ $n = 1 ] || printf 'overflow in %s\\nmore' $n >&2; echo $s");
    let run = folder.run("bounce test --boards - -- bash solver <<< $'[7]\\n[2,4]\\n[1,2,3]'");
    assert!(run.exits(0).out.ends_with(":2:\n  overflow in 2\n"), "{}", run.out);
}

#[test]
fn a_flag_of_ours_after_the_program_gets_a_warning() {
    let folder = solver("echo $s");
    let test = |rest| folder.run(&format!("bounce test -n 3 --length 1 {rest}"));
    test("bash solver --save x.in").exits(0).says("warning: --save follows the solver's program");
    test("-- bash solver --save x.in").exits(0).says_no("warning");
    test("bash solver --theirs").exits(0).says_no("warning");
}

#[test]
fn the_last_line_offers_to_save_only_a_board_that_was_cut() {
    let test = |length| run(&format!("bounce test --length {length} --values 2 -- echo 1"));
    test(2).fails(1, "the score is 4, but it printed 1").says_no("--save");
    test(500).fails(1, "the score is 1000, but it printed 1").says("--save FILE");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_solution_gets_the_contests_stack() {
    let class = "struct EllysBounceGame { long getScore(std::vector<int> t) {
        volatile long dp[2001][2001]; dp[0][0] = dp[2000][2000] = t[0]; return dp[0][0]; } };";
    Folder::with("a.cpp", format!("#include <vector>\n{class}"))
        .run("ulimit -S -s 8192; bounce test -n 3 --length 1 a.cpp")
        .exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn generate_draws_no_bar_beside_a_pipe() {
    let slow_reader = "bounce generate -n 100 | (sleep 1; wc -l)";
    let run = run(&format!("TERM=xterm script -qec '{slow_reader}' /dev/null"));
    assert!(!run.exits(0).out.contains('%') && run.out.contains("101"), "{}", run.out);
}

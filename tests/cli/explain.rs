//! `bounce explain`.

use crate::support::{Folder, run};

#[test]
fn turns_show_the_running_score() {
    let run = run("bounce explain 42 13 17 17 --turns");
    let table = run.exits(0).out.split("\n\n").nth(1).unwrap();
    let scores: Vec<_> =
        table.lines().skip(1).filter_map(|row| row.split_whitespace().last()).collect();
    assert_eq!(scores, ["17", "30", "48", "65", "83", "97", "139"]);
}

#[test]
fn a_board_may_be_spelt_as_in_a_file() {
    let plain = run("bounce explain 42 13 17 17").out;
    for board in ["42,13,17,17", "42, 13, 17, 17", "'[42, 13, 17, 17.0]'"] {
        run(&format!("bounce explain {board}")).prints(&plain);
    }
    for board in ["42 0", "42 -3", "4.5", "''"] {
        run(&format!("bounce explain {board}")).fails(3, "tile");
    }
}

#[test]
fn another_play_is_shown_beside_the_best() {
    let out = run("bounce explain 42 13 17 17 --start 3 --direction left").out;
    assert!(
        out.contains("This play scores 17, from tile 3 facing left.\nThe best play scores 139"),
        "{out}"
    );
    run("bounce explain 42 13 --start 2 --direction left").fails(2, "no tile 2");
    run("bounce explain 42 13 --start 1").fails(2, "--direction");
}

#[test]
fn a_record_is_found_by_the_id_that_score_gives_it() {
    let folder = Folder::with("in", "name;board\na;42,13\nbad;0\n;7\na;2\n");
    let explain =
        |id| folder.run(&format!("bounce explain --file in --id name --tiles board --record {id}"));
    assert!(explain("a").says("in:5: this record has the same id").out.contains("scores 97,"));
    assert!(explain("3").out.starts_with("Record 3 (line 4)"));
    explain("bad").fails(3, "in:3");
    explain("z").fails(3, "no record");
}

#[test]
fn any_length_fits_a_screen_and_a_small_picture() {
    for shape in ["1", "11", "2000", "2000 --odd-ratio 0", "300000 --pattern worst"] {
        let folder = Folder::new();
        let run = folder.run(&format!("bounce generate -n 1 --length {shape} | bounce explain --file - --record 1 --svg out.svg"));
        let lines = run.exits(0).out.lines();
        assert!(
            lines.clone().count() < 45 && lines.clone().all(|line| line.chars().count() <= 80),
            "{}",
            run.out
        );
        let svg = folder.read("out.svg");
        assert!(svg.len() < 60_000 && !svg.contains("NaN") && svg.ends_with("</svg>\n"));
    }
}

#[test]
fn an_id_stays_text() {
    let folder = Folder::with("in", "id,tiles\n<script>&\x1b[2J\u{FFFF},7\n");
    let run = folder
        .run("bounce explain --file in --record \"$(tail -1 in | cut -d, -f1)\" --svg out.svg");
    assert!(run.exits(0).out.starts_with(r"Record <script>&\u{1b}[2J\u{ffff} "));
    let svg = folder.read("out.svg");
    assert!(svg.contains(r"&lt;script&gt;&amp;\u{1b}[2J\u{ffff}") && !svg.contains("<script"));
}

#[test]
fn all_shows_every_leg_with_its_score_grouped() {
    let board = "999 ".repeat(31);
    let count_legs = |out: &str| {
        out.lines().filter(|line| line.ends_with("999*") || line.ends_with('…')).count()
    };
    let outline = run(&format!("bounce explain {board}"));
    let all = run(&format!("bounce explain {board} --all"));
    assert!(
        outline.out.contains("20 more legs") && !all.out.contains("more legs"),
        "{}",
        outline.out
    );
    assert_eq!(count_legs(&all.out) - count_legs(&outline.out), 20);
    assert!(
        all.out.contains("scores 495,969,") && all.out.contains(" 495,969  1000"),
        "{}",
        all.out
    );
}

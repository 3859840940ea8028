//! A quote never swallows records unseen.

use crate::support::score;

#[test]
fn a_broken_quote_over_lines_ends_even_a_run_that_skips() {
    let never_closed = "id,note,tiles\na,x,7\nb,\"two\nlines\",\"4\nc,x,8\n";
    score(never_closed, "--skip-bad").fails(3, "in:4:").says("--single-line");
    score("id,tiles\na,\"4\nb,\"8\"\n", "--skip-bad").fails(3, "in:2:").says("--single-line");
    score("id,tiles,\"note\na,7,x\n", "").fails(3, "in:1:").says("--single-line");
    score("id,tiles\na,7\nb,\"8\n", "--skip-bad").scores("a=7").says("never closed");
}

#[test]
fn single_line_takes_a_stray_quote_as_text() {
    let input = "id,tiles\n\"a,\"2,4\"\n\"b\"c,7\n\"d\"\"\",8\n";
    score(input, "--single-line").scores("\"a=6 \"b\"c=7 d\"=8");
}

#[test]
fn a_cell_that_could_hold_rows_refuses_the_file() {
    let input = "id,note,tiles\na,\"x,7\nb,y\",8\n";
    score(input, "").fails(3, "in:2:").says("--single-line");
    score(input, "--as-is").scores("a=8");
    score(input.replace('8', "z") + "c,,9", "--skip-bad").fails(3, "--single-line");
    score("id,tiles,\"note\na,7,x\"\nb,8,y\n", "").fails(3, "--single-line");
    score("id,note,tiles\na,\"x,\ny\",\"[2,\n4,\n8]\"\n", "").scores("a=14").says_no("warning");
}

#[test]
fn rows_may_not_hide_in_a_cell_that_follows_harmless_prose() {
    let prose = "id,note,tiles\n".to_owned() + &"a,\"in 2026, x,\ny 5, z\",7 7\n".repeat(200);
    score(&prose, "").exits(0).says("in:2:").says("read as one cell");
    for hidden in ["7", "x 5,7", "\"\"7\"\"", "[7; 8]", "np.int64(7)", "7,y"] {
        let input = format!("{prose}b,\"x,{hidden}\nc,y\",8\n");
        score(input, "").fails(3, "in:402:").says("--single-line");
    }
}

#[test]
fn a_backslash_escapes_only_where_nothing_else_is_sound() {
    score("id,tiles\n\"a\\\"\",7\n\"b\\\\\",\"8\"\n", "").scores("a\"=7 b\\=8");
    score("id,tiles\n\"C:\\\",7\n", "").scores("C:\\=7");
    score("id,tiles\n\"a\\\"\",7\n", "--escape '\"'").scores("\"a\\\"\"=7");
    let late = "id,tiles\n".to_owned() + &"a,7 7\n".repeat(200) + "\"5\\\" x\",8\n";
    score(&late, "").fails(3, "--escape '\\'");
    score(&late, "--escape '\\'").exits(0);
    score(&late, "--escape x").fails(2, "--escape");
}

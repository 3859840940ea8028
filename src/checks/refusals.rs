//! Chance alone seldom makes a file without a header look doubtful.

use crate::random::Random;
use crate::{Error, MAX_TILE, ScoreOptions, score_stream};

const FILES: usize = 500;

/// Sets of 1 to 20 tiles, one to a row.
fn random_file(random: &mut Random, rows: u32, highest: u32) -> String {
    let mut text = String::new();
    for _ in 0..rows {
        let length = random.between(1, 20);
        let tiles: Vec<_> = (0..length).map(|_| random.between(1, highest).to_string()).collect();
        text += &(tiles.join(",") + "\n");
    }
    text
}

fn is_refused(text: &str, columns: Option<Vec<String>>) -> bool {
    let mut options = ScoreOptions { threads: 1.try_into().ok(), ..ScoreOptions::default() };
    options.read.columns = columns;
    match score_stream(text.as_bytes(), std::io::sink(), &options) {
        Ok(_) => false,
        Err(Error::Input(_)) => true,
        Err(error) => panic!("{error}: {text}"),
    }
}

/// `--nocapture` shows the rates.
#[test]
fn random_sets_are_seldom_refused_and_never_with_named_columns() {
    let mut random = Random::new(26, 0);
    for highest in [9, 99, MAX_TILE] {
        // Five large first cells rise in one file of 120,
        // and two rows hold one tile each in one of 400. The first tile is the number of rows
        // below it, with at most two others beside it, in one file of 660 with tiles up to 99.
        for (rows, most_refused) in [(1, 0), (2, 10), (3, 15), (5, 15), (20, 2), (200, 0)] {
            let files = if rows > 20 { FILES / 10 } else { FILES };
            let mut refused = 0;
            for _ in 0..files {
                let text = random_file(&mut random, rows, highest);
                refused += usize::from(is_refused(&text, None));
                assert!(!is_refused(&text, Some(vec!["tiles".into()])), "{text}");
            }
            println!("tiles up to {highest}, {rows} rows: {refused} of {files} refused");
            assert!(refused <= most_refused, "{refused} files of {rows} rows up to {highest}");
        }
    }
}

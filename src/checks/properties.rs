//! The shared properties, on seeded files that are right, nearly right and wrong.

use super::*;
use crate::game::tests::random_board;
use crate::random::Random;

const ODD_TILES: [&str; 16] = [
    "0",
    "007",
    "42.0",
    "1e3",
    "-3",
    "4.5",
    "",
    "NA",
    "null",
    "1000000000",
    "1000000001",
    "4294967338",
    "1000000000042",
    "18446744073709551658",
    "\"42\"",
    " 42",
];
const IDS: [&str; 13] = [
    "a",
    "17",
    "",
    "id",
    "=1+1",
    "é語",
    "a,b",
    "two\r\nlines",
    "5\" board",
    " x ",
    "prose, in 2 lines; that is longer | than any one window of the kernels,\nwith \"commas\", too",
    "a,b,\n\"5\",c,d",
    "a,b,\nc,d",
];
const JSON_VALUES: [&str; 15] = [
    "NaN",
    r#"{"a": [0.5, -1, NaN, "NaN"], "b": {}}"#,
    r#"{"\u0061": "\ud83d\ude00", "id": [[]]}"#,
    "[10, 0, -2.50, 3e2,4]",
    r#""a line of text that is longer than any one window of the kernels \\\" \n""#,
    "\"a\"",
    "17",
    "-1.5e3",
    "null",
    "true",
    "\"q\\\"\\u00e9\"",
    "\"é]}\"",
    "[1, {\"a\": 2}]",
    "0",
    "\"\\ud800\"",
];
const SLIPS: &[u8] = b"\"\",,,;\t| \r\n\n[]{}():\\019.e#\x00\xff";

fn tiles(random: &mut Random, longest: u32) -> Vec<String> {
    let mut tiles: Vec<_> = random_board(random, longest).iter().map(u32::to_string).collect();
    if random.chance(0.1) {
        let at = random.below(tiles.len() as u64) as usize;
        tiles[at] = random.pick(&ODD_TILES).into();
    }
    tiles
}

fn spell(tile: &str, spelling: u32) -> String {
    let Ok(value) = tile.parse::<u32>() else { return tile.to_owned() };
    let exponent =
        |decimals: usize| format!("{:.decimals$e}", f64::from(value)).replace('e', "e+0");
    match spelling {
        0 => format!("{tile}.0"),
        1 => format!("\"{tile}\""),
        2 => format!("'{tile}'"),
        3 => format!("np.int64({tile})"),
        4 => exponent(18),
        5 => exponent(3),
        6 => format!("{tile}.000"),
        7 => format!("{tile:>10}"),
        8 => format!("{value:010}"),
        9 => format!("{tile:>6}."),
        10 => format!("\"{}\"", exponent(8)),
        11 => format!("{tile:<4}"),
        12 => format!("+{tile}"),
        _ => tile.to_owned(),
    }
}

/// A set in the file's `spelling`, which changes now and then, perhaps with padding after it.
fn spelt_tiles(random: &mut Random, longest: u32, spelling: &mut u32) -> Vec<String> {
    let mut tiles = tiles(random, longest);
    if random.chance(0.2) {
        let padding = random.pick(&["0", "2", "", "null", "NaN"]);
        let length = random.between(1, longest) as usize;
        tiles.resize(length.max(tiles.len()), padding.into());
    }
    let mut next = |tile: &String| {
        *spelling = if random.chance(0.02) { random.between(0, 20) } else { *spelling };
        spell(tile, *spelling)
    };
    tiles.iter().map(&mut next).collect()
}

fn csv_file(random: &mut Random) -> String {
    let spelling = &mut random.between(0, 20);
    let delimiter = random.pick(&[",", ",", ",", ";", "\t", "|", " ", "\x01"]);
    let separator = random.pick(&[",", ",", ", ", " ", "  ", ";", ",\n ", "\n", " , "]);
    let (opener, closer) = random.pick(&[
        ("", ""),
        ("[", "]"),
        ("[ ", "]"),
        ("{", "}"),
        ("c(", ")"),
        ("Int32[", "]"),
        (" array([", "])"),
    ]);
    let header = random.pick(&[
        "id,tiles",
        "id,tiles,expected,note",
        "tiles,note,id",
        "id,t1,t2,t3,t4,t5,t6,expected",
        "note,t2,t1,t3,t4,t5,t6",
        "id,1,2,3,4,5,6",
        "id,note,tiles",
        "tiles",
    ]);
    let runs_on = header.contains("tiles") && random.chance(0.5);
    let quotes_lists = random.chance(0.8);
    let escaped_quote = random.pick(&["\"\"", "\"\"", "\"\"", "\\\""]);
    let quoted = |text: &str| format!("\"{}\"", text.replace('"', escaped_quote));
    let mut rows = vec![header.replace(',', delimiter); usize::from(random.chance(0.8))];
    for _ in 0..random.between(1, 12) {
        let mut tiles =
            spelt_tiles(random, if header.contains("tiles") { 25 } else { 6 }, spelling)
                .into_iter();
        let cells = header.split(',').map(|name| match name {
            "id" | "note" if random.chance(0.6) => random.pick(&IDS[..6]).to_owned(),
            "id" | "note" => quoted(random.pick(&IDS)),
            "expected" => random.pick(&["139", "2", "", "1e2"]).to_owned(),
            "tiles" if runs_on => tiles.by_ref().collect::<Vec<_>>().join(delimiter),
            "tiles" => {
                let list =
                    [opener, &tiles.by_ref().collect::<Vec<_>>().join(separator), closer].concat();
                if quotes_lists { quoted(&list) } else { list }
            }
            _ => tiles.next().unwrap_or_else(|| random.pick(&["", "", "NA"]).into()),
        });
        rows.push(cells.collect::<Vec<_>>().join(delimiter));
        if random.chance(0.1) {
            rows.push(random.pick(&["", " ", ",,", header]).replace(',', delimiter));
        }
    }
    rows.iter().flat_map(|row| [row.as_str(), random.pick(&["\n", "\n", "\r\n", "\r"])]).collect()
}

fn json_file(random: &mut Random, has_dotted_names: bool) -> String {
    let (opener, between, closer, comma) = random.pick(&[
        ("", "\n", "\n", ","),
        ("", "\r\n", "", ", "),
        ("[", ",", "]", ","),
        ("[\n", ",\r\n", "\n]\n", ", "),
        ("", "\n", "\n", ",\n  "),
    ]);
    let spelling = &mut random.pick(&[0, 1, 1, 4, 5, 6, 7, 10, 20, 20, 20, 20]);
    let in_string = random.chance(0.15);
    let records = (0..random.between(1, 12)).map(|_| {
        let list = format!("[{}]", spelt_tiles(random, 25, spelling).join(comma));
        if random.chance(0.2) {
            return list;
        }
        let list = if in_string {
            format!("{:?}", random.pick(&[&list[..], &list[1..list.len() - 1]]))
        } else {
            list
        };
        let mut members = vec![format!(
            "\"{}\":{list}",
            random.pick(&["tiles", "tiles", " Tiles", r"t\u0069les"])
        )];
        for key in ["id", "note", "other", "expected"] {
            let value = if key == "expected" { "139" } else { random.pick(&JSON_VALUES) };
            let at = random.below(members.len() as u64 + 1) as usize;
            if random.chance(0.7) {
                members.insert(at, format!("\"{key}\": {value}"));
            }
        }
        if has_dotted_names {
            let outer = members.split_off(random.between(1, members.len() as u32) as usize);
            let key = random.pick(&["extra", "extra", "EXTRA"]);
            members = [outer, vec![format!("\"{key}\": {{{}}}", members.join(comma))]].concat();
            if random.chance(0.2) {
                members.push(random.pick(&[r#""extra.id": 5"#, r#""extra": {"id": 6}"#]).into());
            }
            members.rotate_left(random.below(2) as usize);
        }
        format!("{{{}}}", members.join(comma))
    });
    [opener, &records.collect::<Vec<_>>().join(between), closer].concat()
}

/// A file, often with a few slips in it, and the flags to read it with.
fn case(random: &mut Random) -> (Vec<u8>, Flags) {
    let is_csv = random.chance(0.55);
    let has_dotted_names = !is_csv && random.chance(0.25);
    let text = if is_csv { csv_file(random) } else { json_file(random, has_dotted_names) };
    let mut bytes = text.into_bytes();
    for _ in 0..random.pick(&[0, 0, 1, 3]) {
        let at = random.below(bytes.len() as u64) as usize;
        let replaced = at..at + random.between(0, 1) as usize;
        bytes.splice(replaced, random.chance(0.7).then(|| random.pick(SLIPS)));
        bytes.extend(bytes.is_empty().then_some(b'1'));
    }
    (bytes, Flags { has_dotted_names, ..Flags::choose(|chance| random.chance(chance)) })
}

#[test]
fn the_cutter_agrees_with_csv() {
    let mut random = Random::new(3, 0);
    for _ in 0..5000 {
        let text: Vec<u8> =
            (0..random.between(0, 24)).map(|_| random.pick(b"\"\"\",;a\n\n\r")).collect();
        cutter_agrees_with_csv(&text, b',');
    }
}

#[test]
fn the_kernels_agree_at_every_alignment() {
    let mut random = Random::new(4, 0);
    for _ in 0..30_000 {
        let start = random.between(0, 70) as usize;
        let separator = random.pick(&[
            ",",
            ", ",
            " ",
            "  ",
            "\t",
            ".0,",
            "\",\"",
            ",\r\n  ",
            "\n ",
            ". ",
            "), np.int64(",
            ".000000000000000000;",
        ]);
        let mut text: Vec<u8> = (0..start).map(|_| random.pick(SLIPS)).collect();
        let longest = random.pick(&[3, 20, 90]);
        text.extend(tiles(&mut random, longest).join(separator).bytes());
        text.extend((0..random.pick(&[0, 1, 3, 80])).map(|_| random.pick(SLIPS)));
        let most = random.pick(&[1, 8, 9, 33, usize::MAX, usize::MAX]);
        let gap = &separator.as_bytes()[..random.pick(&[1, separator.len(), separator.len()])];
        kernels_agree(&text, start, gap, random.below(12) as u8, most);
    }
}

#[test]
fn the_indexes_agree_at_every_alignment() {
    let mut random = Random::new(14, 0);
    for _ in 0..3000 {
        let mut text = Vec::new();
        let gap = random.pick(&[",", ", ", " ", "  ", "\t", ";   "]);
        for _ in 0..random.between(1, 6) {
            text.extend((0..random.pick(&[1, 1, 3, 70])).map(|_| random.pick(SLIPS)));
            let longest = random.pick(&[3, 20, 50]);
            text.extend(tiles(&mut random, longest).join(gap).bytes());
        }
        let start = random.below(text.len().min(90) as u64) as usize;
        let length = random.pick(&[1, 64, 100, 128, 5000]);
        let most = random.pick(&[1, 8, 33, usize::MAX]);
        indexes_agree(&text, start, length, gap.as_bytes()[0], most);
    }
}

/// Each record of a file is repeated with other digits and a few slips, so streaks form.
#[test]
fn streaks_are_read_as_the_general_path_reads_them() {
    let mut random = Random::new(15, 0);
    let mut scored = 0;
    for _ in 0..3000 {
        let (file, flags) = case(&mut random);
        let mut input = Vec::new();
        for line in file.split_inclusive(|&byte| byte == b'\n') {
            input.extend(line);
            for &byte in &line.repeat(random.pick(&[0, 3, 12])) {
                match random.below(400) {
                    0 => input.push(random.pick(SLIPS)),
                    1 => input.extend([byte, random.pick(SLIPS)]),
                    2 => {}
                    3..40 if byte.is_ascii_digit() => input.push(random.pick(b"0159")),
                    _ => input.push(byte),
                }
            }
        }
        scored += paths_agree(&input, Flags { rejects: true, ..flags });
    }
    assert!(scored > 8000, "only {scored} records were good enough to compare");
}

#[test]
fn a_slip_among_named_cells_kept_tiles_or_a_judges_tiles_is_read_alike() {
    let flags =
        Flags { rejects: true, source: true, keep_all: true, as_is: true, ..Flags::default() };
    for (header, row, flags) in [
        ("", "b7,42,13,97\n", Flags { names_columns: true, check: true, ..flags }),
        ("id,t0,t1\n", "b7,42,13\n", flags),
        ("", "3\n42 13 17\n", Flags { is_judge: true, ..flags }),
    ] {
        let mut scored = 0;
        for (place, &slip) in
            (0..row.len()).flat_map(|place| SLIPS.iter().map(move |slip| (place, slip)))
        {
            let mut input = [header, &row.repeat(9)].concat().into_bytes();
            input[header.len() + 6 * row.len() + place] = slip;
            scored += paths_agree(&input, flags);
        }
        // A few slips rightly refuse the whole file.
        assert!(scored > 6 * (row.len() * SLIPS.len()) as u64, "only {scored} of {row:?}");
    }
}

#[test]
fn a_slip_at_any_place_in_a_kept_or_checked_field_is_read_alike() {
    let row = b"b7,\"42,13\",97,red";
    for (place, &slip) in
        (0..row.len()).flat_map(|place| SLIPS.iter().map(move |slip| (place, slip)))
    {
        streaks_agree(&[&row[..place], &[slip], &row[place + 1..]].concat(), place % 2 == 0);
    }
}

#[test]
fn the_fast_and_general_paths_agree() {
    let mut random = Random::new(5, 0);
    let cases = std::iter::repeat_with(|| case(&mut random)).take(6000);
    let scored: u64 = cases.map(|(input, flags)| paths_agree(&input, flags)).sum();
    assert!(scored > 8000, "only {scored} records were good enough to compare");
}

#[test]
fn many_keys_that_start_alike_are_read_alike_in_any_order() {
    let mut random = Random::new(20, 0);
    let mut scored = 0;
    for _ in 0..200 {
        let mut input = String::new();
        for record in 0..8 {
            // The wanted keys come after others like them, some of which are too long for a template.
            let like = |name| {
                (0..12).map(move |key| format!(r#""{name}_{key:0key$}_of_twelve_keys": {key}"#))
            };
            let mut members: Vec<_> =
                ["tiles", "note", "expected"].into_iter().flat_map(like).collect();
            members.push(format!(r#""tiles": [{}, 4]"#, record + 1));
            members.push(format!(r#""note": "n{record}""#));
            members.push(format!(r#""expected": {record}"#));
            for _ in 0..random.pick(&[0, 0, 1, 5]) {
                let [one, other] = [(); 2].map(|()| random.below(members.len() as u64) as usize);
                match random.below(5) {
                    0 => members[one] = members[other].clone(),
                    1 => _ = members.remove(one),
                    _ => members.swap(one, other),
                }
            }
            input += &format!("{{{}}}\n", members.join(", "));
        }
        scored += paths_agree(input.as_bytes(), Flags::choose(|chance| random.chance(chance)));
    }
    assert!(scored > 800, "only {scored} records were good enough to compare");
}

#[test]
fn blocks_and_threads_change_nothing() {
    let mut random = Random::new(6, 0);
    for _ in 0..2500 {
        let (input, flags) = case(&mut random);
        cuts_agree(&input, flags, random.pick(&[1, 2, 3, 7, 30, 200]), random.pick(&[1, 2, 3, 5]));
    }
}

/// Nothing depends on where the opening ends, as long as it holds what the guess rests on, or on
/// how the reads are chunked, or on whether threads read a file side by side.
fn reads_agree(input: &[u8], flags: Flags, opening_size: usize, chunk_size: usize) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let whole = Observed::new(input, flags, 1, |_| {});
    let chunked = Input::reader("input", Dribble::new(input, chunk_size as u32, 0));
    for source in [chunked, Input::open_file("input", file.reopen().unwrap())] {
        let cut = Observed::of(vec![source], flags, 3, |scoring| {
            let settings = scoring.settings();
            settings.opening_size = opening_size;
            settings.block_size = 7 * chunk_size;
        });
        assert_eq!(cut, whole, "opening of {opening_size}, {flags:?}: {}", input.escape_ascii());
    }
}

#[test]
fn the_end_of_the_opening_and_the_size_of_reads_change_nothing() {
    let mut random = Random::new(7, 0);
    for _ in 0..150 {
        let is_csv = random.chance(0.7);
        let (header, form) = if is_csv {
            random.pick(&[
                ("id,tiles\r\n", "é,\"[@]\"\r\n"),
                ("", "@\n"),
                ("Title\nid;tiles\n", "\"a\nb\";@\r"),
            ])
        } else {
            random.pick(&[("", "{\"tiles\":[@]}\n"), ("", "{\n\"tiles\":\n[@]}\n")])
        };
        let mut row = || form.replace('@', &tiles(&mut random, 4).join(","));
        let rows =
            |count, row: &mut dyn FnMut() -> String| (0..count).map(|_| row()).collect::<String>();
        let opening = header.to_owned() + &rows(crate::text::layout::OPENING_ROWS + 1, &mut row);
        let input = opening.clone() + &rows(20, &mut row);
        let opening_size = opening.len() + random.below(200) as usize;
        reads_agree(
            input.as_bytes(),
            Flags {
                rejects: random.chance(0.7),
                source: random.chance(0.5),
                jsonl: random.chance(0.5),
                ..Flags::default()
            },
            opening_size,
            random.pick(&[1, 2, 3, 50]),
        );
    }
}

#[test]
fn a_data_set_gives_one_outcome_however_it_is_split_and_on_any_threads() {
    let mut random = Random::new(8, 0);
    for _ in 0..25 {
        let bad_chance = random.pick(&[0.0, 0.003, 0.05]);
        let mut list = |_| {
            let tiles: Vec<_> = random_board(&mut random, 9).iter().map(u32::to_string).collect();
            format!("[{}]", if random.chance(bad_chance) { "0".into() } else { tiles.join(",") })
        };
        let lists: Vec<_> = (0..600).map(&mut list).collect();
        let folder = tempfile::tempdir().unwrap();
        let mut paths = Vec::new();
        let mut rest = &lists[..];
        while !rest.is_empty() {
            let longest = random.pick(&[3, 40, 300]).min(rest.len());
            let part = rest.split_off(..random.between(0, longest as u32) as usize).unwrap();
            let (header, form) = random.pick(&[
                ("", "@\n"),
                ("", "{\"tiles\":@}\r\n"),
                ("tiles,x\n", "\"@\",x\n"),
                ("x\ttiles\n", "x\t@\n"),
            ]);
            let text: String = [header.to_owned()]
                .into_iter()
                .chain(part.iter().map(|list| form.replace('@', list)))
                .collect();
            let compression =
                random.pick(&[Compression::None, Compression::Gzip, Compression::Zstd]);
            paths.push(folder.path().join(paths.len().to_string()));
            std::fs::write(&paths[paths.len() - 1], compression.compress(text.as_bytes()).unwrap())
                .unwrap();
        }
        let skips_bad = Flags { rejects: random.chance(0.7), ..Flags::default() };
        let run = |flags, threads| {
            Observed::of(paths.iter().map(Input::file).collect(), flags, threads, |scoring| {
                scoring.settings().block_size = 300
            })
        };
        assert_eq!(
            run(skips_bad, 2).results,
            Observed::new(lists.join("\n").as_bytes(), skips_bad, 1, |_| {}).results
        );
        let with_sources = Flags { source: true, ..skips_bad };
        for threads in [2, 16] {
            assert_eq!(run(with_sources, threads), run(with_sources, 1));
        }
    }
}

/// Gives its bytes in parts of random sizes.
struct Dribble {
    bytes: std::io::Cursor<Vec<u8>>,
    longest: u32,
    random: Random,
}

impl Dribble {
    fn new(bytes: &[u8], longest: u32, seed: u64) -> Self {
        Self { bytes: std::io::Cursor::new(bytes.into()), longest, random: Random::new(13, seed) }
    }
}

impl std::io::Read for Dribble {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(self.random.between(1, self.longest) as usize);
        self.bytes.read(&mut buffer[..length])
    }
}

#[test]
fn the_pauses_of_a_pipe_change_nothing() {
    let mut random = Random::new(12, 0);
    for seed in 0..600 {
        let (text, flags) = case(&mut random);
        // Lines of JSON that are answered early are read as JSONL, even if later records span
        // lines. That shows in the name of the layout, and in how an overlong line is quoted.
        let flags = Flags {
            has_small_limit: flags.has_small_limit
                && !text.starts_with(b"{")
                && !text.starts_with(b"["),
            ..flags
        };
        let without_layout = |mut run: Observed| {
            run.messages
                .retain(|message| !(message.starts_with("Opened") && message.contains("JSON")));
            run
        };
        let text = text.repeat(random.pick(&[1, 1, 1, 30]));
        let as_utf16 = |text: &[u8]| {
            let marked = "\u{FEFF}".to_owned() + &String::from_utf8_lossy(text);
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
        };
        let text = if random.chance(0.3) { as_utf16(&text) } else { text };
        let compression = random.pick(&[Compression::None, Compression::Gzip, Compression::Zstd]);
        let parts = text.chunks(random.pick(&[40, 500, usize::MAX]));
        let bytes: Vec<u8> = parts.flat_map(|part| compression.compress(part).unwrap()).collect();
        let longest = random.pick(&[2, 30, 300]) + bytes.len() as u32 / 100;
        let opening_size = random.pick(&[60, 1000, 1_000_000]);
        // With no interval, every part is followed by a pause.
        let adjust = |scoring: &mut Scoring| {
            let settings = scoring.settings();
            settings.opening_size = opening_size;
            settings.block_size = 100;
            settings.pause_interval = std::time::Duration::ZERO;
        };
        let whole = Observed::new(&bytes, flags, 1, adjust);
        let pipe = Dribble::new(&bytes, longest, seed);
        let paused =
            Observed::of(vec![Input::live("input", pipe)], flags, random.pick(&[1, 3]), adjust);
        // A pipe may have had some answers by the time that its opening raises a doubt.
        if whole.has_failed && whole.summary.read() == 0 && !flags.as_is {
            assert!(paused.has_failed, "{flags:?}: {}", text.escape_ascii());
            continue;
        }
        assert_eq!(
            without_layout(paused),
            without_layout(whole),
            "{flags:?}: {}",
            text.escape_ascii()
        );
    }
}

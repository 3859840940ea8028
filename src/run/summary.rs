//! The counts of a run, or of one batch of it.

use std::collections::BTreeMap;

use serde::ser::{Error as _, Serialize, SerializeStruct, Serializer};
use serde_json::value::RawValue;

use crate::batch::{Batch, NumberedBatch, Value};
use crate::code::Code;
use crate::digits::push_number;
use crate::error::Error;
use crate::game::Play;
use crate::syntax::names::Wanted;
use crate::wording::{excerpt, grouped};

pub(super) const NOTHING_TO_CHECK: &str = "no record has an expected score, so there is nothing to check; \
                                name its column with --expected, or supply a header with --columns";

/// What a run has done so far. It serialises with the keys of a `--summary` file, but for those
/// about the command: `seconds`, `exit_code`, `error` and `up_to_date`.
///
/// ```
/// use ellys_bounce::{ScoreOptions, score_stream};
///
/// let summary = score_stream(&b"[1337]"[..], std::io::sink(), &ScoreOptions::default())?;
/// assert!(serde_json::to_string(&summary)?.contains(r#""max_score":1337,"max_id":1"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Records with a result.
    pub scored: u64,
    /// Bad records.
    pub rejected: u64,
    /// Scored records that were compared with an expected score.
    pub checked: u64,
    /// Checked records whose score differed.
    pub mismatched: u64,
    /// Tiles in the scored records.
    pub tiles: u64,
    /// Bytes of input, before decompression.
    pub bytes: u64,
    /// Rows of only spaces and delimiters, which are not records.
    pub empty_rows: u64,
    /// Text fields that were given a leading `'` to keep a spreadsheet from running them.
    pub guarded: u64,
    /// Inputs that have been started.
    pub files: u64,
    /// The number of bad records of each kind.
    pub reasons: BTreeMap<Code, u64>,
    /// The lowest score.
    pub min_score: Option<u128>,
    /// The highest score.
    pub max_score: Option<u128>,
    pub(super) total_score: u128,
    /// As JSON, which keeps the id's type.
    pub(super) max_id_json: Vec<u8>,
    /// For each name in `keep`, whether some record has had that field.
    pub(super) has_kept: Vec<bool>,
}

impl Summary {
    /// Records read: those scored and those rejected.
    #[must_use]
    pub fn read(&self) -> u64 {
        self.scored + self.rejected
    }

    /// The mean score, if anything was scored.
    #[must_use]
    pub fn mean_score(&self) -> Option<f64> {
        (self.scored > 0).then(|| self.total_score as f64 / self.scored as f64)
    }

    /// The id of the first record with the highest score.
    pub fn max_id(&self) -> Option<String> {
        self.max_score.and_then(|_| Value::Json(&self.max_id_json).to_text()).map(String::from)
    }

    /// Fails if there were records and all were bad, or if scores were to be `checked`
    /// and no record had an expected one.
    pub(super) fn require_results(&self, checked: bool) -> Result<(), Error> {
        let message = match self {
            Self { scored: 0, rejected: 1.., .. } => "every record is bad",
            Self { checked: 0, .. } if checked => NOTHING_TO_CHECK,
            _ => return Ok(()),
        };
        Err(Error::input(message))
    }

    /// Why the check of the scores has failed, if it has. It `needs_all` to have an expected score,
    /// or only some. `rows` says where the results are.
    pub(super) fn failed_check(&self, needs_all: bool, rows: &str) -> Option<String> {
        let [scored, checked, mismatched] =
            [self.scored, self.checked, self.mismatched].map(grouped);
        if self.mismatched > 0 {
            return Some(format!(
                "{mismatched} of {checked} checked scores mismatched; see {rows} where `match` is false"
            ));
        }
        (needs_all && self.checked < self.scored).then(|| {
            let unchecked = grouped(self.scored - self.checked);
            format!("{unchecked} of {scored} scored records have no expected score; pass --check=some to allow that")
        })
    }

    /// The kept `names` that no record has had so far.
    pub(super) fn lacking<'n>(&self, names: &'n [String]) -> Vec<&'n String> {
        let lacks = |column: usize| self.has_kept.get(column) != Some(&true);
        (0..names.len()).filter(|&column| lacks(column)).map(|column| &names[column]).collect()
    }

    /// Fails if there were results, and none had a field of one of these `names`.
    pub(super) fn require_kept(&self, names: &[String]) -> Result<(), Error> {
        let Some(name) = self.lacking(names).into_iter().find(|_| self.scored > 0) else {
            return Ok(());
        };
        let name = excerpt(name.trim());
        Err(Error::input(format!("--keep names `{name}`, but no record has such a field")))
    }

    /// The counts of one batch, which need no position.
    pub(super) fn of(batch: &Batch, plays: &[Play], wanted: &Wanted) -> Self {
        let (least, most, total_score) =
            plays.iter().fold((u128::MAX, 0, 0), |(least, most, total), play| {
                (play.score.min(least), play.score.max(most), total + play.score)
            });
        let mut summary = Self {
            scored: batch.rows() as u64,
            rejected: batch.bad.len() as u64,
            tiles: batch.tiles.total() as u64,
            empty_rows: batch.empty_rows,
            min_score: plays.first().map(|_| least),
            max_score: plays.first().map(|_| most),
            total_score,
            ..Self::default()
        };
        for code in batch.bad.iter().filter_map(|bad| bad.fault.code()) {
            *summary.reasons.entry(code).or_default() += 1;
        }
        if batch.rows() > 0 {
            let named = (0..batch.kept.len()).take(wanted.keep.len());
            summary.has_kept = named.map(|column| batch.has_field(column)).collect();
        }
        let checked = if wanted.check { plays } else { &[] };
        for matches in
            checked.iter().enumerate().filter_map(|(row, play)| batch.matches(row, play.score))
        {
            summary.checked += 1;
            summary.mismatched += u64::from(!matches);
        }
        summary
    }

    /// Adds the counts of a `later` run.
    pub(super) fn merge(&mut self, later: &Self) {
        self.files += later.files;
        self.bytes += later.bytes;
        self.scored += later.scored;
        self.rejected += later.rejected;
        self.checked += later.checked;
        self.mismatched += later.mismatched;
        self.tiles += later.tiles;
        self.empty_rows += later.empty_rows;
        self.guarded += later.guarded;
        for (&code, count) in &later.reasons {
            *self.reasons.entry(code).or_default() += count;
        }
        self.has_kept.resize(self.has_kept.len().max(later.has_kept.len()), false);
        for (ours, theirs) in self.has_kept.iter_mut().zip(&later.has_kept) {
            *ours |= theirs;
        }
        self.total_score += later.total_score;
        self.min_score = self.min_score.into_iter().chain(later.min_score).min();
        if later.max_score > self.max_score {
            self.max_score = later.max_score;
            self.max_id_json = later.max_id_json.clone();
        }
    }

    /// Adds the counts of the batch that came next, whose numbers are known only now.
    pub(super) fn add(&mut self, later: &Self, numbered: NumberedBatch, plays: &[Play]) {
        let has_best = later.max_score > self.max_score;
        self.merge(later);
        if has_best
            && let Some((set, _)) =
                numbered.sets().zip(plays).find(|(_, play)| Some(play.score) == later.max_score)
        {
            self.max_id_json.clear();
            match set.own_id() {
                Value::Missing => push_number(set.number().into(), &mut self.max_id_json),
                id => id.write_json(&mut self.max_id_json),
            }
        }
    }
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let max_id = self.max_score.map(|_| serde_json::from_slice::<&RawValue>(&self.max_id_json));
        let mut out = out.serialize_struct("Summary", 13)?;
        out.serialize_field("read", &self.read())?;
        out.serialize_field("scored", &self.scored)?;
        out.serialize_field("rejected", &self.rejected)?;
        out.serialize_field("mismatched", &self.mismatched)?;
        out.serialize_field("tiles", &self.tiles)?;
        out.serialize_field("bytes", &self.bytes)?;
        out.serialize_field("min_score", &self.min_score)?;
        out.serialize_field("mean_score", &self.mean_score())?;
        out.serialize_field("max_score", &self.max_score)?;
        out.serialize_field("max_id", &max_id.transpose().map_err(S::Error::custom)?)?;
        out.serialize_field("checked", &self.checked)?;
        out.serialize_field("files", &self.files)?;
        out.serialize_field("reasons", &self.reasons)?;
        out.end()
    }
}

//! Writes a table as JSON, one object to a line.

use std::sync::Arc;

use super::encoder::{Encoded, Encoder};
use super::table::{Content, Rows, Table};
use crate::batch::{Heading, Misfit, Value};
use crate::digits::{push_list, push_number};
use crate::game::Direction;
use crate::syntax::words::push_first;

pub(crate) struct Jsonl {
    table: Arc<Table>,
    /// What precedes each value: `{"id":`, `,"score":` and so on.
    keys: Vec<Vec<u8>>,
}

impl Jsonl {
    pub fn new(table: Arc<Table>) -> Self {
        let mut keys: Vec<_> = table.names.iter().map(|name| key(name)).collect();
        keys[0][0] = b'{';
        Self { table, keys }
    }
}

impl Encoder for Jsonl {
    fn encode(&self, rows: Rows, encoded: &mut Encoded) -> Result<(), Misfit> {
        let out = &mut encoded.text.bytes;
        let usual = self.table.usual_columns();
        let member_key = |heading: &Heading| key(&heading.output_name(&self.table.taken));
        let mut member_keys = Vec::new();
        if !rows.batch.members.items.is_empty() {
            member_keys.extend(rows.batch.headings.iter().map(member_key));
        }
        for row in 0..rows.batch.rows() {
            if usual > 0 {
                write_usual(&rows, row, out);
            }
            for (key, &content) in self.keys.iter().zip(&self.table.contents).skip(usual) {
                out.extend_from_slice(key);
                if content == Content::Tiles {
                    out.push(b'[');
                    push_list(rows.batch.tiles.get(row), out);
                    out.push(b']');
                } else {
                    rows.value(content, row).write_json(out);
                }
            }
            for member in rows.batch.members(row) {
                out.extend_from_slice(&member_keys[member.heading]);
                rows.batch.value(member.cell, row).write_json(out);
            }
            out.extend_from_slice(b"}\n");
            if self.table.notes_row_ends {
                encoded.row_ends.push(out.len());
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn write_usual(rows: &Rows, row: usize, out: &mut Vec<u8>) {
    let play = &rows.plays[row];
    out.extend_from_slice(br#"{"id":"#);
    rows.value(Content::Id, row).write_json(out);
    out.extend_from_slice(br#","score":"#);
    push_number(play.score, out);
    out.extend_from_slice(br#","start":"#);
    push_number(play.start as u128, out);
    // Both take one length, so that the direction causes no branch.
    let is_left = play.direction == Direction::Left;
    let member = if is_left { br#","direction":"left" "# } else { br#","direction":"right""# };
    push_first(member, member.len() - usize::from(is_left), out);
}

fn key(name: &str) -> Vec<u8> {
    let mut key = vec![b','];
    Value::Text(name.as_bytes()).write_key(&mut key);
    key
}

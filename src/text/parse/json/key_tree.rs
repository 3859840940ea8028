//! The wanted names as a tree of objects. It learns what each spelling of a key is for, so that the
//! fast path decides that once for a block, in whatever order the keys come.

use std::iter::successors;

use foldhash::HashMap;

use super::keys::Keys;
use crate::batch::RecordBuilder;
use crate::kernel::Template;
use crate::syntax::json_cursor::JsonCursor;
use crate::syntax::json_text::json_string;
use crate::syntax::names::normalise;

/// The node of the record itself.
pub(super) const ROOT: usize = 0;
/// A node remembers no more keys than this, in case its keys are ids and never come again.
const MOST_REMEMBERED: usize = 1 << 14;
/// Keys that start alike share a list, so this bounds the time that a search of one takes.
const LONGEST_LIST: usize = 4;
/// A block holds too few records with more keys than this to repay the making of their templates.
const MOST_UNLISTED: usize = 1 << 10;
const LISTS: usize = 128;
const NO_KEY: u16 = u16::MAX;

/// What the value of a key is for.
#[derive(Clone, Copy, Default)]
pub(super) struct KeyUse {
    /// Which of the wanted names it has.
    pub name: Option<usize>,
    /// The node of the dotted names that lead on into it.
    pub inner: Option<usize>,
    /// Its place among the members, if the run keeps all those.
    pub member: Option<usize>,
}

pub(super) struct KeyTree<'a> {
    nodes: Vec<Node<'a>>,
}

struct Node<'a> {
    /// The number of each name that leads here, and the rest of that name.
    names: Vec<(usize, &'a str)>,
    /// By the key as it is spelt, with the place in `unlisted` of the key that came after it.
    uses: HashMap<Box<[u8]>, (KeyUse, usize)>,
    /// The short keys again, in lists that their first bytes choose between. Finding one there
    /// spares the search for the key's end.
    listed: Vec<ListedKey>,
    first_listed: [u16; LISTS],
    /// The short keys whose list was full, in the order in which they came. Records mostly keep
    /// that order, so only the `predicted` one is tried.
    unlisted: Vec<ShortKey>,
    predicted: usize,
}

struct ShortKey {
    /// The key with its quotes, and all up to its value.
    spelt: Template,
    key: KeyUse,
}

struct ListedKey {
    short: ShortKey,
    /// The place of the next in its list.
    next: u16,
}

impl<'a> Node<'a> {
    fn new(names: Vec<(usize, &'a str)>) -> Self {
        Self {
            names,
            uses: HashMap::default(),
            listed: Vec::new(),
            first_listed: [NO_KEY; _],
            unlisted: Vec::new(),
            predicted: 0,
        }
    }

    /// The listed key that stands in `text` at `at`, and where it ends.
    #[inline(always)]
    fn listed_key(&self, text: &[u8], at: usize) -> Option<(KeyUse, usize)> {
        let mut place = self.first_listed[list_of(&text[at..])?];
        loop {
            let known = self.listed.get(usize::from(place))?;
            if let Some(end) = known.short.spelt.end(text, at) {
                return Some((known.short.key, end));
            }
            place = known.next;
        }
    }

    /// As [`Self::listed_key`], for the unlisted key that is predicted.
    #[inline(always)]
    fn predicted_key(&mut self, text: &[u8], at: usize) -> Option<(KeyUse, usize)> {
        let short = self.unlisted.get(self.predicted)?;
        let found = (short.key, short.spelt.end(text, at)?);
        self.predict(self.predicted + 1);
        Some(found)
    }

    /// After the last unlisted key comes the first, in the next record.
    #[inline(always)]
    fn predict(&mut self, place: usize) {
        self.predicted = if place < self.unlisted.len() { place } else { 0 };
    }

    /// Remembers what a `key` is for, both as it is `spelt` and with all the text `up_to_value`.
    fn remember(&mut self, spelt: &[u8], up_to_value: &[u8], key: KeyUse) {
        if self.unlisted.len() < MOST_UNLISTED
            && let Some(list) = list_of(up_to_value)
            && let Some(spelt) = Template::of(&[up_to_value])
        {
            self.add_short_key(list, ShortKey { spelt, key });
        }
        self.uses.insert(spelt.into(), (key, self.unlisted.len()));
    }

    fn add_short_key(&mut self, list: usize, short: ShortKey) {
        let at = |place: u16| self.listed.get(usize::from(place));
        let next = self.first_listed[list];
        if successors(at(next), |known| at(known.next)).count() < LONGEST_LIST {
            self.first_listed[list] = self.listed.len() as u16;
            self.listed.push(ListedKey { short, next });
        } else {
            self.unlisted.push(short);
        }
    }
}

/// The list for the key that `text` starts with. Even a key of one letter fills the bytes it uses.
#[inline(always)]
fn list_of(text: &[u8]) -> Option<usize> {
    let hash = u32::from_le_bytes(*text.first_chunk()?).wrapping_mul(0x9E37_79B1);
    Some((hash >> (u32::BITS - LISTS.ilog2())) as usize)
}

impl<'a> KeyTree<'a> {
    pub fn new(keys: &Keys<'a>) -> Self {
        let names = keys.names.iter().copied().enumerate().collect();
        Self { nodes: vec![Node::new(names)] }
    }

    /// Steps to the value of the next member of the object at a `node`, and says what that is for.
    /// `None` leaves the record to the general path.
    #[inline(always)]
    pub fn read_key(
        &mut self,
        node: usize,
        cursor: &mut JsonCursor,
        keys: &mut Keys,
        builder: &mut RecordBuilder,
    ) -> Option<KeyUse> {
        cursor.skip_blanks();
        let start = cursor.at;
        if let Some((key, end)) = self.nodes[node].listed_key(cursor.text, start) {
            cursor.at = end;
            cursor.skip_blanks();
            return Some(key);
        }
        // One `if` for both searches would slow the records that need only the first.
        let node_keys = &mut self.nodes[node];
        if let Some((key, end)) = node_keys.predicted_key(cursor.text, start) {
            cursor.at = end;
            cursor.skip_blanks();
            return Some(key);
        }
        let spelt = cursor.key()?;
        if let Some(&(key, next)) = node_keys.uses.get(spelt) {
            node_keys.predict(next);
            return Some(key);
        }
        self.learn(node, spelt, &cursor.text[start..cursor.at], keys, builder)
    }

    #[inline(never)]
    fn learn(
        &mut self,
        node: usize,
        spelt: &[u8],
        up_to_value: &[u8],
        keys: &mut Keys,
        builder: &mut RecordBuilder,
    ) -> Option<KeyUse> {
        let key = json_string(spelt)?;
        let normal = normalise(&key);
        let mut found = KeyUse::default();
        let mut further_in = Vec::new();
        for &(name, rest) in &self.nodes[node].names {
            match rest.strip_prefix(&normal) {
                Some("") if found.name.is_some() => return None,
                Some("") => found.name = Some(name),
                Some(rest) => further_in.extend(rest.strip_prefix('.').map(|rest| (name, rest))),
                None => {}
            }
        }
        if !further_in.is_empty() {
            found.inner = Some(self.nodes.len());
            self.nodes.push(Node::new(further_in));
        }
        let is_in_results = found.name.is_some_and(|name| keys.is_in_results(name));
        if node == ROOT && builder.rules.wanted.keep_all && !is_in_results {
            found.member = Some(keys.fields.place_of(&key, builder).ok()?);
        }
        let node = &mut self.nodes[node];
        if node.uses.len() < MOST_REMEMBERED || found.inner.is_some() {
            node.remember(spelt, up_to_value, found);
        }
        Some(found)
    }
}

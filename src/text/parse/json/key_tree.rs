//! The wanted names as a tree of objects. It learns what each spelling of a key is for, so that the
//! fast path decides that once for a block, in whatever order the keys come.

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
const MOST_SHORT_KEYS: usize = 24;
const LISTS: usize = 128;
const NO_KEY: u8 = u8::MAX;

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
    /// By the key as it is spelt.
    uses: HashMap<Box<[u8]>, KeyUse>,
    /// The first short keys again, in a few lists that their first bytes choose between. Finding
    /// one there spares the search for the key's end.
    short_keys: Vec<ShortKey>,
    first_short_keys: [u8; LISTS],
}

struct ShortKey {
    /// The key with its quotes, and all up to its value.
    spelt: Template,
    key: KeyUse,
    /// The place of the next in its list.
    next: u8,
}

impl<'a> Node<'a> {
    fn new(names: Vec<(usize, &'a str)>) -> Self {
        Self {
            names,
            uses: HashMap::default(),
            short_keys: Vec::new(),
            first_short_keys: [NO_KEY; _],
        }
    }

    /// The short key that stands in `text` at `at`, and where it ends.
    #[inline(always)]
    fn short_key(&self, text: &[u8], at: usize) -> Option<(KeyUse, usize)> {
        let mut place = self.first_short_keys[list_of(&text[at..])?];
        loop {
            let known = self.short_keys.get(usize::from(place))?;
            if let Some(end) = known.spelt.end(text, at) {
                return Some((known.key, end));
            }
            place = known.next;
        }
    }

    fn add_short_key(&mut self, spelt: &[u8], key: KeyUse) {
        if self.short_keys.len() < MOST_SHORT_KEYS
            && let Some(list) = list_of(spelt)
            && let Some(spelt) = Template::of(&[spelt])
        {
            let next =
                std::mem::replace(&mut self.first_short_keys[list], self.short_keys.len() as u8);
            self.short_keys.push(ShortKey { spelt, key, next });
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
        if let Some((key, end)) = self.nodes[node].short_key(cursor.text, start) {
            cursor.at = end;
            cursor.skip_blanks();
            return Some(key);
        }
        let spelt = cursor.key()?;
        if let Some(&key) = self.nodes[node].uses.get(spelt) {
            return Some(key);
        }
        let key = self.learn(node, spelt, keys, builder)?;
        self.nodes[node].add_short_key(&cursor.text[start..cursor.at], key);
        Some(key)
    }

    #[inline(never)]
    fn learn(
        &mut self,
        node: usize,
        spelt: &[u8],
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
        let uses = &mut self.nodes[node].uses;
        if uses.len() < MOST_REMEMBERED || found.inner.is_some() {
            uses.insert(spelt.into(), found);
        }
        Some(found)
    }
}

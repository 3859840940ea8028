//! The fast path for one JSON record: one walk that checks it, and finds the wanted values at any
//! depth. `None` leaves it to the general path.

use super::key_tree::{KeyTree, KeyUse, ROOT};
use super::keys::{Keys, TILES};
use crate::batch::RecordBuilder;
use crate::kernel::Blanks;
use crate::syntax::json_cursor::JsonCursor;
use crate::syntax::list::{after_opener, closes_list, list_separator};
use crate::syntax::words::plain_text_end;
use crate::text::parse::list::{ListContext, ListReader, Within};

pub(super) struct FastPath<'a> {
    tree: KeyTree<'a>,
    /// The members that the walk is inside, because dotted names lead into them.
    outer: Vec<OpenMember>,
    /// The brackets that are open in a value that is being skipped.
    closers: Vec<u8>,
    /// Line ends are blanks only where records may span lines.
    blanks: Blanks,
    array: ListReader,
    string: ListReader,
    /// The separator of the last list that was seen in a string.
    separator: u8,
    /// The last record's list was in a string.
    was_string: bool,
}

/// A member whose value is being read.
#[derive(Clone, Copy)]
struct OpenMember {
    /// The node of the object that it is in.
    node: usize,
    key: KeyUse,
    start: usize,
}

impl<'a> FastPath<'a> {
    pub fn new(keys: &Keys<'a>, blanks: Blanks) -> Self {
        let context =
            ListContext { within: Within::JsonArray, separator: b',', blanks, enders: [b']'; 2] };
        Self {
            tree: KeyTree::new(keys),
            outer: Vec::new(),
            closers: Vec::new(),
            blanks,
            array: ListReader::new(context),
            string: ListReader::new(context),
            separator: b',',
            was_string: false,
        }
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        keys: &mut Keys,
        text: &[u8],
        start: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        let kernel = builder.rules.kernel;
        let cursor = JsonCursor { text, at: start, blanks: self.blanks, kernel };
        kernel.with_features(
            #[inline(always)]
            || self.read_record(keys, cursor, builder),
        )
    }

    #[inline(always)]
    fn read_record(
        &mut self,
        keys: &mut Keys,
        mut cursor: JsonCursor,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        keys.start_record();
        self.was_string = false;
        if cursor.eat(b'{') {
            self.read_members(keys, &mut cursor, builder)?;
        } else {
            let start = cursor.at;
            self.read_array(&mut cursor, builder)?;
            keys.note_bare_tiles(start..cursor.at, builder).ok()?;
        }
        if self.blanks != Blanks::All {
            cursor.skip_blanks();
        }
        keys.store_fields(cursor.text, builder).ok()?;
        builder.check_length().ok()?;
        Some(cursor.at)
    }

    /// What has read the last record's tiles.
    pub fn list_reader(&self) -> &ListReader {
        if self.was_string { &self.string } else { &self.array }
    }

    /// Reads the record's members, from after its opening brace.
    #[inline(always)]
    fn read_members(
        &mut self,
        keys: &mut Keys,
        cursor: &mut JsonCursor,
        builder: &mut RecordBuilder,
    ) -> Option<()> {
        self.outer.clear();
        let mut node = ROOT;
        loop {
            let key = self.tree.read_key(node, cursor, keys, builder)?;
            let mut member = OpenMember { node, key, start: cursor.at };
            if key.name == Some(TILES) {
                self.read_tiles(cursor, builder)?;
            } else if let Some(inner) = key.inner
                && cursor.eat(b'{')
            {
                if !cursor.eat(b'}') {
                    self.outer.push(member);
                    node = inner;
                    continue;
                }
            } else {
                cursor.skip_value(&mut self.closers)?;
            }
            // The member may be the last of several objects.
            loop {
                let span = member.start..cursor.at;
                if let Some(name) = member.key.name
                    && keys.values[name].replace(span.clone()).is_some()
                {
                    return None;
                }
                if let Some(place) = member.key.member {
                    keys.keep_member(place, span)?;
                }
                if cursor.eat(b',') {
                    break;
                }
                cursor.expect(b'}')?;
                let Some(outer) = self.outer.pop() else { return Some(()) };
                member = outer;
            }
            node = member.node;
        }
    }

    #[inline(always)]
    fn read_tiles(&mut self, cursor: &mut JsonCursor, builder: &mut RecordBuilder) -> Option<()> {
        if cursor.peek() == Some(b'"') {
            cursor.at = self.read_string(cursor.text, cursor.at + 1, builder)?;
            Some(())
        } else {
            self.read_array(cursor, builder)
        }
    }

    #[inline(always)]
    fn read_array(&mut self, cursor: &mut JsonCursor, builder: &mut RecordBuilder) -> Option<()> {
        cursor.expect(b'[')?;
        builder.note_list();
        cursor.at = self.array.read(cursor.text, cursor.at, usize::MAX, builder)?;
        cursor.expect(b']')
    }

    /// Reads a list in the string whose contents `start` here, and returns where that string ends.
    #[inline(never)]
    fn read_string(
        &mut self,
        text: &[u8],
        start: usize,
        builder: &mut RecordBuilder,
    ) -> Option<usize> {
        let end = start + memchr::memchr(b'"', &text[start..])?;
        let opened =
            after_opener(&text[start..end]).map(|(rest, closer)| (end - rest.len(), closer));
        let (items, closer) = opened.inspect(|_| builder.note_list()).unwrap_or((start, b""));
        let context = ListContext {
            within: Within::JsonString,
            separator: self.separator,
            blanks: Blanks::Spaces,
            enders: [b'"', *closer.first().unwrap_or(&b'"')],
        };
        self.string.move_to(context);
        let Some(last) = self.string.read(text, items, usize::MAX, builder) else {
            self.separator = list_separator(&text[start..end]);
            return None;
        };
        self.was_string = true;
        (plain_text_end(text, last, b'"') == end && closes_list(&text[last..end], closer))
            .then_some(end + 1)
    }
}

//! Takes an Arrow column apart into the levels and values of its leaves.

use std::ops::Range;
use std::slice::IterMut;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field};
use parquet::basic::Type;

use super::leaf::Leaf;
use crate::parquet::types::list_parts;

/// One of the arrays on the way from a column to a leaf.
struct Layer {
    is_nullable: bool,
    /// They are there only if it has some.
    nulls: Option<NullBuffer>,
    /// For lists, where each one's items start in the next layer.
    offsets: Option<Vec<usize>>,
}

/// Adds the rows of `array` to its `leaves`.
pub(super) fn shred(field: &Field, array: &dyn Array, leaves: &mut [Leaf]) {
    descend(field, array, array.len(), &mut Vec::new(), &mut leaves.iter_mut());
}

fn descend(
    field: &Field,
    array: &dyn Array,
    rows: usize,
    layers: &mut Vec<Layer>,
    leaves: &mut IterMut<Leaf>,
) {
    let is_nullable = field.is_nullable();
    let nulls = array.logical_nulls().filter(|nulls| is_nullable && nulls.null_count() > 0);
    if let Some(lists) = list_parts(array) {
        layers.push(Layer { is_nullable, nulls, offsets: Some(lists.offsets) });
        descend(&lists.field, &lists.items, rows, layers, leaves);
    } else if let Some(structs) = array.as_struct_opt() {
        layers.push(Layer { is_nullable, nulls, offsets: None });
        for (field, member) in structs.fields().iter().zip(structs.columns()) {
            descend(field, member, rows, layers, leaves);
        }
    } else {
        layers.push(Layer { is_nullable, nulls, offsets: None });
        let leaf = leaves.next().expect("the stored type was made from this field");
        let mut walk = Walk { leaf, present: Vec::new() };
        walk.visit(layers, 0..rows, Levels::default());
        push_values(array, &walk.present, walk.leaf);
    }
    layers.pop();
}

/// The levels of some neighbouring places in a layer.
#[derive(Clone, Copy, Default)]
struct Levels {
    definition: i16,
    /// That of the first place, which may also start lists further out.
    first_repetition: i16,
    repetition: i16,
}

impl Levels {
    /// Those of the places from `offset` on.
    fn from(self, offset: usize) -> Self {
        if offset == 0 { self } else { Self { first_repetition: self.repetition, ..self } }
    }
}

struct Walk<'l> {
    leaf: &'l mut Leaf,
    /// The places in the last layer that hold the values of slots.
    present: Vec<Range<usize>>,
}

impl Walk<'_> {
    fn visit(&mut self, layers: &[Layer], places: Range<usize>, levels: Levels) {
        let Some((layer, inner)) = layers.split_first() else {
            self.add_slots(places.len(), levels);
            match self.present.last_mut() {
                Some(last) if last.end == places.start => last.end = places.end,
                _ => self.present.push(places),
            }
            return;
        };
        let mut start = places.start;
        while start < places.end {
            let mut levels = levels.from(start - places.start);
            let is_null = layer.nulls.as_ref().is_some_and(|nulls| nulls.is_null(start));
            let change =
                |nulls: &NullBuffer| (start..places.end).find(|&at| nulls.is_null(at) != is_null);
            let end = layer.nulls.as_ref().and_then(change).unwrap_or(places.end);
            levels.definition += i16::from(layer.is_nullable && !is_null);
            match &layer.offsets {
                _ if is_null => self.add_slots(end - start, levels),
                Some(offsets) => self.visit_lists(inner, &offsets[start..=end], levels),
                None => self.visit(inner, start..end, levels),
            }
            start = end;
        }
    }

    fn visit_lists(&mut self, inner: &[Layer], offsets: &[usize], levels: Levels) {
        let of_items = |list: Levels| Levels {
            definition: list.definition + 1,
            repetition: list.repetition + 1,
            ..list
        };
        let has_one_slot_for_each_item = inner.iter().all(|layer| layer.offsets.is_none())
            && offsets.is_sorted_by(|start, end| start < end);
        if has_one_slot_for_each_item {
            let first_slot = self.leaf.repetitions.len();
            self.visit(inner, offsets[0]..offsets[offsets.len() - 1], of_items(levels));
            for start in &offsets[1..offsets.len() - 1] {
                self.leaf.repetitions[first_slot + start - offsets[0]] = levels.repetition;
            }
            return;
        }
        for (list, ends) in offsets.windows(2).enumerate() {
            if ends[0] == ends[1] {
                self.add_slots(1, levels.from(list));
            } else {
                self.visit(inner, ends[0]..ends[1], of_items(levels.from(list)));
            }
        }
    }

    fn add_slots(&mut self, count: usize, levels: Levels) {
        let Leaf { column, definitions, repetitions, .. } = self.leaf;
        if column.max_def_level() > 0 {
            definitions.resize(definitions.len() + count, levels.definition);
        }
        if column.max_rep_level() > 0 {
            repetitions.push(levels.first_repetition);
            repetitions.resize(repetitions.len() + count - 1, levels.repetition);
        }
    }
}

/// Adds the values of `array` that stand at the `present` places.
fn push_values(array: &dyn Array, present: &[Range<usize>], leaf: &mut Leaf) {
    let places = present.iter().cloned().flatten();
    let values = &mut leaf.values;
    match array.data_type() {
        DataType::Null => {}
        DataType::Boolean => {
            let booleans = array.as_boolean();
            places.for_each(|at| values.push(&[booleans.value(at).into()]));
        }
        DataType::Utf8View => {
            let strings = array.as_string_view();
            places.for_each(|at| values.push(strings.value(at).as_bytes()));
        }
        DataType::BinaryView => {
            let strings = array.as_binary_view();
            places.for_each(|at| values.push(strings.value(at)));
        }
        DataType::FixedSizeBinary(_) => {
            let strings = array.as_fixed_size_binary();
            places.for_each(|at| values.push(strings.value(at)));
        }
        _ => push_numbers(array, present, leaf),
    }
}

/// Parquet stores a number at its own width, and a decimal in bytes with the highest first.
fn push_numbers(array: &dyn Array, present: &[Range<usize>], leaf: &mut Leaf) {
    let kind = array.data_type();
    let widths = kind.primitive_width().zip(leaf.values.width);
    let (width, stored_width) = widths.expect("every other type is decoded as one of those above");
    let is_reversed =
        kind.is_decimal() && leaf.column.physical_type() == Type::FIXED_LEN_BYTE_ARRAY;
    let data = array.to_data();
    let bytes = &data.buffers()[0][data.offset() * width..];
    let mut stored = Vec::new();
    for places in present {
        let numbers = &bytes[places.start * width..places.end * width];
        if width == stored_width && !is_reversed {
            leaf.values.bytes.extend_from_slice(numbers);
            leaf.values.count += places.len();
            continue;
        }
        for number in numbers.chunks_exact(width) {
            let is_negative = !kind.is_unsigned_integer() && number[width - 1] >= 0x80;
            number.clone_into(&mut stored);
            stored.resize(stored_width, if is_negative { 0xFF } else { 0 });
            if is_reversed {
                stored.reverse();
            }
            leaf.values.push(&stored);
        }
    }
}

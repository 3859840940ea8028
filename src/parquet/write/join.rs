//! The one type that holds the values of several. This is all the widening that there is.

use std::mem::discriminant;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, TimeUnit};
use indexmap::IndexMap;

use crate::parquet::types::{Extension, fields_in, is_json, item_of, map_leaves};

/// The type in which a decoded column can be built. We write Spark's old times as microseconds.
pub(super) fn buildable(decoded: &Field) -> Field {
    map_leaves(decoded, &mut |leaf| match Extension::of(leaf) {
        Some(Extension::Int96) => {
            let time = DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()));
            Field::new(leaf.name(), time, leaf.is_nullable())
        }
        _ => leaf.clone(),
    })
}

pub(super) fn list_of(item: Field) -> DataType {
    DataType::List(Arc::new(item.with_name("element").with_nullable(true)))
}

/// A field's type in words that are the same whenever its readers would see the same.
pub(super) fn type_name(field: &Field) -> String {
    let inner =
        |field: &Field| type_name(field) + if field.is_nullable() { "" } else { " not null" };
    match (field.data_type(), field.extension_type_name()) {
        (_, Some(extension)) => extension.to_owned(),
        (DataType::List(item) | DataType::LargeList(item), _) => format!("list of {}", inner(item)),
        (DataType::Struct(members), _) => {
            let named = |member: &FieldRef| format!("{}: {}", member.name(), inner(member));
            let members: Vec<_> = members.iter().map(named).collect();
            format!("struct of ({})", members.join(", "))
        }
        (DataType::Utf8View, _) => "text".into(),
        (kind, _) => kind.to_string(),
    }
}

/// What is known about the values of a field of numbers, beyond their type.
#[derive(Clone, Copy)]
pub(super) enum NumberFacts {
    /// No double holds some of them.
    ExceedFloats,
    /// No integer holds some of them.
    HaveFractions,
}

const NUMBERS_KEY: &str = "bounce.numbers";

impl NumberFacts {
    pub fn mark(self, field: Field) -> Field {
        field.with_metadata([(NUMBERS_KEY, (self as u8).to_string())])
    }

    fn is_marked_in(self, fields: &[&Field]) -> bool {
        let mark = (self as u8).to_string();
        fields.iter().any(|field| field.metadata().get(NUMBERS_KEY) == Some(&mark))
    }
}

pub(super) fn nullable(kind: DataType) -> Field {
    Field::new("", kind, true)
}

pub(super) fn json_field() -> Field {
    Extension::Json.field(&nullable(DataType::Null))
}

pub(super) fn is_plain_string(field: &Field) -> bool {
    *field.data_type() == DataType::Utf8View && !is_json(field)
}

/// A field that holds the values of all the `fields`, whatever their order. Where they share no
/// type, it has JSON text if it `allows_json`, and there is none otherwise.
pub(super) fn joined(fields: &[&Field], allows_json: bool) -> Option<Field> {
    let typed: Vec<_> =
        fields.iter().copied().filter(|field| !field.data_type().is_null()).collect();
    let Some(&first) = typed.first() else { return Some(nullable(DataType::Null)) };
    let are_alike = typed.iter().all(|field| {
        field.data_type() == first.data_type() && Extension::of(field) == Extension::of(first)
    });
    // The fields that text gives are not yet in their final form, so they are always taken apart.
    let field = if are_alike && !(allows_json && first.data_type().is_nested()) {
        Some(
            Extension::of(first)
                .map_or(nullable(first.data_type().clone()), |kind| kind.field(first)),
        )
    } else if typed.iter().all(|field| Extension::of(field).is_none()) {
        nested(&typed, allows_json).or_else(|| scalar(&typed)).map(nullable)
    } else {
        typed.iter().any(|field| is_json(field)).then(json_field)
    };
    let is_nullable = fields.iter().any(|field| field.is_nullable());
    Some(field.or(allows_json.then(json_field))?.with_name(first.name()).with_nullable(is_nullable))
}

/// What `part` finds in each of the `fields`, unless one lacks it.
fn each<'f, T>(fields: &[&'f Field], part: impl Fn(&'f DataType) -> Option<T>) -> Option<Vec<T>> {
    fields.iter().map(|field| part(field.data_type())).collect()
}

fn nested(fields: &[&Field], allows_json: bool) -> Option<DataType> {
    let first = fields[0].data_type();
    let with_fields = || {
        each(
            fields,
            |kind| if discriminant(kind) == discriminant(first) { fields_in(kind) } else { None },
        )
    };
    match first {
        // Members are matched by name, and one that some struct lacks is null there.
        DataType::Struct(_) => {
            let mut members = IndexMap::<_, Vec<&Field>>::new();
            for member in with_fields()?.into_iter().flatten() {
                members.entry(member.name()).or_default().push(member);
            }
            let join = |alike: &Vec<&Field>| {
                let member = joined(alike, allows_json)?.with_name(alike[0].name());
                Some(if alike.len() < fields.len() { member.with_nullable(true) } else { member })
            };
            // Parquet cannot store a struct without members.
            members.first()?;
            members.values().map(join).collect::<Option<_>>().map(DataType::Struct)
        }
        DataType::Map(entries, _) => {
            let maps = with_fields()?;
            let join = |part: usize| {
                joined(&maps.iter().map(|parts| &*parts[part]).collect::<Vec<_>>(), allows_json)
            };
            let parts = DataType::Struct(vec![join(0)?, join(1)?].into());
            Some(DataType::Map(Arc::new((**entries).clone().with_data_type(parts)), false))
        }
        _ => {
            let items = each(fields, |kind| item_of(kind).map(|item| &**item))?;
            joined(&items, allows_json).map(list_of)
        }
    }
}

/// A value that the wider type would change still ends the run.
fn scalar(fields: &[&Field]) -> Option<DataType> {
    use DataType::*;
    let kinds = || fields.iter().map(|field| field.data_type());
    let unit = kinds()
        .filter_map(|kind| match kind {
            Timestamp(unit, _) | Time32(unit) | Time64(unit) | Duration(unit) => Some(*unit),
            _ => None,
        })
        .max();
    let zones =
        each(fields, |kind| if let Timestamp(_, zone) = kind { zone.clone() } else { None });
    Some(match (unit, zones) {
        _ if kinds().all(DataType::is_numeric) => number(fields)?,
        _ if kinds().all(|kind| matches!(kind, BinaryView | FixedSizeBinary(_) | Utf8View)) => {
            BinaryView
        }
        (Some(unit), Some(zones)) => {
            let is_shared = zones.iter().all(|zone| *zone == zones[0]);
            Timestamp(unit, Some(if is_shared { zones[0].clone() } else { "UTC".into() }))
        }
        _ if kinds().all(|kind| matches!(kind, Timestamp(_, None) | Date32 | Date64)) => {
            unit.map_or(Date32, |unit| Timestamp(unit, None))
        }
        (Some(unit), _) if kinds().all(|kind| matches!(kind, Time32(_) | Time64(_))) => {
            if unit > TimeUnit::Millisecond { Time64(unit) } else { Time32(unit) }
        }
        (Some(unit), _) if kinds().all(|kind| matches!(kind, Duration(_))) => Duration(unit),
        _ => return None,
    })
}

fn number(fields: &[&Field]) -> Option<DataType> {
    use DataType::*;
    let (floats, mut exact): (Vec<_>, Vec<_>) =
        fields.iter().map(|field| field.data_type()).partition(|kind| kind.is_floating());
    let is_long_decimal = |kind: &&DataType| {
        kind.is_decimal()
            && digits(kind).is_some_and(|(whole, scale)| {
                scale > 0 && whole + i16::from(scale) > f64::DIGITS as i16
            })
    };
    match floats.iter().max_by_key(|kind| kind.primitive_width()) {
        Some(&widest) if exact.is_empty() => return Some(widest.clone()),
        Some(_)
            if !NumberFacts::ExceedFloats.is_marked_in(fields)
                && !exact.iter().any(is_long_decimal) =>
        {
            return Some(Float64);
        }
        Some(_) if NumberFacts::HaveFractions.is_marked_in(fields) => return None,
        // Whole floats fit among large integers, but those would not fit among the floats.
        Some(_) => exact.push(&Int64),
        None => {}
    }
    if exact.iter().all(|kind| kind.is_integer()) {
        let is_signed = exact.iter().any(|kind| kind.is_signed_integer());
        let width = |kind: &&DataType| {
            Some(kind.primitive_width()? << u8::from(is_signed && kind.is_unsigned_integer()))
        };
        let widths =
            if is_signed { [Int8, Int16, Int32, Int64] } else { [UInt8, UInt16, UInt32, UInt64] };
        if let Some(kind) = widths.get(exact.iter().filter_map(width).max()?.ilog2() as usize) {
            return Some(kind.clone());
        }
    }
    let whole = exact.iter().filter_map(|kind| digits(kind)).map(|(whole, _)| whole).max()?;
    let scale = exact.iter().filter_map(|kind| digits(kind)).map(|(_, scale)| scale).max()?;
    Some(match whole + i16::from(scale) {
        precision @ ..=38 => Decimal128(precision as u8, scale),
        precision => Decimal256(precision.min(76) as u8, scale),
    })
}

/// The digits before and after the point of an exact number.
fn digits(kind: &DataType) -> Option<(i16, i8)> {
    use DataType::*;
    match *kind {
        Decimal32(all, scale)
        | Decimal64(all, scale)
        | Decimal128(all, scale)
        | Decimal256(all, scale) => Some((i16::from(all) - i16::from(scale), scale)),
        UInt64 => Some((20, 0)),
        _ => kind.is_integer().then_some((19, 0)),
    }
}

#[cfg(test)]
mod tests {
    use DataType::*;

    use super::*;
    use crate::random::Random;

    fn time(unit: TimeUnit, zone: Option<&str>) -> DataType {
        Timestamp(unit, zone.map(Into::into))
    }

    #[test]
    fn only_types_of_one_kind_join() {
        for (one, other, wanted) in [
            (Int8, Int32, Some(Int32)),
            (UInt8, UInt32, Some(UInt32)),
            (Int16, UInt8, Some(Int16)),
            (Int32, UInt32, Some(Int64)),
            (Int64, UInt64, Some(Decimal128(20, 0))),
            (Int64, Float32, Some(Float64)),
            (Float16, Float32, Some(Float32)),
            (Decimal128(5, 2), Decimal128(9, 0), Some(Decimal128(11, 2))),
            (
                time(TimeUnit::Millisecond, None),
                time(TimeUnit::Microsecond, None),
                Some(time(TimeUnit::Microsecond, None)),
            ),
            (Null, Date32, Some(Date32)),
            (Int64, time(TimeUnit::Microsecond, None), None),
            (Int64, Utf8View, None),
            (Boolean, Int8, None),
        ] {
            let fields = [one, other].map(nullable);
            assert_eq!(
                joined(&fields.each_ref(), false).map(|field| field.data_type().clone()),
                wanted,
                "{fields:?}"
            );
        }
    }

    fn random_field(random: &mut Random, family: u64, depth: u32) -> Field {
        let pick = |random: &mut Random, kinds: &[DataType]| {
            nullable(kinds[random.below(kinds.len() as u64) as usize].clone())
        };
        match (family, random.below(12)) {
            (_, 0) => pick(random, &[Null, Null, Boolean, Utf8View]),
            (0, 1) => NumberFacts::ExceedFloats.mark(pick(random, &[Int64, UInt64])),
            (0, 2) => NumberFacts::HaveFractions.mark(nullable(Float64)),
            (0, _) => pick(
                random,
                &[
                    Int8,
                    UInt8,
                    Int32,
                    UInt32,
                    Int64,
                    UInt64,
                    Float16,
                    Float32,
                    Float64,
                    Decimal128(5, 2),
                    Decimal128(30, 9),
                ],
            ),
            (1, _) => pick(
                random,
                &[
                    Date32,
                    Date64,
                    time(TimeUnit::Millisecond, None),
                    time(TimeUnit::Nanosecond, None),
                ],
            ),
            (2, _) => pick(
                random,
                &[
                    time(TimeUnit::Millisecond, Some("Asia/Tokyo")),
                    time(TimeUnit::Microsecond, Some("+01:00")),
                ],
            ),
            (3, 1..4) => json_field(),
            (3, _) => pick(random, &[Utf8View, BinaryView, FixedSizeBinary(4)]),
            (4, _) => nullable(list_of(random_field(random, 0, depth))),
            _ => nullable(Struct(
                vec![
                    random_field(
                        random,
                        if depth > 0 { family } else { 0 },
                        depth.saturating_sub(1),
                    )
                    .with_name("a"),
                ]
                .into(),
            )),
        }
    }

    #[test]
    fn the_order_of_the_fields_decides_nothing() {
        let mut random = Random::new(36, 0);
        for round in 0..3000 {
            let fields: Vec<_> = (0..4).map(|_| random_field(&mut random, round % 6, 1)).collect();
            let mut order: Vec<_> = fields.iter().collect();
            let join = |order: &[&Field]| joined(order, round % 12 < 6).as_ref().map(type_name);
            let wanted = join(&order);
            for _ in 0..6 {
                order.swap(0, 1 + random.below(3) as usize);
                assert_eq!(join(&order), wanted, "{fields:?}");
            }
        }
    }
}

//! The one type that holds the values of two. This short list is all the widening that there is.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields, TimeUnit};

use crate::parquet::{Extension, map_leaves};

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

pub(super) fn item_of(kind: &DataType) -> Option<&FieldRef> {
    match kind {
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            Some(item)
        }
        _ => None,
    }
}

pub(super) fn list_of(item: Field) -> DataType {
    DataType::List(Arc::new(item.with_name("element").with_nullable(true)))
}

pub(super) fn leaf_count(field: &Field) -> usize {
    let mut count = 0;
    map_leaves(field, &mut |leaf| {
        count += 1;
        leaf.clone()
    });
    count
}

/// A field's type in words that are the same whenever its readers would see the same.
pub(super) fn type_name(field: &Field) -> String {
    let inner =
        |field: &Field| type_name(field) + if field.is_nullable() { "" } else { " not null" };
    match (field.data_type(), field.extension_type_name()) {
        (_, Some(extension)) => extension.to_owned(),
        (DataType::List(item) | DataType::LargeList(item), _) => format!("list of {}", inner(item)),
        (DataType::Struct(members), _) => {
            let members: Vec<_> = members
                .iter()
                .map(|member| format!("{}: {}", member.name(), inner(member)))
                .collect();
            format!("struct of ({})", members.join(", "))
        }
        (kind, _) => kind.to_string(),
    }
}

/// A field with the name of `one` that holds the values of both, if there is such a type.
pub(super) fn merged(one: &Field, other: &Field) -> Option<Field> {
    use DataType::*;
    let kind = match (one.data_type(), other.data_type()) {
        (Null, _) => return Some(other.clone().with_name(one.name()).with_nullable(true)),
        (_, Null) => return Some(one.clone().with_nullable(true)),
        // JSON is text too.
        (Utf8View, Utf8View) => Utf8View,
        _ if Extension::of(one) != Extension::of(other) => return None,
        (ours, theirs) if ours == theirs => ours.clone(),
        (Struct(ours), Struct(theirs)) => Struct(merged_members(ours, theirs)?),
        (Map(ours, _), Map(theirs, _)) => {
            let (Struct(our_parts), Struct(their_parts)) = (ours.data_type(), theirs.data_type())
            else {
                return None;
            };
            let parts =
                our_parts.iter().zip(their_parts).map(|(ours, theirs)| merged(ours, theirs));
            Map(
                Arc::new((**ours).clone().with_data_type(Struct(parts.collect::<Option<_>>()?))),
                false,
            )
        }
        (ours, theirs) => match item_of(ours).zip(item_of(theirs)) {
            Some((ours, theirs)) => list_of(merged(ours, theirs)?),
            None => widened(ours, theirs).or_else(|| widened(theirs, ours))?,
        },
    };
    let field = Field::new(one.name(), kind, one.is_nullable() || other.is_nullable());
    let extension = Extension::of(one).filter(|&extension| Some(extension) == Extension::of(other));
    Some(extension.map_or_else(|| field.clone(), |extension| extension.field(&field)))
}

/// Members are matched by name, and one that either lacks is null there.
pub(super) fn merged_members(ours: &Fields, theirs: &Fields) -> Option<Fields> {
    let optional = |member: &FieldRef| Some((**member).clone().with_nullable(true));
    let first = ours.iter().map(|member| match theirs.find(member.name()) {
        Some((_, other)) => merged(member, other),
        None => optional(member),
    });
    first
        .chain(theirs.iter().filter(|member| ours.find(member.name()).is_none()).map(optional))
        .collect()
}

/// The caller tries both orders. A value that the wider type would change still ends the run.
fn widened(one: &DataType, other: &DataType) -> Option<DataType> {
    use DataType::*;
    let our_width = one.primitive_width();
    let their_width = other.primitive_width();
    Some(match (one, other) {
        _ if one.is_integer() && other.is_integer() => {
            match (one.is_signed_integer(), other.is_signed_integer()) {
                (true, false) if *other == UInt64 => Decimal128(20, 0),
                (true, false) if our_width <= their_width => Int64,
                _ if our_width > their_width
                    && (one.is_signed_integer() || other.is_unsigned_integer()) =>
                {
                    one.clone()
                }
                _ => return None,
            }
        }
        (Float32, Float16) | (Float16, Float32) => Float32,
        _ if one.is_floating() && other.is_numeric() => Float64,
        _ if one.is_decimal() => {
            let (our_whole, our_scale) = digits(one)?;
            let (their_whole, their_scale) = digits(other)?;
            let scale = our_scale.max(their_scale);
            match our_whole.max(their_whole) + i16::from(scale) {
                precision @ ..=38 => Decimal128(precision as u8, scale),
                precision => Decimal256(precision.min(76) as u8, scale),
            }
        }
        (Timestamp(ours, zone), Timestamp(theirs, other_zone))
            if zone.is_some() == other_zone.is_some() =>
        {
            Timestamp(*ours.max(theirs), zone.clone())
        }
        (Timestamp(_, None), Date32 | Date64) | (Date32, Date64) | (Time64(_), Time32(_)) => {
            one.clone()
        }
        (Time32(ours), Time32(theirs))
        | (Time64(ours), Time64(theirs))
        | (Duration(ours), Duration(theirs))
            if ours > theirs =>
        {
            one.clone()
        }
        (BinaryView | FixedSizeBinary(_), Utf8View | FixedSizeBinary(_)) => BinaryView,
        _ => return None,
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

#[test]
fn only_types_of_one_kind_merge() {
    use DataType::*;
    let time = |unit| Timestamp(unit, None);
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
            time(TimeUnit::Millisecond),
            time(TimeUnit::Microsecond),
            Some(time(TimeUnit::Microsecond)),
        ),
        (Null, Date32, Some(Date32)),
        (Int64, time(TimeUnit::Microsecond), None),
        (Int64, Utf8View, None),
        (Boolean, Int8, None),
    ] {
        let [one, other] = [one, other].map(|kind| Field::new("x", kind, true));
        for (one, other) in [(&one, &other), (&other, &one)] {
            assert_eq!(
                merged(one, other).map(|field| field.data_type().clone()),
                wanted,
                "{one} and {other}"
            );
        }
    }
}

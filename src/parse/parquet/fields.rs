//! A column's values as the fields of records, spelt by Arrow's formatters.

use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_json::writer::{EncoderOptions, NullableEncoder, make_encoder};
use arrow_schema::{ArrowError, DataType, FieldRef};

use crate::digits::push_number;
use crate::record::Value;

pub(super) struct FieldColumn<'a> {
    nulls: Option<NullBuffer>,
    spelling: Spelling<'a>,
    spelt: Vec<u8>,
}

enum Spelling<'a> {
    /// The usual ids, which are worth printing quickly.
    Integers(&'a [i64]),
    Text {
        formatter: ArrayFormatter<'a>,
        is_json_too: bool,
    },
    Json(NullableEncoder<'a>),
}

impl<'a> FieldColumn<'a> {
    pub fn text(array: &'a ArrayRef) -> Result<Self, ArrowError> {
        let formatter = ArrayFormatter::try_new(array, &FormatOptions::new())?;
        Ok(Self::new(
            array,
            Spelling::Text { formatter, is_json_too: array.data_type().is_integer() },
        ))
    }

    pub fn json(
        array: &'a ArrayRef,
        field: &'a FieldRef,
        options: &'a EncoderOptions,
    ) -> Result<Self, ArrowError> {
        match (array.data_type(), make_encoder(field, array, options)) {
            // JSON has no form for some types, such as a map whose keys are numbers.
            (DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View, _) | (_, Err(_)) => {
                Self::text(array)
            }
            (_, Ok(encoder)) => Ok(Self::new(array, Spelling::Json(encoder))),
        }
    }

    fn new(array: &'a ArrayRef, spelling: Spelling<'a>) -> Self {
        let integers = array
            .as_primitive_opt::<Int64Type>()
            .map(|integers| Spelling::Integers(integers.values()));
        Self {
            nulls: array.logical_nulls(),
            spelling: integers.unwrap_or(spelling),
            spelt: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn value(&mut self, row: usize) -> Value<'_> {
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            return Value::Json(b"null");
        }
        let spelt = &mut self.spelt;
        spelt.clear();
        match &mut self.spelling {
            Spelling::Integers(integers) => {
                spelt.extend((integers[row] < 0).then_some(b'-'));
                push_number(integers[row].unsigned_abs().into(), spelt);
            }
            Spelling::Json(encoder) => encoder.encode(row, spelt),
            Spelling::Text { formatter, is_json_too } => {
                // These options show a value that cannot be formatted as an error in its place.
                _ = write!(spelt, "{}", formatter.value(row));
                if !*is_json_too {
                    return Value::Text(spelt);
                }
            }
        }
        Value::Json(spelt)
    }
}

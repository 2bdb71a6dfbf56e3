//! The `mappings` field: segments of base64 VLQ numbers, each relative to the previous segment's.

use std::iter::repeat_n;

use swc_sourcemap::vlq::{generate_vlq_segment, parse_vlq_segment};

use super::{Mapping, Origin, SourceMapError};

/// The generated column, source index, original line, original column and name index.
type Fields = [u32; 5];

/// #sec-DecodeMappings
pub fn decode(text: &str, source_count: usize, name_count: usize) -> Result<Vec<Mapping>, SourceMapError> {
    let (mut mappings, mut fields) = (Vec::new(), Fields::default());
    for (line, segments) in (0..).zip(text.split(';')) {
        fields[0] = 0;
        for segment in segments.split(',').filter(|it| !it.is_empty()) {
            let create_error = |cause: &str| {
                SourceMapError(format!("segment {segment:?} of `mappings` for line {} {cause}", line + 1))
            };
            let is_base64 = segment.bytes().all(|it| it.is_ascii_alphanumeric() || matches!(it, b'+' | b'/'));
            let deltas =
                parse_vlq_segment(segment).ok().filter(|it| is_base64 && matches!(it.len(), 1 | 4 | 5));
            let deltas = deltas.ok_or_else(|| create_error("is not 1, 4 or 5 base64 VLQ numbers"))?;
            for (field, delta) in fields.iter_mut().zip(&deltas) {
                let sum = u32::try_from(delta.saturating_add(i64::from(*field)));
                *field = sum.map_err(|_| create_error("has a value that is negative or too large"))?;
            }
            let [column, source_index, original_line, original_column, name_index] = fields;
            let name_index = (deltas.len() == 5).then_some(name_index);
            let position = (original_line, original_column);
            let origin = (deltas.len() > 1).then_some(Origin { source_index, position, name_index });
            if origin.is_some() && source_index as usize >= source_count {
                return Err(create_error("has an index outside `sources`"));
            }
            if name_index.is_some_and(|it| it as usize >= name_count) {
                return Err(create_error("has an index outside `names`"));
            }
            mappings.push(Mapping { generated: (line, column), origin });
        }
    }
    Ok(mappings)
}

/// `mappings` must be sorted by generated position.
pub fn encode(mappings: &[Mapping]) -> String {
    let (mut text, mut previous_fields, mut previous_line) = (String::new(), Fields::default(), 0);
    for Mapping { generated: (line, column), origin } in mappings.chunk_by(|a, b| a == b).map(|it| it[0]) {
        if line > previous_line {
            text.extend(repeat_n(';', (line - previous_line) as usize));
            (previous_line, previous_fields[0]) = (line, 0);
        } else if !text.is_empty() {
            text.push(',');
        }
        let (mut fields, mut field_count) = (previous_fields, 1);
        fields[0] = column;
        if let Some(Origin { source_index, position, name_index }) = origin {
            fields = [column, source_index, position.0, position.1, name_index.unwrap_or(fields[4])];
            field_count = if name_index.is_some() { 5 } else { 4 };
        }
        let deltas: [i64; 5] =
            std::array::from_fn(|it| i64::from(fields[it]) - i64::from(previous_fields[it]));
        text += &generate_vlq_segment(&deltas[..field_count]).expect("every integer has a VLQ encoding");
        previous_fields = fields;
    }
    text
}

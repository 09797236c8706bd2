//! C3D's three number formats, and its section of named parameters.

use std::collections::HashMap;

use crate::formats::Malformed;
use crate::formats::bytes::{Bytes, padded_name};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Processor {
    Intel,
    Dec,
    Mips,
}

impl Processor {
    pub fn from_code(code: u8) -> Option<Self> {
        [Self::Intel, Self::Dec, Self::Mips].get(usize::from(code).checked_sub(84)?).copied()
    }

    #[inline]
    pub fn word(self, bytes: [u8; 2]) -> u16 {
        if self == Self::Mips { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) }
    }

    #[inline]
    pub fn float(self, [a, b, c, d]: [u8; 4]) -> f32 {
        match self {
            Self::Intel => f32::from_le_bytes([a, b, c, d]),
            Self::Dec => f32::from_le_bytes([c, d, a, b]) / 4.0,
            Self::Mips => f32::from_be_bytes([a, b, c, d]),
        }
    }
}

struct Parameter<'a> {
    /// The bytes in each element, or -1 for text.
    element: i8,
    /// For text, the length of each entry.
    first_dimension: usize,
    data: &'a [u8],
}

/// A file's parameters, each under its `GROUP:NAME`.
pub(super) struct Parameters<'a> {
    processor: Processor,
    by_name: HashMap<String, Parameter<'a>>,
}

impl<'a> Parameters<'a> {
    /// Reads up to the list's end or its first damaged record. Many writers end it carelessly, and the header
    /// holds all that is essential.
    pub fn read(mut records: &'a [u8], processor: Processor) -> Self {
        let mut groups = HashMap::new();
        let mut parameters = Vec::new();
        let mut record = |records: &'a [u8]| -> Result<Option<&'a [u8]>, Malformed> {
            let mut bytes = Bytes::little_endian(records);
            let length = usize::from((bytes.u8()? as i8).unsigned_abs());
            let group = bytes.u8()? as i8;
            let name = padded_name(bytes.take(length)?).trim().to_uppercase();
            let step = usize::from(processor.word([bytes.u8()?, bytes.u8()?]));
            if group < 0 {
                groups.insert(group.unsigned_abs(), name);
            } else {
                let element = bytes.u8()? as i8;
                let rank = bytes.u8()?;
                let dimensions = bytes.take(rank.into())?;
                let size = dimensions
                    .iter()
                    .fold(usize::from(element.unsigned_abs()), |size, &n| size.saturating_mul(n.into()));
                let first_dimension = dimensions.first().map_or(1, |&n| usize::from(n).max(1));
                parameters.push((
                    group.unsigned_abs(),
                    name,
                    Parameter { element, first_dimension, data: bytes.take(size)? },
                ));
            }
            Ok(records.get(2 + length + step..).filter(|_| length > 0 && step > 0))
        };
        while let Ok(Some(rest)) = record(records) {
            records = rest;
        }
        let named = parameters
            .into_iter()
            .filter_map(|(group, name, value)| Some((format!("{}:{name}", groups.get(&group)?), value)));
        Self { processor, by_name: named.collect() }
    }

    /// Integers are read as unsigned, as counts need.
    pub fn numbers(&self, name: &str) -> Vec<f64> {
        match self.by_name.get(name) {
            Some(Parameter { element: 2, data, .. }) => {
                data.as_chunks().0.iter().map(|&word| self.processor.word(word).into()).collect()
            }
            Some(Parameter { element: 4, data, .. }) => {
                data.as_chunks().0.iter().map(|&bytes| self.processor.float(bytes).into()).collect()
            }
            _ => vec![],
        }
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.numbers(name).first().copied().filter(|value| value.is_finite())
    }

    /// A list of texts, with its continuations `NAME2`, `NAME3` and so on.
    pub fn texts(&self, name: &str) -> Vec<String> {
        let names = std::iter::once(name.to_owned()).chain((2..).map(|part| format!("{name}{part}")));
        let parts = names.map_while(|name| self.by_name.get(&name)).filter(|part| part.element == -1);
        parts
            .flat_map(|part| part.data.chunks(part.first_dimension))
            .map(|text| padded_name(text).trim().to_owned())
            .collect()
    }
}

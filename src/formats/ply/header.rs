//! What a PLY file says of its own layout.

use crate::formats::Malformed;
use crate::formats::text::{Fields, excerpt};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

/// The kinds of number, with their sizes in bytes.
#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

pub(super) struct Property {
    /// In lower case.
    pub name: String,
    /// The kind of its count, if it is a list.
    pub count: Option<Scalar>,
    pub kind: Scalar,
}

pub(super) struct Element {
    /// In lower case.
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
}

impl Scalar {
    fn read(line: &mut Fields) -> Result<Option<Self>, Malformed> {
        Ok(Some(match line.word("a type")?.to_lowercase().as_str() {
            "list" => return Ok(None),
            "char" | "int8" => Self::Signed(1),
            "short" | "int16" => Self::Signed(2),
            "int" | "int32" => Self::Signed(4),
            "int64" => Self::Signed(8),
            "uchar" | "uint8" => Self::Unsigned(1),
            "ushort" | "uint16" => Self::Unsigned(2),
            "uint" | "uint32" => Self::Unsigned(4),
            "uint64" => Self::Unsigned(8),
            "float" | "float32" => Self::Float(4),
            "double" | "float64" => Self::Float(8),
            other => return Err(line.error(format_args!("`{}` is not a type of PLY", excerpt(other)))),
        }))
    }
}

impl Property {
    fn read(line: &mut Fields) -> Result<Self, Malformed> {
        let mut count = None;
        let mut kind = Scalar::read(line)?;
        if kind.is_none() {
            count = Scalar::read(line)?;
            kind = count.and(Scalar::read(line)?);
        }
        let kind = kind.ok_or_else(|| line.error("a list cannot hold lists"))?;
        Ok(Self { name: line.word("the property's name")?.to_lowercase(), count, kind })
    }
}

impl Header {
    /// Takes the lines up to `end_header`.
    pub fn read<'a>(lines: &mut impl Iterator<Item = Fields<'a>>) -> Result<Self, Malformed> {
        if !lines.next().is_some_and(|first| first.rest.eq_ignore_ascii_case("ply")) {
            return Err(Malformed::new("this is not a PLY header: it must begin with `ply`"));
        }
        let mut encoding = None;
        let mut elements = Vec::<Element>::new();
        for mut line in lines {
            match line.word("a keyword")?.to_lowercase().as_str() {
                "format" => {
                    encoding = match line.word("the format")?.to_lowercase().as_str() {
                        "ascii" => Some(Encoding::Text),
                        "binary_little_endian" => Some(Encoding::LittleEndian),
                        "binary_big_endian" => Some(Encoding::BigEndian),
                        _ => None,
                    }
                }
                "element" => elements.push(Element {
                    name: line.word("the element's name")?.to_lowercase(),
                    count: line.parse("a count")?,
                    properties: vec![],
                }),
                "property" => {
                    let element =
                        elements.last_mut().ok_or_else(|| line.error("a property has no element"))?;
                    element.properties.push(Property::read(&mut line)?);
                }
                "end_header" => {
                    let encoding = encoding.ok_or_else(|| line.error("the header names no known format"))?;
                    return Ok(Self { encoding, elements });
                }
                // Some writers leave out the word `comment`. Only what looks like a damaged declaration is refused.
                other if other.contains("element") || other.contains("property") => {
                    return Err(line.error(format_args!("`{}` is not a keyword of PLY", excerpt(other))));
                }
                _ => {}
            }
        }
        Err(Malformed::new("this is not a PLY header: it has no `end_header` in its first MiB"))
    }
}

//! The numbers after a PLY header, one by one.

use super::header::Scalar;
use crate::formats::Malformed;
use crate::formats::bytes::Bytes;
use crate::formats::text::Fields;

pub(super) trait Values {
    /// Goes on to the next vertex or face.
    fn begin_item(&mut self) -> Result<(), Malformed>;

    fn number(&mut self, kind: Scalar) -> Result<f64, Malformed>;

    /// Steps over a value without judging it.
    fn skip(&mut self, kind: Scalar) -> Result<(), Malformed>;
}

impl Values for Bytes<'_> {
    fn begin_item(&mut self) -> Result<(), Malformed> {
        Ok(())
    }

    fn number(&mut self, kind: Scalar) -> Result<f64, Malformed> {
        Ok(match kind {
            Scalar::Signed(1) => (self.u8()? as i8).into(),
            Scalar::Signed(2) => (self.u16()? as i16).into(),
            Scalar::Signed(4) => self.i32()?.into(),
            Scalar::Signed(_) => self.i64()? as f64,
            Scalar::Unsigned(1) => self.u8()?.into(),
            Scalar::Unsigned(2) => self.u16()?.into(),
            Scalar::Unsigned(4) => self.u32()?.into(),
            Scalar::Unsigned(_) => self.u64()? as f64,
            Scalar::Float(4) => self.f32()?.into(),
            Scalar::Float(_) => self.f64()?,
        })
    }

    fn skip(&mut self, kind: Scalar) -> Result<(), Malformed> {
        let (Scalar::Signed(size) | Scalar::Unsigned(size) | Scalar::Float(size)) = kind;
        self.take(size).map(drop)
    }
}

/// An item on each line.
pub(super) struct TextValues<'a, Lines> {
    pub line: Fields<'a>,
    pub later: Lines,
}

impl<'a, Lines: Iterator<Item = Fields<'a>>> Values for TextValues<'a, Lines> {
    fn begin_item(&mut self) -> Result<(), Malformed> {
        self.line =
            self.later.next().ok_or_else(|| self.line.error("the data is cut off after this line"))?;
        Ok(())
    }

    fn number(&mut self, _: Scalar) -> Result<f64, Malformed> {
        self.line.number("a finite number")
    }

    fn skip(&mut self, _: Scalar) -> Result<(), Malformed> {
        self.line.word("a value").map(drop)
    }
}

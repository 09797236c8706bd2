//! A cursor over binary data that checks every read and every count against the bytes left.

use glam::DVec3;

use super::Malformed;

#[derive(Clone)]
pub(crate) struct Bytes<'a> {
    rest: &'a [u8],
    offset: usize,
    is_big_endian: bool,
}

macro_rules! numbers {
    ($($name:ident),*) => {$(
        pub fn $name(&mut self) -> Result<$name, Malformed> {
            self.array().map(if self.is_big_endian { $name::from_be_bytes } else { $name::from_le_bytes })
        }
    )*};
}

impl<'a> Bytes<'a> {
    pub fn little_endian(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, offset: 0, is_big_endian: false }
    }

    pub fn big_endian(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, offset: 0, is_big_endian: true }
    }

    pub fn left(&self) -> usize {
        self.rest.len()
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Malformed {
        Malformed(format!("byte {}: {cause}", self.offset))
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Malformed> {
        let (taken, rest) =
            self.rest.split_at_checked(length).ok_or_else(|| self.error("the data is cut off"))?;
        self.rest = rest;
        self.offset += length;
        Ok(taken)
    }

    /// The next `length` bytes as a cursor of their own.
    pub fn section(&mut self, length: usize) -> Result<Self, Malformed> {
        let offset = self.offset;
        Ok(Self { rest: self.take(length)?, offset, ..*self })
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        Ok(self.take(N)?.try_into().expect("`take` returns the length asked for"))
    }

    numbers!(u8, u16, u32, u64, i32, i64, f32, f64);

    pub fn vector(&mut self) -> Result<DVec3, Malformed> {
        Ok(DVec3::new(self.f64()?, self.f64()?, self.f64()?))
    }

    pub fn single_vector(&mut self) -> Result<DVec3, Malformed> {
        Ok(DVec3::new(self.f32()?.into(), self.f32()?.into(), self.f32()?.into()))
    }

    /// Text after its length in a `u32`.
    pub fn counted_text(&mut self) -> Result<String, Malformed> {
        let length = self.u32()?;
        self.take(length as usize).map(padded_name)
    }

    /// Items after their count in a `u32`.
    pub fn list<T>(
        &mut self,
        least_size: usize,
        item: impl FnMut(&mut Self) -> Result<T, Malformed>,
    ) -> Result<Vec<T>, Malformed> {
        let count = self.u32()?;
        self.items(count.into(), least_size, item)
    }

    pub fn nul_terminated(&mut self) -> Result<String, Malformed> {
        let length = self.rest.iter().position(|&byte| byte == 0).unwrap_or(self.left());
        Ok(padded_name(self.take(length + 1)?))
    }

    /// Reads `count` items of at least `least_size` bytes each, refusing a count that cannot fit.
    pub fn items<T>(
        &mut self,
        count: u64,
        least_size: usize,
        mut item: impl FnMut(&mut Self) -> Result<T, Malformed>,
    ) -> Result<Vec<T>, Malformed> {
        if count > (self.left() / least_size) as u64 {
            let left = self.left();
            return Err(self.error(format_args!(
                "a count of {count} does not fit in the {left} bytes left; the data is cut off or of another kind"
            )));
        }
        let mut items = Vec::with_capacity(count as usize);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn finish(self) -> Result<(), Malformed> {
        match self.left() {
            0 => Ok(()),
            left => Err(self
                .error(format_args!("{left} bytes are left over; the data is damaged or of another kind"))),
        }
    }
}

/// The text before the first NUL.
pub(crate) fn padded_name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

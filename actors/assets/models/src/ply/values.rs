//! The numbers in the body of a PLY file.

use fourfold_core::Result;
use fourfold_import::refusal;

use super::header::{Element, Encoding, Kind};

/// One of an element's rows. `f64` holds every type that an index has.
#[derive(Default)]
pub(super) struct Row {
    numbers: Vec<f64>,
    /// Where each property's begin, and where the last one's end.
    starts: Vec<usize>,
}

impl Row {
    pub(super) fn len(&self) -> usize {
        self.numbers.len()
    }

    pub(super) fn list(&self, place: usize) -> &[f64] {
        &self.numbers[self.starts[place]..self.starts[place + 1]]
    }

    pub(super) fn first(&self, place: usize) -> f64 {
        self.list(place).first().copied().unwrap_or_default()
    }

    pub(super) fn number(&self, place: usize) -> f32 {
        self.first(place) as f32
    }
}

pub(super) struct Values<'a> {
    rest: &'a [u8],
    length: usize,
    encoding: Encoding,
}

impl<'a> Values<'a> {
    pub(super) fn new(body: &'a [u8], encoding: Encoding) -> Self {
        Self { rest: body, length: body.len(), encoding }
    }

    pub(super) fn progress(&self) -> f32 {
        1.0 - self.rest.len() as f32 / self.length.max(1) as f32
    }

    pub(super) fn read(&mut self, element: &Element, row: &mut Row) -> Result<()> {
        row.numbers.clear();
        row.starts.clear();
        for property in &element.properties {
            row.starts.push(row.numbers.len());
            for _ in 0..property.length.map_or(Ok(1.0), |kind| self.next(kind))? as usize {
                row.numbers.push(self.next(property.kind)?);
            }
        }
        row.starts.push(row.numbers.len());
        Ok(())
    }

    #[inline]
    fn next(&mut self, kind: Kind) -> Result<f64> {
        if self.encoding == Encoding::Text {
            return self.word();
        }
        let (Kind::Signed(size) | Kind::Unsigned(size) | Kind::Float(size)) = kind;
        let bytes = self.rest.split_off(..size).ok_or_else(|| refusal("the file is cut off"))?;
        let join = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits =
            if self.encoding == Encoding::BigEndian { bytes.iter().fold(0, join) } else { bytes.iter().rfold(0, join) };
        Ok(match kind {
            Kind::Signed(_) => ((bits << (64 - 8 * size)).cast_signed() >> (64 - 8 * size)) as f64,
            Kind::Unsigned(_) => bits as f64,
            Kind::Float(4) => f32::from_bits(bits as u32).into(),
            Kind::Float(_) => f64::from_bits(bits),
        })
    }

    fn word(&mut self) -> Result<f64> {
        loop {
            self.rest = self.rest.trim_ascii_start();
            let is_comment = self.rest.starts_with(b"comment");
            let ends = |byte: &u8| if is_comment { *byte == b'\n' } else { byte.is_ascii_whitespace() };
            let word;
            (word, self.rest) = self.rest.split_at(self.rest.iter().position(ends).unwrap_or(self.rest.len()));
            if !is_comment {
                return str::from_utf8(word).ok().and_then(|word| word.parse().ok()).ok_or_else(|| match word {
                    [] => refusal("the file is cut off"),
                    _ => refusal(format!("{:.40} is not a number", String::from_utf8_lossy(word))),
                });
            }
        }
    }
}

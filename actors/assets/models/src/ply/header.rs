//! What a PLY file says that it holds.

use fourfold_core::Result;
use fourfold_import::{decode_text, refusal, rejection};

const HEADER_LIMIT: usize = 1 << 20;
const END: &[u8] = b"end_header";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// With its count of bytes.
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

impl Kind {
    fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "char" | "int8" => Self::Signed(1),
            "uchar" | "uint8" => Self::Unsigned(1),
            "short" | "int16" => Self::Signed(2),
            "ushort" | "uint16" => Self::Unsigned(2),
            "int" | "int32" => Self::Signed(4),
            "uint" | "uint32" => Self::Unsigned(4),
            "int64" => Self::Signed(8),
            "uint64" => Self::Unsigned(8),
            "float" | "float32" => Self::Float(4),
            "double" | "float64" => Self::Float(8),
            _ => return Err(refusal(format!("{name:.40} is not a type of number"))),
        })
    }

    /// The value of a colour's channel at its brightest.
    pub(super) fn full(self) -> f32 {
        match self {
            Self::Float(_) => 1.0,
            Self::Unsigned(2) => 65_535.0,
            _ => 255.0,
        }
    }
}

pub(super) struct Property {
    name: String,
    pub(super) kind: Kind,
    /// The type of its length, if it is a list.
    pub(super) length: Option<Kind>,
}

pub(super) struct Element {
    pub(super) name: String,
    pub(super) count: usize,
    pub(super) properties: Vec<Property>,
}

impl Element {
    /// Where some properties are in its rows, if it has them all.
    pub(super) fn places<const N: usize>(&self, names: [&str; N]) -> Option<[usize; N]> {
        let places = names.map(|name| self.properties.iter().position(|property| property.name == name));
        places.iter().all(Option::is_some).then(|| places.map(Option::unwrap_or_default))
    }
}

pub(super) struct Header {
    pub(super) encoding: Encoding,
    pub(super) elements: Vec<Element>,
    /// The pictures that comments name, as MeshLab writes them.
    pub(super) textures: Vec<String>,
}

impl Header {
    /// It also gives what follows it.
    pub(super) fn read(bytes: &[u8]) -> Result<(Self, &[u8])> {
        let start = &bytes[..bytes.len().min(HEADER_LIMIT)];
        if !decode_text(&start[..start.len().min(16)]).trim_start().to_ascii_lowercase().starts_with("ply") {
            return Err(refusal("it does not begin with \"ply\""));
        }
        let is_end = |window: &[u8]| matches!(window[0], b'\n' | b'\r') && &window[1..] == END;
        let end = start.windows(END.len() + 1).position(is_end).ok_or_else(|| match bytes.len() > HEADER_LIMIT {
            true => rejection(format!("its header does not end within the limit of {HEADER_LIMIT} bytes")),
            false => refusal("its header does not end"),
        })?;
        let mut header = Self { encoding: Encoding::Text, elements: Vec::new(), textures: Vec::new() };
        for (number, line) in (1..).zip(decode_text(&start[..end]).lines().flat_map(|line| line.split('\r'))) {
            header.take(line).map_err(|error| error.context(format_args!("line {number}")))?;
        }
        // A binary body may begin with any byte, so only one line ending is passed over.
        let rest = &bytes[end + 1 + END.len()..];
        let rest = &rest[rest.iter().take_while(|&&byte| byte == b' ').count()..];
        let is_two = bytes[end] == b'\n' && rest.starts_with(b"\r\n");
        Ok((header, rest.get(1 + usize::from(is_two)..).unwrap_or_default()))
    }

    fn take(&mut self, line: &str) -> Result<()> {
        let (name, kind, length) = match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["property", "list", length, kind, name] => (name, Kind::named(kind)?, Some(Kind::named(length)?)),
            ["property", kind, name] => (name, Kind::named(kind)?, None),
            ["format", encoding, ..] => {
                self.encoding = match encoding {
                    "ascii" => Encoding::Text,
                    "binary_little_endian" => Encoding::LittleEndian,
                    "binary_big_endian" => Encoding::BigEndian,
                    _ => return Err(refusal(format!("{encoding:.40} is not a format of PLY"))),
                };
                return Ok(());
            }
            ["element", name, count] => {
                let count = count.parse().map_err(|_| refusal(format!("{count:.40} is not a count")))?;
                self.elements.push(Element { name: name.into(), count, properties: Vec::new() });
                return Ok(());
            }
            ["comment", "TextureFile", _, ..] => {
                self.textures.extend(line.split_once("TextureFile").map(|it| it.1.trim().into()));
                return Ok(());
            }
            ["property" | "element", ..] => return Err(refusal("it has too few words, or too many")),
            _ => return Ok(()),
        };
        let element = self.elements.last_mut().ok_or_else(|| refusal("a property comes before any element"))?;
        element.properties.push(Property { name: name.into(), kind, length });
        Ok(())
    }
}

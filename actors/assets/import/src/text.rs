//! From the bytes of a file to its text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// It is UTF-8 unless it has a byte order mark. Bytes that mean nothing are replaced, as exporters write names and comments in the
/// system's encoding.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// The same, in the encoding that an XML declaration names.
pub fn decode_xml(bytes: &[u8]) -> Cow<'_, str> {
    let declaration = bytes.strip_prefix(b"<?xml").and_then(|rest| rest.split(|&byte| byte == b'>').next());
    let mut words =
        declaration.unwrap_or_default().split(|byte| b" \t\r\n=\"'".contains(byte)).filter(|it| !it.is_empty());
    let label = words.find(|word| *word == b"encoding").and(words.next());
    // A declaration that can be read as bytes is not in UTF-16, whatever it says.
    label.and_then(Encoding::for_label).map_or(UTF_8, Encoding::output_encoding).decode(bytes).0
}

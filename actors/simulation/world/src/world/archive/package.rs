//! A `.four` package: the files of a scene's assets, and then its text.

use std::sync::Arc;

use fourfold_core::Result;
use fourfold_graph::damaged;
use fourfold_import::{Files, Import};

use super::{Entry, Kind, Writer, claimed_size, inflate, pack, walk};

pub(crate) fn write_package(text: &str, files: &Files) -> Result<Vec<u8>> {
    let mut writer = Writer::bare(Kind::Package);
    for (path, bytes) in files {
        writer.write(&Entry::File { path: path.clone(), packed: pack(bytes)? })?;
    }
    writer.write(&Entry::Scene(pack(text.as_bytes())?))?;
    Ok(writer.take())
}

/// Returns the text and the files.
pub(crate) fn read_package(bytes: &[u8], import: &Import<'_>) -> Result<(Vec<u8>, Files)> {
    let (mut text, mut files) = (None, Vec::new());
    walk(bytes, Kind::Package, |entry| {
        match entry {
            Entry::File { path, packed } => files.push((path, packed)),
            Entry::Scene(packed) => text = Some(packed),
            _ => {}
        }
        Ok(())
    })?;
    let text = text.ok_or_else(|| damaged("it is cut off"))?;
    for packed in files.iter().map(|(_, packed)| packed).chain([&text]) {
        import.expand(claimed_size(packed)?)?;
    }
    let files = files.into_iter().map(|(path, packed)| Ok((path, Arc::new(inflate(&packed)?))));
    Ok((inflate(&text)?, files.collect::<Result<_>>()?))
}

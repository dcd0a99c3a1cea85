//! Writing to the standard output.

use std::io::{self, BufWriter, ErrorKind, Write};

use fourfold::{Error, ErrorCode, Result};

/// A reader that has had enough, as `head` does, is no error.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorCode::Io, "cannot print").caused_by(error))
        }
        _ => Ok(()),
    }
}

pub(crate) fn json_line(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

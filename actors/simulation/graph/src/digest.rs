//! Hashing the exact bits of values.

use std::io;

use fourfold_core::codec;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

/// A hash of the exact bits of whatever can be serialised.
#[derive(Default)]
pub struct Digest(Xxh3);

impl io::Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.update(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Digest {
    pub fn of(value: &impl Serialize) -> u64 {
        let mut digest = Self::default();
        digest.add(value);
        digest.finish()
    }

    pub fn finish(&self) -> u64 {
        self.0.digest()
    }

    pub fn add(&mut self, value: &impl Serialize) {
        // The compact format refuses what does not state its length up front, such as a flattened struct.
        if postcard::to_io(value, &mut *self).is_err() {
            self.0.update(&codec::encode(value).unwrap_or_default());
        }
    }

    /// For one of the application's values, which may hold a hash map.
    pub fn add_own<T: Serialize>(&mut self, value: &T) {
        self.0.update(&codec::Fingerprint::of(value).digest.to_le_bytes());
    }
}

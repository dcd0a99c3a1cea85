//! A snapshot as bytes.

use fourfold_core::Result;

use super::{Code, Kind, Writer, read_snapshot, unpack};
use crate::world::World;
use crate::world::snapshot::Snapshot;

impl Snapshot {
    /// The snapshot with its meshes, textures and clips, and without its history, for [`World::load_snapshot`].
    ///
    /// # Errors
    ///
    /// One of the application's values cannot be serialised or read back, or events were waiting to be delivered when it was taken.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut writer = Writer::new(Kind::Snapshot, self.world());
        writer.checked_snapshot(&self.world).map_err(|error| error.context("cannot save the snapshot"))?;
        Ok(writer.take())
    }

    /// Whether a file that begins with these bytes is a snapshot, of any version.
    #[doc(hidden)]
    pub fn has_signature(start: &[u8]) -> bool {
        start.starts_with(Kind::Snapshot.signature())
    }
}

impl World {
    /// Reads what [`Snapshot::to_bytes`] wrote, here or in another run of the same program. This world is not changed.
    ///
    /// Bytes hold no code, so it comes from this world: a system by its name, a [`Handler`](crate::Handler) by its
    /// name, and any other listener by its id. The plugins stay this world's. If the bytes are from another version,
    /// the solver starts afresh from the bodies' poses and velocities, and restoring gives a warning.
    ///
    /// # Errors
    ///
    /// The bytes are damaged, are not a snapshot, or are in a newer format, or this world lacks a solver, a system, a
    /// listener or a [registered type](Self::register_component) that they name.
    pub fn load_snapshot(&self, bytes: &[u8]) -> Result<Snapshot> {
        self.load_snapshot_with(bytes, Code::Bind)
    }

    /// Reads any program's snapshot, to look at. It has no systems or listeners. The components and resources that this world does not
    /// know are kept as data, for [`node_data`](Self::node_data) and [`differences`](Self::differences).
    pub fn read_snapshot(&self, bytes: &[u8]) -> Result<Snapshot> {
        self.load_snapshot_with(bytes, Code::Omit).map(|snapshot| Snapshot { flaw: None, ..snapshot })
    }

    fn load_snapshot_with(&self, bytes: &[u8], code: Code) -> Result<Snapshot> {
        let loaded = read_snapshot(bytes)
            .and_then(|(mut content_store, packed)| unpack(&packed, &mut content_store, self, code));
        loaded.map(|loaded| loaded.snapshot).map_err(|error| error.context("cannot load the snapshot"))
    }
}

//! Loading assets in the background.

mod delivery;
mod loading;
mod table;
mod worker;

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use fourfold_import::Import;
use parking_lot::{Condvar, Mutex};

use crate::{Asset, Handle, Importer};
pub use loading::Loading;
use table::{AssetTable, Slot};

/// Runs an [`Importer`] on threads of its own, which exist only while there is work. Clones share it.
///
/// No call of its own waits, so a system or a handler may hold a clone and ask for assets.
///
/// ```no_run
/// use fourfold::prelude::*;
/// use fourfold::{Folder, Importer, Loader, commands::SetModel};
///
/// let mut world = World::new();
/// let stand = world.spawn(())?;
/// let loader = Loader::new(Importer::new(Folder::new("assets")));
/// loader.load::<Model>("robot.glb").send(move |model| SetModel::new(stand, model));
/// Runtime::builder(world).on_build(move |handle| loader.connect(&handle)).run()?;
/// # Ok::<(), fourfold::Error>(())
/// ```
#[derive(Clone)]
pub struct Loader(Arc<Inner>);

struct Inner {
    importer: Importer,
    table: Mutex<AssetTable>,
    /// Wakes the delivery thread.
    news: Condvar,
}

impl Loader {
    /// With two retries, no time limit and no hot reload.
    pub fn new(importer: Importer) -> Self {
        Self(Arc::new(Inner { importer, table: Mutex::new(AssetTable::new()), news: Condvar::new() }))
    }

    /// Starts loading an asset by its path in the source, unless it is loading or loaded already.
    pub fn load<A: Asset>(&self, path: &str) -> Loading<A> {
        let key = (Import::tidy(path).unwrap_or_else(|_| path.into()), TypeId::of::<A>());
        self.change(|table| {
            let slot = table.slots.entry(key.clone()).or_insert_with(Slot::new::<A>);
            slot.holders += 1;
            if slot.asset.is_none() && slot.attempt.is_none() {
                table.request(&key);
            }
        });
        Loading::new(self.clone(), key)
    }

    /// Says which runtime gets what is [sent](Loading::send). Until there is one, that waits.
    pub fn connect(&self, handle: &Handle) {
        self.change(|table| table.handle = Some(handle.clone()));
    }

    /// Sets how many more times a load is tried after an error that may pass. The first wait is 0.1 s, and each is
    /// twice the last, up to 6.4 s.
    pub fn set_retries(&self, retries: u32) {
        self.change(|table| table.retries = retries);
    }

    /// Sets how long a load may run before it fails with [`ErrorCode::TimedOut`](crate::ErrorCode::TimedOut).
    pub fn set_timeout(&self, timeout: impl Into<Option<Duration>>) {
        self.change(|table| table.timeout = timeout.into());
    }

    /// Sets whether an asset is loaded again when one of its files changes. The files are looked at five times a
    /// second, and a change counts once it has held still.
    pub fn set_hot_reload(&self, is_on: bool) {
        self.change(|table| table.reloads = is_on);
    }

    /// How many assets it holds or is loading.
    pub fn asset_count(&self) -> usize {
        self.0.table.lock().slots.len()
    }

    /// Every change ends here, which starts whatever work it has brought about.
    fn change<R>(&self, change: impl FnOnce(&mut AssetTable) -> R) -> R {
        let mut table = self.0.table.lock();
        let outcome = change(&mut table);
        worker::start_worker(self, &mut table);
        delivery::call(self, &mut table);
        // What is dropped may hold a `Loading`, which takes the lock.
        let rubbish = std::mem::take(&mut table.rubbish);
        drop((table, rubbish));
        outcome
    }

    fn spawn(&self, name: &str, work: impl FnOnce(Self) + Send + 'static) -> std::io::Result<()> {
        let loader = self.clone();
        // Readers recurse as deep as a file may nest.
        std::thread::Builder::new().name(name.into()).stack_size(8 << 20).spawn(|| work(loader)).map(drop)
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("assets", &self.asset_count()).finish_non_exhaustive()
    }
}

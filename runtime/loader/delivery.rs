//! The thread that takes assets to the world, and looks for files that have changed and loads that have run too long.

use std::time::{Duration, Instant};

use fourfold_core::catching;

use super::Loader;
use super::table::{AnyAsset, AssetTable, Key, Post, Stamps};
use crate::{Error, ErrorCode, Handle, Result, Warning, WarningCode};

const LOOK_INTERVAL: Duration = Duration::from_millis(200);

impl AssetTable {
    fn can_deliver(&self) -> bool {
        self.has_news && self.handle.is_some()
    }

    fn needs_delivery_thread(&self) -> bool {
        let is_watched = self.reloads && self.slots.values().any(|slot| slot.holders > 0);
        self.can_deliver() || is_watched || (self.timeout.is_some() && self.running > 0)
    }

    fn take_finished(&mut self) -> Vec<(Handle, Post, Result<AnyAsset>)> {
        let Some(handle) = self.handle.clone().filter(|_| std::mem::take(&mut self.has_news)) else {
            return Vec::new();
        };
        let (mut news, mut served) = (Vec::new(), Vec::new());
        for (key, slot) in self.slots.iter_mut().filter(|(_, slot)| slot.has_finished()) {
            for delivery in &mut slot.deliveries {
                let (version, failures) = std::mem::replace(&mut delivery.told, (slot.version, slot.failures));
                let asset = slot.asset.clone().filter(|_| version != slot.version).map(Ok);
                let error = slot.error.clone().filter(|_| failures != slot.failures).map(Err);
                news.extend(asset.into_iter().chain(error).map(|item| (handle.clone(), delivery.post.clone(), item)));
            }
            served.push(key.clone());
        }
        served.iter().for_each(|key| self.sweep(key));
        news
    }

    fn end_overruns(&mut self, loader: &Loader) {
        let Some(limit) = self.timeout else { return };
        let began = self.slots.iter().filter_map(|(key, slot)| Some((key, slot.attempt.as_ref()?.began?)));
        for key in began.filter(|(_, began)| began.elapsed() > limit).map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            let message =
                format!("cannot load {}: it took over {limit:?}", loader.0.importer.source().describe(&key.0));
            self.settle(&key, Err(Error::new(ErrorCode::TimedOut, message)));
        }
    }
}

pub(super) fn call(loader: &Loader, table: &mut AssetTable) {
    if table.has_delivery_thread {
        loader.0.news.notify_one();
    } else if table.needs_delivery_thread() {
        // If it cannot start, the next change tries again.
        table.has_delivery_thread = loader.spawn("fourfold-deliver", |loader| run(&loader)).is_ok();
    }
}

fn run(loader: &Loader) {
    let mut next_look = Instant::now() + LOOK_INTERVAL;
    loop {
        for (handle, post, item) in loader.change(AssetTable::take_finished) {
            if let Some(error) =
                item.and_then(|asset| catching(|| post(&handle, &*asset))).err().filter(|_| handle.is_alive())
            {
                handle.shared.warn(&Warning::new(WarningCode::LoadFailed, None, format!("{error:#}")));
            }
        }
        if Instant::now() >= next_look {
            loader.change(|table| table.end_overruns(loader));
            look(loader);
            next_look = Instant::now() + LOOK_INTERVAL;
        }
        let mut table = loader.0.table.lock();
        table.has_delivery_thread = table.needs_delivery_thread();
        if !table.has_delivery_thread {
            return;
        }
        if !table.can_deliver() {
            loader.0.news.wait_until(&mut table, next_look);
        }
    }
}

/// A source may be slow, so it is asked without the lock.
fn look(loader: &Loader) {
    let watched: Vec<(Key, Stamps)> = loader.change(|table| {
        let idle = table.slots.iter().filter(|(_, slot)| table.reloads && slot.attempt.is_none());
        idle.map(|(key, slot)| (key.clone(), slot.stamps.clone())).collect()
    });
    for (key, known) in watched {
        let stamp =
            |path: &String| (path.clone(), catching(|| Ok(loader.0.importer.source().stamp(path))).ok().flatten());
        let now: Stamps = known.keys().map(stamp).collect();
        loader.change(|table| {
            let slot = table.slots.get_mut(&key).filter(|slot| slot.attempt.is_none() && slot.stamps == known);
            if slot.is_some_and(|slot| std::mem::replace(&mut slot.seen, now.clone()) == now) && now != known {
                table.request(&key);
            }
        });
    }
}

//! The threads that read and decode.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fourfold_import::Tracker;
use fourfold_profiling::Zone;

use super::Loader;
use super::table::{AssetTable, Key, Read};
use crate::{Error, ErrorCode};

/// More would take cores from steps and frames.
const RUNNING_LIMIT: usize = 2;
/// A decoder that has been stopped goes on until it next looks, and must not hold up the rest.
const THREAD_LIMIT: usize = 8;
const FIRST_WAIT: Duration = Duration::from_millis(100);

pub(super) fn start_worker(loader: &Loader, table: &mut AssetTable) {
    while table.running < RUNNING_LIMIT
        && table.threads < THREAD_LIMIT
        && let Some(key) = table.queue.pop_front()
    {
        let Some(slot) = table.slots.get_mut(&key) else { continue };
        let Some(attempt) = slot.attempt.as_mut().filter(|attempt| attempt.began.is_none()) else { continue };
        attempt.began = Some(Instant::now());
        table.running += 1;
        let (job, retries) = ((key.clone(), slot.read, attempt.tracker.clone()), table.retries);
        match loader.spawn("fourfold-load", move |loader| work(&loader, job, retries)) {
            Ok(()) => table.threads += 1,
            Err(error) => {
                table.settle(&key, Err(Error::new(ErrorCode::Io, "cannot start a thread to load on").caused_by(error)))
            }
        }
    }
}

fn work(loader: &Loader, (key, read, tracker): (Key, Read, Arc<Tracker>), retries: u32) {
    let attempt = || {
        let _zone = Zone::new("load");
        tracker.forget_bytes();
        read(&loader.0.importer, &key.0, &tracker)
    };
    let mut outcome = attempt();
    for retry in 0..retries {
        if !outcome.as_ref().is_err_and(|error| error.code() == ErrorCode::Io) {
            break;
        }
        (0..1 << retry.min(6)).take_while(|_| tracker.check().is_ok()).for_each(|_| std::thread::sleep(FIRST_WAIT));
        outcome = attempt();
    }
    loader.change(|table| {
        table.threads -= 1;
        match table.slots.get(&key).and_then(|slot| slot.attempt.as_ref()) {
            Some(attempt) if Arc::ptr_eq(&attempt.tracker, &tracker) => table.settle(&key, outcome),
            _ => table.rubbish.push(Box::new(outcome)),
        }
    });
}

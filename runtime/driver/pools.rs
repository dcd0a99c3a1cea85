//! The pools that help with passes over many nodes. The simulation borrows the solver's, which is idle outside the solve. The
//! renderer and the animation actor have their own, so that neither waits for a solve.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use fourfold_core::Workers;
use rayon::ThreadPool;

use super::Shared;

/// A thread that waits in the application's own use of rayon may be given a helper's turn. It passes, since it may hold a lock that
/// the job needs, and the others then finish the job.
fn help(job: &(dyn Fn() + Sync)) {
    thread_local!(static IS_HELPING: Cell<bool> = const { Cell::new(false) });
    if !IS_HELPING.replace(true) {
        job();
        IS_HELPING.set(false);
    }
}

/// Runs a job on the calling thread, and on up to `helpers` of a pool's.
fn share(pool: &ThreadPool, helpers: usize, job: &(dyn Fn() + Sync)) {
    pool.in_place_scope(|scope| {
        (0..helpers).for_each(|_| scope.spawn(|_| help(job)));
        job();
    });
}

/// They do not keep the pool alive, since a world may outlive its runtime.
pub(super) fn simulation_workers(solver_pool: &Arc<ThreadPool>) -> Workers {
    let pool = Arc::downgrade(solver_pool);
    Workers::new(move |tasks, job| match pool.upgrade() {
        Some(pool) => share(&pool, tasks.min(pool.current_num_threads()) - 1, job),
        None => job(),
    })
}

/// Their threads start when there is first enough to share, and end when the last copy is dropped.
pub(super) fn own_workers(name: &'static str, shared: Arc<Shared>, threads: usize) -> Workers {
    let pool = OnceLock::new();
    // If no thread can be had, the work is done all the same.
    let start = move || if threads > 1 { shared.pool(name, threads - 1).ok() } else { None };
    Workers::new(move |tasks, job| match pool.get_or_init(&start) {
        Some(pool) => share(pool, tasks.min(threads) - 1, job),
        None => job(),
    })
}

//! Asking egui for a repaint from any thread. The request takes the context's lock, which the host holds inside
//! closures such as that of `Ui::input`, so one that is made during a pass waits for the pass to end.

use std::sync::Arc;

use parking_lot::Mutex;

#[derive(Default)]
struct Passes {
    /// An immediate viewport has a pass inside its parent's.
    under_way: usize,
    wanted: bool,
}

pub(super) fn waker(context: &egui::Context) -> impl Fn() + Send + Sync + use<> {
    let passes = Arc::new(Mutex::new(Passes::default()));
    let (begun, ended) = (Arc::downgrade(&passes), Arc::downgrade(&passes));
    context
        .on_begin_pass("fourfold", Arc::new(move |_| _ = begun.upgrade().map(|passes| passes.lock().under_way += 1)));
    context.on_end_pass(
        "fourfold",
        Arc::new(move |ui| {
            let Some(passes) = ended.upgrade() else { return };
            let mut passes = passes.lock();
            passes.under_way = passes.under_way.saturating_sub(1);
            if passes.under_way == 0 && std::mem::take(&mut passes.wanted) {
                ui.ctx().request_repaint();
            }
        }),
    );
    let context = context.clone();
    move || match &mut *passes.lock() {
        Passes { under_way: 0, .. } => context.request_repaint(),
        passes => passes.wanted = true,
    }
}

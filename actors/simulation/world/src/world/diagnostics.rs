//! Warnings of what is allowed and probably not meant, and the application's own checks and figures.

mod development;
mod ignored;

use std::sync::Arc;

use fourfold_core::{NodeId, SlotSet, Warning, WarningCode};
use rustc_hash::FxHashSet;

use super::World;
use development::Trends;

/// How many steps there are from one round of checks to the next.
const CHECK_INTERVAL: u64 = 60;
/// After this many warnings of one kind, the next are not given.
const WARNINGS_OF_A_KIND: usize = 8;

/// What a check has to say, and of which nodes.
type Complaints = Vec<(Option<NodeId>, String)>;
type Reading<T> = (&'static str, Arc<dyn Fn(&World) -> T + Send + Sync>);

/// It is no part of the state.
#[derive(Default)]
pub(crate) struct Diagnostics {
    /// The slots that have gained a component since they were last looked at.
    pub(crate) unchecked: SlotSet,
    /// The kind and the node of each warning so far.
    told: FxHashSet<(&'static str, Option<NodeId>)>,
    /// `None` unless development checks are on.
    trends: Option<Trends>,
    checks: Vec<Reading<Complaints>>,
    figures: Vec<Reading<f64>>,
    /// The step of the latest round of checks.
    checked_at: Option<u64>,
}

/// Something to warn of, once for its kind and its node.
struct Finding {
    kind: &'static str,
    node: Option<NodeId>,
    message: String,
}

impl World {
    /// Sets whether the world is searched every 60 steps for leaks, waste and stale references, which give
    /// [`WarningCode::Suspicious`]. That takes time in proportion to its nodes, so it is off by default.
    pub fn set_development_checks(&mut self, is_on: bool) {
        self.diagnostics.trends = is_on.then(Trends::default);
    }

    #[doc(hidden)]
    pub fn add_check(&mut self, name: &'static str, check: impl Fn(&World) -> Complaints + Send + Sync + 'static) {
        self.diagnostics.checks.push((name, Arc::new(check)));
    }

    #[doc(hidden)]
    pub fn add_figure(&mut self, name: &'static str, read: impl Fn(&World) -> f64 + Send + Sync + 'static) {
        self.diagnostics.figures.push((name, Arc::new(read)));
    }

    #[doc(hidden)]
    pub fn remove_diagnostic(&mut self, name: &str) {
        self.diagnostics.checks.retain(|(known, _)| *known != name);
        self.diagnostics.figures.retain(|(known, _)| *known != name);
    }

    pub(crate) fn figures(&self) -> Vec<(&'static str, f64)> {
        self.diagnostics.figures.iter().map(|(name, read)| (*name, read(self))).collect()
    }

    /// Makes the checks that are due, between two steps.
    pub(crate) fn diagnose(&mut self) {
        let (step, mut found) = (self.graph.time.step(), Vec::new());
        let is_due = self.diagnostics.checked_at.is_none_or(|last| step.abs_diff(last) >= CHECK_INTERVAL);
        self.find_ignored(is_due, &mut found);
        self.tell(WarningCode::Ignored, found.drain(..));
        if is_due {
            self.diagnostics.checked_at = Some(step);
            self.check_for_development(&mut found);
            for (kind, check) in &self.diagnostics.checks {
                let finding = |(node, message)| Finding { kind, node, message: format!("{kind}: {message}") };
                found.extend(check(self).into_iter().map(finding));
            }
            self.tell(WarningCode::Suspicious, found.into_iter());
        }
    }

    fn tell(&mut self, code: WarningCode, found: impl Iterator<Item = Finding>) {
        for Finding { kind, node, message } in found {
            let told = &mut self.diagnostics.told;
            if told.iter().filter(|it| it.0 == kind).count() < WARNINGS_OF_A_KIND && told.insert((kind, node)) {
                let subject = node.map(|node| format!("{}: ", self.graph.describe(node))).unwrap_or_default();
                self.graph.warnings.push(Warning::new(code, node, subject + &message));
            }
        }
    }
}

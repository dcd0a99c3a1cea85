//! The cases that a physics solver for fourfold must pass. Each builds a scene through the public API, in the XY plane if it
//! suits both dimensions, and compares what happens with a closed form.
//!
//! ```no_run
//! # use fourfold::{Dimension, solver::SolverAdapter};
//! # let adapter = SolverAdapter::built_in(Dimension::Two);
//! let report = fourfold_conformance::check(adapter, "");
//! assert!(report.failed.is_empty(), "{report}");
//! ```
//!
//! A case runs if the solver declares all that it uses. One more checks that what the solver does not declare is refused by
//! name. A solver that declares [`PhysicsFeature::Convergence`] is held to the manual's table of accuracy. Any other is
//! given wider bounds in some cases, and is spared those that a set number of passes cannot meet.

#![warn(missing_docs)]

mod cases;
mod rig;
mod support;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fourfold::solver::SolverAdapter;
use fourfold::{Dimension, PhysicsFeature, PhysicsWorld, Result, World};

/// What came of the suite, by the names of its cases. It prints as a summary.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Those that passed.
    pub passed: Vec<&'static str>,
    /// Those that failed, each with why.
    pub failed: Vec<(&'static str, String)>,
    /// Those of its dimension that were not run, each with a feature that it needs and the solver lacks.
    pub skipped: Vec<(&'static str, PhysicsFeature)>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} passed, {} failed and {} were skipped",
            self.passed.len(),
            self.failed.len(),
            self.skipped.len()
        )?;
        self.failed.iter().try_for_each(|(case, why)| writeln!(f, "failed {case}: {why}"))?;
        self.skipped.iter().try_for_each(|(case, feature)| writeln!(f, "skipped {case}, for want of {feature}"))
    }
}

/// Runs the cases that have `word` in their names, which with `""` is all of them. That takes about a minute.
pub fn check(adapter: &'static SolverAdapter, word: &str) -> Report {
    let (capabilities, mut report) = (adapter.capabilities(), Report::default());
    let suits =
        |case: &&Case| case.name.contains(word) && case.dimension.is_none_or(|only| only == capabilities.dimension);
    for case in cases::ALL.iter().copied().flatten().filter(suits) {
        if let Some(&feature) = case.needs.iter().find(|&&feature| !capabilities.supports(feature)) {
            report.skipped.push((case.name, feature));
            continue;
        }
        match catch_unwind(AssertUnwindSafe(|| (case.run)(Subject(adapter)))) {
            Ok(Ok(())) => report.passed.push(case.name),
            Ok(Err(error)) => report.failed.push((case.name, format!("{error:#}"))),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                report.failed.push((case.name, text.unwrap_or("it panicked").to_owned()));
            }
        }
    }
    report
}

/// One scene, or a family of them, with what a solver must have to be given it.
struct Case {
    name: &'static str,
    run: fn(Subject) -> Result<()>,
    /// The one dimension that it suits, unless it suits both.
    dimension: Option<Dimension>,
    needs: &'static [PhysicsFeature],
}

/// The solver that is being checked.
#[derive(Clone, Copy)]
struct Subject(&'static SolverAdapter);

impl Subject {
    fn settings(self) -> PhysicsWorld {
        PhysicsWorld::new(self.0.capabilities().dimension).solver(self.0.capabilities().name)
    }

    fn has(self, feature: PhysicsFeature) -> bool {
        self.0.capabilities().supports(feature)
    }

    /// The first of two figures for a solver that converges, and the second for one that stops after a set number of passes.
    fn bound<T>(self, converged: T, iterated: T) -> T {
        if self.has(PhysicsFeature::Convergence) { converged } else { iterated }
    }

    /// An empty world whose physics it solves.
    fn world(self) -> Result<World> {
        let mut world = World::new();
        world.register_solver(self.0)?;
        world.set_physics(self.settings()).map(|()| world)
    }

    fn with_world(self, test: impl FnOnce(World) -> Result<()>) -> Result<()> {
        test(self.world()?)
    }
}

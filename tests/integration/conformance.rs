//! The conformance suite for each solver. These take longest, and here they start early.

use fourfold::Dimension;
use fourfold::solver::SolverAdapter;
use fourfold_box2d::BOX2D;

/// `FOURFOLD_CASE` picks the cases that have a word in their names.
fn conforms(adapter: &'static SolverAdapter, skipped: usize) {
    let word = std::env::var("FOURFOLD_CASE").unwrap_or_default();
    let report = fourfold_conformance::check(adapter, &word);
    assert!(report.failed.is_empty() && (report.skipped.len() == skipped || !word.is_empty()), "{report}");
}

#[test]
fn rapier_conforms_in_2d() {
    conforms(SolverAdapter::built_in(Dimension::Two), 0);
}

#[test]
fn rapier_conforms_in_3d() {
    conforms(SolverAdapter::built_in(Dimension::Three), 0);
}

#[test]
fn box2d_conforms() {
    conforms(&BOX2D, 16);
}

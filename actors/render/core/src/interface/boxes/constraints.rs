//! Places the boxes that have constraints, by the Cassowary method. Taffy gives their natural places and sizes first, their heights
//! again once their widths are known, and at last lays out what is in them.

use fourfold_core::{NodeId, Rect, Warning, WarningCode};
use fourfold_ui::{Constraint, Guide, Length, Position, Relation, Side};
use glam::Vec2;
use kasuari::{Expression, RelationalOperator, Solver, Strength, Variable};

use super::{Boxes, Item, SCREEN, key_of};

/// After so many widgets' constraints have been warned of, no more are.
const WARNING_LIMIT: usize = 8;

// How hard each kind of rule holds. None is required, so none can fail.
const NATURAL_PLACE: f64 = 1e-3;
const NATURAL_SIZE: f64 = 1.0;
const WEAK: f64 = 1e3;
const STRONG: f64 = 1e6;
const LIMIT: f64 = 1e8;

/// What constraints have settled of a box.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::interface) enum Solved {
    Width(f32),
    /// In its parent.
    Whole(Rect),
}

/// A box's start, top, width and height.
type Terms = [Expression; 4];

/// What is wrong with a widget's constraints.
type Fault = (NodeId, &'static str);

fn side_of([start, top, width, height]: Terms, side: Side) -> Expression {
    match side {
        Side::End => start + width,
        Side::Top => top,
        Side::Bottom => top + height,
        Side::CenterX => start + width * 0.5,
        Side::CenterY => top + height * 0.5,
        Side::Width => width,
        Side::Height => height,
        _ => start,
    }
}

fn constants(numbers: [f32; 4]) -> Terms {
    numbers.map(|number| Expression::from_constant(number.into()))
}

fn pixels(length: Length, whole: f32) -> Option<f64> {
    match length {
        Length::Px(pixels) => Some(pixels.into()),
        Length::Percent(hundredths) => Some((whole * hundredths / 100.0).into()),
        _ => None,
    }
}

/// Holds a difference at zero, or to one side of it.
fn hold(solver: &mut Solver, difference: Expression, relation: Relation, strength: f64) {
    let operator = match relation {
        Relation::AtLeast => RelationalOperator::GreaterOrEqual,
        Relation::AtMost => RelationalOperator::LessOrEqual,
        _ => RelationalOperator::Equal,
    };
    _ = solver.add_constraint(kasuari::Constraint::new(difference, operator, Strength::new(strength)));
}

/// Whether such a difference is within half a pixel of where it was held.
fn holds(solver: &Solver, difference: &Expression, relation: Relation) -> bool {
    let value = difference.constant
        + difference.terms.iter().map(|term| solver.get_value(term.variable) * term.coefficient).sum::<f64>();
    (value > -0.5 || relation == Relation::AtMost) && (value < 0.5 || relation == Relation::AtLeast)
}

impl Item {
    pub(in crate::interface) fn is_constrained(&self) -> bool {
        !self.widget.layout.constraints.is_empty()
    }

    fn laid_out(&self) -> Terms {
        let taffy::Layout { location, size, .. } = self.frame.layout;
        constants([location.x, location.y, size.width, size.height])
    }

    /// Holds it to the rest of its layout, in a parent of some size.
    fn hold_naturally(&self, solver: &mut Solver, own: &Terms, room: Vec2, weight: f64) {
        let (layout, natural, margin) = (&self.widget.layout, self.laid_out(), self.frame.layout.margin);
        for (axis, [before, after]) in
            [[margin.left, margin.right], [margin.top, margin.bottom]].into_iter().enumerate()
        {
            let size = || own[2 + axis].clone();
            let place = match layout.position {
                Position::Anchored(anchor) => {
                    (f64::from(room[axis] - before - after) - size()) * f64::from(anchor[axis]) + f64::from(before)
                }
                // A box that is pinned only by its far side keeps that side as it grows.
                Position::Pinned(edges)
                    if pixels([edges.start, edges.top][axis], 0.0).is_none()
                        && pixels([edges.end, edges.bottom][axis], 0.0).is_some() =>
                {
                    natural[axis].clone() + natural[2 + axis].clone() - size()
                }
                _ => natural[axis].clone(),
            };
            hold(solver, own[axis].clone() - place, Relation::Equal, NATURAL_PLACE * weight);
            hold(solver, size() - natural[2 + axis].clone(), Relation::Equal, NATURAL_SIZE * weight);
            hold(solver, size() - pixels(layout.min[axis], room[axis]).unwrap_or(0.0), Relation::AtLeast, LIMIT);
            pixels(layout.max[axis], room[axis])
                .into_iter()
                .for_each(|most| hold(solver, size() - most, Relation::AtMost, LIMIT / 2.0));
        }
    }
}

impl Boxes {
    /// Where each of a box's children that has constraints goes, by its slot.
    fn solve_children(&self, parent: u32, faults: &mut Vec<Fault>) -> Vec<(u32, Rect)> {
        let (frame, mut solver, mut strong) = (self.frame(key_of(parent)), Solver::new(), Vec::new());
        let room = Vec2::new(frame.layout.size.width, frame.layout.size.height);
        let children: Vec<_> = frame.children.iter().filter_map(|&slot| self.get(slot)).collect();
        let unknowns: Vec<_> =
            children.iter().map(|it| it.is_constrained().then(|| [(); 4].map(|()| Variable::new()))).collect();
        let terms =
            |index: usize| unknowns[index].map_or_else(|| children[index].laid_out(), |it| it.map(Expression::from));
        for (index, item) in children.iter().enumerate().filter(|(_, item)| item.is_constrained()) {
            // Earlier boxes hold a little harder, so that there is one answer.
            let weight = 1.0 + 1.0 / (index + 2) as f64;
            item.hold_naturally(&mut solver, &terms(index), room, weight);
            for &Constraint { side, relation, guide, is_weak, .. } in &item.widget.layout.constraints {
                let (Guide { node, factor, offset, .. }, whole) =
                    (guide, || Some(constants([0.0, 0.0, room.x, room.y])));
                let Some(other) =
                    node.map_or_else(whole, |node| children.iter().position(|it| it.node == node).map(terms))
                else {
                    faults.push((
                        item.node,
                        "is left out, since it names a node that is not a shown widget with the same parent",
                    ));
                    continue;
                };
                let difference =
                    side_of(terms(index), side) - side_of(other, guide.side) * f64::from(factor) - f64::from(offset);
                strong.extend((!is_weak).then(|| (item.node, difference.clone(), relation)));
                hold(&mut solver, difference, relation, if is_weak { WEAK } else { STRONG } * weight);
            }
        }
        let broken = strong.iter().filter(|(_, difference, relation)| !holds(&solver, difference, *relation));
        faults.extend(broken.map(|(node, ..)| {
            (*node, "cannot hold together with the others, or in the room that there is. Make one `weak`")
        }));
        let solved = children.iter().zip(&unknowns).filter_map(|(item, unknowns)| {
            let [start, top, width, height] = (*unknowns)?.map(|it| solver.get_value(it) as f32);
            Some((item.node.slot(), Rect::new(start, top, width, height)))
        });
        solved.collect()
    }

    fn set_solved(&mut self, slot: u32, solved: Option<Solved>) {
        if self.get_mut(slot).is_some_and(|item| std::mem::replace(&mut item.solved, solved) != solved) {
            self.invalidate(slot);
        }
    }

    /// Lays everything out, from the outermost constraints in.
    pub(super) fn lay_out_with_constraints(&mut self, warnings: &mut Vec<Warning>) {
        let (mut parents, mut faults) = (Vec::new(), Vec::new());
        for index in 0..self.order.len() {
            self.set_solved(self.order[index], None);
            let item = self.get(self.order[index]).filter(|item| item.is_constrained() && item.inherited.present);
            parents.extend(item.map(|item| (item.inherited.depth, item.inherited.parent.unwrap_or(SCREEN))));
        }
        parents.sort_unstable();
        parents.dedup();
        self.lay_out_roots();
        for level in parents.chunk_by(|a, b| a.0 == b.0) {
            for is_last in [false, true] {
                for &(_, parent) in level {
                    let mut found = Vec::new();
                    for (slot, area) in self.solve_children(parent, &mut found) {
                        self.set_solved(
                            slot,
                            Some(if is_last { Solved::Whole(area) } else { Solved::Width(area.size().x) }),
                        );
                    }
                    faults.extend(found.into_iter().filter(|_| is_last));
                }
                self.lay_out_roots();
            }
        }
        for (node, fault) in faults {
            if self.misconstrained.len() < WARNING_LIMIT && !self.misconstrained.contains(&node) {
                self.misconstrained.push(node);
                warnings.push(Warning::new(
                    WarningCode::Ignored,
                    Some(node),
                    format!("a constraint of {node} {fault}"),
                ));
            }
        }
    }
}

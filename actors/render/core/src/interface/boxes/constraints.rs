//! Places the boxes that have constraints, by the Cassowary method. Taffy gives their natural sizes first, and afterwards lays
//! out what is in them.

use fourfold_core::{Rect, Warning, WarningCode};
use fourfold_ui::{Constraint, Guide, Relation, Side};
use glam::Vec2;
use kasuari::{Expression, RelationalOperator, Solver, Strength, Variable};

use super::{Boxes, Item, SCREEN, key_of};

/// A box's start, top, width and height.
type Terms = [Expression; 4];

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

impl Item {
    pub(in crate::interface) fn is_constrained(&self) -> bool {
        !self.widget.layout.constraints.is_empty()
    }
}

impl Boxes {
    /// Solves for one box's children, and returns a warning if a constraint names something else.
    fn solve_children(&mut self, parent: u32) -> Option<Warning> {
        let (frame, mut solver, mut warning) = (self.frame(key_of(parent)), Solver::new(), None);
        let children: Vec<_> = frame.children.iter().filter_map(|&slot| self.get(slot)).collect();
        let unknowns: Vec<_> =
            children.iter().map(|it| it.is_constrained().then(|| [(); 4].map(|()| Variable::new()))).collect();
        let laid_out = |item: &Item| {
            let taffy::Layout { location, size, .. } = item.frame.layout;
            constants([location.x, location.y, size.width, size.height])
        };
        let terms =
            |index: usize| unknowns[index].map_or_else(|| laid_out(children[index]), |it| it.map(Expression::from));
        // None is required, so none can fail.
        let mut hold = |difference, operator, strength| {
            _ = solver.add_constraint(kasuari::Constraint::new(difference, operator, strength))
        };
        for (index, item) in children.iter().enumerate().filter(|(_, item)| item.is_constrained()) {
            let ([start, top, width, height], [.., natural_width, natural_height]) = (terms(index), laid_out(item));
            // Earlier boxes hold a little harder, so that there is one answer.
            let weight = 1.0 + 1.0 / (index + 2) as f64;
            for (place, size, natural) in [(start, width, natural_width), (top, height, natural_height)] {
                hold(place, RelationalOperator::Equal, Strength::new(1e-3 * weight));
                hold(size.clone() - natural, RelationalOperator::Equal, Strength::new(weight));
                hold(size, RelationalOperator::GreaterOrEqual, Strength::new(1e8));
            }
            for &Constraint {
                side,
                relation,
                guide: Guide { node, side: other_side, factor, offset, .. },
                is_weak,
                ..
            } in &item.widget.layout.constraints
            {
                let whole = || Some(constants([0.0, 0.0, frame.layout.size.width, frame.layout.size.height]));
                let Some(other) =
                    node.map_or_else(whole, |node| children.iter().position(|it| it.node == node).map(terms))
                else {
                    let message = format!(
                        "a constraint of {} is left out, since it names a node that is not a shown widget with the same parent",
                        item.node
                    );
                    warning = Some(Warning::new(WarningCode::Ignored, Some(item.node), message));
                    continue;
                };
                let operator = match relation {
                    Relation::AtLeast => RelationalOperator::GreaterOrEqual,
                    Relation::AtMost => RelationalOperator::LessOrEqual,
                    _ => RelationalOperator::Equal,
                };
                let difference =
                    side_of(terms(index), side) - side_of(other, other_side) * f64::from(factor) - f64::from(offset);
                hold(difference, operator, Strength::new(if is_weak { 1e3 } else { 1e6 } * weight));
            }
        }
        let solved =
            children.iter().zip(&unknowns).filter_map(|(item, unknowns)| Some((item.node.slot(), (*unknowns)?)));
        for (slot, unknowns) in solved.collect::<Vec<_>>() {
            let [start, top, width, height] = unknowns.map(|it| solver.get_value(it) as f32);
            self.set_solved(
                slot,
                Some(Rect { min: Vec2::new(start, top), max: Vec2::new(start + width, top + height) }),
            );
        }
        warning
    }

    fn set_solved(&mut self, slot: u32, solved: Option<Rect>) {
        if self.get_mut(slot).is_some_and(|item| std::mem::replace(&mut item.solved, solved) != solved) {
            self.invalidate(slot);
        }
    }

    /// Lays everything out, from the outermost constraints in.
    pub(super) fn lay_out_with_constraints(&mut self) -> Option<Warning> {
        let mut parents = Vec::new();
        for index in 0..self.order.len() {
            self.set_solved(self.order[index], None);
            let item = self.get(self.order[index]).filter(|item| item.is_constrained() && item.inherited.present);
            parents.extend(item.map(|item| (item.inherited.depth, item.inherited.parent.unwrap_or(SCREEN))));
        }
        parents.sort_unstable();
        parents.dedup();
        self.lay_out_roots();
        let mut warning = None;
        for level in parents.chunk_by(|a, b| a.0 == b.0) {
            warning = level.iter().filter_map(|&(_, parent)| self.solve_children(parent)).last().or(warning);
            self.lay_out_roots();
        }
        warning
    }
}

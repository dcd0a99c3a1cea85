//! The linear system of an island, solved by eliminating links from the leaves to the roots.
//!
//! On a tree this is Featherstone's articulated-body algorithm, whose cost is linear in the links. A constraint between
//! two bodies adds a coupling, which moves up to a link's parent as the link is eliminated. Among the leaves, the one with
//! the fewest couplings goes first.
//!
//! The unknowns are called variables. The first are the bodies' velocities, and then come the rates of their links.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::Vec6;
use crate::spatial::Mat6;
use crate::tree::{Forest, refill};

/// A link at the moment when it is eliminated.
#[derive(Clone, Default)]
struct Pivot {
    /// Its place in the order.
    rank: usize,
    /// Its couplings to the bodies that are still left, its parent included.
    couplings: Range<usize>,
    /// The Cholesky factor of its inertia along its axes, with the diagonal inverted.
    factor: [[f64; 6]; 6],
    /// The sum of the diagonal of that inertia.
    trace: f64,
}

#[derive(Clone)]
struct Coupling {
    body: usize,
    /// The force on the link for each velocity of `body`.
    matrix: Mat6,
    /// The same along the link's axes, divided by its factor.
    reduced: Mat6,
}

#[derive(Default)]
pub(crate) struct System {
    /// By variable, its own inertia.
    pub(crate) diagonal: Vec<Mat6>,
    /// The pairs of bodies that there is room to couple, sorted.
    pairs: Vec<[usize; 2]>,
    order: Vec<usize>,
    pivots: Vec<Pivot>,
    couplings: Vec<Coupling>,
    neighbours: Vec<Vec<usize>>,
    children: Vec<usize>,
    leaves: BinaryHeap<Reverse<(usize, usize)>>,
}

impl System {
    /// Forgets every pair.
    pub(crate) fn reset(&mut self) {
        self.pairs.clear();
        self.order.clear();
    }

    /// Makes room to couple these pairs too, and orders the elimination. Returns false, and is left unusable, if a
    /// factorisation would take more than `budget` products of a column and a row.
    pub(crate) fn analyse(&mut self, forest: &Forest, pairs: impl Iterator<Item = [usize; 2]>, budget: usize) -> bool {
        let known = self.pairs.len();
        for [a, b] in pairs {
            if a != b && self.pairs[..known].binary_search(&[a.min(b), a.max(b)]).is_err() {
                self.pairs.push([a.min(b), a.max(b)]);
            }
        }
        if self.pairs.len() == known && !self.order.is_empty() {
            return true;
        }
        self.pairs.sort_unstable();
        self.pairs.dedup();
        self.find_neighbours(forest);
        self.order.clear();
        self.couplings.clear();
        let mut cost = 0;
        while let Some(Reverse((degree, body))) = self.leaves.pop() {
            if self.pivots[body].rank != usize::MAX || degree != self.neighbours[body].len() {
                continue;
            }
            cost += forest.links[body].freedoms.max(1) * degree * (degree + 3) / 2;
            if cost > budget {
                self.reset();
                return false;
            }
            self.eliminate_symbolically(forest, body);
        }
        true
    }

    fn find_neighbours(&mut self, forest: &Forest) {
        let count = forest.links.len();
        self.neighbours.resize_with(count.max(self.neighbours.len()), Vec::new);
        self.neighbours.iter_mut().for_each(Vec::clear);
        refill(&mut self.children, count, 0);
        refill(&mut self.pivots, count, Pivot { rank: usize::MAX, ..Pivot::default() });
        for &[a, b] in &self.pairs {
            self.neighbours[a].push(b);
            self.neighbours[b].push(a);
        }
        for &body in &forest.order {
            if let Some(parent) = forest.links[body].parent {
                insert(&mut self.neighbours[body], parent);
                self.children[parent] += 1;
            }
        }
        let leaves = forest.order.iter().filter(|&&body| self.children[body] == 0);
        self.leaves.clear();
        self.leaves.extend(leaves.map(|&body| Reverse((self.neighbours[body].len(), body))));
    }

    fn eliminate_symbolically(&mut self, forest: &Forest, body: usize) {
        let (left, first) = (std::mem::take(&mut self.neighbours[body]), self.couplings.len());
        self.couplings.extend(left.iter().map(|&body| Coupling { body, matrix: Mat6::ZERO, reduced: Mat6::ZERO }));
        (self.pivots[body].rank, self.pivots[body].couplings) = (self.order.len(), first..self.couplings.len());
        self.order.push(body);
        forest.links[body].parent.into_iter().for_each(|parent| self.children[parent] -= 1);
        for &neighbour in &left {
            let list = &mut self.neighbours[neighbour];
            if let Ok(place) = list.binary_search(&body) {
                list.remove(place);
            }
            left.iter().filter(|&&other| other != neighbour).for_each(|&other| insert(list, other));
            if self.children[neighbour] == 0 {
                self.leaves.push(Reverse((list.len(), neighbour)));
            }
        }
        self.neighbours[body] = left;
    }

    /// Empties the matrix.
    pub(crate) fn clear(&mut self) {
        refill(&mut self.diagonal, 2 * self.pivots.len(), Mat6::ZERO);
        self.couplings.iter_mut().for_each(|coupling| coupling.matrix = Mat6::ZERO);
    }

    /// The index of the coupling of two bodies, and whether it holds the force on the second.
    fn find(&self, a: usize, b: usize) -> (usize, bool) {
        let is_swapped = self.pivots[b].rank < self.pivots[a].rank;
        let (owner, other) = if is_swapped { (b, a) } else { (a, b) };
        let range = self.pivots[owner].couplings.clone();
        (range.start + self.couplings[range].partition_point(|coupling| coupling.body < other), is_swapped)
    }

    /// Adds `force` on the variable `a` for each unit of `b`'s velocity along `row`, and if they differ its mirror image.
    #[inline]
    pub(crate) fn add(&mut self, a: usize, force: Vec6, b: usize, row: Vec6) {
        if a == b {
            return self.diagonal[a].add_outer(force, row);
        }
        match self.find(a, b) {
            (index, false) => self.couplings[index].matrix.add_outer(force, row),
            (index, true) => self.couplings[index].matrix.add_outer(row, force),
        }
    }

    pub(crate) fn factor(&mut self, forest: &Forest) {
        let count = self.pivots.len();
        for rank in 0..self.order.len() {
            let body = self.order[rank];
            let (link, inertia, range) =
                (&forest.links[body], self.diagonal[body], self.pivots[body].couplings.clone());
            let (freedoms, mut forces, mut reduced) = (link.freedoms, Mat6::ZERO, [[0.0; 6]; 6]);
            for (row, entries) in reduced.iter_mut().enumerate().take(freedoms) {
                forces.0[row] = inertia.transposed_times(link.axes[row]);
                for (column, entry) in entries.iter_mut().enumerate().take(row + 1) {
                    *entry = forces.0[row].dot(link.axes[column]) + self.diagonal[count + body].0[row].0[column];
                }
            }
            self.pivots[body].trace = (0..freedoms).map(|axis| reduced[axis][axis]).sum();
            let factor = cholesky(reduced, freedoms);
            self.pivots[body].factor = factor;

            for coupling in &mut self.couplings[range.clone()] {
                for (row, entries) in factor.iter().enumerate().take(freedoms) {
                    let mut force = coupling.matrix.transposed_times(link.axes[row]);
                    if link.parent == Some(coupling.body) {
                        force += forces.0[row].force_from(link.shift);
                    }
                    (0..row).for_each(|before| force -= coupling.reduced.0[before] * entries[before]);
                    coupling.reduced.0[row] = force * entries[row];
                }
            }
            if let Some(parent) = link.parent {
                self.diagonal[parent] += &inertia.inertia_from(link.shift);
                range.clone().for_each(|index| self.hand_up(index, parent, link.shift));
            }
            for first in range.clone() {
                (first..range.end).for_each(|second| self.subtract_product(first, second, freedoms));
            }
        }
    }

    /// Makes a link's coupling its parent's.
    fn hand_up(&mut self, index: usize, parent: usize, shift: glam::DVec3) {
        let (other, matrix) = (self.couplings[index].body, self.couplings[index].matrix.forces_from(shift));
        if other == parent {
            self.diagonal[parent] += &matrix;
            self.diagonal[parent] += &matrix.transposed();
        } else {
            let (index, is_swapped) = self.find(parent, other);
            self.couplings[index].matrix += &if is_swapped { matrix.transposed() } else { matrix };
        }
    }

    /// Takes from two of a link's neighbours what its freedom to move takes from their coupling.
    fn subtract_product(&mut self, first: usize, second: usize, freedoms: usize) {
        let [a, b] = [first, second].map(|index| self.couplings[index].body);
        let (place, is_swapped) = if a == b { (0, false) } else { self.find(a, b) };
        let [left, right] = if is_swapped { [second, first] } else { [first, second] };
        let mut matrix = if a == b { self.diagonal[a] } else { self.couplings[place].matrix };
        for row in 0..freedoms {
            matrix.add_outer(-self.couplings[left].reduced.0[row], self.couplings[right].reduced.0[row]);
        }
        *if a == b { &mut self.diagonal[a] } else { &mut self.couplings[place].matrix } = matrix;
    }

    /// The sum over a link's axes of the inertia that it showed in the last factorisation.
    pub(crate) fn inertia_of(&self, body: usize) -> f64 {
        self.pivots[body].trace
    }

    /// Finds the variables of the dynamic bodies that these impulses give. The impulses are used up.
    pub(crate) fn solve(&self, forest: &Forest, impulses: &mut [Vec6], variables: &mut [Vec6]) {
        let count = self.pivots.len();
        for &body in &self.order {
            let (link, pivot) = (&forest.links[body], &self.pivots[body]);
            let is_biased = link.bias != Vec6::ZERO;
            let mut impulse = impulses[body];
            if is_biased {
                impulse -= self.diagonal[body].transposed_times(link.bias);
            }
            let mut own = impulses[count + body];
            for row in 0..link.freedoms {
                let known: f64 = (0..row).map(|before| pivot.factor[row][before] * own.0[before]).sum();
                own.0[row] = (own.0[row] + link.axes[row].dot(impulse) - known) * pivot.factor[row][row];
            }
            impulses[count + body] = own;
            link.parent.into_iter().for_each(|parent| impulses[parent] += impulse.force_from(link.shift));
            for coupling in &self.couplings[pivot.couplings.clone()] {
                let mut taken = if is_biased { coupling.matrix.transposed_times(link.bias) } else { Vec6::ZERO };
                (0..link.freedoms).for_each(|row| taken += coupling.reduced.0[row] * own.0[row]);
                impulses[coupling.body] -= taken;
            }
        }
        for &body in self.order.iter().rev() {
            let (link, pivot, mut rates) = (&forest.links[body], &self.pivots[body], impulses[count + body]);
            for coupling in &self.couplings[pivot.couplings.clone()] {
                (0..link.freedoms)
                    .for_each(|row| rates.0[row] -= coupling.reduced.0[row].dot(variables[coupling.body]));
            }
            for row in (0..link.freedoms).rev() {
                let known: f64 = (row + 1..link.freedoms).map(|after| pivot.factor[after][row] * rates.0[after]).sum();
                rates.0[row] = (rates.0[row] - known) * pivot.factor[row][row];
            }
            let carried = link.parent.map_or(Vec6::ZERO, |parent| variables[parent].velocity_at(link.shift));
            (variables[body], variables[count + body]) = (carried + link.motion(rates) + link.bias, rates);
        }
    }
}

fn insert(sorted: &mut Vec<usize>, value: usize) {
    if let Err(place) = sorted.binary_search(&value) {
        sorted.insert(place, value);
    }
}

/// The velocity that an impulse gives an inertia.
pub(crate) fn solve_dense(inertia: &Mat6, Vec6(mut values): Vec6) -> Vec6 {
    let factor = cholesky(inertia.0.map(|row| row.0), 6);
    for row in 0..6 {
        values[row] =
            (values[row] - (0..row).map(|before| factor[row][before] * values[before]).sum::<f64>()) * factor[row][row];
    }
    for row in (0..6).rev() {
        values[row] = (values[row] - (row + 1..6).map(|after| factor[after][row] * values[after]).sum::<f64>())
            * factor[row][row];
    }
    Vec6(values)
}

/// Factors the lower triangle of a matrix, and inverts the diagonal of the result.
fn cholesky(mut matrix: [[f64; 6]; 6], size: usize) -> [[f64; 6]; 6] {
    for row in 0..size {
        for column in 0..=row {
            let entry = matrix[row][column];
            let rest = entry - (0..column).map(|index| matrix[row][index] * matrix[column][index]).sum::<f64>();
            // Beside a very stiff constraint, rounding can take away all of a very small inertia.
            matrix[row][column] = if column < row {
                rest * matrix[column][column]
            } else {
                rest.max(1e-14 * entry.abs()).max(f64::MIN_POSITIVE).sqrt().recip()
            };
        }
    }
    matrix
}

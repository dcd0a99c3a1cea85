//! How the contacts of two shapes are found during a step: as Parry finds them, less those that are stale or on a seam.

use std::sync::Arc;

use super::engine::parry::query::details::{NormalConstraints, contact_manifolds_heightfield_composite_shape};
use super::engine::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection,
    Unsupported,
};
use super::seams::{Neighbours, Pair, address, with_part};
use super::{Rapier, dim, rp};

/// The most radians that a sweep follows, and the most thicknesses through which it follows shapes that overlap.
const SWEPT_TURN: f32 = 20.0;
const SWEPT_THICKNESSES: f32 = 200.0;

struct Dispatcher {
    neighbours: Arc<Neighbours>,
    /// The addresses of the shapes that are new since the last step, sorted.
    reshaped: Vec<usize>,
    metre: f32,
}

impl Rapier {
    pub(super) fn install_dispatcher(&mut self) {
        let shapes = self.book.reshaped.iter().filter_map(|key| self.world.colliders.get(key.handle()));
        let mut reshaped: Vec<_> = shapes.map(|collider| address(collider.shape())).collect();
        reshaped.sort_unstable();
        let (neighbours, metre) = (self.seams.neighbours.clone(), self.book.settings.metre());
        self.world.narrow_phase.set_query_dispatcher(Dispatcher { neighbours, reshaped, metre });
    }

    /// Lets go of the neighbours, so that they can change without being copied.
    pub(super) fn remove_dispatcher(&mut self) {
        self.world.narrow_phase.set_query_dispatcher(DefaultQueryDispatcher);
        self.book.reshaped.clear();
    }
}

macro_rules! as_parry_does {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $result:ty;)*) => {$(
        fn $name(&self, $($argument: $kind),*) -> Result<$result, Unsupported> {
            DefaultQueryDispatcher.$name($($argument),*)
        }
    )*};
}

impl QueryDispatcher for Dispatcher {
    as_parry_does! {
        intersection_test(pose: &rp::Pose, a: &dyn rp::Shape, b: &dyn rp::Shape) -> ShapeIntersection;
        distance(pose: &rp::Pose, a: &dyn rp::Shape, b: &dyn rp::Shape) -> ShapeDistance;
        contact(pose: &rp::Pose, a: &dyn rp::Shape, b: &dyn rp::Shape, prediction: f32) -> Option<Contact>;
        closest_points(pose: &rp::Pose, a: &dyn rp::Shape, b: &dyn rp::Shape, reach: f32) -> ClosestPoints;
        cast_shapes(
            pose: &rp::Pose, velocity: rp::Vector, a: &dyn rp::Shape, b: &dyn rp::Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
    }

    /// Parry's work grows without bound with the turn, and with the travel of shapes that overlap at the start.
    fn cast_shapes_nonlinear(
        &self,
        first: &NonlinearRigidMotion,
        a: &dyn rp::Shape,
        second: &NonlinearRigidMotion,
        b: &dyn rp::Shape,
        start: f32,
        end: f32,
        stops_if_overlapping: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let [first, second] = [first, second].map(|motion| {
            let spin = dim::widen_spin(motion.angvel).clamp_length_max(SWEPT_TURN / (end - start));
            NonlinearRigidMotion { angvel: dim::narrow_spin(spin), ..*motion }
        });
        let travel = first.linvel.distance(second.linvel) * (end - start);
        let stops = stops_if_overlapping || travel > SWEPT_THICKNESSES * (a.ccd_thickness() + b.ccd_thickness());
        DefaultQueryDispatcher.cast_shapes_nonlinear(&first, a, &second, b, start, end, stops)
    }
}

impl PersistentQueryDispatcher<rp::ContactManifoldData, rp::ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &rp::Pose,
        a: &dyn rp::Shape,
        b: &dyn rp::Shape,
        prediction: f32,
        manifolds: &mut Vec<rp::ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        // Parry keeps a manifold's points for as long as the poses agree with them, whatever has become of the shapes.
        if [a, b].into_iter().any(|shape| self.reshaped.binary_search(&address(shape)).is_ok()) {
            for (index, manifold) in manifolds.iter_mut().enumerate() {
                manifold.mark_shapes_deformed();
                (manifold.subshape_poses, manifold.subshape1, manifold.subshape2) = (None, 0, 0);
                if index > 0 {
                    manifold.clear();
                }
            }
        }
        // Parry's own choice for a height field and a mesh is a routine that finds nothing.
        let terrain = [(a, b, false), (b, a, true)]
            .into_iter()
            .find_map(|(field, mesh, is_flipped)| Some((field.as_heightfield()?, mesh.as_trimesh()?, is_flipped)));
        if let Some((field, mesh, is_flipped)) = terrain {
            let [there, back] = if is_flipped { [pose.inverse(), *pose] } else { [*pose, pose.inverse()] };
            contact_manifolds_heightfield_composite_shape(
                &DefaultQueryDispatcher,
                &there,
                &back,
                field,
                mesh,
                prediction,
                manifolds,
                workspace,
                is_flipped,
            );
        } else {
            DefaultQueryDispatcher.contact_manifolds(pose, a, b, prediction, manifolds, workspace)?;
        }
        for manifold in manifolds.iter_mut() {
            let [first, second] = [manifold.subshape_pos1(), manifold.subshape_pos2()].map(|part| part.copied());
            let pose = second.map_or(*pose, |part| pose * part);
            let pose = first.map_or(pose, |part| part.inv_mul(&pose));
            with_part(a, manifold.subshape1, &mut |first| {
                with_part(b, manifold.subshape2, &mut |second| {
                    dim::refine_manifold(&pose, [first, second], prediction, manifold);
                    let is_open = |whole, part, normal: rp::Vector| {
                        dim::is_one_sided(whole) && dim::solid_side(part).dot(normal) < -0.99
                    };
                    if is_open(a, first, manifold.local_n1) || is_open(b, second, manifold.local_n2) {
                        manifold.points.clear();
                    }
                });
            });
        }
        let pair = Pair { shapes: [a, b], pose: *pose, prediction, metre: self.metre };
        (0..2).for_each(|side| self.neighbours.drop_ghosts(&pair, side, manifolds));
        Ok(())
    }

    as_parry_does! {
        contact_manifold_convex_convex(
            pose: &rp::Pose, a: &dyn rp::Shape, b: &dyn rp::Shape, first: Option<&dyn NormalConstraints>,
            second: Option<&dyn NormalConstraints>, prediction: f32, manifold: &mut rp::ContactManifold
        ) -> ();
    }
}

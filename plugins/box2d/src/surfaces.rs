//! The rules for contacts that Box2D cannot state for itself: how materials combine, one-way platforms, conveyors, rolling
//! friction as a length, a character's own limbs, and seams. Only the shapes that need one pay for it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use b2::contact::contact_flags::{RECYCLE, SIM_ENABLE_PRE_SOLVE_EVENTS, SIM_RELATIVE_TRANSFORM_VALID};
use b2::contact::{ContactSim, get_contact_sim, get_contact_sim_ref};
use b2::types::{BodyType, SurfaceMaterial};
use box2d_rust as b2;
use fourfold::glam::{DVec2, Vec2};
use fourfold::solver::character::{FACING, FOOTHOLD};
use fourfold::{Combine, NodeId, PhysicsMaterial};
use serde::{Deserialize, Serialize};

use crate::convex::Convex;
use crate::frame::{Frame, from_b2, from_pos};
use crate::seams::Seams;
use crate::solver::Box2d;

/// The gap, in metres, that a contact is said to have while it must do nothing.
pub(crate) const PASSING_GAP: f32 = 1e4;
const RULES: [Option<Combine>; 5] =
    [None, Some(Combine::Average), Some(Combine::Minimum), Some(Combine::Multiply), Some(Combine::Maximum)];

thread_local! {
    /// Box2D's callbacks are plain functions. They find here the surfaces of the world that this thread is stepping.
    static STEPPING: RefCell<Surfaces> = RefCell::default();
}

/// What is unusual about a collider, in metres.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Traits {
    /// The one side from which it is solid, and the velocity at which its surface runs.
    pub(crate) side: Option<Vec2>,
    pub(crate) velocity: Vec2,
    pub(crate) rolling_friction: f32,
    /// The character that carries it, whose own collider it does not touch.
    pub(crate) character: Option<NodeId>,
}

/// A shape that needs a rule. Its traits and its outline are along its body's axes.
#[derive(Clone, Serialize, Deserialize)]
struct Surface {
    traits: Traits,
    seams: Seams,
    convex: Convex,
    /// Its body's.
    frame: Frame,
}

/// By the index of a shape, its node and its rules.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Surfaces {
    nodes: Vec<Option<NodeId>>,
    special: BTreeMap<i32, Surface>,
    /// Those that are not on static bodies, and those whose contacts are changed between finding them and solving them.
    moving: BTreeSet<i32>,
    patched: BTreeSet<i32>,
    /// The pairs of shapes among those that were solid to each other in Box2D's latest step.
    solid: BTreeSet<[i32; 2]>,
}

impl Surfaces {
    pub(crate) fn node(&self, shape: i32) -> NodeId {
        self.nodes[shape as usize].expect("each shape is a collider's")
    }

    pub(crate) fn name(&mut self, shape: i32, node: NodeId) {
        self.nodes.resize(self.nodes.len().max(shape as usize + 1), None);
        self.nodes[shape as usize] = Some(node);
    }

    pub(crate) fn remove(&mut self, shape: i32) {
        self.special.remove(&shape);
        self.moving.remove(&shape);
        self.patched.remove(&shape);
    }

    /// Whether a shape may push another along a normal.
    fn pushes(&self, shape: i32, other: i32, point: DVec2, normal: Vec2) -> bool {
        self.special.get(&shape).is_none_or(|Surface { traits, seams, convex, frame }| {
            let normal = frame.local_vector(normal);
            traits.character != Some(self.node(other))
                && traits.side.is_none_or(|side| normal.dot(side) > FACING)
                && !seams.hide(convex, frame.local_point(point), normal)
        })
    }

    /// Along the world's axes.
    fn traits(&self, shape: i32) -> Traits {
        self.special.get(&shape).map_or(Traits::default(), |surface| surface.traits.turned(surface.frame.turn))
    }
}

impl Traits {
    pub(crate) fn turned(self, turn: Vec2) -> Self {
        Self { side: self.side.map(|side| turn.rotate(side)), velocity: turn.rotate(self.velocity), ..self }
    }
}

/// The two rules for combining go in the material's id.
pub(crate) fn surface_material(material: &PhysicsMaterial) -> SurfaceMaterial {
    let number = |rule| RULES.iter().position(|&known| known == rule).unwrap_or(0) as u64;
    SurfaceMaterial {
        // More makes no difference, and its products overflow.
        friction: material.friction.min(1e6),
        restitution: material.restitution,
        user_material_id: number(material.friction_combine) << 8 | number(material.restitution_combine),
        ..SurfaceMaterial::default()
    }
}

fn material(coefficient: f32, id: u64) -> PhysicsMaterial {
    let mut material = PhysicsMaterial::new(coefficient, coefficient);
    (material.friction_combine, material.restitution_combine) = (RULES[id as usize >> 8], RULES[id as usize & 0xff]);
    material
}

pub(crate) fn install_callbacks(world: &mut b2::world::World) {
    world.friction_callback = Some(|a, first, b, second| material(a, first).friction_with(&material(b, second)));
    world.restitution_callback = Some(|a, first, b, second| material(a, first).restitution_with(&material(b, second)));
    world.pre_solve_fcn = Some(|a, b, point, normal, _| {
        let (a, b, point, normal) = (a.index1 - 1, b.index1 - 1, from_pos(point), from_b2(normal));
        STEPPING.with_borrow(|surfaces| surfaces.pushes(a, b, point, normal) && surfaces.pushes(b, a, point, -normal))
    });
}

impl Box2d {
    /// Notes whether a shape needs a rule, with the seams that it had.
    pub(crate) fn update_surface(&mut self, shape: i32) {
        let seams = self.state.surfaces.special.get(&shape).map_or(Seams::default(), |surface| surface.seams);
        self.set_surface(shape, seams);
    }

    pub(crate) fn set_surface(&mut self, index: i32, seams: Seams) {
        let (entry, shape) =
            (&self.state.colliders[&self.state.surfaces.node(index)], &self.world.shapes[index as usize]);
        let (traits, convex, body) = (entry.traits.turned(entry.frame.turn), Convex::of(shape), shape.body_id);
        let is_special = !entry.is_sensor && (traits != Traits::default() || seams != Seams::default());
        let (frame, id, is_static) = (self.frame(body), self.id(body), self.kind(body) == BodyType::Static);
        let surfaces = &mut self.state.surfaces;
        surfaces.remove(index);
        self.world.shapes[index as usize].enable_pre_solve_events = is_special;
        if is_special {
            surfaces.special.insert(index, Surface { traits, seams, convex, frame });
            surfaces.moving.extend((!is_static).then_some(index));
            surfaces.patched.extend((Traits { character: None, ..traits } != Traits::default()).then_some(index));
            // Box2D asks about a contact only when it finds it afresh.
            b2::body::body_enable_contact_recycling(&mut self.world, id, false);
        }
    }

    /// Has the next step work out afresh the contacts that a body has with a shape.
    pub(crate) fn refresh_contacts(&mut self, body: i32, shape: i32) {
        let concerns = |id: &i32| {
            let contact = &self.world.contacts[*id as usize];
            contact.shape_id_a == shape || contact.shape_id_b == shape
        };
        let is_special = self.world.shapes[shape as usize].enable_pre_solve_events;
        for id in self.contacts_of(body).filter(concerns).collect::<Vec<_>>() {
            let flags = &mut get_contact_sim(&mut self.world, id).sim_flags;
            *flags &= !SIM_RELATIVE_TRANSFORM_VALID;
            if is_special {
                *flags = *flags & !RECYCLE | SIM_ENABLE_PRE_SOLVE_EVENTS;
            }
        }
    }

    fn step_world(&mut self, delta: f32, substeps: u32) {
        STEPPING.with_borrow_mut(|lent| std::mem::swap(lent, &mut self.state.surfaces));
        b2::world::world_step(&mut self.world, delta, substeps as i32);
        STEPPING.with_borrow_mut(|lent| std::mem::swap(lent, &mut self.state.surfaces));
    }

    /// Takes one of Box2D's steps.
    ///
    /// Box2D has no callback that can change a contact. A step of no length finds the contacts, though, and the next keeps
    /// those that may be recycled, since nothing has moved.
    pub(crate) fn advance(&mut self, delta: f32, substeps: u32) {
        let Surfaces { special, moving, patched, .. } = &mut self.state.surfaces;
        for shape in moving.iter() {
            let frame = b2::body::get_body_transform(&self.world, self.world.shapes[*shape as usize].body_id);
            special.entry(*shape).and_modify(|surface| surface.frame = frame.into());
        }
        if patched.is_empty() {
            return self.step_world(delta, substeps);
        }
        self.step_world(0.0, 1);
        let (mut ids, patched) = (std::mem::take(&mut self.patched), &self.state.surfaces.patched);
        let awake = self.world.constraint_graph.colors.iter().flat_map(|color| &color.contact_sims);
        let special = awake.filter(|it| it.sim_flags & SIM_ENABLE_PRE_SOLVE_EVENTS != 0);
        ids.extend(
            special
                .filter(|it| patched.contains(&it.shape_id_a) || patched.contains(&it.shape_id_b))
                .map(|it| it.contact_id),
        );
        let solid = std::mem::take(&mut self.state.surfaces.solid);
        ids.iter().for_each(|&id| self.patch(id, delta, &solid));
        self.step_world(delta, substeps);
        for id in ids.drain(..) {
            if self.world.contacts[id as usize].contact_id == id {
                get_contact_sim(&mut self.world, id).sim_flags &= !RECYCLE;
            }
        }
        self.patched = ids;
    }

    fn patch(&mut self, id: i32, delta: f32, were_solid: &BTreeSet<[i32; 2]>) {
        let mut contact = *get_contact_sim_ref(&self.world, id);
        let shapes = [contact.shape_id_a, contact.shape_id_b];
        let [a, b] = shapes.map(|shape| self.state.surfaces.traits(shape));
        let bodies = [contact.body_id_a, contact.body_id_b];
        contact.sim_flags |= RECYCLE;
        contact.rolling_resistance = a.rolling_friction.max(b.rolling_friction);
        contact.tangent_speed = (b.velocity - a.velocity).dot(from_b2(contact.manifold.normal).perp());
        if contact.tangent_speed != 0.0 {
            bodies.into_iter().for_each(|body| self.wake(body));
        }
        let parting = self.velocity(bodies[1]).linear - self.velocity(bodies[0]).linear;
        let mut rises = a.side.map(|side| parting.dot(side)).into_iter().chain(b.side.map(|side| -parting.dot(side)));
        if rises.all(|rise| bears(&contact, rise * delta, were_solid.contains(&shapes))) {
            self.state.surfaces.solid.insert(shapes);
        } else {
            for point in &mut contact.manifold.points {
                (point.base_separation, point.normal_impulse, point.tangent_impulse) = (PASSING_GAP, 0.0, 0.0);
            }
        }
        *get_contact_sim(&mut self.world, id) = contact;
    }
}

/// A one-way platform is solid to what is on its solid side, to what has just landed in it from there, and to what it bore in
/// the last step. `rise` is how far that goes towards the solid side in this step.
fn bears(contact: &ContactSim, rise: f32, was_solid: bool) -> bool {
    let points = &contact.manifold.points[..contact.manifold.point_count as usize];
    let gap = points.iter().map(|point| point.separation).fold(f32::MAX, f32::min);
    let rises_through = gap < 0.0 && rise > -gap;
    points.iter().any(|point| point.normal_impulse > 0.0)
        || ((was_solid || gap >= rise.min(0.0) - FOOTHOLD) && !rises_through)
}

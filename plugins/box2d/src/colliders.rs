//! Colliders. Each is one or more of Box2D's shapes, and one with no body has a static body of its own.

use std::iter::successors;
use std::sync::Arc;

use b2::core::NULL_INDEX;
use b2::types::{BodyType, Filter, ShapeDef};
use box2d_rust as b2;
use fourfold::glam::{Vec2, Vec3};
use fourfold::solver::{ColliderOwner, Pose};
use fourfold::{Collider, NodeId, PhysicsMaterial};
use serde::{Deserialize, Serialize};

use crate::convex::Convex;
use crate::frame::Frame;
use crate::pieces::{Piece, pieces};
use crate::solver::Box2d;
use crate::surfaces::{Traits, surface_material};

/// The most metres that a collider is from its body's origin.
const REACH: f64 = 1e6;
/// Box2D keeps a pair's points until it has moved this share of the thinnest dynamic collider.
const RECYCLING: f32 = 0.05;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ColliderEntry {
    pub(crate) body: Option<NodeId>,
    /// The index of the body that has its shapes, and where it is on that.
    pub(crate) holder: i32,
    pub(crate) frame: Frame,
    pub(crate) pieces: Arc<[Piece]>,
    pub(crate) shapes: Vec<i32>,
    scale: Vec3,
    material: PhysicsMaterial,
    /// In each square metre.
    pub(crate) density: f64,
    pub(crate) is_sensor: bool,
    /// Its groups and its mask.
    filter: [u64; 2],
    /// Along its own axes.
    pub(crate) traits: Traits,
}

impl ColliderEntry {
    /// Of the box round it, along its own axes.
    pub(crate) fn size(&self) -> Vec2 {
        let [low, high] = Convex::bounds(self.pieces.iter().map(|piece| piece.convex));
        high - low
    }

    pub(crate) fn may_touch(&self, other: &Self) -> bool {
        self.filter[0] & other.filter[1] != 0 && other.filter[0] & self.filter[1] != 0
    }
}

fn listed(index: i32) -> Option<i32> {
    (index != NULL_INDEX).then_some(index)
}

impl Box2d {
    pub(crate) fn shapes_of(&self, body: i32) -> impl Iterator<Item = i32> {
        let first = self.world.bodies[body as usize].head_shape_id;
        successors(listed(first), |&shape| listed(self.world.shapes[shape as usize].next_shape_id))
    }

    /// The pairs of shapes that are near each other, of which one is a body's.
    pub(crate) fn contacts_of(&self, body: i32) -> impl Iterator<Item = i32> {
        let next = |&key: &i32| listed(self.world.contacts[key as usize >> 1].edges[key as usize & 1].next_key);
        successors(listed(self.world.bodies[body as usize].head_contact_key), next).map(|key| key >> 1)
    }

    /// Each of a body's joints, with the body at its other end.
    pub(crate) fn joined_to(&self, body: i32) -> impl Iterator<Item = (i32, i32)> {
        let edge = |key: i32| &self.world.joints[key as usize >> 1].edges[key as usize & 1];
        let keys =
            successors(listed(self.world.bodies[body as usize].head_joint_key), move |&key| listed(edge(key).next_key));
        keys.map(move |key| (key >> 1, edge(key ^ 1).body_id))
    }

    pub(crate) fn insert_collider(
        &mut self,
        node: NodeId,
        collider: &Collider,
        scale: Vec3,
        owner: ColliderOwner,
        pose: Pose,
    ) {
        let placed = self.scale().frame_in(pose);
        let (body, holder, frame) = match owner.body.and_then(|body| self.state.bodies.get_mut(&body)) {
            Some(body) => {
                body.colliders.insert(node);
                (owner.body, body.index, placed.within(REACH))
            }
            None => (None, self.create_body(None, BodyType::Static, placed), Frame::IDENTITY),
        };
        let (pieces, shapes, material, density, filter) = Default::default();
        let (is_sensor, traits) = (collider.sensor, Traits { character: owner.character, ..Traits::default() });
        let entry =
            ColliderEntry { body, holder, frame, pieces, shapes, scale, material, density, is_sensor, filter, traits };
        self.state.colliders.insert(node, entry);
        self.change_collider(node, collider, Some(scale));
    }

    pub(crate) fn change_collider(&mut self, node: NodeId, collider: &Collider, reshape: Option<Vec3>) {
        let (unit, settings) = (self.scale(), self.state.settings);
        let Some(entry) = self.state.colliders.get_mut(&node) else { return };
        if let Some(scale) = reshape {
            (entry.scale, entry.pieces) = (scale, pieces(&collider.shape, scale, unit).into());
        }
        let filter = [collider.groups, collider.mask].map(|layers| layers.bits());
        let is_refiltered = std::mem::replace(&mut entry.filter, filter) != filter;
        entry.density = f64::from(collider.density_in(&settings)) * f64::from(unit.0) * f64::from(unit.0);
        entry.material = collider.material;
        let on_shape = |direction| collider.direction_on_shape(direction, entry.scale);
        entry.traits.side = collider.one_way.map(|side| on_shape(side).truncate().normalize_or_zero());
        entry.traits.velocity = unit.vector_in(on_shape(collider.surface_velocity));
        entry.traits.rolling_friction = (collider.material.rolling_friction / unit.0).min(1e6);
        if reshape.is_some() || is_refiltered { self.rebuild(node) } else { self.restyle(node) }
    }

    pub(crate) fn move_collider(&mut self, node: NodeId, pose: Pose) {
        let frame = self.scale().frame_in(pose);
        let Some(entry) = self.state.colliders.get_mut(&node) else { return };
        if entry.body.is_some() {
            entry.frame = frame.within(REACH);
            return self.rebuild(node);
        }
        let holder = entry.holder;
        self.jump(holder, frame);
    }

    pub(crate) fn destroy_collider(&mut self, node: NodeId) {
        self.destroy_shapes(node);
        let Some(entry) = self.state.colliders.remove(&node) else { return };
        self.state.open.note_removal(node);
        match entry.body {
            Some(body) => {
                self.state.bodies.entry(body).and_modify(|body| _ = body.colliders.remove(&node));
                self.mark_mass(body);
            }
            None => {
                let id = self.id(entry.holder);
                b2::body::destroy_body(&mut self.world, id);
            }
        }
    }

    fn destroy_shapes(&mut self, node: NodeId) {
        let shapes = self.state.colliders.get_mut(&node).map(|entry| std::mem::take(&mut entry.shapes));
        for shape in shapes.unwrap_or_default() {
            self.disturb_shape(shape);
            self.mark_seams(shape);
            self.state.unseamed.remove(&shape);
            self.state.surfaces.remove(shape);
            let id =
                b2::ShapeId { index1: shape + 1, world0: 0, generation: self.world.shapes[shape as usize].generation };
            b2::shape::destroy_shape(&mut self.world, id, false);
        }
    }

    /// Makes a collider's shapes again.
    fn rebuild(&mut self, node: NodeId) {
        self.destroy_shapes(node);
        let entry = &self.state.colliders[&node];
        // Box2D's queries pass over a shape that is in no group, so that is made one which admits none.
        let [category_bits, mask_bits] = if entry.filter[0] == 0 { [u64::MAX, 0] } else { entry.filter };
        let def = ShapeDef {
            density: 0.0,
            filter: Filter { category_bits, mask_bits, group_index: 0 },
            is_sensor: entry.is_sensor,
            enable_sensor_events: true,
            update_body_mass: false,
            ..ShapeDef::default()
        };
        let id = self.id(entry.holder);
        let create = |piece: &Piece| piece.placed(entry.frame).create(&mut self.world, id, &def).index1 - 1;
        let shapes: Vec<_> = entry.pieces.iter().map(create).collect();
        if entry.body.is_some_and(|body| self.state.bodies[&body].body.kind == fourfold::BodyKind::Dynamic) {
            let recycled = &mut self.world.contact_recycle_distance;
            *recycled = recycled.min((RECYCLING * entry.size().min_element()).max(1e-5));
        }
        for &shape in &shapes {
            self.state.surfaces.name(shape, node);
            self.mark_seams(shape);
        }
        self.state.colliders.entry(node).and_modify(|entry| entry.shapes = shapes);
        self.restyle(node);
    }

    /// Gives a collider's shapes its material, and wakes what that concerns.
    fn restyle(&mut self, node: NodeId) {
        let entry = &self.state.colliders[&node];
        let (material, body) = (surface_material(&entry.material), entry.body);
        for shape in entry.shapes.clone() {
            self.world.shapes[shape as usize].material = material;
            self.update_surface(shape);
            self.disturb_shape(shape);
        }
        body.into_iter().for_each(|body| self.mark_mass(body));
    }

    /// Wakes the dynamic bodies that are near a shape, and has their contacts with it worked out afresh.
    pub(crate) fn disturb_shape(&mut self, index: i32) {
        let (shape, mut near) = (&self.world.shapes[index as usize], Vec::new());
        let is_static = self.kind(shape.body_id) == BodyType::Static;
        if self.kind(shape.body_id) == BodyType::Dynamic {
            near.push(shape.body_id);
        } else {
            self.world.broad_phase.trees[BodyType::Dynamic as usize].query_all(shape.aabb, |_, other| {
                near.push(self.world.shapes[other as usize].body_id);
                true
            });
        }
        for body in near {
            self.wake(body);
            self.refresh_contacts(body, index);
        }
        if is_static {
            self.mark_seams(index);
        }
    }
}

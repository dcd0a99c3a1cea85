//! Camera rigs in the scene. Those that the user steers are posed by the renderer, and here only kept.

mod arm;
mod shake;

use fourfold_core::{NodeId, Result, Transform, WarningCode, require_related};
use fourfold_graph::{Nodes, SceneGraph};
use fourfold_protocol::Key;
use fourfold_scene3d::{CameraRig, FirstPerson, Fly, Orbit, Trackball};
use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::component::{Descriptor, Site, defaults};
use crate::physics::{Character, Physics};
pub use arm::SpringArm;
use arm::fit_arm;
pub use shake::Shake;
use shake::advance_shakes;

const SECOND_RIG: &str = "it has another rig that the user steers, and only one can work";
const UNGUARDED: &str =
    "the scene cannot know where the user has steered its rig, so an arm cannot guard it. Use `FirstPerson`";

fn suits_arm(rig: CameraRig) -> bool {
    matches!(rig, CameraRig::FirstPerson(_))
}

/// Counts the times that each camera has been taken back from the user. It is no part of the state, so it outlasts a restore.
#[derive(Default)]
pub struct RigVersions(FxHashMap<u32, u32>);

impl RigVersions {
    pub(crate) fn version(&self, slot: u32) -> u32 {
        self.0.get(&slot).copied().unwrap_or(0)
    }

    fn take_back(&mut self, node: NodeId) {
        let version = self.0.entry(node.slot()).or_default();
        *version = version.wrapping_add(1);
    }

    /// Takes the camera back from the user, unless only what it circles has moved.
    fn review(&mut self, node: NodeId, old: Option<CameraRig>, new: Option<CameraRig>) {
        let retargeted = old.zip(new).filter(|(old, new)| old != new).and_then(|(mut old, mut new)| {
            *old.focus()?.0 = *new.focus()?.0;
            Some(old == new)
        });
        if retargeted != Some(true) {
            self.take_back(node);
        }
    }

    /// Takes back each first-person camera that is not as it was `before` a restore or a patch. Its angles are state, so the
    /// picture must go with them.
    pub(crate) fn follow_looks(&mut self, graph: &SceneGraph, before: &[(NodeId, FirstPerson)]) {
        let changed = graph.stores.each().filter(|&(node, &person)| !before.contains(&(node, person)));
        changed.for_each(|(node, _)| self.take_back(node));
    }
}

/// The first-person cameras, for [`RigVersions::follow_looks`].
pub(crate) fn looks(graph: &SceneGraph) -> SmallVec<[(NodeId, FirstPerson); 2]> {
    graph.stores.each().map(|(node, &person)| (node, person)).collect()
}

macro_rules! steered {
    ($($kind:ident = $sample:expr;)*) => {
        $(impl Descriptor for $kind {
            type Subsystem = RigVersions;

            const TYPE_NAME: &'static str = stringify!($kind);

            defaults! { $kind = $sample; }

            fn acts_on_state(&self) -> bool {
                matches!(CameraRig::$kind(*self), CameraRig::FirstPerson(_))
            }

            fn validate(&self, graph: &SceneGraph, _: &RigVersions, site: Site) -> Result<()> {
                if let Some(node) = site.node.filter(|&node| !graph.has::<Self>(node)) {
                    require_related!(camera_rig(graph, node.slot()).is_none(), "{SECOND_RIG}");
                    require_related!(!graph.has::<SpringArm>(node) || suits_arm(CameraRig::$kind(*self)), "{UNGUARDED}");
                }
                CameraRig::$kind(*self).check()
            }

            fn changed(graph: &mut SceneGraph, rigs: &mut RigVersions, node: NodeId, old: Option<&Self>) {
                rigs.review(node, old.copied().map(CameraRig::$kind), camera_rig(graph, node.slot()));
                if old.is_none() {
                    warn_of_rigs(graph, node);
                }
            }

            fn patched(_: &mut Nodes, _: u32) {}
        })*

        pub(crate) fn camera_rig(graph: &SceneGraph, slot: u32) -> Option<CameraRig> {
            None$(.or_else(|| graph.stores.component(slot).copied().map(CameraRig::$kind)))*
        }

        /// The parts of one bundle are checked apart, so they may still disagree.
        fn warn_of_rigs(graph: &mut SceneGraph, node: NodeId) {
            if 0 $(+ u8::from(graph.has::<$kind>(node)))* > 1 {
                graph.warn(WarningCode::Ignored, Some(node), SECOND_RIG);
            } else if graph.has::<SpringArm>(node) && !camera_rig(graph, node.slot()).is_none_or(suits_arm) {
                graph.warn(WarningCode::Ignored, Some(node), UNGUARDED);
            }
        }
    };
}
steered! {
    Orbit = Orbit::around(Vec3::ZERO);
    Trackball = Trackball::around(Vec3::ZERO);
    Fly = Fly::at(Vec3::ZERO);
    FirstPerson = FirstPerson::default();
}

/// What a spring arm and a shake add to a camera's pose, along its own axes.
pub(crate) fn camera_offset(graph: &SceneGraph, reduced: bool, slot: u32) -> Transform {
    let shake = graph.stores.component::<Shake>(slot).filter(|_| !reduced);
    let mut offset = shake.map_or(Transform::IDENTITY, Shake::offset);
    offset.position.z += graph.stores.component::<SpringArm>(slot).map_or(0.0, SpringArm::reach);
    offset
}

/// Takes the user's turning of a first-person camera.
pub(crate) fn turn_look(graph: &mut SceneGraph, physics: &Physics, camera: NodeId, yaw: f32, pitch: f32) {
    if graph.has::<FirstPerson>(camera) && (yaw + pitch).is_finite() {
        graph.stores.edit(camera, |person: &mut FirstPerson| *person = person.angles(yaw, pitch));
        fit_arm(graph, physics, camera, 0.0);
    }
}

/// Has the keys walk the character of each first-person camera that asks for it.
pub(crate) fn walk_cameras(graph: &mut SceneGraph, physics: &Physics, is_held: impl Fn(Key) -> bool) {
    for index in 0.. {
        let Some((node, &mut person)) = graph.stores.nth_mut::<FirstPerson>(index) else { break };
        let mut lineage = graph.nodes.hierarchy.lineage(node.slot()).map(|slot| graph.nodes.id(slot));
        let walker =
            lineage.find(|&above| graph.has::<Character>(above)).filter(|_| graph.nodes.is_active(node.slot()));
        drop(lineage);
        let Some((walker, speed)) = walker.zip(person.walk_speed) else { continue };
        let axis = |less, more| f32::from(i8::from(is_held(more)) - i8::from(is_held(less)));
        let wish = Quat::from_rotation_y(person.yaw) * Vec3::new(axis(Key::A, Key::D), 0.0, axis(Key::W, Key::S));
        let way = physics.parent_in_space(graph, node.slot()).transform_vector3(wish).normalize_or_zero();
        graph.stores.edit(walker, |character: &mut Character| character.drive(way * speed));
    }
}

pub(crate) fn advance_cameras(graph: &mut SceneGraph, physics: &Physics) {
    for index in 0.. {
        let Some((node, _)) = graph.stores.nth_mut::<SpringArm>(index) else { break };
        fit_arm(graph, physics, node, graph.time.delta());
    }
    advance_shakes(graph);
}

//! Camera rigs in the scene. Those that the user steers are posed by the renderer, and here only kept.

mod arm;
mod shake;

use fourfold_messages::{CameraRig, FirstPerson, Fly, Key, NodeId, Orbit, Result, Trackball, Transform, WarningCode};
use glam::{Quat, Vec3};

pub use arm::SpringArm;
pub use shake::Shake;

use crate::scene::{Behaviour, Site};
use crate::{AnyComponent, Character, World};

const SECOND_RIG: &str = "it has another rig that the user steers, and only one can work";
const UNGUARDED: &str =
    "the scene cannot know where the user has steered its rig, so an arm cannot guard it. Use `FirstPerson`";

fn suits_arm(rig: CameraRig) -> bool {
    matches!(rig, CameraRig::FirstPerson(_))
}

macro_rules! steered {
    ($($kind:ident)*) => {
        $(
            impl AnyComponent for $kind {}

            impl Behaviour for $kind {
                const TYPE_NAME: &'static str = stringify!($kind);

                fn acts_on_state(&self) -> bool {
                    matches!(CameraRig::$kind(*self), CameraRig::FirstPerson(_))
                }

                fn patched(world: &mut World, node: NodeId) {
                    if world.has::<FirstPerson>(node) {
                        world.take_rig_back(node);
                    }
                }

                fn validate(&self, world: &World, site: Site) -> Result<()> {
                    if let Some(node) = site.node.filter(|&node| !world.has::<Self>(node)) {
                        fourfold_messages::require_related!(world.camera_rig(node.slot()).is_none(), "{SECOND_RIG}");
                        fourfold_messages::require_related!(!world.has::<SpringArm>(node) || suits_arm(CameraRig::$kind(*self)), "{UNGUARDED}");
                    }
                    CameraRig::$kind(*self).check()
                }

                fn changed(world: &mut World, node: NodeId, old: Option<&Self>) {
                    world.review_rig(node, old.copied().map(CameraRig::$kind));
                    if old.is_none() {
                        world.warn_of_rigs(node);
                    }
                }
            }
        )*

        impl World {
            pub(crate) fn camera_rig(&self, slot: u32) -> Option<CameraRig> {
                None$(.or_else(|| self.stores.component(slot).copied().map(CameraRig::$kind)))*
            }

            /// The parts of one bundle are checked apart, so they may still disagree.
            fn warn_of_rigs(&mut self, node: NodeId) {
                if 0 $(+ u8::from(self.has::<$kind>(node)))* > 1 {
                    self.warn(WarningCode::Ignored, Some(node), SECOND_RIG);
                } else if self.has::<SpringArm>(node) && !self.camera_rig(node.slot()).is_none_or(suits_arm) {
                    self.warn(WarningCode::Ignored, Some(node), UNGUARDED);
                }
            }
        }
    };
}
steered!(Orbit Trackball Fly FirstPerson);

impl World {
    /// Takes the camera back from the user, unless only what it circles has moved.
    fn review_rig(&mut self, node: NodeId, old: Option<CameraRig>) {
        let new = self.camera_rig(node.slot());
        let retargeted = old.zip(new).filter(|(old, new)| old != new).and_then(|(mut old, mut new)| {
            *old.focus()?.0 = *new.focus()?.0;
            Some(old == new)
        });
        if retargeted != Some(true) {
            self.take_rig_back(node);
        }
    }

    fn take_rig_back(&mut self, node: NodeId) {
        let version = self.presentation.rig_versions.entry(node.slot()).or_default();
        *version = version.wrapping_add(1);
    }

    /// A first-person camera's angles are state, so the picture must go with them to a world that is about to be
    /// restored.
    pub(crate) fn rewind_looks(&mut self, to: &Self) {
        for (node, person) in to.stores.each::<FirstPerson>() {
            if self.get(node).ok() != Some(person) {
                self.take_rig_back(node);
            }
        }
    }

    /// What a spring arm and a shake add to a camera's pose, along its own axes.
    pub(crate) fn camera_offset(&self, slot: u32) -> Transform {
        let shake = self.stores.component::<Shake>(slot).filter(|_| !self.is_motion_reduced());
        let mut offset = shake.map_or(Transform::IDENTITY, Shake::offset);
        offset.position.z += self.stores.component::<SpringArm>(slot).map_or(0.0, SpringArm::reach);
        offset
    }

    /// Takes the user's turning of a first-person camera.
    pub(crate) fn look(&mut self, camera: NodeId, yaw: f32, pitch: f32) {
        if self.has::<FirstPerson>(camera) && (yaw + pitch).is_finite() {
            self.stores.edit(camera, |person: &mut FirstPerson| *person = person.angles(yaw, pitch));
            self.fit_arm(camera, 0.0);
        }
    }

    /// Has the keys walk the character of each first-person camera that asks for it.
    pub(crate) fn walk_cameras(&mut self) {
        for index in 0.. {
            let Some((node, &mut person)) = self.stores.nth_mut::<FirstPerson>(index) else { break };
            let mut lineage = self.nodes.hierarchy.lineage(node.slot()).map(|slot| self.nodes.id(slot));
            let walker =
                lineage.find(|&above| self.has::<Character>(above)).filter(|_| self.nodes.is_active(node.slot()));
            drop(lineage);
            let Some((walker, speed)) = walker.zip(person.walk_speed) else { continue };
            let axis =
                |less, more| f32::from(i8::from(self.input.key_held(more)) - i8::from(self.input.key_held(less)));
            let wish = Quat::from_rotation_y(person.yaw) * Vec3::new(axis(Key::A, Key::D), 0.0, axis(Key::W, Key::S));
            let way = self.parent_in_space(node.slot()).transform_vector3(wish).normalize_or_zero();
            self.stores.edit(walker, |character: &mut Character| character.drive(way * speed));
        }
    }

    pub(crate) fn advance_cameras(&mut self) {
        for index in 0.. {
            let Some((node, _)) = self.stores.nth_mut::<SpringArm>(index) else { break };
            self.fit_arm(node, self.time.delta());
        }
        self.advance_shakes();
    }
}

//! The settings of the picture as a whole: its camera, its environment and its theme.

use std::sync::Arc;

use fourfold_core::{NodeId, Result, Up, require};
use fourfold_scene3d::{Camera, Environment};
use fourfold_ui::{Theme, Viewport};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::World;
use super::reduced_motion::ReducedMotion;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Presentation {
    camera: Option<NodeId>,
    pub(crate) environment: Environment,
    pub(crate) reduced_motion: ReducedMotion,
    pub(crate) theme: Arc<Theme>,
    /// The serial of the last action on a widget that has arrived.
    #[serde(skip)]
    pub(crate) acknowledged: u64,
}

impl Presentation {
    /// Takes on the parts in which `to` differs from `from`.
    pub(crate) fn merge(&mut self, from: &Self, to: &Self) {
        macro_rules! take_changed {
            ($($part:ident),*) => {$(
                if fourfold_graph::Digest::of(&from.$part) != fourfold_graph::Digest::of(&to.$part) {
                    self.$part.clone_from(&to.$part);
                }
            )*};
        }
        take_changed!(camera, environment, reduced_motion, theme);
    }

    /// Takes on all that is state.
    pub(crate) fn restore_from(&mut self, other: &Self) {
        (self.camera, self.reduced_motion) = (other.camera, other.reduced_motion);
        (self.environment, self.theme) = (other.environment.clone(), other.theme.clone());
    }
}

impl World {
    /// Chooses the camera that the scene is drawn from, in each view that has none of its own.
    pub fn set_camera(&mut self, node: NodeId) -> Result<()> {
        self.get::<Camera>(node)?;
        require!(
            !node.is_transient(),
            "the world's camera is saved, so it cannot be transient. Give this one to a view"
        );
        self.presentation.camera = Some(node);
        Ok(())
    }

    /// The camera that the scene is drawn from: the chosen one while it is enabled, or else of the enabled ones that
    /// no [`Viewport`] shows, that with the lowest id. [Spare](Camera::spare) and transient ones come last.
    pub fn camera(&self) -> Option<NodeId> {
        let chosen = self.presentation.camera.filter(|&node| self.can_see(node));
        chosen.or_else(|| {
            let free = self.iter::<Camera>().filter(|&(node, _)| self.is_free_camera(node));
            free.min_by_key(|&(node, camera)| (node.is_transient(), camera.spare, node)).map(|(node, _)| node)
        })
    }

    pub(crate) fn is_free_camera(&self, node: NodeId) -> bool {
        self.can_see(node) && self.graph.stores.each::<Viewport>().all(|(_, viewport)| viewport.camera != node)
    }

    pub(crate) fn chosen_camera(&self) -> Option<NodeId> {
        self.presentation.camera.filter(|&node| self.has::<Camera>(node))
    }

    pub(crate) fn forget_camera(&mut self) {
        self.presentation.camera = None;
    }

    pub(super) fn can_see(&self, node: NodeId) -> bool {
        self.has::<Camera>(node) && self.graph.nodes.is_active(node.slot())
    }

    /// Sets the background and the light from the surroundings.
    pub fn set_environment(&mut self, mut environment: Environment) -> Result<()> {
        environment.check()?;
        environment.up = self.up();
        self.presentation.environment = environment;
        Ok(())
    }

    /// Chooses the axis that is up, and turns gravity with it. The light from the surroundings, fog, an `Orbit`, a `Fly` and the
    /// editing tools follow it. No node moves, and primitives, characters and first-person cameras keep their own +Y.
    pub fn set_up(&mut self, up: Up) -> Result<()> {
        let Vec3 { x, y, z } = self.gravity();
        match (self.up(), up) {
            (Up::Y, Up::Z) => self.set_gravity(Vec3::new(x, 0.0 - z, y))?,
            (Up::Z, Up::Y) => self.set_gravity(Vec3::new(x, z, 0.0 - y))?,
            _ => {}
        }
        self.presentation.environment.up = up;
        Ok(())
    }

    /// The axis that is up.
    pub fn up(&self) -> Up {
        self.presentation.environment.up
    }

    /// The background and the light from the surroundings.
    pub fn environment(&self) -> Environment {
        self.presentation.environment.clone()
    }

    /// Sets how all widgets look.
    pub fn set_theme(&mut self, theme: Theme) -> Result<()> {
        theme.check()?;
        self.presentation.theme = Arc::new(theme);
        Ok(())
    }

    /// Whether the user has asked the platform for more contrast. That arrives as input, so a recording holds it.
    pub fn prefers_high_contrast(&self) -> bool {
        self.input.prefers_high_contrast
    }

    /// The theme as the user sees it, which has high contrast if they have asked for that.
    pub fn shown_theme(&self) -> Arc<Theme> {
        let theme = &self.presentation.theme;
        if self.prefers_high_contrast() && !theme.keeps_colors {
            Arc::new(theme.with_high_contrast())
        } else {
            theme.clone()
        }
    }

    /// How all widgets look.
    pub fn theme(&self) -> &Theme {
        &self.presentation.theme
    }
}

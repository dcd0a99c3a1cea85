//! The settings of the picture as a whole: its camera, its environment and its theme.

use std::sync::Arc;

use fourfold_core::{NodeId, Result, require};
use fourfold_scene3d::{Camera, Environment};
use fourfold_ui::{Theme, Viewport};
use serde::{Deserialize, Serialize};

use super::World;
use super::reduced_motion::ReducedMotion;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Presentation {
    camera: Option<NodeId>,
    environment: Environment,
    pub(crate) reduced_motion: ReducedMotion,
    pub(crate) theme: Arc<Theme>,
    /// The serial of the last action on a widget that has arrived.
    #[serde(skip)]
    pub(crate) acknowledged: u64,
}

impl Presentation {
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
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.check()?;
        self.presentation.environment = environment;
        Ok(())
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

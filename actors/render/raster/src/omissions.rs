//! The warning that names what the CPU does not draw.

use std::collections::BTreeSet;

use fourfold_core::{Error, NodeId, Warning, WarningCode};
use fourfold_render::Picture;

pub(crate) struct Omissions {
    /// Why no GPU draws, until that has been told.
    cause: Option<String>,
    /// The kinds that have been found. Each is told once.
    known: BTreeSet<&'static str>,
    untold: Vec<String>,
    example: Option<NodeId>,
}

impl Omissions {
    pub(crate) fn new(cause: Option<&Error>) -> Self {
        Self {
            cause: cause.map(|error| format!("{error:#}")),
            known: BTreeSet::new(),
            untold: Vec::new(),
            example: None,
        }
    }

    /// `count` is how many nodes have that kind, and is only asked for if the kind is new.
    fn add(&mut self, kind: &'static str, count: impl FnOnce() -> usize) {
        let count = if self.known.contains(kind) { 0 } else { count() };
        if count > 0 {
            self.known.insert(kind);
            self.untold.push(format!("{kind} on {count} node{}", if count == 1 { "" } else { "s" }));
        }
    }

    pub(crate) fn note(&mut self, picture: &Picture<'_>) {
        self.example = self.example.or_else(|| picture.meshes().next().map(|mesh| mesh.node));
        self.add("Mesh", || picture.meshes().map(|mesh| mesh.node).collect::<BTreeSet<_>>().len());
        for (index, feature) in picture.features.iter().enumerate() {
            self.add(feature.info.name, || picture.feature_nodes(index).count());
        }
        let has_backdrop = picture.environment.backdrop.is_some() && picture.view.is_some();
        for (kind, is_there) in [
            ("the camera's Effects", picture.effects.is_some() && picture.graph.is_none()),
            ("the camera's render graph", picture.graph.is_some()),
            ("the environment's backdrop", has_backdrop),
            ("the environment's fog", picture.environment.fog.is_some() && picture.view.is_some()),
            ("the light on sprites that have normal maps", picture.lit_sprites().next().is_some()),
            ("the overlay of atlases", picture.overlays.atlases),
        ] {
            self.untold.extend((is_there && self.known.insert(kind)).then(|| kind.to_owned()));
        }
    }

    pub(crate) fn take_warning(&mut self) -> Option<Warning> {
        let example = self.example.take();
        let left_out = (!self.untold.is_empty()).then(|| std::mem::take(&mut self.untold).join(", "));
        let message = match (self.cause.take(), left_out) {
            (None, None) => return None,
            (None, Some(left_out)) => format!("the CPU draws only 2D content, so it leaves out {left_out}"),
            (Some(cause), None) => format!("{cause}. The CPU draws instead, which would leave out any 3D content"),
            (Some(cause), Some(left_out)) => format!("{cause}. The CPU draws instead, and leaves out {left_out}"),
        };
        Some(Warning::new(WarningCode::Degraded, example, message))
    }
}

//! Saying why a node is not seen, or does not move.

mod seen;
mod still;

use std::fmt;

use fourfold_core::{NodeId, Result};

use super::World;
pub use seen::ShownFrames;

/// A kind of reason for which a node is not seen, or does not move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Why {
    /// It or an ancestor is switched off.
    Disabled,
    /// It or an ancestor is hidden.
    Hidden,
    /// It or an ancestor has no opacity, or its material has none.
    Transparent,
    /// It or an ancestor is scaled to nothing.
    ZeroScale,
    /// Nothing on or below it draws anything.
    NoMesh,
    /// The world has no camera.
    NoCamera,
    /// It shares no layer with the camera.
    WrongLayer,
    /// It is beside, behind or too far from the camera, or too near.
    OutsideView,
    /// It is smaller than a pixel.
    TooSmall,
    /// The camera is inside it.
    AroundCamera,
    /// The camera sees only the backs of its triangles.
    FacingAway,
    /// Another mesh is in front of it.
    Covered,
    /// No steps run.
    Paused,
    /// It has no body, and nothing else moves it.
    NoBody,
    /// Its body is of a kind that forces do not move.
    NotDynamic,
    /// Its body sleeps.
    Asleep,
    /// Its body may neither slide nor turn.
    Locked,
    /// Its body is at rest, and a joint holds it.
    Jointed,
    /// Its body is at rest, and gravity does not act on it.
    NoGravity,
    /// What would move it does not own its transform.
    OtherOwner,
    /// Its animator or its timeline plays nothing.
    NotPlaying,
}

/// One reason for which a node is not seen, or does not move.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reason {
    /// Its kind.
    pub why: Why,
    /// Where to mend it: the node itself, an ancestor or a node below it, or what covers it.
    pub node: NodeId,
    /// It in plain words, as one sentence.
    pub text: String,
}

/// What [`World::explain`] finds. It prints as one line for being seen and one for moving.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// Why it is not seen. There are none if nothing is known to keep it from the picture.
    pub unseen: Vec<Reason>,
    /// Why it does not move.
    pub still: Vec<Reason>,
}

impl Explanation {
    /// Whether it has a reason of a kind.
    pub fn has(&self, why: Why) -> bool {
        self.unseen.iter().chain(&self.still).any(|reason| reason.why == why)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |reasons: &[Reason], heading: &str, otherwise: &str| match reasons {
            [] => otherwise.to_owned(),
            _ => reasons.iter().fold(heading.to_owned(), |line, reason| line + " " + &reason.text),
        };
        let seen = line(&self.unseen, "It is not seen.", "It is in view.");
        write!(f, "{seen}\n{}", line(&self.still, "It does not move.", "Nothing keeps it from moving."))
    }
}

impl World {
    /// Says why a node is not seen, and why it does not move.
    ///
    /// A node is seen if anything on or below it is, in any view as the user has steered that. With no view, the world's camera is taken
    /// to have a picture of 1280 by 720. It cannot know what a shader, a mask or a system of the application's does.
    pub fn explain(&self, node: NodeId) -> Result<Explanation> {
        self.graph.nodes.slot(node)?;
        Ok(Explanation { unseen: self.why_unseen(node), still: self.why_still(node) })
    }

    /// The reason that the nearest of a node and its ancestors gives, of those that a test finds.
    fn inherited(&self, node: NodeId, why: Why, words: &str, test: impl Fn(NodeId) -> bool) -> Option<Reason> {
        let found = self.lineage(node).find(|&above| test(above))?;
        let subject = if found == node { "It".into() } else { format!("Its ancestor {}", self.graph.describe(found)) };
        Some(Reason { why, node: found, text: format!("{subject} {words}.") })
    }

    fn disabled(&self, node: NodeId) -> Option<Reason> {
        self.inherited(node, Why::Disabled, "is disabled", |above| matches!(self.is_enabled(above), Ok(false)))
    }
}

//! What a model has besides its nodes, if it is a robot.

use std::io;
use std::sync::Arc;

use fourfold_core::{Result, require};
use fourfold_import::{Importer, Source, Stream};
use fourfold_kinematics::Kinematics;
use fourfold_solver::Collider;
use serde::{Deserialize, Serialize};

use crate::Model;

/// A solid of one link.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkCollider {
    pub link: usize,
    pub collider: Collider,
    /// The earlier ones that it does not touch.
    pub ignored: Vec<usize>,
}

/// The links are the model's first nodes, in their order, and stand at their rest positions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RobotParts {
    pub kinematics: Arc<Kinematics>,
    pub colliders: Vec<LinkCollider>,
}

impl RobotParts {
    pub(crate) fn check(&self, node_count: usize) -> Result<()> {
        self.kinematics.check()?;
        let links = self.kinematics.links().len();
        let fits =
            |(index, it): (usize, &LinkCollider)| it.link < links && it.ignored.iter().all(|&other| other < index);
        require!(
            links <= node_count && self.colliders.iter().enumerate().all(fits),
            "its robot names a part that it lacks"
        );
        Ok(())
    }
}

const TEXT_NAME: &str = "robot.urdf";

/// A source that has one file.
struct Text(String);

impl Source for Text {
    fn open(&self, path: &str) -> io::Result<Stream<'_>> {
        let stream = (path == TEXT_NAME).then(|| Stream::new(self.0.as_bytes(), self.0.len() as u64));
        stream.ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl Model {
    /// A robot from the text of a URDF file. There is no folder to find meshes in, so they are [left out](Self::omissions).
    pub fn from_urdf(text: &str) -> Result<Self> {
        Importer::new(Text(text.into())).load(TEXT_NAME)
    }

    /// Its links and joints.
    ///
    /// # Errors
    ///
    /// It is not a robot.
    pub fn kinematics(&self) -> Result<&Kinematics> {
        let lacking = || fourfold_core::Error::new(fourfold_core::ErrorCode::NotFound, "the model is not a robot");
        self.robot().map(|robot| &*robot.kinematics).ok_or_else(lacking)
    }

    #[doc(hidden)]
    pub fn robot(&self) -> Option<&RobotParts> {
        self.robot.as_deref()
    }
}

//! A grid to judge places and sizes by.

use serde::{Deserialize, Serialize};

/// A component that draws lines across the whole of its node's XZ plane, or XY where Z is up, at whichever powers of ten suit the distance. The lines through
/// the origin have the colours of the world's axes. It casts no shadow, and is not picked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid;

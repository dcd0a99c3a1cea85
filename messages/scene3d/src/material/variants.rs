//! Materials to choose among by name.

use std::sync::Arc;

use fourfold_core::Result;
use serde::{Deserialize, Serialize};

use super::Material;

/// A component with the materials that its node's mesh can have, by name, as a product has colourways. `World::select_variant` gives
/// the node one of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MaterialVariants {
    default: Material,
    named: Arc<[(String, Material)]>,
}

impl MaterialVariants {
    /// `default` is for when none is selected, or one that it lacks.
    pub fn new(default: Material, named: impl IntoIterator<Item = (impl Into<String>, Material)>) -> Self {
        Self { default, named: named.into_iter().map(|(name, material)| (name.into(), material)).collect() }
    }

    /// The names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.named.iter().map(|(name, _)| &**name)
    }

    /// The material with a name, or else the default.
    pub fn material(&self, name: Option<&str>) -> &Material {
        self.named.iter().find(|(known, _)| Some(&**known) == name).map_or(&self.default, |(_, material)| material)
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        self.named.iter().map(|(_, material)| material).chain([&self.default]).try_for_each(Material::check)
    }
}

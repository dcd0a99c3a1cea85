//! What a scene file may leave out, gathered from the descriptors.

use std::any::Any;
use std::sync::LazyLock;

use fourfold_core::scene_names::Naming;
use fourfold_core::{Color, NodeId, Result, Transform, scene_names};
use fourfold_notation::{Defaults, JsonError, Style, to_value};
use fourfold_scene3d::{Environment, Fog};
use fourfold_ui::Theme;
use serde::Serialize;
use serde_json::Value;

use crate::world::built_in::{ComponentVisitor, visit_built_in};
use crate::world::components::AnyComponent;

/// No default names a node or an asset.
pub(crate) struct NoNames;

impl Naming for NoNames {
    fn node(&self, _: NodeId) -> String {
        String::new()
    }

    fn layer(&self, index: u32) -> Option<String> {
        (index == 0).then(|| "default".into())
    }

    fn asset(&self, _: u64, _: &dyn Any) -> String {
        String::new()
    }
}

pub(crate) fn table() -> &'static Defaults {
    static TABLE: LazyLock<Defaults> =
        LazyLock::new(|| scene_names::writing(&NoNames, build).expect("the samples are sound"));
    &TABLE
}

/// A value as a scene file has it.
pub(crate) fn written(value: &impl Serialize, style: Style) -> Result<Value, JsonError> {
    to_value(value, table(), style)
}

impl ComponentVisitor for Defaults {
    fn visit<T: AnyComponent>(&mut self) -> Result<()> {
        T::add_defaults(self)
    }
}

fn build() -> Result<Defaults> {
    let mut table = Defaults::default();
    table.add("Transform", &Transform::default(), &[], &[]);
    visit_built_in(&mut table)?;
    table.add("Fog", &Fog::new(Color::WHITE, f32::INFINITY), &[], &[]);
    // A sample must have every field, and an environment leaves out a lack of fog, and Y being up.
    let mut environment = table.part(&Environment::default(), "");
    environment["fog"] = Value::Null;
    environment["up"] = "Y".into();
    table.add("Environment", &environment, &[], &[]);
    table.add("Theme", &Theme::default(), &[], &[]);
    Ok(table)
}

//! Components and resources as JSON data, which scene files and reflection share.

pub(super) mod defaults;
mod exact;
mod readers;
pub(super) mod schema;

use serde_json::Value;

pub(crate) use defaults::written;
pub(crate) use exact::written_exactly;
pub(crate) use readers::{Installer, Read, Reader, component_reader};

/// Gives a macro the types of asset that an application's component can hold, and any more that follow its name.
macro_rules! with_content_types {
    ($then:ident $($more:tt)*) => {
        $then!(
            Texture(fourfold_texture::Texture) Panorama(fourfold_scene3d::Panorama) Font(fourfold_scene2d::Font)
            Mesh(fourfold_scene3d::Mesh) Clip(fourfold_animation::Clip) Instances(fourfold_scene3d::Instances)
            Points(fourfold_scene2d::PointList) $($more)*
        );
    };
}
pub(crate) use with_content_types;

/// Gives `present` the values in which `to` differs from `from`.
pub(crate) fn merge(present: &mut Value, from: &Value, to: &Value) {
    match (&mut *present, from, to) {
        _ if from == to => {}
        (Value::Object(present), Value::Object(from), Value::Object(to))
            if [from, to].iter().all(|it| it.keys().eq(present.keys())) =>
        {
            present.iter_mut().for_each(|(key, part)| merge(part, &from[key], &to[key]));
        }
        (Value::Array(present), Value::Array(from), Value::Array(to))
            if [from.len(), to.len()] == [present.len(); 2] =>
        {
            present.iter_mut().zip(from.iter().zip(to)).for_each(|(part, (from, to))| merge(part, from, to));
        }
        _ => present.clone_from(to),
    }
}

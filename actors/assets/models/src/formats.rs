//! Which importer a file goes to.

use fourfold_core::{Color, ErrorCode, Result};
use fourfold_import::{Asset, Format, Import, decode_text, refusal};
use fourfold_scene3d::Material;

use crate::{Model, Obj, ply, stl};

type Reader = fn(&Import<'_>) -> Result<Model>;

#[cfg(feature = "gltf")]
const GLTF: Reader = crate::gltf::import;
#[cfg(not(feature = "gltf"))]
const GLTF: Reader = |_| Err(fourfold_core::Error::missing_feature("reading glTF", "gltf"));
#[cfg(feature = "collada")]
const COLLADA: Reader = crate::collada::import;
#[cfg(not(feature = "collada"))]
const COLLADA: Reader = |_| Err(fourfold_core::Error::missing_feature("reading COLLADA", "collada"));
#[cfg(feature = "urdf")]
const URDF: Reader = crate::urdf::import;
#[cfg(not(feature = "urdf"))]
const URDF: Reader = |_| Err(fourfold_core::Error::missing_feature("reading URDF", "urdf"));

/// The ending of each format's names, and how its files may begin.
const FORMATS: [(&str, &[&str], Reader); 8] = [
    ("gltf", &["{"], GLTF),
    ("glb", &["glTF"], GLTF),
    ("obj", &["mtllib ", "v ", "o ", "g "], |import| Obj.import(import)),
    ("stl", &["solid"], stl::import),
    ("ply", &["ply"], ply::import),
    ("dae", &[], COLLADA),
    ("urdf", &["<robot"], URDF),
    ("xacro", &[], URDF),
];

/// From a glTF, OBJ, STL, PLY, COLLADA or URDF file. One whose name has another ending is known by how it begins.
impl Asset for Model {
    fn import(import: &Import<'_>) -> Result<Self> {
        if let Some((.., read)) = FORMATS.iter().find(|(ending, ..)| import.has_extension(ending)) {
            return read(import);
        }
        let bytes = import.bytes()?;
        let start = decode_text(&bytes[..bytes.len().min(4096)]);
        let line = start.lines().map(str::trim_start).find(|line| !(line.is_empty() || line.starts_with('#')));
        let begins = |starts: &[&str]| starts.iter().any(|start| line.is_some_and(|line| line.starts_with(start)));
        let unknown = || {
            refusal(
                "it is in no known format. Models are read from .gltf, .glb, .obj, .stl, .ply, .dae and .urdf files",
            )
        };
        FORMATS.iter().find(|(_, starts, _)| begins(starts)).ok_or_else(unknown)?.2(import)
    }
}

/// For a mesh whose file gives it no material. Such files are careless about which way their faces wind.
pub(crate) fn plain_material(has_colors: bool) -> Material {
    let color = if has_colors { Color::WHITE } else { Color::linear(0.8, 0.8, 0.8) };
    Material::new(color).roughness(0.5).double_sided(true)
}

/// A value that the scene would refuse is, in a file, damage at a place.
pub(crate) fn within<T>(place: impl std::fmt::Display, result: Result<T>) -> Result<T> {
    result
        .map_err(|error| if error.code() == ErrorCode::InvalidValue { refusal(error.to_string()) } else { error })
        .map_err(|error| error.context(place))
}

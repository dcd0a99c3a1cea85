//! Cameras.

use fourfold_core::Result;
use fourfold_scene3d::{Camera, Projection};
use gltf::json::{self, Index};

use super::document::Document;
use super::{Omissions, damaged};

/// The far distance of a camera that has none, in near distances.
const FARTHEST: f32 = 1e6;

/// `None` for one that sees nothing. Exporters write such cameras beside sound meshes.
pub(super) fn import(
    document: &Document<'_>,
    index: Index<json::Camera>,
    omissions: &mut Omissions,
) -> Result<Option<Camera>> {
    let camera = match document.get("camera", index)? {
        json::Camera { perspective: Some(lens), .. } => {
            Camera::perspective().fov(lens.yfov).clip(lens.znear, lens.zfar.unwrap_or(lens.znear * FARTHEST))
        }
        json::Camera { orthographic: Some(lens), .. } => {
            let projection = Projection::Fit { width: 2.0 * lens.xmag.abs(), height: 2.0 * lens.ymag.abs() };
            Camera::perspective().projection(projection).clip(lens.znear, lens.zfar)
        }
        _ => return Err(damaged(format!("camera {index} is neither perspective nor orthographic"))),
    };
    if let Err(error) = camera.check() {
        omissions.insert(format!("camera {index} is left out: {error}"));
        return Ok(None);
    }
    Ok(Some(camera.spare(true)))
}

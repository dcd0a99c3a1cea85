//! Opening and saving files. The reading and the writing are done on the caller's thread.

use std::ffi::c_char;
use std::path::Path;

use fourfold::{Asset, Drawing, Model, Parent, Scene};

use crate::boundary::{FourfoldStatus, Output, guarded, text};
use crate::handles::{FourfoldNode, FourfoldRuntime, Instance, node_number, optional_node_id};

/// Opens a .four.json or a .four file, in place of all that the world holds. Find its nodes afresh, since a number from before may
/// now be another's. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_open_scene(runtime: FourfoldRuntime, path: *const c_char) -> FourfoldStatus {
    guarded(|| {
        let (instance, scene) = (Instance::of(runtime)?, Scene::load(unsafe { text(path, "path") }?)?);
        let warnings = instance.edit(move |world| world.open_scene(&scene))?;
        warnings.iter().for_each(|warning| instance.outbox.warn(warning.node, warning.to_string()));
        Ok(())
    })
}

/// Saves the world as a .four.json or a .four file. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_save_scene(runtime: FourfoldRuntime, path: *const c_char) -> FourfoldStatus {
    guarded(|| {
        let (instance, path) = (Instance::of(runtime)?, unsafe { text(path, "path") }?);
        instance.query(|world| world.to_scene())?.save(path)
    })
}

/// Adds a copy of a model, a robot, an SVG or a scene below `parent`, or with 0 at the top. What is left out of the file comes as
/// warnings. `node` may be null. World call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_spawn_file(
    runtime: FourfoldRuntime,
    parent: FourfoldNode,
    path: *const c_char,
    node: *mut FourfoldNode,
) -> FourfoldStatus {
    guarded(|| {
        let (instance, path) = (Instance::of(runtime)?, Path::new(unsafe { text(path, "path") }?));
        let name = fourfold::Name::new(path.file_name().unwrap_or_default().to_string_lossy());
        let (bundle, omissions) = ((optional_node_id(parent)?.map(Parent), name), |all: &[String]| all.to_vec());
        let (root, omissions) = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("four" | "json") => {
                let scene = Scene::load(path)?;
                instance.edit(move |world| Ok((world.spawn_scene(&scene, bundle)?, Vec::new())))
            }
            Some("svg" | "svgz") => {
                let drawing = Drawing::load(path)?;
                instance.edit(move |world| Ok((world.spawn_drawing(&drawing, bundle)?, omissions(drawing.omissions()))))
            }
            _ => {
                let model = Model::load(path)?;
                instance.edit(move |world| Ok((world.spawn_model(&model, bundle)?, omissions(model.omissions()))))
            }
        }?;
        omissions.iter().for_each(|it| instance.outbox.warn(Some(root), format!("{}: {it}", path.display())));
        unsafe { Output::optional(node).put([node_number(root)]) };
        Ok(())
    })
}

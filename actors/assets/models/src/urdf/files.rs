//! Finds and reads the meshes and pictures that a URDF file names.

use std::collections::{HashMap, HashSet};
use std::f32::consts::FRAC_PI_6;
use std::rc::Rc;

use fourfold_core::{ErrorCode, Result, Up};
use fourfold_import::{Asset, Import, PACKAGE_FOLDERS, decode_text, package_of, refusal};
use fourfold_scene3d::{Material, Mesh};
use glam::{Affine3A, Quat};

use super::xml::Element;
use crate::Model;

/// How many folders up a file is looked for, and by how many of the last parts of a path from another machine.
const HEIGHT_LIMIT: usize = 8;
const TAIL_LIMIT: usize = 6;

/// The meshes of one node of a mesh file, with its place in that file.
pub(super) type Piece = (Affine3A, Vec<(Mesh, Material)>);

pub(super) struct Files<'a> {
    pub(super) import: &'a Import<'a>,
    /// Whether the file names one package at most. If no folder has that name, it is taken to be the file's own.
    has_one_package: bool,
    /// By the name in the file, and whether it is to be seen.
    meshes: HashMap<(String, bool), Result<Rc<[Piece]>>>,
}

impl<'a> Files<'a> {
    pub(super) fn new(import: &'a Import<'a>, robot: &Element) -> Self {
        let parts = robot.all("link").flat_map(|link| &link.children).flat_map(|part| part.all("geometry"));
        let names = parts.flat_map(|it| it.all("mesh")).filter_map(|mesh| package_of(mesh.attribute("filename")?));
        let has_one_package = HashSet::<_>::from_iter(names.map(|(package, _)| package)).len() <= 1;
        Self { import, has_one_package, meshes: HashMap::new() }
    }

    /// Whether a folder could be a package under another name, as a downloaded one often is.
    fn may_be(&self, folder: &str, package: &str) -> bool {
        let manifest = || self.import.read(&format!("{folder}package.xml")).ok();
        self.has_one_package
            || manifest().is_none_or(|it| decode_text(&it).contains(&format!("<name>{package}</name>")))
    }

    /// The paths from the URDF file at which a name may be, the likeliest first.
    fn places(&self, name: &str) -> Box<dyn Iterator<Item = String> + '_> {
        let folders = Vec::from_iter(self.import.path().rsplit('/').skip(1));
        let above = (0..=folders.len().min(HEIGHT_LIMIT)).map(|height| "../".repeat(height));
        if let Some((package, path)) = package_of(name) {
            let mut named = Vec::new();
            for (height, up) in above.clone().enumerate() {
                named.extend((folders.get(height) == Some(&package)).then(|| format!("{up}{path}")));
                named.extend(PACKAGE_FOLDERS.map(|folder| format!("{up}{}/{path}", folder.replace('*', package))));
            }
            let (package, path) = (package.to_owned(), path.to_owned());
            let renamed = above.filter(move |up| self.may_be(up, &package)).map(move |up| format!("{up}{path}"));
            return Box::new(named.into_iter().chain(renamed));
        }
        let path = name.strip_prefix("file://").unwrap_or(name).replace('\\', "/");
        let is_absolute = path.starts_with('/') || path.contains(':');
        let tails = path.rmatch_indices('/').take(TAIL_LIMIT).map(|(at, _)| path[at + 1..].to_owned());
        let tails: Vec<_> = if is_absolute { tails.collect() } else { vec![path.clone()] };
        Box::new(tails.into_iter().rev().flat_map(move |tail| above.clone().map(move |up| format!("{up}{tail}"))))
    }

    /// Reads the first file that a name may stand for.
    pub(super) fn load<A: Asset>(&self, name: &str) -> Result<(A, String)> {
        for place in self.places(name) {
            match self.import.read(&place) {
                Ok(_) => return self.import.load(&place).map(|asset| (asset, place)),
                Err(error)
                    if error.code() == ErrorCode::AssetLoadFailed || format!("{error:#}").contains("asset root") => {}
                Err(error) => return Err(error),
            }
        }
        Err(refusal(format!("{name:.200} is not found in the asset root")))
    }

    /// What is left out of the mesh file is added to the model's omissions.
    pub(super) fn mesh(&mut self, name: &str, is_seen: bool, model: &mut Model) -> Result<Rc<[Piece]>> {
        let key = (name.to_owned(), is_seen);
        if !self.meshes.contains_key(&key) {
            let read = self.load::<Model>(name).map(|(file, place)| {
                let lost = file.omissions().iter().filter(|it| is_seen && it.starts_with("a file"));
                lost.for_each(|omission| model.add_omission(format!("{name}: {omission}")));
                pieces(&if is_seen { file.smoothed(FRAC_PI_6) } else { file }, &place.to_ascii_lowercase())
            });
            self.meshes.insert(key.clone(), read);
        }
        self.meshes[&key].clone()
    }
}

/// As in ROS, a COLLADA file's axes are taken as they are, whichever it says is up. glTF's +Y becomes +Z.
fn pieces(file: &Model, path: &str) -> Rc<[Piece]> {
    let is_gltf = path.ends_with(".gltf") || path.ends_with(".glb");
    let top = Affine3A::from_quat(if is_gltf { Up::Z.rotation() } else { Quat::IDENTITY });
    let mut placed: Vec<Affine3A> = Vec::new();
    for node in file.nodes() {
        let is_turned = node.parent.is_none() && path.ends_with(".dae");
        let own = if is_turned { node.transform.rotation(Quat::IDENTITY) } else { node.transform };
        placed.push(node.parent.map_or(top, |parent| placed[parent]) * own.matrix());
    }
    let with_parts = placed.into_iter().zip(file.nodes()).filter(|(_, node)| !node.parts.is_empty());
    with_parts.map(|(matrix, node)| (matrix, node.parts.clone())).collect()
}

//! Writing a model as binary glTF.

mod animations;
mod buffer;
mod materials;
mod meshes;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fourfold_core::{Result, Transform, require};
use fourfold_scene3d::{Camera, Instances, Light, LightKind, Projection};
use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::{Model, ModelNode, transform_of};

/// A `.glb` file, and what is not in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GlbExport {
    /// The file.
    pub bytes: Vec<u8>,
    /// What was left out or changed, one sentence for each kind of thing.
    pub omissions: Vec<String>,
}

struct Writer<'a> {
    model: &'a Model,
    /// The document's lists, by their pointers.
    lists: BTreeMap<&'static str, Vec<Value>>,
    /// The indices of what may be shared, by its list and its text.
    shared: HashMap<(&'static str, String), usize>,
    binary: Vec<u8>,
    /// What has been written of each mesh, and the index of each picture.
    primitives: HashMap<meshes::Key, Value>,
    images: HashMap<u64, (usize, bool)>,
    /// The targets of tracks whose materials are animated, and so are not shared.
    animated_materials: BTreeSet<usize>,
    /// For a track's target, the pointers to its material, its light and its camera.
    pointers: HashMap<(usize, &'static str), String>,
    required: BTreeSet<&'static str>,
    omissions: BTreeSet<String>,
}

const LIGHTS: &str = "/extensions/KHR_lights_punctual/lights";
const VARIANTS: &str = "/extensions/KHR_materials_variants/variants";

/// Sets a value at a pointer, and makes the objects on the way.
fn put(object: &mut Value, pointer: &str, value: impl Into<Value>) {
    *pointer.split('/').skip(1).fold(object, |object, key| &mut object[key]) = value.into();
}

fn gather_extensions(value: &Value, found: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather_extensions(item, found)),
        Value::Object(members) => {
            found.extend(
                members.get("extensions").and_then(Value::as_object).into_iter().flat_map(|all| all.keys().cloned()),
            );
            members.iter().filter(|(key, _)| *key != "extras").for_each(|(_, member)| gather_extensions(member, found));
        }
        _ => {}
    }
}

fn placed(Transform { position, rotation, scale, .. }: Transform) -> Value {
    let mut node = json!({});
    for (key, value, is_usual) in [
        ("translation", json!(position), position == Vec3::ZERO),
        ("rotation", json!(rotation.normalize()), rotation == Quat::IDENTITY),
        ("scale", json!(scale), scale == Vec3::ONE),
    ] {
        if !is_usual {
            node[key] = value;
        }
    }
    node
}

impl Writer<'_> {
    fn add(&mut self, list: &'static str, value: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(value);
        list.len() - 1
    }

    fn share(&mut self, list: &'static str, value: Value) -> usize {
        let key = (list, value.to_string());
        let index = self.shared.get(&key).copied().unwrap_or_else(|| self.add(list, value));
        *self.shared.entry(key).or_insert(index)
    }

    fn omit(&mut self, what: &str) {
        self.omissions.insert(what.into());
    }

    fn light(&mut self, light: &Light) -> Option<usize> {
        let brightest = light.color.r.max(light.color.g).max(light.color.b).max(1.0);
        let color = [light.color.r, light.color.g, light.color.b].map(|part| part / brightest);
        let mut written = json!({ "color": color, "intensity": light.intensity * brightest });
        written["type"] = match light.kind {
            LightKind::Directional => "directional",
            LightKind::Point => "point",
            LightKind::Spot { inner, outer } => {
                // The nearest `f32` to a right angle is more than one.
                let outer = outer.min(std::f32::consts::FRAC_PI_2.next_down());
                written["spot"] = json!({ "innerConeAngle": inner.min(outer * 0.999_99), "outerConeAngle": outer });
                "spot"
            }
            _ => {
                self.omit("ambient, hemisphere and rectangle lights are left out");
                return None;
            }
        }
        .into();
        light.range.filter(|_| !light.is_distant()).into_iter().for_each(|range| written["range"] = range.into());
        Some(self.add(LIGHTS, written))
    }

    fn camera(&mut self, &Camera { projection, near, far, .. }: &Camera) -> Option<usize> {
        let flat = |width: f32, height: f32| json!({ "xmag": width / 2.0, "ymag": height / 2.0, "znear": near.max(0.0), "zfar": far.max(1e-6) });
        let (kind, lens) = match projection {
            Projection::Perspective { fov } => ("perspective", json!({ "yfov": fov, "znear": near, "zfar": far })),
            Projection::Orthographic { height } => ("orthographic", flat(height, height)),
            Projection::Fit { width, height } => ("orthographic", flat(width, height)),
            _ => {
                self.omit("cameras that are neither perspective nor orthographic are left out");
                return None;
            }
        };
        Some(self.add("/cameras", json!({ "type": kind, kind: lens })))
    }

    fn instances(&mut self, instances: &Instances) -> Value {
        let all: Vec<_> = instances.as_slice().iter().map(|copy| transform_of(copy.matrix().into()).0).collect();
        let mut attributes = json!({
            "TRANSLATION": self.floats(all.iter().map(|it| it.position.to_array()), None),
            "ROTATION": self.floats(all.iter().map(|it| it.rotation.to_array()), None),
            "SCALE": self.floats(all.iter().map(|it| it.scale.to_array()), None),
        });
        if instances.as_slice().iter().any(|copy| copy.color() != glam::Vec4::ONE) {
            attributes["_COLOR_0"] =
                self.floats(instances.as_slice().iter().map(|copy| copy.color().to_array()), None).into();
        }
        json!({ "attributes": attributes })
    }

    /// `targets` are what tracks name its parts by. It also gives a child that turns its light, if it needs one.
    fn node(&mut self, index: usize, source: &ModelNode, targets: &[usize]) -> Result<(Value, Option<Value>)> {
        let (mut node, mut turned) = (placed(source.transform), None);
        source.name.iter().for_each(|name| node["name"] = name.clone().into());
        if !source.metadata.is_empty() {
            node["extras"] = source.metadata.clone().into();
        }
        if source.is_hidden {
            put(&mut node, "/extensions/KHR_node_visibility/visible", false);
        }
        let is_skinned = source.skin.is_some() && source.parts.iter().all(|(mesh, _)| !mesh.influences().is_empty());
        let instances = source.instances.as_ref().filter(|_| !is_skinned);
        if !(source.parts.is_empty() || instances.is_some_and(Instances::is_empty)) {
            node["mesh"] = self.mesh(source, targets, is_skinned)?.into();
            source.skin.filter(|_| is_skinned).into_iter().for_each(|skin| node["skin"] = skin.into());
            if let Some(instances) = instances {
                put(&mut node, "/extensions/EXT_mesh_gpu_instancing", self.instances(instances));
            }
            if let Some(morph) = source.morph.as_ref().filter(|_| meshes::target_count(source) > 0) {
                let weights = morph.weights().iter().copied().chain(std::iter::repeat(0.0));
                node["weights"] = weights.take(meshes::target_count(source)).collect();
            }
        }
        if let Some(camera) = source.camera.and_then(|camera| self.camera(&camera)) {
            self.pointers.insert((index, "camera"), format!("/cameras/{camera}"));
            node["camera"] = camera.into();
        }
        if let Some((light, number)) = source.light.and_then(|light| Some((light, self.light(&light)?))) {
            self.pointers.insert((index, "light"), format!("{LIGHTS}/{number}"));
            let way = light.direction.normalize_or(Vec3::NEG_Z);
            if light.kind != LightKind::Point && way != Vec3::NEG_Z {
                turned = Some(placed(Transform::IDENTITY.rotation(Quat::from_rotation_arc(Vec3::NEG_Z, way))));
            }
            put(turned.as_mut().unwrap_or(&mut node), "/extensions/KHR_lights_punctual/light", number);
        }
        Ok((node, turned))
    }

    fn scene(&mut self) -> Result<()> {
        let (sources, mut next_target) = (self.model.nodes(), self.model.node_count());
        let (mut nodes, mut parents, mut added) = (Vec::new(), Vec::new(), Vec::new());
        for (index, source) in sources.iter().enumerate() {
            let own =
                if source.parts.len() == 1 { index..index + 1 } else { next_target..next_target + source.parts.len() };
            next_target = next_target.max(own.end);
            let (node, child) = self.node(index, source, &Vec::from_iter(own))?;
            nodes.push(node);
            parents.push(source.parent);
            added.extend(child.map(|child| (child, Some(index))));
        }
        nodes.extend(added.iter().map(|(child, _)| child.clone()));
        parents.extend(added.iter().map(|&(_, parent)| parent));
        // A skin's joints must have one root.
        if !self.model.skins.is_empty() && parents.iter().filter(|parent| parent.is_none()).count() > 1 {
            parents.iter_mut().for_each(|parent| _ = parent.get_or_insert(nodes.len()));
            nodes.push(json!({}));
            parents.push(None);
        }
        let mut scene = json!({});
        for (index, parent) in parents.into_iter().enumerate() {
            let list = parent.map_or(&mut scene["nodes"], |parent| &mut nodes[parent]["children"]);
            match list.as_array_mut() {
                Some(list) => list.push(index.into()),
                None => *list = json!([index]),
            }
        }
        if !self.model.metadata.is_empty() {
            scene["extras"] = self.model.metadata.clone().into();
        }
        self.lists.extend([("/nodes", nodes), ("/scenes", vec![scene])]);
        Ok(())
    }

    fn skins(&mut self) {
        for skin in &self.model.skins {
            let found = skin
                .joints
                .iter()
                .zip(skin.inverse_binds.iter())
                .filter_map(|(&joint, &matrix)| Some((joint?, matrix)));
            let (joints, matrices): (Vec<_>, Vec<_>) =
                found.map(|(joint, matrix)| (joint, Mat4::from(matrix).to_cols_array())).unzip();
            let written = match joints.is_empty() {
                // No mesh has such a skin, but the others keep their numbers.
                true => json!({ "joints": [0] }),
                false => json!({ "joints": joints, "inverseBindMatrices": self.floats(matrices, None) }),
            };
            self.add("/skins", written);
        }
    }

    fn finish(mut self) -> Result<GlbExport> {
        let mut document = json!({ "asset": { "version": "2.0", "generator": "fourfold" }, "scene": 0 });
        let all = [&self.model.metadata].into_iter().chain(self.model.nodes.iter().map(|node| &node.metadata));
        let credits = BTreeSet::from_iter(all.filter_map(|metadata| metadata.get("copyright")?.as_str()));
        if !credits.is_empty() {
            document["asset"]["copyright"] = Vec::from_iter(credits).join("\n").into();
        }
        if !self.binary.is_empty() {
            self.add("/buffers", json!({ "byteLength": self.binary.len() }));
        }
        self.lists
            .into_iter()
            .filter(|(_, list)| !list.is_empty())
            .for_each(|(pointer, list)| put(&mut document, pointer, list));
        let mut used = BTreeSet::new();
        gather_extensions(&document, &mut used);
        for (key, names) in [("extensionsUsed", json!(used)), ("extensionsRequired", json!(self.required))] {
            if names != json!([]) {
                document[key] = names;
            }
        }
        let mut bytes = [*b"glTF", 2_u32.to_le_bytes(), [0; 4]].concat();
        for (kind, mut chunk, padding) in
            [(b"JSON", document.to_string().into_bytes(), b' '), (b"BIN\0", self.binary, 0)]
        {
            chunk.resize(chunk.len().next_multiple_of(4), padding);
            if !chunk.is_empty() {
                bytes.extend((chunk.len() as u32).to_le_bytes().iter().chain(kind));
                bytes.append(&mut chunk);
            }
        }
        let length = bytes.len();
        require!(length <= u32::MAX as usize, "a .glb file may have 4 GiB, and this would have {length} bytes");
        bytes[8..12].copy_from_slice(&(length as u32).to_le_bytes());
        Ok(GlbExport { bytes, omissions: self.omissions.into_iter().collect() })
    }
}

impl Model {
    /// It as a `.glb` file, with its textures inside. Its own omissions are not listed again.
    ///
    /// # Errors
    ///
    /// The file would be over 4 GiB.
    pub fn to_glb(&self) -> Result<GlbExport> {
        let (lists, shared, binary, primitives, images, pointers, required, omissions) = Default::default();
        let animated_materials = animations::animated_materials(self);
        let mut writer = Writer {
            model: self,
            lists,
            shared,
            binary,
            primitives,
            images,
            animated_materials,
            pointers,
            required,
            omissions,
        };
        writer.scene()?;
        writer.skins();
        self.clips().iter().for_each(|clip| writer.animation(clip));
        if !self.scenes.is_empty() {
            writer.omit("the file's other scenes are left out");
        }
        writer.finish()
    }
}

//! The WGSL that a feature adds to the meshes' shader, and the functions that call it.

use fourfold_render::MeshScope;

use crate::own_code::without_bom;

/// WGSL that joins the shader of meshes, and the functions in it that the meshes' passes call.
///
/// It shares one module with fourfold's own WGSL and with other features', so begin each name in it with the feature's. It may use:
///
/// | Name | Is |
/// | --- | --- |
/// | `Fragment` | What a fragment stage is given: `clip`, `position` and `normal` in the picture's space, `uv` and `color` |
/// | `Material` | A fragment's `color`, `normal`, `emissive`, `metallic`, `roughness` and `occlusion` |
/// | `Feature` | What a function is told of its feature. Its `variant` is the [`MeshVariant`](fourfold_render::MeshVariant)'s number. |
/// | `feature_data(feature, index)` | One of the `vec4f` of [`mesh_data`](crate::RenderFeature::mesh_data) |
/// | `scene_time()`, `picture_size()`, `scale_factor()`, `towards_camera(position)` | As for a [`PipelineDescriptor`](crate::PipelineDescriptor) |
///
/// A fragment stage of its own, for a [`MeshPass`](crate::MeshPass), takes `in: Fragment` and gets its `Feature` from
/// `this_feature(in)`. It may also call `material_of(in, is_front)`, where the second is the built-in `front_facing`,
/// `is_discarded(in, material)` and `shade(in, material)`. It returns `output_color(color)`.
///
/// A stage that makes a surface of its own can have the other features treat that as they do the mesh's, with
/// `features_surface(in, &material)` and `others_discard(in)`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct MeshShader {
    pub(crate) wgsl: &'static str,
    pub(crate) data_len: usize,
    pub(crate) follows_node: bool,
    instance: Option<&'static str>,
    surface: Option<&'static str>,
    pub(crate) discard: Option<&'static str>,
}

impl MeshShader {
    /// One for the meshes on and below each of the feature's nodes. A component lower down takes over from one above. It has
    /// no bindings of its own.
    pub const fn subtree(wgsl: &'static str) -> Self {
        Self { wgsl, data_len: 0, follows_node: true, instance: None, surface: None, discard: None }
    }

    /// One that draws each of the feature's nodes as many instances, which are not culled. They are lit, cast shadows and can be
    /// highlighted as any mesh is.
    ///
    /// `function` names a `fn(vertex: Vertex, feature: Feature) -> Instance`. The vertex has `instance_index`, and the instance's four
    /// `vec4f` as `instance_a` to `instance_d`. The result is an `Instance(matrix, color, custom)`: a `mat4x3f` to the picture's
    /// space, a colour to multiply by, and a `vec4f` for a material's graph. `vertex_node_matrix(vertex)` gives the node's own matrix.
    /// Bindings of its own go in group 3.
    pub const fn instanced(wgsl: &'static str, function: &'static str) -> Self {
        Self { instance: Some(function), ..Self::subtree(wgsl) }
    }

    /// Says that its instances' matrices do not include their node's, so that mirroring the node does not mirror them.
    pub const fn detached(self) -> Self {
        Self { follows_node: false, ..self }
    }

    /// Sets how many vectors of data each component gives it. The default is none.
    pub const fn data(self, data_len: usize) -> Self {
        Self { data_len, ..self }
    }

    /// Names a `fn(in: Fragment, feature: Feature, material: ptr<function, Material>)` that changes a fragment before it is shaded.
    pub const fn surface(self, function: &'static str) -> Self {
        Self { surface: Some(function), ..self }
    }

    /// Names a `fn(in: Fragment, feature: Feature) -> bool` that says whether a fragment is left out, of shadows too.
    pub const fn discard(self, function: &'static str) -> Self {
        Self { discard: Some(function), ..self }
    }

    pub(crate) const fn scope(self) -> MeshScope {
        if self.instance.is_some() { MeshScope::Instanced } else { MeshScope::Subtree }
    }

    /// Whether the meshes' own passes call any of it.
    pub(crate) fn has_hooks(self) -> bool {
        self.instance.or(self.surface).or(self.discard).is_some()
    }
}

/// The sources of some features, each with its place in the view's list, and the functions through which meshes call them.
pub(crate) fn hooks_wgsl(features: &[(usize, MeshShader)]) -> String {
    let calls = |hook: fn(&MeshShader) -> Option<&'static str>,
                 run: &str,
                 call: &dyn Fn(&str, usize, String) -> String|
     -> String {
        let hooked = features.iter().filter_map(|(place, shader)| Some((hook(shader)?, place)));
        hooked
            .map(|(name, place)| call(name, *place, format!("feature_at({run}, {place}u, VARIANT_{place})")))
            .collect()
    };
    let run = "in.layers_extras_slot.z";
    let surface = calls(|it| it.surface, run, &|name, _, feature| format!("{name}(in, {feature}, material);\n"));
    let discard = calls(|it| it.discard, run, &|name, _, feature| format!(" || {name}(in, {feature})"));
    let others = calls(|it| it.discard, run, &|name, place, feature| {
        format!(" || (THIS_FEATURE != {place}u && {name}(in, {feature}))")
    });
    let instance = calls(|it| it.instance, "run", &|name, _, feature| {
        format!("fn feature_instance(vertex: Vertex, run: u32) -> Instance {{\nreturn {name}(vertex, {feature});\n}}\n")
    });
    let own: String = features
        .iter()
        .map(|(place, shader)| format!("{}\noverride VARIANT_{place}: u32 = 0u;\n", without_bom(shader.wgsl)))
        .collect();
    format!(
        "{own}{instance}fn features_surface(in: Fragment, material: ptr<function, Material>) {{\n{surface}}}\n\
         fn features_discard(in: Fragment) -> bool {{\nreturn false{discard};\n}}\n\
         fn others_discard(in: Fragment) -> bool {{\nreturn false{others};\n}}\n"
    )
}

//! Puts shader modules together from the WGSL files.

#[cfg(test)]
mod tests;
pub(crate) mod uniform_branches;

use fourfold_render::PassCode;
use fourfold_scene3d::shader::ShaderGraph;

use crate::feature::hooks_wgsl;
use crate::{MeshShader, Pipeline, graph_code, own_code};

macro_rules! sources {
    ($($name:literal),*) => { concat!($(include_str!(concat!("passes/", $name, ".wgsl"))),*) };
}

const COMMON: &str = sources!("globals", "color", "fog");
const LIT: &str = sources!("numbers", "graphs", "inputs", "tone", "environment");
const MESHES: &str = sources!("scene", "material", "lighting", "shadows", "lights", "forward", "prepass", "public");
const MORPH: &str = sources!("morph");
const EXTENSIONS: &str = sources!("extensions");
const IMPOSTOR: &str = sources!("impostor");
const SHADER_PAINTS: &str = sources!("numbers", "graphs", "shader_paints");
const LIT_SPRITES: &str = sources!("lighting", "shadows", "lights", "lit_sprites");
const LIT_FEATURE: &str = sources!("numbers", "inputs", "environment", "lighting", "shadows", "lights", "lit_feature");
pub(crate) const CULLING: &str = sources!("culling");
pub(crate) const PLACING: &str = sources!("placing");
pub(crate) const SCATTER: &str = sources!("scatter");
pub(crate) const MIPS: &str = sources!("mips");
pub(crate) const TRANSLUCENT: &str = sources!("color", "translucent");
const FULL_SCREEN: &str = sources!("background", "filters", "debug_lines");
const PRIMITIVES: &str = sources!("coverage", "paints", "primitives", "quads", "masks", "sprites", "strands");

/// What a mesh's shader reads besides its plain vertices.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Streams {
    pub(crate) morphed: bool,
    pub(crate) skinned: bool,
    /// Whether some vertices have more than four joints.
    pub(crate) eight: bool,
    /// Whether it is drawn as lines. An override in the vertex stage would have naga fold that stage again, which breaks some sound code.
    pub(crate) lines: bool,
    pub(crate) detailed: bool,
    pub(crate) copied: bool,
    pub(crate) instanced: bool,
    pub(crate) impostor: bool,
    /// Whether its material has a graph, or a map other than that of its colour.
    pub(crate) mapped: bool,
    /// Whether its material has any of glTF's further layers, and whether their maps take five more slots.
    pub(crate) extended: bool,
    pub(crate) overflows: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Module {
    /// With a bit for each feature whose WGSL it has.
    Meshes(Streams, u32),
    FullScreen,
    Primitives,
    LitSprites,
    /// One of the application's passes.
    Own,
    /// One of a feature's pipelines.
    Feature,
}

/// What a module has besides its own files.
#[derive(Clone, Copy, Default)]
pub(crate) enum Addition<'a> {
    #[default]
    None,
    Graph(&'a ShaderGraph),
    Code(&'a PassCode),
    Pipeline(&'a Pipeline),
}

impl<'a> Addition<'a> {
    pub(crate) fn of(graph: Option<&'a ShaderGraph>) -> Self {
        graph.map_or(Self::None, Self::Graph)
    }

    pub(crate) fn graph(self) -> Option<&'a ShaderGraph> {
        if let Self::Graph(graph) = self { Some(graph) } else { None }
    }

    pub(crate) fn id(self) -> Option<u64> {
        match self {
            Self::None => None,
            Self::Graph(graph) => Some(graph.id()),
            Self::Code(code) => code.checked.get().map(|(id, _)| *id),
            Self::Pipeline(pipeline) => Some(pipeline.id),
        }
    }
}

/// The feature's comes first, so that its line numbers hold.
pub(crate) fn feature_source(wgsl: &str, is_lit: bool) -> String {
    let lights = kept_lines(if is_lit { LIT_FEATURE } else { "" }, Streams::default(), false);
    [wgsl, "\n", COMMON, sources!("tone", "public", "feature"), &lights].concat()
}

/// Leaves out each line that ends with `// if` and words that do not all hold.
fn kept_lines(source: &str, streams: Streams, has_graph: bool) -> String {
    let holds = |word: &str| match word {
        "morphed" => streams.morphed,
        "skinned" => streams.skinned,
        "detailed" => streams.detailed,
        "copied" => streams.copied,
        "eight" => streams.eight,
        "lines" => streams.lines,
        "plain" => !streams.extended,
        "extended" => streams.extended,
        "overflows" => streams.overflows,
        "mapped" => streams.mapped,
        "instanced" => streams.instanced,
        "impostor" => streams.impostor,
        _ => has_graph,
    };
    let is_kept = |line: &&str| line.split_once("// if ").is_none_or(|(_, words)| words.split_whitespace().all(holds));
    source.split_inclusive('\n').filter(is_kept).collect()
}

impl Module {
    /// `features` are those of a mesh, each with its place in the view's list.
    pub(crate) fn source(self, addition: Addition<'_>, features: &[(usize, MeshShader)]) -> String {
        let own = match addition {
            Addition::None => String::new(),
            Addition::Graph(graph) => graph_code::wgsl(graph),
            Addition::Code(code) => own_code::whole(code),
            Addition::Pipeline(pipeline) => pipeline.source.to_string(),
        };
        let has_graph = addition.graph().is_some();
        let primitives = || kept_lines(PRIMITIVES, Streams::default(), has_graph);
        match self {
            Self::Meshes(streams, _) => {
                let morph = if streams.morphed { MORPH } else { "" };
                [
                    hooks_wgsl(features).as_str(),
                    COMMON,
                    LIT,
                    &kept_lines(MESHES, streams, has_graph),
                    &kept_lines(if streams.extended { EXTENSIONS } else { "" }, streams, has_graph),
                    morph,
                    if streams.impostor { IMPOSTOR } else { "" },
                    &own,
                ]
                .concat()
            }
            Self::FullScreen => [COMMON, LIT, FULL_SCREEN, &own].concat(),
            Self::Primitives => [COMMON, &primitives(), if has_graph { SHADER_PAINTS } else { "" }, &own].concat(),
            Self::LitSprites => {
                [COMMON, LIT, &primitives(), &kept_lines(LIT_SPRITES, Streams::default(), false)].concat()
            }
            Self::Own | Self::Feature => own,
        }
    }
}

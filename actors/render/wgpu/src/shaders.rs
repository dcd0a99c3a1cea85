//! Puts shader modules together from the WGSL files.

#[cfg(test)]
mod tests;

use fourfold_render::PassCode;
use fourfold_scene3d::shader::ShaderGraph;

use crate::{graph_code, own_code};

macro_rules! sources {
    ($($name:literal),*) => { concat!($(include_str!(concat!("passes/", $name, ".wgsl"))),*) };
}

const COMMON: &str = sources!("globals", "color");
const LIT: &str = sources!("numbers", "inputs", "tone", "surroundings");
const MESHES: &str = sources!("scene", "matter", "section", "lighting", "shadows", "lamps", "forward", "prepass");
const PARTICLES: &str = sources!("particles");
pub(crate) const PARTICLE_BUFFER: &str = sources!("numbers", "particle_buffer");
pub(crate) const SCATTER: &str = sources!("scatter");
pub(crate) const MIPS: &str = sources!("mips");
pub(crate) const TRANSLUCENT: &str = sources!("color", "translucent");
const COVERS: &str = sources!("background", "filters", "debug_lines");
const PRIMITIVES: &str = sources!("coverage", "paints", "primitives", "strands");

/// What a mesh's vertices have besides their own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Streams {
    pub(crate) morphed: bool,
    pub(crate) skinned: bool,
    pub(crate) detailed: bool,
    pub(crate) copied: bool,
    pub(crate) scattered: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Module {
    Meshes(Streams),
    Covers,
    Primitives,
    /// One of the application's passes.
    Own,
}

/// What a module has besides its own files.
#[derive(Clone, Copy, Default)]
pub(crate) enum Addition<'a> {
    #[default]
    None,
    Graph(&'a ShaderGraph),
    Code(&'a PassCode),
}

impl<'a> Addition<'a> {
    pub(crate) fn of(graph: Option<&'a ShaderGraph>) -> Self {
        graph.map_or(Self::None, Self::Graph)
    }

    pub(crate) fn graph(self) -> Option<&'a ShaderGraph> {
        if let Self::Graph(graph) = self { Some(graph) } else { None }
    }

    pub(crate) fn id(self) -> Option<u64> {
        if let Self::Code(code) = self {
            code.checked.get().map(|(id, _)| *id)
        } else {
            self.graph().map(ShaderGraph::id)
        }
    }
}

/// Leaves out each line that ends with `// if` and words that do not all hold.
fn mesh_lines(streams: Streams, has_graph: bool) -> String {
    let holds = |word: &str| match word {
        "morphed" => streams.morphed,
        "skinned" => streams.skinned,
        "detailed" => streams.detailed,
        "copied" => streams.copied,
        "scattered" => streams.scattered,
        _ => has_graph,
    };
    let is_kept = |line: &&str| line.split_once("// if ").is_none_or(|(_, words)| words.split_whitespace().all(holds));
    MESHES.split_inclusive('\n').filter(is_kept).collect()
}

impl Module {
    pub(crate) fn source(self, addition: Addition<'_>) -> String {
        let own = match addition {
            Addition::None => String::new(),
            Addition::Graph(graph) => graph_code::wgsl(graph),
            Addition::Code(code) => own_code::whole(code),
        };
        match self {
            Self::Meshes(streams) => {
                let particles = if streams.scattered { PARTICLES } else { "" };
                [COMMON, LIT, &mesh_lines(streams, addition.graph().is_some()), particles, &own].concat()
            }
            Self::Covers => [COMMON, LIT, COVERS, &own].concat(),
            Self::Primitives => [COMMON, PRIMITIVES].concat(),
            Self::Own => own,
        }
    }
}

//! Shaders as data: a graph of a closed set of operations, so that a file can describe one and never carry code.

mod condition;
mod data;
mod expr;
mod node;
mod reflection;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use fourfold_core::{Error, Result, codec, require};
use fourfold_texture::{Texture, TextureStack};
use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub use condition::Condition;
pub use data::DataBuffer;
pub use expr::{Attribute, Expr, Lanes, Operand, Uniform};
pub use node::{Function, Input, Node, Output, Stage};
pub use reflection::{GraphKind, Reflection};

/// What a graph samples.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    Flat(Texture),
    Stack(TextureStack),
}

/// A graph as it is stored. Nodes refer to each other by their places in the list, in any order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wiring {
    pub nodes: Vec<Node>,
    pub outputs: BTreeMap<Output, u32>,
    #[serde(default)]
    pub textures: Vec<Source>,
    /// The farthest that it moves a vertex.
    #[serde(default)]
    pub reach: f32,
}

#[derive(Debug)]
struct Checked {
    wiring: Wiring,
    widths: Vec<u8>,
    /// By stage, the nodes that it needs, each after its inputs.
    orders: [Vec<u32>; 4],
    id: u64,
}

/// A checked graph that works out a material's values, or the colour of a screen effect or of a paint. Clones share the data.
///
/// ```
/// # use {fourfold_core::Color, fourfold_scene3d::Material, fourfold_scene3d::shader::*, glam::Vec3};
/// let stripes = (Expr::position().y() * 4.0 + Expr::time()).fract().step(0.5);
/// let graph = ShaderGraph::surface().color(Expr::from(Vec3::X).mix(Vec3::ONE, stripes)).build()?;
/// let material = Material::new(Color::WHITE).graph(graph);
/// # Ok::<(), fourfold_core::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Wiring", into = "Wiring")]
pub struct ShaderGraph(Arc<Checked>);

impl ShaderGraph {
    /// The most operations that it may have.
    pub const NODE_LIMIT: usize = 4096;
    /// The most textures that it may sample.
    pub const TEXTURE_LIMIT: usize = 4;

    /// Starts a graph for a material. What it does not set keeps the material's own value.
    pub fn surface() -> SurfaceGraph {
        SurfaceGraph::default()
    }

    /// A graph for a [`ScreenEffect`](crate::ScreenEffect), from the colour and alpha of each pixel.
    ///
    /// # Errors
    ///
    /// It reads what only a surface has, or is past a limit.
    pub fn screen(color: Expr<Vec4>) -> Result<Self> {
        expr::flatten(&[(Output::Pixel, color.into_term())], 0.0)?.try_into()
    }

    /// A graph for a `ShaderPaint`, from the light and the straight alpha at each point of a shape. It may read the time, the
    /// position, the first texture coordinates, the screen's, uniforms and one plain texture.
    ///
    /// # Errors
    ///
    /// It reads anything else, or is past a limit.
    pub fn paint(color: Expr<Vec4>) -> Result<Self> {
        expr::flatten(&[(Output::Paint, color.into_term())], 0.0)?.try_into()
    }

    #[doc(hidden)]
    pub fn wiring(&self) -> &Wiring {
        &self.0.wiring
    }

    /// How many numbers a node gives.
    #[doc(hidden)]
    pub fn width(&self, node: u32) -> u8 {
        self.0.widths[node as usize]
    }

    #[doc(hidden)]
    pub fn order(&self, stage: Stage) -> &[u32] {
        &self.0.orders[stage as usize]
    }

    /// A digest of all that its code depends on, which is not the pixels of its textures.
    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.0.id
    }

    #[doc(hidden)]
    pub fn reads_time(&self) -> bool {
        self.wiring().nodes.contains(&Node::Input(Input::Time))
    }

    #[doc(hidden)]
    pub fn reads_distance(&self) -> bool {
        self.wiring().nodes.iter().any(|node| matches!(node, Node::Distance(_)))
    }

    #[doc(hidden)]
    pub fn flat_textures(&self) -> impl Iterator<Item = &Texture> {
        self.wiring()
            .textures
            .iter()
            .filter_map(|source| if let Source::Flat(flat) = source { Some(flat) } else { None })
    }
}

impl Wiring {
    /// The nodes that lead to `roots`, each after its inputs. It does not recurse, since a file decides the depth.
    fn sorted(&self, roots: impl Iterator<Item = u32>) -> Result<Vec<u32>> {
        let (count, mut order) = (self.nodes.len(), Vec::new());
        let (mut begun, mut done) = (vec![false; count], vec![false; count]);
        let mut waiting: Vec<(u32, bool)> = roots.map(|root| (root, false)).collect();
        while let Some((node, has_inputs)) = waiting.pop() {
            let index = node as usize;
            require!(index < count, "the graph refers to node {node}, and has only {count}");
            if has_inputs {
                done[index] = true;
                order.push(node);
            } else if !done[index] {
                require!(!std::mem::replace(&mut begun[index], true), "the graph has a cycle through node {node}");
                waiting.push((node, true));
                waiting.extend(self.nodes[index].inputs().iter().map(|&input| (input, false)));
            }
        }
        Ok(order)
    }
}

#[doc(hidden)]
impl TryFrom<Wiring> for ShaderGraph {
    type Error = Error;

    fn try_from(wiring: Wiring) -> Result<Self> {
        let Wiring { nodes, outputs, textures, reach } = &wiring;
        require!(nodes.len() <= Self::NODE_LIMIT, "the graph has over {} nodes", Self::NODE_LIMIT);
        require!(textures.len() <= Self::TEXTURE_LIMIT, "the graph samples over {} textures", Self::TEXTURE_LIMIT);
        require!(*reach >= 0.0 && reach.is_finite(), "the graph's reach {reach} is negative or not finite");
        require!(
            outputs.len() == 1 || wiring.kind() == GraphKind::Surface,
            "the graph has outputs for more than one of a surface, the screen and a paint"
        );
        require!(
            wiring.kind() != GraphKind::Paint || matches!(textures[..], [] | [Source::Flat(_)]),
            "a paint's graph samples at most one texture, and no stack"
        );
        let mut widths = vec![0; nodes.len()];
        for node in wiring.sorted(0..nodes.len() as u32)? {
            let width = nodes[node as usize].width(&widths, textures);
            widths[node as usize] = width.map_err(|error| error.context(format_args!("node {node} of the graph")))?;
        }
        let mut orders: [Vec<u32>; 4] = Default::default();
        for (&output, &root) in outputs {
            for node in wiring.sorted([root].into_iter())? {
                let node = &nodes[node as usize];
                require!(
                    output != Output::Paint || !matches!(node, Node::Element { .. }),
                    "a paint's graph cannot read a DataBuffer"
                );
                require!(node.is_known_in(output.stage()), "the graph's {output:?} cannot depend on {node:?}");
            }
            let (given, wanted) = (widths[root as usize], output.width());
            require!(given == wanted, "the graph's {output:?} takes {wanted} numbers, and node {root} gives {given}");
        }
        for (order, stage) in orders.iter_mut().zip([Stage::Vertex, Stage::Surface, Stage::Screen, Stage::Paint]) {
            *order = wiring.sorted(outputs.iter().filter(|(output, _)| output.stage() == stage).map(|it| *it.1))?;
        }
        let kinds = textures.iter().map(|it| if let Source::Stack(stack) = it { Some(stack.kind()) } else { None });
        let id = xxh3_64(&codec::encode(&(nodes, outputs, kinds.collect::<Vec<_>>()))?);
        Ok(Self(Arc::new(Checked { wiring, widths, orders, id })))
    }
}

#[doc(hidden)]
impl From<ShaderGraph> for Wiring {
    fn from(graph: ShaderGraph) -> Self {
        graph.wiring().clone()
    }
}

impl PartialEq for ShaderGraph {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|it| (it.id(), &it.wiring().textures, it.wiring().reach));
        ours == theirs
    }
}

impl fmt::Debug for ShaderGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ShaderGraph({} nodes)", self.wiring().nodes.len())
    }
}

/// Gathers what a material's graph sets.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SurfaceGraph {
    outputs: Vec<(Output, Arc<expr::Term>)>,
    reach: f32,
}

macro_rules! outputs {
    ($($(#[$doc:meta])* $name:ident: $kind:ty => $output:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(self, value: impl Into<Expr<$kind>>) -> Self {
            self.with(Output::$output, value.into())
        }
    )*};
}

impl SurfaceGraph {
    fn with<T>(mut self, output: Output, value: Expr<T>) -> Self {
        self.outputs.retain(|(known, _)| *known != output);
        self.outputs.push((output, value.into_term()));
        self
    }

    outputs! {
        /// Sets the base colour.
        color: Vec3 => Color;
        /// Sets alpha, with which the material's alpha mode does as it says.
        alpha: f32 => Alpha;
        /// Sets how metallic it is.
        metallic: f32 => Metallic;
        /// Sets how rough it is.
        roughness: f32 => Roughness;
        /// Sets the light that it gives off.
        emissive: Vec3 => Emissive;
        /// Sets the normal, in world space.
        normal: Vec3 => Normal;
        /// Sets the share of the surroundings' light that reaches it.
        occlusion: f32 => Occlusion;
    }

    /// Moves each vertex in the mesh's own space, by at most `reach`, which culling relies on. Shadows follow, and
    /// normals and picking do not.
    pub fn offset(self, offset: Expr<Vec3>, reach: f32) -> Self {
        Self { reach, ..self.with(Output::Offset, offset) }
    }

    /// Checks the graph.
    ///
    /// # Errors
    ///
    /// An output depends on what is not known where it is worked out, a constant is not finite, or a limit is passed.
    pub fn build(self) -> Result<ShaderGraph> {
        expr::flatten(&self.outputs, self.reach)?.try_into()
    }
}

/// The values of a graph's uniforms. Those that have not been set are zero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Uniforms(Option<Arc<[Vec4; Uniforms::LIMIT]>>);

impl Uniforms {
    pub const LIMIT: usize = 16;
    pub const NONE: Self = Self(None);

    pub fn set<T: Lanes>(&mut self, uniform: Uniform<T>, value: T) {
        Arc::make_mut(self.0.get_or_insert_default())[uniform.slot()] = value.widened();
    }

    pub fn values(&self) -> &[Vec4] {
        self.0.as_ref().map_or(&[], |values| &values[..])
    }

    pub fn check(&self) -> Result<()> {
        require!(self.values().iter().all(|value| value.is_finite()), "the value of a uniform is not finite");
        Ok(())
    }
}

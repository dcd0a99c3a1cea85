//! A frame as passes that read and write targets. Compiling it checks it, orders the passes, leaves out those whose
//! work nobody sees, and lets transient targets whose lives do not overlap share a texture.

use fourfold_core::{Error, ErrorCode, Result, Size};
use fourfold_scene3d::Blending;

/// What a transient texture is for, which decides its format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Depth {
        stencil: bool,
    },
    /// The samples that are resolved into a picture.
    Samples(Blending),
    /// A picture that was blended as sRGB numbers.
    Encoded,
    ShadowMap,
    /// Light in a high range, or any four numbers.
    Light,
    /// The same with all of its smaller levels.
    LightLevels,
    LightSamples,
    Prepass,
    PrepassDepth,
}

/// A texture whose content lasts only within a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transient {
    pub purpose: Use,
    pub size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target(usize);

struct Node<P> {
    name: &'static str,
    pass: P,
    reads: Vec<Target>,
    writes: Vec<Target>,
}

pub(crate) struct Graph<P> {
    /// `None` for one that is kept elsewhere.
    targets: Vec<(&'static str, Option<Transient>)>,
    nodes: Vec<Node<P>>,
}

pub(crate) struct Schedule<P> {
    pub(crate) passes: Vec<P>,
    pub(crate) textures: Vec<Transient>,
    /// By target.
    assigned: Vec<usize>,
}

impl<P> Schedule<P> {
    /// Which of the textures a transient target has.
    pub(crate) fn texture_of(&self, target: Target) -> usize {
        self.assigned[target.0]
    }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidRenderGraph, format!("the render graph is not valid: {message}"))
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Never,
    Begun,
    Done,
}

impl<P: Clone> Graph<P> {
    pub(crate) fn new() -> Self {
        Self { targets: Vec::new(), nodes: Vec::new() }
    }

    pub(crate) fn target(&mut self, name: &'static str, transient: Option<Transient>) -> Target {
        self.targets.push((name, transient));
        Target(self.targets.len() - 1)
    }

    pub(crate) fn pass(&mut self, name: &'static str, pass: P, reads: Vec<Target>, writes: Vec<Target>) {
        self.nodes.push(Node { name, pass, reads, writes });
    }

    fn writer(&self, target: Target) -> Result<usize> {
        let (name, mut writers) =
            (self.targets[target.0].0, (0..self.nodes.len()).filter(|&node| self.nodes[node].writes.contains(&target)));
        match (writers.next(), writers.next()) {
            (Some(only), None) => Ok(only),
            (None, _) => Err(invalid(format!("the {name} is read, and no pass writes it"))),
            (Some(a), Some(b)) => Err(invalid(format!(
                "the passes `{}` and `{}` both write the {name}",
                self.nodes[a].name, self.nodes[b].name
            ))),
        }
    }

    fn visit(&self, target: Target, visits: &mut [Visit], order: &mut Vec<usize>) -> Result<()> {
        let node = self.writer(target)?;
        match visits[node] {
            Visit::Done => return Ok(()),
            Visit::Begun => return Err(invalid(format!("the pass `{}` depends on itself", self.nodes[node].name))),
            Visit::Never => visits[node] = Visit::Begun,
        }
        self.nodes[node].reads.iter().try_for_each(|&read| self.visit(read, visits, order))?;
        visits[node] = Visit::Done;
        order.push(node);
        Ok(())
    }

    /// The passes that lead to a target. What a pass reads is made in the order in which it lists that.
    pub(crate) fn compile(&self, output: Target) -> Result<Schedule<P>> {
        let mut order = Vec::new();
        self.visit(output, &mut vec![Visit::Never; self.nodes.len()], &mut order)?;
        // Each texture has the last step at which it is needed.
        let (mut textures, mut assigned) = (Vec::<(Transient, usize)>::new(), vec![0; self.targets.len()]);
        for (step, &node) in order.iter().enumerate() {
            for &target in &self.nodes[node].writes {
                let Some(wanted) = self.targets[target.0].1 else { continue };
                let last = order.iter().rposition(|&reader| self.nodes[reader].reads.contains(&target)).unwrap_or(step);
                let free = textures.iter().position(|&(shape, busy)| shape == wanted && busy < step);
                assigned[target.0] = free.unwrap_or(textures.len());
                match free {
                    Some(texture) => textures[texture].1 = last,
                    None => textures.push((wanted, last)),
                }
            }
        }
        let passes = order.into_iter().map(|node| self.nodes[node].pass.clone()).collect();
        Ok(Schedule { passes, textures: textures.into_iter().map(|(shape, _)| shape).collect(), assigned })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: Option<Transient> = Some(Transient { purpose: Use::ShadowMap, size: Size::new(4, 4) });

    #[test]
    fn passes_follow_what_they_read_and_share_textures_that_are_free() -> Result<()> {
        let mut graph = Graph::new();
        let [a, b, c, unseen] = ["a", "b", "c", "unseen"].map(|name| graph.target(name, MAP));
        let screen = graph.target("screen", None);
        graph.pass("last", 4, vec![c], vec![screen]);
        graph.pass("third", 3, vec![b], vec![c]);
        graph.pass("idle", 0, vec![a], vec![unseen]);
        graph.pass("second", 2, vec![a], vec![b]);
        graph.pass("first", 1, vec![], vec![a]);
        let schedule = graph.compile(screen)?;
        assert_eq!(schedule.passes, [1, 2, 3, 4]);
        assert_eq!([a, b, c].map(|target| schedule.texture_of(target)), [0, 1, 0]);
        assert_eq!(schedule.textures.len(), 2);
        Ok(())
    }

    #[test]
    fn a_cycle_a_missing_writer_and_a_second_writer_are_named() {
        let refusal =
            |graph: &Graph<()>, output| graph.compile(output).err().map(|error| error.to_string()).unwrap_or_default();
        let mut graph = Graph::new();
        let [near, far] = ["near mirror", "far mirror"].map(|name| graph.target(name, None));
        graph.pass("near", (), vec![far], vec![near]);
        assert!(refusal(&graph, near).contains("the far mirror is read, and no pass writes it"));
        graph.pass("far", (), vec![near], vec![far]);
        assert!(refusal(&graph, near).contains("`near` depends on itself"));
        graph.pass("again", (), vec![], vec![far]);
        assert!(refusal(&graph, near).contains("`far` and `again` both write the far mirror"));
    }
}

//! Draws a `Grid`: each pixel finds where its line of sight meets the plane.

use fourfold_core::Result;
use fourfold_render::Phase;
use fourfold_scene3d::Grid;

use crate::{DrawContext, Pipeline, PipelineDescriptor, RenderFeature, ViewDevice};

pub(crate) const GRID: &str = include_str!("grid.wgsl");

pub(super) struct Grids(Pipeline);

impl RenderFeature for Grids {
    type Component = Grid;

    const NAME: &'static str = "grids";
    const PHASES: &'static [Phase] = &[Phase::Transparent];

    fn new(device: &ViewDevice) -> Result<Self> {
        device.pipeline(PipelineDescriptor::new(GRID)).map(Self)
    }

    fn draw(&self, context: &mut DrawContext<'_, Self>) {
        let nodes = context.nodes();
        if let Some(pass) = context.begin(&self.0) {
            nodes.for_each(|node| pass.draw(0..3, node.index..node.index + 1));
        }
    }
}

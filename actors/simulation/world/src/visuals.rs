//! The descriptors of the components that are drawn, and what each node shows.

mod graphics;
mod live;

use fourfold_core::{NodeId, Result};
use fourfold_graph::{Nodes, SceneGraph};
use fourfold_scene3d::{
    AmbientOcclusion, Bloom, Camera, DepthOfField, Effects, Grading, Highlight, Instances, LevelsOfDetail, Light, Maps,
    Material, Materials, Mesh, MorphWeights, Section, Shadows, Skin, StencilState, StencilTest, TextureMap,
};
use glam::Vec3;

use crate::component::{Descriptor, Site, defaults, drawn, sample_texture};
pub(crate) use graphics::{advance_flipbooks, graphic_color, recolor_graphic, space_override};
pub(crate) use live::{is_live, live_content, shown_art, shown_mesh};

drawn! {
    is_extra: false;
    Mesh => |it, _, _| it.check();
    Material => |it, _, _| it.check(), {
        defaults! {
            Maps = Maps::default();
            TextureMap = TextureMap::new(sample_texture()?), needs texture;
            StencilState = StencilState::only(StencilTest::Always, 0);
            Material = Material::default();
        }
    };
    Camera => |it, _, _| it.check(), { defaults! { Camera = Camera::perspective(); } };
}

drawn! {
    is_extra: true;
    Light => |it, _, _| it.check(), {
        defaults! {
            Shadows = Shadows::default();
            Light = Light::point(1.0), needs kind intensity;
        }
    };
    Materials => |it, _, _| it.check();
    LevelsOfDetail => |it, _, _| it.check(), { defaults! { LevelsOfDetail = LevelsOfDetail::default(); } };
    Effects => |it, _, _| it.check(), {
        defaults! {
            Bloom = Bloom::default();
            Grading = Grading::default();
            AmbientOcclusion = AmbientOcclusion::default();
            DepthOfField = DepthOfField::at(1.0), needs focus;
            Effects = Effects::default();
        }
    };
    Highlight => |it, _, _| it.check();
    Section => |it, _, _| it.check(), {
        defaults! { Section = Section::plane(Vec3::ZERO, Vec3::X), needs planes; }
    };
    Instances => |_, _, _| Ok(());
}

impl Descriptor for MorphWeights {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "MorphWeights";

    fn validate(&self, _: &SceneGraph, _: &(), _: Site) -> Result<()> {
        self.check()
    }

    fn changed(graph: &mut SceneGraph, _: &mut (), node: NodeId, _: Option<&Self>) {
        graph.nodes.restyle_family(node.slot());
    }

    fn patched(nodes: &mut Nodes, slot: u32) {
        nodes.restyle_family(slot);
    }
}

impl Descriptor for Skin {
    type Subsystem = ();

    const TYPE_NAME: &'static str = "Skin";

    fn validate(&self, graph: &SceneGraph, _: &(), _: Site) -> Result<()> {
        self.check()?;
        self.joints().iter().try_for_each(|&joint| graph.nodes.slot(joint).map(drop))
    }

    fn changed(graph: &mut SceneGraph, _: &mut (), node: NodeId, _: Option<&Self>) {
        graph.nodes.reshape(node.slot());
    }
}

/// Those of a mesh's node, or of its parent.
pub(crate) fn morph_weights<'a>(graph: &'a SceneGraph, slot: u32, mesh: &Mesh) -> Option<&'a MorphWeights> {
    let mut family = graph.nodes.hierarchy.lineage(slot).take(if mesh.morph_target_count() > 0 { 2 } else { 0 });
    family.find_map(|slot| graph.stores.component(slot))
}

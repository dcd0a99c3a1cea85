//! The descriptors of the components that are drawn, and what each node shows.

mod graphics;
mod live;

use fourfold_core::Sharing;
use fourfold_graph::SceneGraph;
use fourfold_protocol::ColumnInfo;
use fourfold_scene3d::{
    AmbientOcclusion, Bloom, Camera, DepthOfField, Distortion, Effects, ExtensionMaps, Grading, Grid, Instances,
    LevelsOfDetail, Light, Maps, Material, MaterialExtensions, MaterialVariants, Materials, Mesh, MorphWeights,
    Occluder, Section, Shadows, Skin, StencilState, StencilTest, TextureMap,
};
use glam::Vec3;

use crate::columns::{MATERIALS, reads_time};
use crate::component::{defaults, drawn, own_column, sample_texture};
pub(crate) use graphics::{advance_flipbooks, graphic_color, recolor_graphic, space_override};
pub(crate) use live::{is_live, shown_art, shown_mesh};

drawn! {
    is_2d: false, column: MATERIALS;
    Material => |it, _, _| it.check(), {
        const SHARING: Option<Sharing<Self>> = Some(Sharing::by(Self::hash_bits));

        defaults! {
            ExtensionMaps = ExtensionMaps::default();
            MaterialExtensions = MaterialExtensions::default();
            Maps = Maps::default();
            TextureMap = TextureMap::new(sample_texture()?), needs texture;
            StencilState = StencilState::only(StencilTest::Always, 0);
            Material = Material::default();
        }
    };
}

// Views get cameras with the scene's settings.
drawn! {
    is_2d: false, column: None;
    Camera => |it, _, _| it.check(), { defaults! { Camera = Camera::perspective(); } };
    MaterialVariants => |it, _, _| it.check();
}

drawn! {
    is_2d: false, column: own_column::<Self>();
    Mesh => |it, _, _| it.check(), {
        const SHARING: Option<Sharing<Self>> = Some(Sharing::by(Self::hash_bits));
        const COLUMN_INFO: ColumnInfo<Self> = ColumnInfo { interpolates: Mesh::is_deformed_into, sharing: Self::SHARING, ..ColumnInfo::PLAIN };
    };
    MorphWeights => |it, _, _| it.check(), {
        const COLUMN_INFO: ColumnInfo<Self> = ColumnInfo { interpolates: Self::ne, ..ColumnInfo::PLAIN };
    };
    Skin => |it, graph, _| {
        it.check()?;
        it.joints().iter().try_for_each(|&joint| graph.nodes.slot(joint).map(drop))
    };
    Light => |it, _, _| it.check(), {
        defaults! {
            Shadows = Shadows::default();
            Light = Light::point(1.0), needs kind intensity;
        }
    };
    Materials => |it, _, _| it.check(), {
        const COLUMN_INFO: ColumnInfo<Self> =
            ColumnInfo { is_animated: |it| it.as_slice().iter().any(reads_time), ..ColumnInfo::PLAIN };
    };
    LevelsOfDetail => |it, _, _| it.check(), { defaults! { LevelsOfDetail = LevelsOfDetail::default(); } };
    Effects => |it, _, _| it.check(), {
        const COLUMN_INFO: ColumnInfo<Self> = ColumnInfo { is_animated: Self::is_animated, ..ColumnInfo::PLAIN };
        defaults! {
            Bloom = Bloom::default();
            Grading = Grading::default();
            AmbientOcclusion = AmbientOcclusion::default();
            DepthOfField = DepthOfField::at(1.0), needs focus;
            Distortion = Distortion::default();
            Effects = Effects::default();
        }
    };
    Grid => |_, _, _| Ok(());
    Section => |it, _, _| it.check(), {
        defaults! { Section = Section::plane(Vec3::ZERO, Vec3::X), needs planes; }
    };
    Instances => |_, _, _| Ok(());
    Occluder => |it, _, _| it.check();
}

/// Those of a mesh's node, or of its parent.
pub(crate) fn morph_weights<'a>(graph: &'a SceneGraph, slot: u32, mesh: &Mesh) -> Option<&'a MorphWeights> {
    let mut family = graph.nodes.hierarchy.lineage(slot).take(if mesh.morph_target_count() > 0 { 2 } else { 0 });
    family.find_map(|slot| graph.stores.component(slot))
}

//! Cuts what a node draws into pieces, each of which one draw call can serve.

use std::ops::Range;

use fourfold_core::Color;
use fourfold_scene2d::{Depth, Tier};
use fourfold_scene3d::{AlphaMode, BlendMode, Instances, Level, Lobes, Material, Mesh, Shading, Topology};
use glam::Vec4;

use super::{Band, BatchKey, Coverage, Instancer, PipelineState};
use crate::features::Applied;
use crate::mirror::ShownNode;
use crate::renderables::Renderable;
use crate::{FeatureSet, MeshPart, MeshScope};

/// A part of a node that is drawn in one call.
pub(super) struct Piece<'a> {
    pub(super) key: BatchKey,
    pub(super) material: &'a Material,
    pub(super) color: Vec4,
}

/// All that a node's pieces are made from.
pub(crate) struct PieceSource<'a> {
    pub(crate) node: ShownNode,
    pub(crate) renderable: Option<&'a Renderable<'a>>,
    /// The shared part of its material, and its colour.
    pub(crate) material: Option<(&'a Material, Vec4)>,
    pub(crate) features: &'a [Applied<'a>],
}

fn whole(mesh: &Mesh) -> Range<u32> {
    0..mesh.indices().len() as u32
}

impl PieceSource<'_> {
    fn with_scope(&self, scope: MeshScope) -> impl Iterator<Item = &Applied<'_>> {
        self.features.iter().filter(move |applied| applied.info.scope == Some(scope))
    }

    /// Whether a skin or morph targets may change its bounds and its appearances.
    pub(super) fn may_deform(&self) -> bool {
        self.renderable.is_some_and(|it| it.skin.is_some() || it.mesh.morph_target_count() > 0)
    }

    /// Whether a feature draws in place of the node's own mesh.
    pub(crate) fn is_instanced(&self) -> bool {
        self.with_scope(MeshScope::Instanced).next().is_some()
    }

    pub(super) fn each_piece(&self, mut visit: impl FnMut(Piece<'_>)) {
        let mut visit = |mut piece: Piece<'_>| {
            self.add_variants(&mut piece.key);
            visit(piece);
        };
        match self.renderable {
            _ if self.is_instanced() => self.instanced_pieces(&mut visit),
            Some(renderable) => self.own_pieces(renderable, &mut visit),
            None => {}
        }
    }

    fn add_variants(&self, key: &mut BatchKey) {
        let PipelineState { coverage, writes_color, .. } = key.pipeline_state;
        let may_be_solid =
            coverage == Coverage::Opaque && writes_color && key.corners.start == 0 && key.instancer.is_none();
        for applied in self.with_scope(MeshScope::Subtree) {
            if let Some(variant) = (applied.info.variant)(applied.component, MeshPart { mesh: &key.mesh, may_be_solid })
            {
                key.features.insert(applied.feature, variant.number);
                key.uses_stencil |= variant.uses_stencil;
                key.pipeline_state.shows_inside |= variant.shows_inside;
            }
        }
    }

    fn instanced_pieces(&self, visit: &mut impl FnMut(Piece<'_>)) {
        let material = self.material.map(|(shared, color)| {
            let mut material = shared.clone();
            material.color = Color::from(color.to_array());
            material
        });
        for &Applied { feature, info, component, .. } in self.with_scope(MeshScope::Instanced) {
            (info.instanced_meshes)(
                component,
                self.renderable.map(|it| &it.mesh),
                material.as_ref(),
                &mut |mesh, material, variant| {
                    let mut key = self.key(mesh, whole(mesh), material);
                    key.instancer =
                        Some(Instancer { feature, slot: self.node.id.slot(), follows_node: info.follows_node });
                    key.features.insert(feature, variant);
                    visit(Piece { key, material, color: material.color.into() });
                },
            );
        }
    }

    fn own_pieces(&self, renderable: &Renderable<'_>, visit: &mut impl FnMut(Piece<'_>)) {
        static DEFAULT: Material = Material::DEFAULT;
        if renderable.instances.is_some_and(Instances::is_empty) {
            return;
        }
        let own = self.material.unwrap_or((&DEFAULT, DEFAULT.color.into()));
        let mut piece = |level: Level<'_>, corners, (material, color), band| {
            let mesh = level.mesh();
            let mut key = self.key(mesh, corners, material);
            // The node's share of the palette is as long as its own mesh needs.
            let is_skinned = renderable.skin.is_some()
                && (1..=renderable.mesh.joint_bounds().len()).contains(&mesh.joint_bounds().len());
            (key.band, key.pipeline_state.is_impostor) = (band, matches!(level, Level::Impostor(_)));
            key.pipeline_state.skinned = is_skinned;
            key.pipeline_state.double_sided |= renderable.is_soft;
            let Some(instances) = renderable.instances.filter(|_| !is_skinned) else {
                return visit(Piece { key, material, color });
            };
            for copies in instances.by_handedness() {
                visit(Piece { key: BatchKey { copies: Some(copies.clone()), ..key.clone() }, material, color });
            }
        };
        let mut level = |level, band| {
            let mesh = match level {
                Level::Mesh(mesh) => mesh,
                Level::Impostor(impostor) => {
                    let first = renderable.groups.and_then(|materials| materials.as_slice().first());
                    return piece(
                        level,
                        whole(level.mesh()),
                        impostor.look(first.map_or(own.1, |it| it.color.into())),
                        band,
                    );
                }
            };
            let Some(materials) = renderable.groups else { return piece(level, whole(mesh), own, band) };
            for (group, corners) in mesh.groups().enumerate() {
                match materials.as_slice().get(group) {
                    Some(material) => piece(level, corners, (material, material.color.into()), band),
                    // The groups that have no material of their own are drawn as one.
                    None => return piece(level, corners.start..whole(mesh).end, own, band),
                }
            }
        };
        match renderable.levels {
            Some(levels) => Band::of(levels, &renderable.mesh).for_each(|(drawn, band)| level(drawn, Some(band))),
            None => level(Level::Mesh(&renderable.mesh), None),
        }
    }

    /// The key of a mesh that is drawn once, with no skin and no feature.
    fn key(&self, mesh: &Mesh, corners: Range<u32>, material: &Material) -> BatchKey {
        let ShownNode { opacity, setting, .. } = self.node;
        let tested = material.depth_test && setting.stacking.depth != Depth::Ignored;
        let blends = opacity < 1.0 || !tested || material.blend_mode != BlendMode::Normal;
        let coverage = match material.alpha_mode {
            _ if blends => Coverage::Blended,
            AlphaMode::Blend => Coverage::Blended,
            AlphaMode::Mask(_) => Coverage::Masked,
            _ => Coverage::Opaque,
        };
        let is_thin = mesh.topology() != Topology::Triangles;
        let writes_depth = material.depth_write.unwrap_or(coverage != Coverage::Blended);
        let is_solid = writes_depth && material.color_write && material.stencil.is_none();
        let may_cast = coverage != Coverage::Blended || (material.blended_shadows && tested);
        let pipeline_state = PipelineState {
            coverage,
            shading: if is_thin { Shading::Unlit } else { material.shading },
            lobes: if is_thin { Lobes::NONE } else { material.lobes() },
            blend_mode: material.blend_mode,
            double_sided: material.double_sided,
            skinned: false,
            tested,
            writes_depth,
            writes_color: material.color_write,
            stencil: material.stencil,
            receives_shadows: material.receives_shadows,
            shows_inside: false,
            alpha_to_coverage: material.alpha_to_coverage && coverage == Coverage::Masked && is_solid,
            is_impostor: false,
        };
        BatchKey {
            mesh: mesh.clone(),
            corners,
            maps: material.maps().cloned(),
            copies: None,
            instancer: None,
            features: FeatureSet::default(),
            band: None,
            pipeline_state,
            tier: setting.tier(),
            casts_shadows: material.casts_shadows && may_cast && !is_thin && setting.tier() != Tier::Overlay,
            uses_stencil: material.stencil.is_some(),
            on_screen: setting.is_on_screen(),
        }
    }
}

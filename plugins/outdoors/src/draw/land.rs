//! The feature that draws each terrain, with its trees, its grass and its water.

use std::collections::BTreeMap;
use std::sync::Arc;

use fourfold::glam::{Affine3A, Vec3, Vec4};
use fourfold::gpu::{
    DrawContext, DrawnCamera, DrawnNode, Phase, PrepareContext, ReflectionPlane, RenderFeature, ViewDevice,
};
use fourfold::wgpu_30::wgpu::{self, BindingResource, BufferUsages, IndexFormat};
use fourfold::{NodeId, Result};

use super::air::{Air, AirBindings};
use super::forest::Forest;
use super::hill_shadows::HillShadows;
use super::maps::{LandMaps, LandUniforms};
use super::pipelines::{Part, Shared};
use super::species::TREES;
use super::textures::{fixed_buffer, texture_bytes, uniform_buffer};
use super::tiles::Quadtree;
use super::view::Detail;
use super::visible::Visible;
use super::water_meshes::river_vertices;
use crate::{Land, Terrain};

/// For how many pictures a terrain keeps its lists. A camera and its reflection are two.
const PICTURES: usize = 8;

/// One terrain on the GPU.
struct DrawnLand {
    land: Arc<Land>,
    quadtree: Quadtree,
    forest: Forest,
    maps: LandMaps,
    hill_shadows: HillShadows,
    uniforms: wgpu::Buffer,
    cards: wgpu::Buffer,
    river: wgpu::Buffer,
    /// One for each pipeline.
    bind_groups: Vec<wgpu::BindGroup>,
    /// By camera, and by whether that is mirrored. The picture in hand is last.
    pictures: Vec<((NodeId, bool), Visible)>,
}

pub(crate) struct LandFeature {
    device: ViewDevice,
    air: AirBindings,
    shared: Shared,
    lands: BTreeMap<NodeId, DrawnLand>,
    is_reflection: bool,
}

fn water_plane(terrain: &Terrain, matrix: &Affine3A) -> Option<Vec4> {
    let (water, normal) = (terrain.water?, matrix.z_axis.cross(matrix.x_axis));
    Some(normal.extend(-normal.dot(matrix.transform_point3(Vec3::Y * (water.level + water.tide)).into())))
}

impl LandFeature {
    fn upload(&self, land: Arc<Land>) -> DrawnLand {
        let Self { device, air, shared, .. } = self;
        let (hill_shadows, forest) = (HillShadows::new(device, &land), Forest::new(land.trees()));
        let (maps, uniforms) =
            (LandMaps::new(device, &land, &hill_shadows.heights), uniform_buffer::<LandUniforms>(device));
        let resources = || {
            let textures = maps
                .textures
                .iter()
                .chain([&hill_shadows.texture])
                .chain(&shared.textures)
                .map(BindingResource::TextureView);
            air.resources()
                .into_iter()
                .chain([uniforms.as_entire_binding(), BindingResource::Sampler(&shared.clamping)])
                .chain(textures)
        };
        DrawnLand {
            bind_groups: shared
                .pipelines
                .iter()
                .map(|pipeline| device.bind_group(pipeline.layout(), resources()))
                .collect(),
            quadtree: Quadtree::new(&land),
            cards: fixed_buffer(device, BufferUsages::VERTEX, &forest.trees),
            river: fixed_buffer(device, BufferUsages::VERTEX, &river_vertices(&land)),
            pictures: Vec::new(),
            land,
            forest,
            maps,
            hill_shadows,
            uniforms,
        }
    }

    fn prepare_node(
        &mut self,
        context: &mut PrepareContext<'_, Self>,
        node: &DrawnNode<'_, Terrain>,
        camera: &DrawnCamera,
        weather: (&Air, Vec3),
    ) -> Result<()> {
        let land = node.component.land()?;
        if !self.lands.get(&node.id).is_some_and(|drawn| Arc::ptr_eq(&drawn.land, &land)) {
            self.lands.insert(node.id, self.upload(land.clone()));
        }
        let drawn = self.lands.get_mut(&node.id).expect("it has just been put there");
        let detail = Detail::new(camera, &node.matrix, &land);
        let uniforms = drawn.maps.uniforms(node, &detail, weather, context.time());
        context.write(&drawn.uniforms, 0, &[uniforms]);
        drawn.hill_shadows.update(&self.device, uniforms.light());

        let key = (camera.id, self.is_reflection);
        let known =
            drawn.pictures.iter().position(|(own, _)| *own == key).or((drawn.pictures.len() == PICTURES).then_some(0));
        let mut visible = known.map_or_else(|| Visible::new(&self.device), |index| drawn.pictures.remove(index).1);
        let clips = [camera.clip_matrix].into_iter().chain(context.shadow_maps()).map(|clip| clip * node.matrix);
        let has_grass = node.component.grass > 0.0 && !self.is_reflection && detail.perspective > 0.0;
        visible.update(context, (&land, &drawn.quadtree, &drawn.forest), (&detail, has_grass), clips)?;
        drawn.pictures.push((key, visible));
        Ok(())
    }

    fn draw_node(&self, context: &mut DrawContext<'_, Self>, drawn: &DrawnLand, has_water: bool) {
        let (shared, shadow_map) = (&self.shared, context.shadow_map());
        let Some((_, visible)) = drawn.pictures.last() else { return };
        let Some(draws) = visible.passes.get(shadow_map.map_or(0, |map| map + 1)) else { return };
        let mut with = |part: Part, is_needed: bool, draw: &dyn Fn(&mut wgpu::RenderPass<'static>)| {
            if let Some(pass) = is_needed.then(|| context.begin(&shared.pipelines[part as usize])).flatten() {
                pass.set_bind_group(1, &drawn.bind_groups[part as usize], &[]);
                draw(pass);
            }
        };
        let (tiles, is_seen) = (visible.tiles.buffer.buffer(), shadow_map.is_none());
        with(Part::Grass, is_seen && !visible.grass.is_empty(), &|pass| {
            pass.set_vertex_buffer(0, tiles.slice(..));
            pass.set_index_buffer(shared.blades.slice(..), IndexFormat::Uint16);
            visible.grass.iter().for_each(|&(tile, blades)| pass.draw_indexed(0..9 * blades, 0, tile..tile + 1));
        });
        with(Part::Trees, !draws.trees.is_empty(), &|pass| {
            pass.set_vertex_buffer(0, visible.trees.buffer.buffer().slice(..));
            pass.set_vertex_buffer(1, shared.tree_vertices.slice(..));
            pass.set_index_buffer(shared.tree_indices.slice(..), IndexFormat::Uint32);
            draws.trees.iter().for_each(|(mesh, run)| pass.draw_indexed(TREES.meshes[*mesh].clone(), 0, run.clone()));
        });
        with(Part::Cards, !draws.cards.is_empty(), &|pass| {
            pass.set_vertex_buffer(0, drawn.cards.slice(..));
            draws.cards.iter().for_each(|run| pass.draw(0..4, run.clone()));
        });
        with(if is_seen { Part::Ground } else { Part::GroundShadow }, !draws.ground.is_empty(), &|pass| {
            pass.set_vertex_buffer(0, tiles.slice(..));
            pass.set_index_buffer(shared.grid.slice(..), IndexFormat::Uint16);
            pass.draw_indexed(0..shared.grid.size() as u32 / 2, 0, draws.ground.clone());
        });
        let has_water = has_water && is_seen && !self.is_reflection;
        with(Part::River, has_water && !drawn.land.river().is_empty(), &|pass| {
            pass.set_vertex_buffer(0, drawn.river.slice(..));
            pass.draw(0..2 * drawn.land.river().len() as u32, 0..1);
        });
        with(Part::Sea, has_water, &|pass| {
            pass.set_index_buffer(shared.sea.slice(..), IndexFormat::Uint16);
            pass.draw_indexed(0..shared.sea.size() as u32 / 2, 0, 0..1);
        });
    }
}

impl RenderFeature for LandFeature {
    type Component = Terrain;

    const NAME: &str = "outdoors land";
    const PHASES: &[Phase] = &[Phase::Shadow, Phase::Prepass, Phase::Opaque];
    const REFLECTION: Option<ReflectionPlane<Terrain>> = Some(water_plane);

    fn new(device: &ViewDevice) -> Result<Self> {
        let (air, shared) = (AirBindings::new(device), Shared::new(device)?);
        Ok(Self { device: device.clone(), air, shared, lands: BTreeMap::new(), is_reflection: false })
    }

    fn prepare(&mut self, context: &mut PrepareContext<'_, Self>) -> Result<()> {
        self.lands.retain(|&id, _| context.nodes().any(|node| node.id == id));
        let Some(camera) = context.camera().filter(|_| context.nodes().next().is_some()) else { return Ok(()) };
        let (air, weather) = Air::new(context, &camera);
        context.write(&self.air.uniforms, 0, &[air]);
        self.is_reflection = camera.mirror.is_some();
        let mean_wind = weather.map_or(Vec3::ZERO, |weather| weather.conditions.wind);
        // One that has been scaled to nothing has no space of its own to look from.
        let is_seen =
            |node: &DrawnNode<'_, _>| node.layers.intersects(camera.camera.layers) && node.matrix.inverse().is_finite();
        context
            .nodes()
            .filter(is_seen)
            .try_for_each(|node| self.prepare_node(context, &node, &camera, (&air, mean_wind)))
    }

    fn draw(&self, context: &mut DrawContext<'_, Self>) {
        for node in context.nodes().filter(|node| node.opacity > 0.0 && node.matrix.inverse().is_finite()) {
            self.lands
                .get(&node.id)
                .into_iter()
                .for_each(|drawn| self.draw_node(context, drawn, node.component.water.is_some()));
        }
    }

    fn buffer_bytes(&self) -> u64 {
        let of_land = |it: &DrawnLand| {
            let textures = it.maps.textures.iter().chain([&it.hill_shadows.texture]).map(texture_bytes);
            textures.chain(it.pictures.iter().map(|(_, visible)| visible.bytes())).sum::<u64>()
                + it.cards.size()
                + it.river.size()
        };
        self.air.bytes() + self.shared.bytes() + self.lands.values().map(of_land).sum::<u64>()
    }
}

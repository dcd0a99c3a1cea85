//! Draws an `Emitter`'s particles as instances of a mesh, so that they get all that a material can do.

mod buffers;

use std::sync::LazyLock;

use fourfold_core::{Color, NodeId, Result};
use fourfold_render::{AddInstanced, Phase};
use fourfold_scene3d::particle_buffer::{ParticleAffector, ParticleBuffer, Population, TRAIL_SAMPLES};
use fourfold_scene3d::{AlphaMode, Material, Mesh};
use glam::{Affine3A, Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::{InstanceBuffers, MeshShader, PrepareContext, RenderFeature, ViewDevice};
use buffers::EmitterBuffers;

const SIMULATE: &str = concat!(include_str!("../../passes/numbers.wgsl"), include_str!("simulate.wgsl"));

/// The compute shader, with the bodies of some custom fields.
pub(crate) fn simulate_source(custom: &[&str]) -> String {
    const PARAMETERS: &str = "position: vec3f, velocity: vec3f, mass: f32, time: f32, parameters: vec4f";
    let (mut functions, mut cases) = (String::new(), String::new());
    for (kind, body) in (ParticleAffector::FIRST_CUSTOM..).zip(custom) {
        functions += &format!("fn custom_{kind}({PARAMETERS}) -> vec3f {{{body}\n}}\n");
        cases +=
            &format!("if kind == {kind}u {{ return custom_{kind}(position, velocity, mass, time, parameters); }}\n");
    }
    format!(
        "{functions}fn custom_force(kind: u32, {PARAMETERS}) -> vec3f {{\n{cases}return vec3f(0.0);\n}}\n{SIMULATE}"
    )
}

/// The numbers of variants, as `draw.wgsl` reads them.
const SOLID: u8 = 0;
const CARD: u8 = 1;
const RIBBON: u8 = 2;
const SOFT: u8 = 4;

static CARD_MESH: LazyLock<Mesh> = LazyLock::new(|| Mesh::rectangle(1.0, 1.0));

/// A strip whose U says which of a trail's points each pair of vertices is at.
static RIBBON_MESH: LazyLock<Mesh> = LazyLock::new(|| {
    let uvs: Vec<_> = (0..2 * TRAIL_SAMPLES + 2)
        .map(|it| Vec2::new((it / 2) as f32 / TRAIL_SAMPLES as f32, (it % 2) as f32))
        .collect();
    let indices =
        (0..TRAIL_SAMPLES as u32).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 2 * quad + corner)).collect();
    let mesh = Mesh::builder(uvs.iter().map(|uv| Vec3::Y * (0.5 - uv.y)).collect()).normals(vec![Vec3::Z; uvs.len()]);
    mesh.uvs(uvs).indices(indices).build().expect("a strip is a sound mesh")
});

pub(super) struct Particles {
    device: ViewDevice,
    /// Each with whether the latest picture has it.
    emitters: FxHashMap<NodeId, (EmitterBuffers, bool)>,
    /// By the WGSL of its custom fields. Each is built when an emitter first needs it.
    simulate: FxHashMap<Vec<&'static str>, wgpu::ComputePipeline>,
    has_warned: bool,
}

impl RenderFeature for Particles {
    type Component = ParticleBuffer;

    const NAME: &'static str = "particles";
    const PHASES: &'static [Phase] = &[];
    const MESH_SHADER: Option<MeshShader> = Some(
        MeshShader::instanced(include_str!("draw.wgsl"), "particle_instance").detached().surface("particle_soften"),
    );

    fn new(device: &ViewDevice) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            emitters: FxHashMap::default(),
            simulate: FxHashMap::default(),
            has_warned: false,
        })
    }

    fn instanced_meshes(
        particles: &ParticleBuffer,
        mesh: Option<&Mesh>,
        material: Option<&Material>,
        add: AddInstanced<'_>,
    ) {
        let own =
            material.cloned().unwrap_or_else(|| mesh.map_or(Material::unlit(Color::WHITE), |_| Material::default()));
        let soft = if own.maps().is_some_and(|maps| maps.color.is_some()) { 0 } else { SOFT };
        let mut flat = own.clone().double_sided(true);
        if flat.alpha_mode == AlphaMode::Opaque {
            flat.alpha_mode = AlphaMode::Blend;
        }
        if particles.has_trails() {
            add(&RIBBON_MESH, &flat.clone().depth_write(flat.alpha_mode != AlphaMode::Blend), RIBBON | soft);
        }
        match mesh {
            Some(mesh) => add(mesh, &own, SOLID),
            None => add(&CARD_MESH, &flat, CARD | soft),
        }
    }

    fn instance_count(particles: &ParticleBuffer) -> u32 {
        particles.count
    }

    fn prepare(&mut self, context: &mut PrepareContext<'_, Self>) -> Result<()> {
        for node in context.nodes() {
            let particles = node.component;
            if matches!(particles.population, Population::Gpu(_)) && !self.device.has_compute() {
                if !std::mem::replace(&mut self.has_warned, true) {
                    context.warn("the GPU lacks compute shaders, so particles on it are not drawn");
                }
                continue;
            }
            let (buffers, is_shown) =
                self.emitters.entry(node.id).or_insert_with(|| (EmitterBuffers::new(&self.device), true));
            *is_shown = true;
            match &particles.population {
                Population::Cpu(array) => buffers.copy(context, array)?,
                Population::Gpu(program) => {
                    if !self.simulate.contains_key(&program.custom) {
                        let pipeline = self.device.compute_pipeline(&simulate_source(&program.custom))?;
                        self.simulate.insert(program.custom.clone(), pipeline);
                    }
                    buffers.advance(context, &self.device, (particles, program), &self.simulate[&program.custom])?;
                }
            }
            let outermost =
                if node.is_on_screen { Affine3A::IDENTITY } else { Affine3A::from_translation(context.origin()) };
            let space = particles.space.and_then(|space| context.matrix(space)).unwrap_or(outermost);
            buffers.place(context, &self.device, particles, space);
        }
        self.emitters.retain(|_, (_, is_shown)| std::mem::take(is_shown));
        Ok(())
    }

    fn instances(&self, node: NodeId) -> Option<InstanceBuffers<'_>> {
        self.emitters.get(&node)?.0.instances()
    }

    fn buffer_bytes(&self) -> u64 {
        self.emitters.values().map(|(buffers, _)| buffers.bytes()).sum()
    }
}

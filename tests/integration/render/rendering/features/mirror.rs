//! A floor that a feature lights with the scene's lights, and that mirrors the scene.

use std::f32::consts::PI;

use fourfold::glam::Vec4;
use fourfold::gpu::{
    DrawContext, Phase, Pipeline, PipelineDescriptor, PrepareContext, ReflectionPlane, RenderFeature, ViewDevice,
    drawn_by,
};
use fourfold::prelude::*;
use fourfold::wgpu_30::wgpu::PrimitiveTopology;
use fourfold::{DrawnBy, Result, Shading};

use super::{BLUE, RED};
use crate::render::pictures::{assert_sees, builder, dark_world};

/// Its red and its blue are the reflection, and its green is the light on a white surface.
const WGSL: &str = "
    struct Corner { @builtin(position) clip: vec4f, @location(0) position: vec3f }

    @vertex
    fn vertex(@builtin(vertex_index) index: u32) -> Corner {
        let position = vec3f(f32(index & 1u) - 0.5, 0.0, f32(index >> 1u) - 0.5) * 12.0;
        return Corner(clip_position(position), position);
    }

    @fragment
    fn fragment(in: Corner) -> @location(0) vec4f {
        let lit = shade_surface(lit_surface(in.position, vec3f(0.0, 1.0, 0.0), vec3f(0.5)), in.clip.xy);
        let mirrored = reflection_at(in.clip.xy / picture_size());
        return output_color(vec4f(exposed(vec3f(mirrored.r, lit.g, mirrored.b)), 1.0));
    }";

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Floor;

impl Component for Floor {
    const NAME: &str = "Floor";
    const DRAWN_BY: Option<DrawnBy<Self>> = Some(drawn_by::<Floors>());
}

struct Floors {
    pipeline: Pipeline,
    is_reflection: bool,
}

impl RenderFeature for Floors {
    type Component = Floor;

    const NAME: &str = "floors";
    const PHASES: &[Phase] = &[Phase::Opaque];
    const REFLECTION: Option<ReflectionPlane<Floor>> = Some(|_, _| Some(Vec4::Y));

    fn new(device: &ViewDevice) -> Result<Self> {
        let descriptor = PipelineDescriptor::new(WGSL).lit(Shading::Lambert).topology(PrimitiveTopology::TriangleStrip);
        Ok(Self { pipeline: device.pipeline(descriptor)?, is_reflection: false })
    }

    fn prepare(&mut self, context: &mut PrepareContext<'_, Self>) -> Result<()> {
        self.is_reflection = context.camera().is_some_and(|camera| camera.mirror.is_some());
        Ok(())
    }

    fn draw(&self, context: &mut DrawContext<'_, Self>) {
        context
            .begin(&self.pipeline)
            .filter(|_| !self.is_reflection)
            .into_iter()
            .for_each(|pass| pass.draw(0..4, 0..1));
    }
}

#[test]
fn a_features_floor_is_lit_and_shadowed_and_mirrors_only_what_is_above_it() -> Result<()> {
    for is_parallel in [true, false] {
        let mut world = dark_world();
        let camera = world.camera().unwrap();
        // It looks down at 45 degrees from far away, so a height of h is h over the root of two up the picture.
        let lens = if is_parallel {
            Camera::orthographic(4.0)
        } else {
            Camera::perspective().fov(2.0 * (2.0_f32 / 200.0).atan())
        };
        world.set(camera, lens.clip(1.0, 1000.0))?;
        world.teleport(
            camera,
            Transform::from(Vec3::new(0.0, 1.0, 1.0).normalize() * 200.0).looking_at(Vec3::ZERO, Vec3::Y),
        )?;
        world.spawn(Light::directional(PI).direction(Vec3::NEG_Y).shadows(fourfold::Shadows::new().reach(400.0)))?;
        world.spawn(Floor)?;
        world.spawn((
            Mesh::sphere(0.4),
            Transform::at(1.0, 2.0_f32.sqrt(), 0.0),
            Material::unlit(RED).casts_shadows(true),
        ))?;
        world.spawn((Mesh::sphere(0.4), Transform::at(-1.0, -(2.0_f32.sqrt()), 0.0), Material::unlit(BLUE)))?;
        let picture = builder(world).start()?.screenshot()?;
        assert_sees(&picture, [1.0, 1.0], [0.5, 0.0, 0.0]);
        assert_sees(&picture, [1.0, -1.0], [0.5, 0.5, 0.0]);
        assert_sees(&picture, [1.0, 0.0], [0.0; 3]);
        for place in [[-1.0, 1.0], [-1.0, -1.0]] {
            assert_sees(&picture, place, [0.0, 0.5, 0.0]);
        }
    }
    Ok(())
}

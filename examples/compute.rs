//! Works out the heights of 10,000 columns in a compute shader, and shows them. `render_feature` keeps such results on the GPU.

use fourfold::gpu::Compute;
use fourfold::prelude::*;
use fourfold::{Instances, Result};

const RIPPLES: &str = "
@group(0) @binding(0) var<storage, read_write> heights: array<f32>;

@compute @workgroup_size(10, 10)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2f(id.xy) - 49.5;
    let waves = sin(distance(at, vec2f(-15.0, 0.0)) * 0.4) + sin(distance(at, vec2f(15.0, 0.0)) * 0.4);
    heights[id.y * 100u + id.x] = 0.5 + waves / 4.0;
}";

fn main() -> Result<()> {
    let (options, compute) = (Options::from_args(), Compute::new()?);
    let heights = compute.buffer(&[0.0_f32; 10_000])?;
    compute.pass("ripples", RIPPLES)?.dispatch([10, 10, 1], &[heights.binding()])?;

    let columns = (0..).zip(heights.read()?).map(|(index, height)| {
        let place = Transform::at((index % 100 - 50) as f32, height * 6.0, (index / 100 - 50) as f32);
        (place, Color::hex(0x1d3fbb).mix(Color::hex(0xffc145), height * height))
    });
    let mut world = World::new();
    world.spawn((Camera::perspective(), Orbit::around(Vec3::ZERO).distance(125.0).angles(0.5, 0.6)))?;
    world.spawn(Light::sun().no_shadows())?;
    world.spawn((Mesh::cuboid(1.0, 4.0, 1.0), Material::lambert(Color::WHITE), Instances::tinted(columns)?))?;
    Runtime::builder(world).options(options).run()
}

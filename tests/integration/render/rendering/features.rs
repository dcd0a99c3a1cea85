//! Components that draw themselves, written on the public API alone.

mod beads;
mod mirror;
pub(super) mod patch;
mod stripes;

use fourfold::gpu::{MeshShader, Phase, PipelineDescriptor, RenderFeature, ViewDevice, drawn_by};
use fourfold::prelude::*;
use fourfold::{DrawnBy, Effects, ErrorCode, GpuApi, GpuEvent, Highlight, Result, Section, SectionCap, Target};
use serde::{Deserialize, Serialize};

use crate::render::pictures::{assert_sees, builder, dark_world, draw, seen, tile};
use crate::support::next;
use beads::Beads;
use patch::Patch;
use stripes::Stripes;

const RED: Color = Color::linear(0.5, 0.0, 0.0);
const GREEN: Color = Color::linear(0.0, 0.5, 0.0);
const BLUE: Color = Color::linear(0.0, 0.0, 0.5);

fn patch(color: Color, [x, y, z]: [f32; 3]) -> (Patch, Transform) {
    (Patch { color, side: 1.0 }, Transform::at(x, y, z))
}

#[test]
fn own_geometry_hides_and_is_hidden_by_meshes_in_every_mode_on_both_apis_and_with_effects() -> Result<()> {
    let apis = if cfg!(target_os = "linux") { vec![Some(GpuApi::Gl), None] } else { vec![None] };
    for (index, &mode) in Mode::ALL.iter().enumerate() {
        let mut world = dark_world();
        let moving = world.spawn((patch(RED, [-1.5, 0.0, 0.0]), Motion::moving(Vec3::X * 30.0)))?;
        world.spawn(patch(GREEN, [1.0, 1.0, 0.0]))?;
        world.spawn((tile(0.4, -0.25, 0.0, 1.0), Material::unlit(BLUE)))?;
        world.spawn((tile(0.8, 0.5, 0.0, -1.0), Material::unlit(BLUE)))?;
        if index >= 2 {
            world.insert(world.camera().unwrap(), Effects::default())?;
        }
        let builder = apis[index % apis.len()].into_iter().fold(builder(world).mode(mode), |it, api| it.gpu_api(api));
        let mut runtime = builder.start()?;
        runtime.step(3)?;
        let picture = runtime.screenshot()?;
        assert_sees(&picture, [-0.25, 0.0], [0.0, 0.0, 0.5]);
        assert_sees(&picture, [0.3, 0.0], [0.5, 0.0, 0.0]);
        assert_sees(&picture, [0.7, 0.0], [0.0, 0.0, 0.5]);
        assert_sees(&picture, [1.0, 1.0], [0.0, 0.5, 0.0]);
        assert_sees(&picture, [-1.5, 0.0], [0.0; 3]);
        assert_eq!(runtime.main_view()?.id_buffer()?.node_at(37, 32), Some(moving), "{mode}");
    }
    Ok(())
}

#[test]
fn own_geometry_casts_a_shadow_where_geometry_puts_it() -> Result<()> {
    let mut world = dark_world();
    world.spawn(Light::sun().direction(Vec3::new(1.0, -0.5, -1.0)))?;
    world.spawn(tile(4.0, 0.0, 0.0, 0.0))?;
    world.spawn(patch(RED, [-3.0, 1.5, 4.0]))?;
    let (picture, _) = draw(world)?;
    assert_eq!(seen(&picture, 1.0, -0.5), Vec3::ZERO);
    assert!([[0.3, -0.5], [1.7, -0.5], [1.0, 0.2], [1.0, -1.2]].iter().all(|&[x, y]| seen(&picture, x, y).x > 0.3));
    Ok(())
}

#[test]
fn every_way_of_changing_a_drawn_component_reaches_the_picture() -> Result<()> {
    type Edit = fn(&mut World, NodeId) -> Result<()>;
    let mut world = dark_world();
    let group = world.spawn(())?;
    let node = world.spawn((patch(RED, [0.0; 3]), Parent(group)))?;
    let mut runtime = builder(world).start()?;
    let start = runtime.try_query(World::snapshot)?;
    let edits: [(Edit, Color); 11] = [
        (|world, node| world.modify(node, |it: &mut Patch| it.color = GREEN), GREEN),
        (|world, node| world.get_mut::<Patch>(node).map(|it| it.color = BLUE), BLUE),
        (
            |world, _| {
                world.iter_mut::<Patch>().for_each(|(_, it)| it.color = RED);
                Ok(())
            },
            RED,
        ),
        (|world, _| world.move_each(|_, it: &mut Patch, _| it.color = GREEN), GREEN),
        (|world, node| world.set_visible(world.parent(node)?.unwrap(), false), Color::BLACK),
        (|world, node| world.set_parent(node, None), GREEN),
        (|world, node| world.insert(node, Layers::NONE), Color::BLACK),
        (|world, node| world.insert(node, Layers::DEFAULT), GREEN),
        (|world, node| world.remove::<Patch>(node).map(drop), Color::BLACK),
        (|world, node| world.insert(node, Patch { color: BLUE, side: 1.0 }), BLUE),
        (|world, _| world.open_scene(&world.to_scene()?).map(drop), BLUE),
    ];
    for (edit, Color { r, g, b, .. }) in edits {
        runtime.try_edit(move |world| edit(world, node))?;
        assert_sees(&runtime.screenshot()?, [0.0, 0.0], [r, g, b]);
    }
    runtime.try_edit(move |world| world.restore(&start))?;
    assert_sees(&runtime.screenshot()?, [0.0, 0.0], [0.5, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_feature_is_made_again_for_a_later_view_and_after_a_lost_device() -> Result<()> {
    let (mut world, (tell, told)) = (dark_world(), std::sync::mpsc::channel());
    world.spawn(patch(RED, [0.0; 3]))?;
    let mut runtime = builder(world)
        .on_warning(|_| {})
        .on_gpu_event(move |view, event| _ = tell.send((view, event.clone())))
        .start()?;
    let picture = runtime.screenshot()?;
    assert_sees(&picture, [0.0, 0.0], [0.5, 0.0, 0.0]);
    let second = runtime.add_view(Target::offscreen(), Size::new(64, 64))?;
    assert!(runtime.view(second)?.screenshot()? == picture);
    runtime.main_view()?.simulate_device_loss();
    // The two views share the device, and their events may come in turn.
    let events = (0..4).map(|_| next(&mut runtime, &told)).collect::<Result<Vec<_>>>()?;
    let own = Vec::from_iter(events.iter().filter(|event| event.0 != second).map(|event| &event.1));
    assert!(matches!(own[..], [GpuEvent::Lost(_), GpuEvent::Restored(_)]), "{events:?}");
    assert!(runtime.screenshot()? == picture);
    Ok(())
}

#[test]
fn a_mesh_shader_is_inherited_and_works_beside_a_section_and_a_highlight() -> Result<()> {
    let mut world = dark_world();
    let cut = Section::plane(Vec3::Y, Vec3::Y).cap(SectionCap::None);
    let group = world.spawn((Stripes(RED), cut, Highlight::new(Color::WHITE)))?;
    world.spawn((tile(1.5, -1.0, 0.75, 0.0), Material::unlit(BLUE), Parent(group)))?;
    world.spawn((tile(1.5, 1.0, 0.75, 0.0), Material::unlit(BLUE), Stripes(GREEN), Parent(group)))?;
    world.spawn((tile(1.0, -1.0, -1.0, 0.0), Material::unlit(BLUE)))?;
    let (picture, _) = draw(world)?;
    // A stripe fills the first half of each unit of the group's X, or of its own node's.
    assert_sees(&picture, [-0.75, 0.5], [0.5, 0.0, 0.0]);
    assert_sees(&picture, [-1.25, 0.5], [0.0, 0.0, 0.5]);
    assert_sees(&picture, [1.25, 0.5], [0.0, 0.5, 0.0]);
    assert_sees(&picture, [-0.75, -1.0], [0.0, 0.0, 0.5]);
    assert_sees(&picture, [-0.75, 1.03], [1.0; 3]);
    assert_sees(&picture, [-0.75, 1.4], [0.0; 3]);
    Ok(())
}

#[test]
fn a_features_instances_are_lit_counted_and_cut_as_meshes_are() -> Result<()> {
    let mut world = dark_world();
    world
        .spawn(Light::sun().color(Color::WHITE).intensity(std::f32::consts::PI).direction(Vec3::NEG_Z).no_shadows())?;
    let beads = Beads((-1..=1).map(|x| Vec3::X * x as f32).collect());
    let cut = Section::plane(Vec3::X * 0.5, Vec3::X);
    world.spawn((beads, tile(0.5, 0.0, 1.0, 0.0), Material::lambert(RED), cut))?;
    let (picture, stats) = draw(world)?;
    [[-1.0, 1.0], [0.0, 1.0]].into_iter().for_each(|at| assert_sees(&picture, at, [0.5, 0.0, 0.0]));
    [[-0.5, 1.0], [1.0, 1.0], [0.0, 0.0]].into_iter().for_each(|at| assert_sees(&picture, at, [0.0; 3]));
    assert_eq!((stats.draw_calls, stats.instances, stats.triangles), (1, 3, 36));
    Ok(())
}

#[test]
fn a_sections_cap_is_painted_and_discarded_as_the_mesh_is() -> Result<()> {
    let mut world = dark_world();
    let solid = (Mesh::cuboid(3.8, 3.8, 2.0), Material::unlit(BLUE));
    world.spawn((solid, Stripes(RED), Section::plane(Vec3::ZERO, Vec3::Z)))?;
    let (picture, _) = draw(world)?;
    assert_sees(&picture, [0.25, 0.0], [0.5, 0.0, 0.0]);
    assert_sees(&picture, [0.75, 0.0], [0.0, 0.0, 0.5]);
    assert_sees(&picture, [0.25, -1.7], [0.0; 3]);
    Ok(())
}

#[test]
fn instances_of_a_mirrored_node_show_their_fronts() -> Result<()> {
    let mut world = dark_world();
    let card = (Mesh::rectangle(0.5, 0.5), Material::unlit(RED), Transform::IDENTITY.scale(Vec3::new(-1.0, 1.0, 1.0)));
    world.spawn((Beads(vec![Vec3::X]), card))?;
    assert_sees(&draw(world)?.0, [-1.0, 0.0], [0.5, 0.0, 0.0]);
    Ok(())
}

/// Has one of several faults.
#[derive(Clone, Serialize, Deserialize)]
struct Faulty<const FAULT: u8>;

impl<const FAULT: u8> Component for Faulty<FAULT> {
    const NAME: &'static str = "Faulty";
    const DRAWN_BY: Option<DrawnBy<Self>> = Some(drawn_by::<Self>());
}

impl<const FAULT: u8> RenderFeature for Faulty<FAULT> {
    type Component = Self;

    const NAME: &'static str = "faulty";
    const PHASES: &'static [Phase] = &[Phase::Opaque];
    const MESH_SHADER: Option<MeshShader> = match FAULT {
        0 => Some(MeshShader::subtree("\nfn broken() { missing(); }")),
        4 => Some(MeshShader::subtree("fn shade() {}")),
        5 => Some(MeshShader::subtree("fn stripes_paint() {}")),
        6 => Some(MeshShader::subtree("@group(1) @binding(0) var<uniform> own: f32;")),
        7 => Some(MeshShader::subtree("")),
        _ => None,
    };

    fn mesh_data(_: &Self, _: &fourfold::glam::Affine3A, _: &mut [fourfold::glam::Vec4]) {
        assert_ne!(FAULT, 7, "it has no data");
    }

    fn new(device: &ViewDevice) -> Result<Self> {
        let stages = "@vertex fn vertex() -> @builtin(position) vec4f { return own; } @fragment fn fragment() {}";
        let source = match FAULT {
            1 => "\n\nfn broken() -> f32 { return vec2f(); }".into(),
            2 => "fn nothing() {}".into(),
            _ => format!("@group(3) @binding(0) var<uniform> own: vec4f; {stages}"),
        };
        device.pipeline(PipelineDescriptor::new(&source)).map(|_| Self)
    }
}

#[test]
fn a_faulty_feature_is_an_error_that_names_it_and_the_cause() -> Result<()> {
    fn assert_refused(component: impl Component, code: ErrorCode, cause: &str) {
        let mut world = dark_world();
        world.spawn(Stripes(RED)).unwrap();
        let outcome = builder(world).start().and_then(|mut runtime| {
            runtime.screenshot()?;
            runtime.try_edit(|world| world.spawn(component))?;
            runtime.screenshot().and(runtime.finish())
        });
        let (error, message) =
            outcome.map_err(|error| (error.code(), format!("{error:#}"))).expect_err("it is refused");
        assert!(
            error == code && message.contains("the render feature `faulty`") && message.contains(cause),
            "{message}"
        );
    }
    assert_refused(Faulty::<0>, ErrorCode::ShaderCompilationFailed, "faulty:2:");
    assert_refused(Faulty::<1>, ErrorCode::ShaderCompilationFailed, "faulty:3:");
    assert_refused(Faulty::<2>, ErrorCode::InvalidValue, "no vertex stage named `vertex`");
    assert_refused(Faulty::<3>, ErrorCode::InvalidValue, "`own` must be `@group(1) @binding(0)`");
    assert_refused(Faulty::<4>, ErrorCode::ShaderCompilationFailed, "`shade`, a name that fourfold's own WGSL has");
    assert_refused(Faulty::<5>, ErrorCode::InvalidValue, "`stripes_paint`, and so has that of the feature `stripes`");
    assert_refused(Faulty::<6>, ErrorCode::InvalidValue, "a shader for a subtree may have none");

    let mut world = dark_world();
    world.spawn(Faulty::<7>)?;
    crate::support::assert_refused(draw(world), ErrorCode::Panicked, "the render feature `faulty`");
    Ok(())
}

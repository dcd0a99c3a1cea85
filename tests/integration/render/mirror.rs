//! After any edits and any stalls, a drained mirror equals one rebuilt from the scene.

use fourfold::glam::Affine3A;
use fourfold::prelude::*;
use fourfold::{ErrorCode, Result};
use fourfold_core::Affine3x4;
use fourfold_protocol::MaterialRef;
use fourfold_render::{Cadence, DrawInstance, Mirror, RenderActor};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::rig::{Rig, VIEW, ms};
use crate::support::slide;

#[derive(Clone, Copy, Debug)]
enum Action {
    Spawn,
    SpawnChild,
    Despawn,
    Reparent,
    Unparent,
    Move,
    Teleport,
    SetMatrix,
    ClearMatrix,
    ToggleVisible,
    ToggleEnabled,
    Fade,
    Recolour,
    SwapMesh,
    RemoveMesh,
    AddMotion,
    AddAnimator,
    AddBody,
    AddLight,
    AddSkin,
    TogglePause,
    Rescale,
    /// Time passes for the simulation alone.
    StallRenderer,
    /// Time passes for the renderer alone.
    StallSimulation,
    Run,
}

fn actions() -> impl Strategy<Value = Vec<(Action, usize, usize, f32)>> {
    use Action::*;
    #[rustfmt::skip]
    let all = vec![
        Spawn, Spawn, SpawnChild, SpawnChild, Despawn, Despawn, Reparent, Reparent, Unparent, Move, Teleport, SetMatrix,
        ClearMatrix, ToggleVisible, ToggleEnabled, Fade, Recolour, SwapMesh, RemoveMesh, AddMotion, AddAnimator, AddBody,
        AddLight, AddSkin, TogglePause, Rescale, StallRenderer, StallRenderer, StallSimulation, Run, Run,
    ];
    prop::collection::vec((prop::sample::select(all), 0..64_usize, 0..64_usize, 0.0..1.0_f32), 1..120)
}

fn edit(world: &mut World, action: Action, picks: [usize; 2], x: f32) -> Result<()> {
    let nodes: Vec<NodeId> = world.nodes().collect();
    let place =
        Transform::at(x, 1.0 - x, 2.0).rotation(Quat::from_rotation_y(x * 6.0)).scale(Vec3::new(x + 0.5, 1.0, 1.0));
    let look =
        (Mesh::cuboid(1.0, 1.0, 1.0), Material::new(Color::linear(x, 0.5, 0.5)).roughness((x * 3.0).round() / 3.0));
    let Some([a, b]) = (!nodes.is_empty()).then(|| picks.map(|pick| nodes[pick % nodes.len()])) else {
        return world.spawn((Camera::perspective(), Transform::at(0.0, 0.0, 30.0))).map(drop);
    };
    match action {
        Action::Spawn => world.spawn((place, look)).map(drop),
        Action::SpawnChild => world.spawn((place.pivot(Vec3::X * x), look, Parent(a))).map(drop),
        Action::Despawn => world.despawn(a),
        Action::Reparent => world.set_parent(a, b),
        Action::Unparent => world.set_parent(a, None),
        Action::Move => world.set_transform(a, place),
        Action::Teleport => world.teleport(a, place),
        Action::SetMatrix => world.set_local_matrix(a, place.matrix()),
        Action::ClearMatrix => world.set_local_matrix(a, None),
        Action::ToggleVisible => world.set_visible(a, !world.is_visible(a)?),
        Action::ToggleEnabled => world.set_enabled(a, !world.is_enabled(a)?),
        Action::Fade => world.set_opacity(a, x),
        Action::Recolour => world.insert(a, look.1),
        Action::SwapMesh => world.insert(a, Mesh::cuboid(1.0, 1.0, picks[1] as f32 % 3.0)),
        Action::RemoveMesh => world.remove::<Mesh>(a).map(drop),
        Action::AddMotion => world.insert(a, Motion::moving(Vec3::X).angular_velocity(Vec3::Y * x * 400.0)),
        Action::AddAnimator => world.insert(a, Animator::new([b], [slide()])),
        Action::AddBody => world.insert(a, (Body::dynamic(), Collider::sphere(0.5))),
        Action::AddLight => world.insert(a, Light::sun().intensity(x)),
        Action::AddSkin => {
            let mesh = Mesh::builder(vec![Vec3::ZERO, Vec3::X, Vec3::Y])
                .skinning(vec![[0; 4]; 3], vec![[1.0; 4]; 3])
                .build()?;
            world.insert(a, (mesh, Skin::new([b], [Affine3A::IDENTITY])))
        }
        Action::TogglePause => {
            world.set_paused(!world.is_paused());
            Ok(())
        }
        Action::Rescale => world.set_time_scale(f64::from(x) * 3.0 + 0.01),
        Action::StallRenderer | Action::StallSimulation | Action::Run => unreachable!("these are not edits"),
    }
}

/// What a back end would hold, having taken in only what each picture said was stale.
#[derive(Default)]
struct Uploaded {
    placements: Vec<Affine3x4>,
    appearances: Vec<fourfold_render::Appearance>,
    instances: Vec<DrawInstance>,
}

impl Uploaded {
    /// Returns each instance that is drawn: its slot, its batch, its look and its matrix.
    fn draw(&mut self, render: &mut RenderActor) -> Vec<String> {
        let mut views = render.frame_views().unwrap();
        let picture = views.own_picture();
        let count = picture.placements.len();
        self.placements.resize(count, Affine3A::ZERO.into());
        self.appearances.resize(picture.appearances.len(), Default::default());
        let within = |run: std::ops::Range<usize>, count: usize| run.start..run.end.min(count);
        picture.stale_placement_runs(|run| {
            within(run, count).for_each(|slot| self.placements[slot] = picture.placements[slot])
        });
        picture.stale.appearances(|run| {
            within(run, picture.appearances.len()).for_each(|look| self.appearances[look] = picture.appearances[look])
        });
        self.instances.resize(picture.instances.len(), DrawInstance { slot: u32::MAX, item: 0 });
        within(picture.stale.instances.clone(), picture.instances.len())
            .for_each(|index| self.instances[index] = picture.instances[index]);
        let mut drawn = Vec::new();
        let blended = picture.tiers.iter().flat_map(|tier| &tier.layered).filter_map(|draw| match draw {
            fourfold_render::Layered::Meshes(draw) => Some(draw),
            fourfold_render::Layered::Primitives(_) => None,
        });
        for draw in picture
            .tiers
            .iter()
            .flat_map(|tier| &tier.opaque)
            .chain(blended)
            .chain(picture.shadow_casters.iter().flatten())
        {
            let key = picture.key(draw);
            for &DrawInstance { slot, item } in
                &self.instances[draw.instances.start as usize..draw.instances.end as usize]
            {
                let mut look = self.appearances[item as usize & 0xff_ffff];
                let joint = std::mem::take(&mut look.first_joint) as usize;
                let matrix =
                    if key.pipeline_state.skinned { picture.palette[joint] } else { self.placements[slot as usize] };
                drawn.push(format!(
                    "{slot} {} {:?} {} {look:?} {matrix:?}",
                    key.mesh.id(),
                    key.pipeline_state.coverage,
                    draw.mirrored
                ));
            }
        }
        drawn.sort();
        drawn
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_drained_mirror_equals_a_rebuild_from_the_scene(actions in actions(), trailing: bool) {
        let mut rig = Rig::with_cadence(World::new(), if trailing { Cadence::Trailing } else { Cadence::Current });
        let mut uploaded = Uploaded::default();
        for (action, a, b, x) in actions {
            let (simulates, draws) = match action {
                Action::StallRenderer => (true, false),
                Action::StallSimulation => (false, true),
                Action::Run => (true, true),
                _ => {
                    if let Err(error) = rig.simulation.edit(|world| edit(world, action, [a, b], x)).unwrap() {
                        prop_assert!(matches!(error.code(), ErrorCode::InvalidSceneGraph | ErrorCode::NotFound), "{error}");
                    }
                    continue;
                }
            };
            for _ in 0..=a % 16 {
                rig.now += ms(f64::from(x) * 30.0);
                if simulates {
                    rig.simulate();
                }
                if draws {
                    rig.render.advance(rig.now, rig.now);
                    uploaded.draw(&mut rig.render);
                    rig.render.drawn(rig.now, rig.now, |_| {});
                }
            }
            prop_assert!(rig.simulation.stats().buffers <= 8);
        }
        rig.render.drain();
        rig.publish(true);
        rig.render.drain();
        prop_assert!(rig.simulation.is_published());

        let mut rebuilt = Rig::new(World::new()).render;
rebuilt.end_stream();
rig.simulation.close_view(VIEW);
rig.simulation.open_view(VIEW);
rebuilt.receive(rig.simulation.publish(rig.now, true).unwrap());
prop_assert_eq!(uploaded.draw(&mut rig.render), Uploaded::default().draw(&mut rebuilt));
        let (drained, rebuilt, world) = (rig.render.mirror(), rebuilt.mirror(), rig.world());
        prop_assert_eq!(drained.records().collect::<Vec<_>>(), rebuilt.records().collect::<Vec<_>>());
        prop_assert_eq!(drained.scene_settings(), rebuilt.scene_settings());
        let drawn = |mirror: &Mirror, slot| {
            let material = mirror.column::<MaterialRef>().get(slot).map(|own| (own.color, mirror.material(own).clone()));
            let (mesh, skin) = (mirror.column::<Mesh>().get(slot).cloned(), mirror.column::<Skin>().get(slot).cloned());
            (mesh, material, skin, mirror.column::<Light>().get(slot).copied())
        };
        for slot in 0..128 {
            prop_assert_eq!(drawn(drained, slot), drawn(rebuilt, slot));
        }
        prop_assert_eq!(drained.records().count(), world.node_count());
        for node in world.nodes() {
            prop_assert_eq!(drained.world_matrix(node), Some(world.world_matrix(node).unwrap()));
            prop_assert_eq!(drained.opacity(node), rebuilt.opacity(node));
        }
    }
}

#[test]
fn equal_materials_are_sent_once_and_a_change_of_colour_sends_nothing_else() -> Result<()> {
    let (mut rig, paint) = (Rig::new(World::new()), |index| Material::new(Color::linear(index as f32 / 1e3, 0.0, 0.0)));
    let mut mirror = Mirror::default();
    // For each edit: the records, the shared materials, the references to those and the meshes that its snapshot has.
    let mut sent = |edit: &dyn Fn(&mut World) -> Result<()>| {
        rig.edit(edit);
        let mut snapshot = rig.simulation.publish(rig.now, true).unwrap();
        let (records, materials) = (snapshot.nodes.len(), snapshot.materials.len());
        mirror.apply(&mut snapshot);
        rig.simulation.recycle(snapshot);
        [
            records,
            materials,
            mirror.column::<MaterialRef>().changed().count(),
            mirror.column::<Mesh>().changed().count(),
        ]
    };
    let spawn =
        |world: &mut World| (0..1000).try_for_each(|index| world.spawn((Mesh::sphere(1.0), paint(index))).map(drop));
    let first = |world: &World| world.nodes().next().unwrap();
    assert_eq!(sent(&spawn), [1000, 1, 1000, 1000]);
    assert_eq!(sent(&|world| world.set(first(world), paint(7))), [0, 0, 1, 0]);
    assert_eq!(sent(&|world| world.set(first(world), paint(7).metallic(1.0))), [0, 1, 1, 0]);
    // Its own material goes with it.
    assert_eq!(sent(&|world| world.despawn(first(world))), [1, 1, 1, 1]);
    Ok(())
}

#[test]
fn a_frame_that_a_history_takes_away_again_is_taken_from_the_view() -> Result<()> {
    let mut world = World::new();
    let node = world.spawn(fourfold::ReferenceFrame::at(fourfold::glam::DVec3::X * 5.0))?;
    world.set_history(fourfold::History::new(600))?;
    let mut rig = Rig::new(world);
    rig.run(100);
    rig.edit(|world| {
        let _ = world.remove::<fourfold::ReferenceFrame>(node)?;
        world.set_transform(node, Transform::at(0.0, 2.0, 0.0))
    });
    rig.run(200);
    rig.edit(|world| world.seek(1));
    rig.run(20);
    let shown = |rig: &Rig| Vec3::from(rig.render.mirror().world_matrix(node).unwrap().translation);
    assert_eq!(shown(&rig), Vec3::X * 5.0);
    rig.edit(|world| {
        world.set_paused(false);
        Ok(())
    });
    rig.run(200);
    assert_eq!(shown(&rig), Vec3::Y * 2.0);
    Ok(())
}

//! The scene: 2,000 crates, a row of gauges and a lidar's mast, with keys to scrub by.

use fourfold::prelude::*;
use fourfold::ui::{Label, Layout, Panel};
use fourfold::{History, LivePoints, Result, Transient};
use serde::{Deserialize, Serialize};

pub(crate) const GAUGES: usize = 16;
/// The height of the lidar, and how far the yard reaches from it each way.
pub(crate) const MAST: f32 = 7.0;
pub(crate) const FENCE: Vec2 = Vec2::new(44.0, 36.0);
const STEPS_A_SECOND: u64 = 60;

/// One sample of every gauge.
#[derive(Serialize, Deserialize)]
pub(crate) struct Readings(pub(crate) [(NodeId, f32); GAUGES]);

impl Command for Readings {
    const NAME: &'static str = "Readings";

    fn apply(self, world: &mut World) -> Result<()> {
        for (gauge, height) in self.0 {
            let mut transform = world.transform(gauge)?;
            (transform.position.y, transform.scale.y) = (height / 2.0, height);
            world.drive(gauge, Authority::Network, transform)?;
        }
        Ok(())
    }
}

pub(crate) struct Yard {
    pub(crate) world: World,
    pub(crate) gauges: [NodeId; GAUGES],
    pub(crate) lidar: LivePoints,
}

/// Four times a second one of them is tossed.
fn add_crates(world: &mut World) -> Result<()> {
    let mut crates = Vec::new();
    for index in 0..2000 {
        let (column, row) = ((index % 50) as f32 - 24.5, (index / 50) as f32 - 19.5);
        let place = Transform::at(column * 1.5 + column.signum() * 4.0, 0.4, row * 1.5 + row.signum() * 3.0);
        let shade = world.random().range(0.75..1.0);
        let look = (Mesh::cuboid(0.8, 0.8, 0.8), Material::new(Color::srgb(0.8 * shade, 0.58 * shade, 0.36 * shade)));
        crates.push(world.spawn((place, look, Body::dynamic().mass(20.0), Collider::cuboid(0.8, 0.8, 0.8)))?);
    }
    world.add_system("toss", Priority::UPDATE, move |world| {
        if !world.time().step().is_multiple_of(STEPS_A_SECOND / 4) {
            return Ok(());
        }
        let tossed = crates[world.random().index(crates.len())];
        world.body_mut(tossed)?.set_velocity(Vec3::Y * 7.0)
    });
    Ok(())
}

fn add_gauges(world: &mut World) -> Result<[NodeId; GAUGES]> {
    let mut gauges = Vec::new();
    for index in 0..GAUGES {
        let along = index as f32 / (GAUGES - 1) as f32;
        let paint = Material::new(Color::srgb(0.2 + 0.8 * along, 0.75 - 0.35 * along, 1.0 - 0.7 * along));
        let place = Transform::at((along - 0.5) * 45.0, 0.5, 0.0);
        gauges.push(world.spawn((place, Mesh::cuboid(1.6, 1.0, 1.6), paint, Authority::Network))?);
    }
    Ok(std::array::from_fn(|index| gauges[index]))
}

/// The caption is transient, so what it says is in no recording and does not go back with the history.
fn add_transport(world: &mut World) -> Result<()> {
    let panel = Parent(world.spawn((Transient, Panel::new(), Layout::column().at(16.0, 16.0)))?);
    let caption = world.spawn((panel, Label::heading("Live")))?;
    world.spawn((panel, Label::new("Left and Right scrub, Space pauses, and End returns to the present")))?;
    let show = move |world: &mut World| {
        let text = match (world.history().end() - world.time().step()) as f32 / STEPS_A_SECOND as f32 {
            0.0 => "Live".into(),
            behind => format!("{behind:.1} s ago"),
        };
        world.set(caption, Label::heading(text))
    };
    world.add_system("caption", Priority::LAST, show);
    world.on_any(move |world, pressed: &KeyPressed| {
        let ((first, present), now) = (world.history().into_inner(), world.time().step());
        match pressed.key {
            Key::ArrowLeft => world.seek(now.saturating_sub(2 * STEPS_A_SECOND).max(first))?,
            Key::ArrowRight => world.seek((now + 2 * STEPS_A_SECOND).min(present))?,
            Key::End => world.seek(present).map(|()| world.set_paused(false))?,
            Key::Space => world.set_paused(!world.is_paused()),
            _ => return Ok(()),
        }
        show(world)
    });
    Ok(())
}

pub(crate) fn build() -> Result<Yard> {
    let (mut world, lidar) = (World::new(), LivePoints::new());
    world.register_command::<Readings>()?;
    world.set_history(History::new(300 * STEPS_A_SECOND).budget(200_000_000))?;
    world.spawn((Camera::perspective(), Orbit::around(Vec3::Y).distance(58.0).angles(0.35, 0.5)))?;
    world.spawn(Light::sun())?;
    let (size, ground) = (FENCE * 2.0, Material::new(Color::hex(0x2b313b)));
    world.spawn((
        Transform::at(0.0, -0.5, 0.0),
        Mesh::cuboid(size.x, 1.0, size.y),
        ground,
        Collider::cuboid(size.x, 1.0, size.y),
    ))?;
    let mast = world.spawn((Transform::at(0.0, MAST / 2.0, 0.0), Mesh::cylinder(0.2, MAST)))?;
    world.spawn((Parent(mast), Transform::at(0.0, MAST / 2.0, 0.0), lidar.clone()))?;
    add_crates(&mut world)?;
    add_transport(&mut world)?;
    Ok(Yard { gauges: add_gauges(&mut world)?, world, lidar })
}

//! The viewer's list of clips, and its scrubber.

use fourfold::prelude::*;
use fourfold::ui::{Accessible, Layout, List, Selected, Slider, Toggle, Toggled, ValueChanged};
use fourfold::{AnimatorMut, Result};
use serde::{Deserialize, Serialize};

/// The height of a row of a list, and of its margins.
const ROW: f32 = 28.0;
const MARGINS: f32 = 10.0;
const MOST_ROWS: usize = 6;

/// It is on the list.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Player {
    animator: NodeId,
    toggle: NodeId,
    scrubber: NodeId,
}

impl Component for Player {
    const NAME: &'static str = "viewer.Player";
}

/// The first node whose animator has clips.
fn animated(world: &World) -> Option<NodeId> {
    world.iter::<Animator>().filter(|(_, animator)| !animator.clips().is_empty()).map(|(node, _)| node).min()
}

fn player(world: &World) -> Option<(NodeId, Player)> {
    world
        .iter::<Player>()
        .map(|(list, player)| (list, *player))
        .find(|(_, player)| world.has::<Animator>(player.animator))
}

pub(super) fn install(world: &mut World) -> Result<()> {
    world.register_component::<Player>()?;
    world.on_any(|world, selected: &Selected| match player(world) {
        Some((list, player)) if list == selected.node => {
            steer(world, player.animator, |it| it.play(selected.index)?.set_speed(1.0))
        }
        _ => Ok(()),
    });
    world.on_any(|world, toggled: &Toggled| match player(world) {
        Some((_, player)) if player.toggle == toggled.node => {
            steer(world, player.animator, |it| it.set_speed(f32::from(toggled.on)))
        }
        _ => Ok(()),
    });
    world.on_any(|world, changed: &ValueChanged| match player(world) {
        Some((_, player)) if player.scrubber == changed.node => {
            // A loop's end is its start.
            let time = changed.value.min(world.get::<Slider>(changed.node)?.max * 0.9999);
            steer(world, player.animator, |it| it.set_speed(0.0)?.seek(time))
        }
        _ => Ok(()),
    });
    world.add_passive_system("viewer clips", Priority::LAST, show);
    Ok(())
}

fn steer(
    world: &mut World,
    node: NodeId,
    change: impl for<'a, 'w> FnOnce(&'a mut AnimatorMut<'w>) -> Result<&'a mut AnimatorMut<'w>>,
) -> Result<()> {
    change(&mut world.animator_mut(node)?)?;
    // It takes a step to pose the nodes.
    if world.is_paused() {
        world.request_steps(1);
    }
    show(world)
}

pub(super) fn play_next(world: &mut World) -> Result<()> {
    let Some(node) = animated(world) else { return Ok(()) };
    let animator = world.get::<Animator>(node)?;
    let next = animator.playing().map_or(0, |clip| (clip + 1) % animator.clips().len());
    steer(world, node, |it| it.play(next)?.set_speed(1.0))
}

pub(super) fn build(world: &mut World, panel: Parent) -> Result<()> {
    let Some(animator) = animated(world) else { return Ok(()) };
    let name = |(index, clip): (usize, &Clip)| match clip.name() {
        "" => format!("Clip {}", index + 1),
        name => name.chars().take(200).collect(),
    };
    let names: Vec<_> = world.get::<Animator>(animator)?.clips().iter().enumerate().map(name).collect();
    let height = names.len().min(MOST_ROWS) as f32 * ROW + MARGINS;
    let list =
        world.spawn((panel, List::new(names), Layout::column().height(height), Accessible::new().label("Clips")))?;
    let (scrubber, toggle) =
        (world.spawn((panel, Slider::new("Time", 0.0..=1.0)))?, world.spawn((panel, Toggle::new("Play")))?);
    world.insert(list, Player { animator, toggle, scrubber })?;
    show(world)
}

/// Has the widgets say what the animator is doing.
fn show(world: &mut World) -> Result<()> {
    let Some((list, Player { animator, toggle, scrubber })) = player(world) else { return Ok(()) };
    let animator = world.get::<Animator>(animator)?;
    let (clip, is_playing) = (animator.playing(), animator.speed() != 0.0);
    let length = clip.map_or(0.0, |clip| animator.clips()[clip].duration()).max(0.01);
    let slider = Slider::new("Time", 0.0..=length).value(animator.time().clamp(0.0, length));
    if *world.get::<Slider>(scrubber)? != slider {
        world.modify(scrubber, |old| *old = slider)?;
    }
    if world.get::<Toggle>(toggle)?.on != is_playing {
        world.modify(toggle, |toggle: &mut Toggle| toggle.on = is_playing)?;
    }
    if world.get::<List>(list)?.selected != clip {
        world.modify(list, |list: &mut List| list.selected = clip)?;
    }
    Ok(())
}

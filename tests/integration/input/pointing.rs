//! The events of the pointer, of fingers and of gamepads, and dragging. A unit of these scenes is a pixel.

use fourfold::prelude::*;
use fourfold::ui::{Canvas, Layout};
use fourfold::{
    DoubleClick, Drag, DragEnd, DragStart, GamepadAxis, GamepadButton, GamepadChange, GamepadPressed, GamepadReleased,
    InputEvent, Modifiers, Pinch, PointerButton, PointerDown, PointerEnter, PointerLeave, PointerMove, PointerUp,
    Result, Rotate, ScreenOrigin, Touch, TouchPhase, Wheel,
};

use crate::render::page_2d::{RED, square};
use crate::rig::Rig;
use crate::support::*;

const PRESS: InputEvent = InputEvent::PointerPressed(PointerButton::Primary);
const RELEASE: InputEvent = InputEvent::PointerReleased(PointerButton::Primary);

fn to(x: f32, y: f32) -> InputEvent {
    InputEvent::PointerMoved(Vec2::new(x, y))
}

fn finger(id: u64, phase: TouchPhase, x: f32, y: f32) -> InputEvent {
    InputEvent::Touch(Touch::finger(id, phase, Vec2::new(x, y)))
}

/// A card of 200 pixels about (200, 200), with a chip of 40 in its middle.
fn table() -> Result<(World, [NodeId; 2])> {
    let mut world = World::new();
    world.spawn(Camera::screen(ScreenOrigin::TopLeft))?;
    let card = world.spawn((Transform::at(200.0, 200.0, 0.0), square(200.0, RED)))?;
    let chip = world.spawn((Parent(card), square(40.0, RED)))?;
    Ok((world, [card, chip]))
}

fn note<E: Event>(world: &mut World, node: NodeId, words: impl Fn(&E) -> String + Send + Sync + 'static) -> Result<()> {
    world.on(node, move |world, event: &E| log(world, words(event))).map(drop)
}

fn started(world: World) -> Rig {
    let mut rig = Rig::new(world);
    rig.run(40);
    rig
}

/// What is logged for some events, a frame apart.
fn play(rig: &mut Rig, events: impl IntoIterator<Item = InputEvent>) -> Vec<String> {
    for event in events {
        rig.send(event);
        rig.run(17);
    }
    rig.edit(|world| Ok(take_log(world)))
}

#[test]
fn an_event_goes_down_and_then_up_and_can_be_stopped_during_a_pause() -> Result<()> {
    let (mut world, [card, chip]) = table()?;
    world.on_capture(card, |world, _: &Click| log(world, "capture"))?;
    note(&mut world, chip, |click: &Click| format!("target {}", click.node_point.truncate().round()))?;
    note(&mut world, card, |_: &Click| "bubble".into())?;
    note(&mut world, card, |_: &DoubleClick| "double".into())?;
    world.set_paused(true);
    let mut rig = started(world);
    assert_eq!(play(&mut rig, [to(210.0, 195.0), PRESS, RELEASE]), ["capture", "target [10, -5]", "bubble"]);
    assert_eq!(play(&mut rig, [PRESS, RELEASE]).last().unwrap(), "double");
    rig.edit(|world| {
        world.on_capture(card, |world, _: &Click| {
            world.stop_propagation();
            Ok(())
        })
    });
    assert_eq!(play(&mut rig, [PRESS, RELEASE]), ["capture"]);
    assert_eq!(play(&mut rig, [to(10.0, 10.0), PRESS, RELEASE]), [""; 0]);
    Ok(())
}

#[test]
fn enter_and_leave_follow_the_tree_and_a_capture_holds_the_pointer() -> Result<()> {
    let (mut world, [card, chip]) = table()?;
    for (node, name) in [(card, "card"), (chip, "chip")] {
        note(&mut world, node, move |_: &PointerEnter| format!("enter {name}"))?;
        note(&mut world, node, move |_: &PointerLeave| format!("leave {name}"))?;
    }
    note(&mut world, card, |wheel: &Wheel| format!("wheel {}", wheel.notches))?;
    let mut rig = started(world);
    assert_eq!(play(&mut rig, [to(200.0, 200.0), to(201.0, 200.0)]), ["enter card", "enter chip"]);
    assert_eq!(play(&mut rig, [to(250.0, 200.0), InputEvent::Scrolled(2.0)]), ["leave chip", "wheel [0, 2]"]);
    assert_eq!(play(&mut rig, [InputEvent::PointerLeft]), ["leave card"]);

    play(&mut rig, [to(200.0, 200.0)]);
    rig.edit(|world| {
        world.on(chip, |world, down: &PointerDown| world.capture_pointer(down.node))?;
        note(world, chip, |moved: &PointerMove| format!("move {}", moved.point.x.round()))?;
        note(world, chip, |_: &PointerUp| "up".into())
    });
    let events = [PRESS, to(700.0, 200.0), RELEASE, to(701.0, 200.0)];
    assert_eq!(play(&mut rig, events), ["move 700", "up", "leave chip", "leave card"]);
    Ok(())
}

#[test]
fn a_drag_is_no_click_and_ends_when_the_window_loses_the_keyboard() -> Result<()> {
    let (mut world, [card, _]) = table()?;
    note(&mut world, card, |_: &Click| "click".into())?;
    note(&mut world, card, |it: &DragStart| format!("start {}", it.point.x.round()))?;
    note(&mut world, card, |it: &Drag| format!("drag {}", it.point.x.round()))?;
    note(&mut world, card, |_: &DragEnd| "end".into())?;
    let mut rig = started(world);
    assert_eq!(play(&mut rig, [to(150.0, 150.0), PRESS, to(153.0, 150.0), RELEASE]), ["click"]);
    assert_eq!(play(&mut rig, [PRESS, to(500.0, 150.0), RELEASE]), ["start 153", "drag 500", "end"]);
    let events = [to(150.0, 150.0), PRESS, to(170.0, 150.0), InputEvent::FocusLost, to(180.0, 150.0), RELEASE];
    assert_eq!(play(&mut rig, events), ["start 150", "drag 170", "end"]);
    Ok(())
}

#[test]
fn clicks_and_keys_carry_their_modifiers_and_the_pointers_position() -> Result<()> {
    let words = |held: Modifiers| format!("{} {}", held.shift, held.control);
    let (mut world, [card, _]) = table()?;
    note(&mut world, card, move |click: &Click| format!("{} {}", click.position, words(click.modifiers)))?;
    world.on_any(move |world, it: &KeyPressed| {
        log(world, format!("{:?} {} {}", it.key, it.position.unwrap(), words(it.modifiers)))
    });
    let mut rig = started(world);
    let from_keys = [to(150.0, 160.0), InputEvent::KeyPressed(Key::ShiftRight), PRESS, RELEASE];
    assert_eq!(play(&mut rig, from_keys), ["ShiftRight [150, 160] true false", "[150, 160] true false"]);
    // Control went down before the view had the keyboard, and Shift has been remapped.
    let control = InputEvent::Modifiers(Modifiers::new(false, true, false, false));
    let reported = [control, to(250.0, 120.0), PRESS, RELEASE, InputEvent::KeyPressed(Key::Numpad7)];
    assert_eq!(play(&mut rig, reported), ["[250, 120] false true", "Numpad7 [250, 120] false true"]);
    assert_eq!(play(&mut rig, [InputEvent::FocusLost, PRESS, RELEASE]), ["[250, 120] false false"]);
    Ok(())
}

#[test]
fn a_finger_or_a_pen_is_the_pointer_and_two_fingers_pinch_and_turn() -> Result<()> {
    use TouchPhase::{Began, Cancelled, Ended, Moved};
    let (mut world, [card, _]) = table()?;
    note(&mut world, card, |click: &Click| format!("{:?} {}", click.kind, click.pressure))?;
    note(&mut world, card, |pinch: &Pinch| format!("pinch {:.1}", pinch.scale))?;
    note(&mut world, card, |turn: &Rotate| format!("turn {:.0}", turn.angle.to_degrees()))?;
    let mut rig = started(world);
    assert_eq!(play(&mut rig, [finger(7, Began, 150.0, 150.0), finger(7, Ended, 152.0, 150.0)]), ["Touch 1"]);
    assert_eq!(play(&mut rig, [finger(7, Began, 250.0, 150.0), finger(7, Cancelled, 250.0, 150.0)]), [""; 0]);
    let pen = |phase| InputEvent::Touch(Touch::pen(1, phase, Vec2::splat(200.0), 0.25));
    assert_eq!(play(&mut rig, [pen(Began), pen(Ended)]), ["Pen 0.25"]);
    let two = [(1, Began, 200.0, 200.0), (2, Began, 220.0, 200.0), (2, Moved, 200.0, 160.0), (2, Ended, 200.0, 160.0)];
    let events = two.into_iter().chain([(1, Ended, 200.0, 200.0)]).map(|(id, phase, x, y)| finger(id, phase, x, y));
    assert_eq!(play(&mut rig, events), ["pinch 2.0", "turn 90"]);
    Ok(())
}

#[test]
fn keys_and_gamepads_go_to_the_focus_and_unplugging_lets_go() -> Result<()> {
    let (mut world, [card, chip]) = table()?;
    note(&mut world, card, |it: &KeyPressed| format!("{:?}", it.key))?;
    note(&mut world, card, |it: &GamepadPressed| format!("{:?} down", it.button))?;
    note(&mut world, card, |it: &GamepadReleased| format!("{:?} up", it.button))?;
    let mut rig = started(world);
    assert_eq!(play(&mut rig, [InputEvent::KeyPressed(Key::A)]), [""; 0]);
    rig.edit(|world| world.set_focus(chip));
    let changes = [GamepadChange::Pressed(GamepadButton::South), GamepadChange::Moved(GamepadAxis::LeftX, -0.5)];
    assert_eq!(play(&mut rig, [InputEvent::KeyPressed(Key::B)]), ["B"]);
    assert_eq!(play(&mut rig, changes.map(|change| InputEvent::Gamepad(1, change))), ["South down"]);
    let stick = |rig: &Rig| [0, 1].map(|gamepad| rig.world().input().gamepad_axis(gamepad, GamepadAxis::LeftX));
    assert_eq!(stick(&rig), [0.0, -0.5]);
    assert_eq!(play(&mut rig, [InputEvent::Gamepad(1, GamepadChange::Disconnected)]), ["South up"]);
    assert_eq!(stick(&rig), [0.0; 2]);
    Ok(())
}

#[test]
fn a_dragged_node_follows_the_pointer_and_its_mover_then_has_it_back() -> Result<()> {
    let (mut world, [card, _]) = table()?;
    world.insert(card, (Draggable::new(), Motion::turning(Vec3::Z * 0.01)))?;
    let mut rig = started(world);
    play(&mut rig, [to(210.0, 200.0), PRESS, to(300.0, 200.0), to(410.0, 250.0)]);
    let held = rig.world().transform(card)?;
    assert_near(held.position, Vec3::new(400.0, 250.0, 0.0), 0.05);
    rig.run(100);
    assert_eq!((rig.world().authority(card)?, rig.world().transform(card)?), (Authority::Manual, held));
    play(&mut rig, [RELEASE, to(0.0, 0.0)]);
    assert_eq!((rig.world().authority(card)?, rig.warnings().len()), (Authority::Kinematic, 0));
    assert!(rig.world().transform(card)?.rotation != held.rotation);
    Ok(())
}

#[test]
fn a_body_is_thrown_at_the_pointers_speed_and_the_camera_is_not_steered() -> Result<()> {
    for (throws, speed) in [(true, 6.0), (false, 0.0)] {
        let mut world = World::new();
        // A hundred pixels to a metre.
        world.spawn((Camera::orthographic(6.0), Orbit::around(Vec3::ZERO).angles(0.0, 0.0)))?;
        let body = Body::dynamic().gravity_scale(0.0);
        let ball = world.spawn((Mesh::sphere(0.5), body, Collider::sphere(0.5), Draggable::new().throws(throws)))?;
        let mut rig = started(world);
        let camera = rig.frames.last().unwrap().camera;
        play(&mut rig, [to(400.0, 300.0), PRESS]);
        for moment in 1..=500 {
            rig.send(to(400.0 + 0.6 * moment as f32, 300.0));
            rig.run(1);
        }
        assert_near(position(rig.world(), ball), Vec3::X * 3.0, 0.01);
        let mut saved = World::new();
        saved.open_scene(&rig.world().to_scene()?)?;
        let (copy, _) = saved.iter::<Body>().next().unwrap();
        assert_eq!(saved.authority(copy)?, Authority::Physics, "a save in mid-drag keeps the body falling");
        play(&mut rig, [RELEASE]);
        assert_eq!((rig.world().authority(ball)?, rig.frames.last().unwrap().camera), (Authority::Physics, camera));
        assert_near(rates(&rig.trace(ball, 1))[0], Vec3::X * speed, 0.3);
    }
    Ok(())
}

#[test]
fn a_billboard_and_what_a_canvas_holds_are_dragged_without_a_jump() -> Result<()> {
    let mut world = World::new();
    // A hundred pixels to a metre.
    world.spawn((Camera::orthographic(6.0), Transform::at(0.0, 0.0, 5.0)))?;
    let pin = world.spawn((Space::PixelBillboard, square(100.0, RED), Draggable::new()))?;
    let canvas = world.spawn((Canvas::new(), Layout::column().size(200.0, 200.0)))?;
    let dot = world.spawn((Parent(canvas), square(40.0, RED), Draggable::new()))?;
    note(&mut world, canvas, move |click: &Click| (click.node == dot).to_string())?;
    let mut rig = started(world);
    play(&mut rig, [to(440.0, 300.0), PRESS, to(540.0, 300.0), RELEASE]);
    assert_near(position(rig.world(), pin), Vec3::X, 1e-3);
    assert_eq!(play(&mut rig, [to(20.0, 20.0), PRESS, RELEASE, to(110.0, 110.0), PRESS, RELEASE]), ["false", "true"]);
    play(&mut rig, [PRESS, to(140.0, 160.0), RELEASE]);
    assert_near(position(rig.world(), dot), Vec3::new(30.0, 50.0, 0.0), 1e-3);
    Ok(())
}

#[test]
fn a_drag_gives_a_blend_back_and_does_not_outlive_its_button_in_a_snapshot() -> Result<()> {
    let (mut world, [card, _]) = table()?;
    world.insert(card, (Draggable::new().throws(false), Body::dynamic().gravity_scale(0.0), Collider::sphere(1.0)))?;
    world.set_blend(card, 0.0, 0.0)?;
    let mut rig = started(world);
    play(&mut rig, [to(200.0, 200.0), PRESS, to(300.0, 200.0)]);
    let snapshot = rig.world().snapshot()?;
    play(&mut rig, [RELEASE]);
    rig.edit(|world| world.restore(&snapshot));
    play(&mut rig, [to(500.0, 500.0)]);
    assert_near(position(rig.world(), card), Vec3::new(300.0, 200.0, 0.0), 0.01);
    assert_eq!(rig.world().authority(card)?, Authority::Blended);
    Ok(())
}

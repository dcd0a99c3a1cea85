//! Widgets and 2D content across modes, slow steps, snapshots and replays.

use fourfold::{Atlas, Flipbook, Mask, Path, PointCloud, PointerButton, Recording, ScreenOrigin, Span};
use tempfile::TempDir;

use super::*;
use crate::render::page_2d::{RED, quarters, square};
use crate::rig::Rig;

fn studio() -> Result<World> {
    let mut form = Form::new()?;
    form.add(Toggle::new("Fan"))?;
    form.add(Slider::new("Gain", 0.0..=1.0))?;
    form.add(TextInput::new("Name"))?;
    form.add((List::new(["a", "b", "c", "d"]), Layout::column().height(60.0), Accessible::new().label("Rows")))?;
    let mut world = form.world;
    world.spawn(Camera::screen(ScreenOrigin::TopLeft))?;
    let solid = (Body::dynamic().gravity_scale(0.0), Collider::sphere(20.0), Draggable::new());
    let card =
        world.spawn((Transform::at(350.0, 50.0, 0.0), square(60.0, RED), Mask::path(Path::circle(34.0)?), solid))?;
    world.spawn((
        Parent(card),
        Sprite::new(Atlas::grid(quarters(), 2, 2)).size(20.0, 20.0),
        Flipbook::new(0..4, 20.0),
    ))?;
    world.spawn((
        Parent(card),
        Text::new("a", 30.0).span(Span::new("b").italic(true)),
        PointCloud::new([Vec3::X * 25.0])?,
    ))?;
    Ok(world)
}

fn work(harness: &mut Harness) -> Result<()> {
    harness.click("Fan")?;
    harness.click("Gain")?;
    harness.runtime().step(3)?;
    harness.click("Name")?;
    harness.type_text("Ada")?;
    harness.hover("Rows")?;
    harness.send([InputEvent::Scrolled(-1.0)])?;
    harness.drag(Vec2::new(350.0, 50.0), Vec2::new(360.0, 150.0))?;
    harness.runtime().step(4)
}

#[test]
fn the_same_work_gives_one_state_in_every_mode_and_replays_at_another_size() -> Result<()> {
    let (folder, mut hashes) = (TempDir::new().unwrap(), Vec::new());
    let path = folder.path().join("run.rec");
    for &mode in Mode::ALL {
        let mut harness = Harness::with(Runtime::builder(studio()?).mode(mode).record(&path))?;
        work(&mut harness)?;
        assert_eq!(harness.runtime().query(logged)?, ["true", "0.5", "Ada"], "{mode}");
        hashes.push(harness.into_runtime().finish()?.state_hash);
        let mut player = drawn(studio()?, mode).pacing(Pacing::Unpaced).replay(Recording::load(&path)?).start()?;
        // By then the text input has the keyboard, and must leave it to the player.
        player.seek(5)?;
        player.main_view()?.pick(Vec2::ZERO)?;
        player.input(InputEvent::KeyPressed(Key::ArrowRight))?;
        player.step(0)?;
        assert_eq!(player.stats().replayed, Some(6));
        player.resume()?;
        player.wait()?;
        hashes.push(player.finish()?.state_hash);
    }
    assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:x?}");
    Ok(())
}

#[test]
fn a_snapshots_bytes_bring_back_the_state_and_the_picture() -> Result<()> {
    let mut harness = Harness::with(crate::render::pictures::builder(studio()?).size(Size::new(400, 200)))?;
    let look = |harness: &mut Harness| {
        harness.send([InputEvent::PointerLeft])?;
        Ok::<_, fourfold::Error>((harness.runtime().query(World::state_hash)?, harness.runtime().screenshot()?))
    };
    harness.runtime().edit(|world| world.set_theme(Theme::light()))??;
    let before = look(&mut harness)?;
    let bytes = harness.runtime().query(|world| world.snapshot()?.to_bytes())??;
    work(&mut harness)?;
    harness.runtime().edit(|world| world.set_theme(Theme::high_contrast()))??;
    let after = look(&mut harness)?;
    assert!(after.0 != before.0 && after.1 != before.1);
    harness.runtime().edit(move |world| world.restore(&world.load_snapshot(&bytes)?))??;
    assert!(look(&mut harness)? == before);
    Ok(())
}

#[test]
fn hover_a_slider_typing_and_scrolling_are_shown_while_the_simulation_is_stalled() -> Result<()> {
    let mut form = Form::new()?;
    let (slider, input) = (form.add(Slider::new("", 0.0..=1.0))?, form.add(TextInput::new(""))?);
    let view = form.add((ScrollView::new(), Layout::column().height(100.0)))?;
    let tall = form.world.spawn((Parent(view), Button::new("Tall"), Layout::column().height(500.0)))?;
    let mut rig = Rig::new(form.world);
    rig.watched = Some(tall);
    rig.run(40);
    let marks = |rig: &mut Rig| format!("{:?}", rig.render.frame_views().unwrap().own_picture().primitives);
    let top = |rig: &Rig| rig.frames.last().unwrap().node.unwrap().translation.y;
    let (to, button, start) = (|x, y| InputEvent::PointerMoved(Vec2::new(x, y)), PointerButton::Primary, top(&rig));
    let (press, release) = (InputEvent::PointerPressed(button), InputEvent::PointerReleased(button));
    for events in [
        vec![to(150.0, 100.0)],
        vec![press.clone()],
        vec![to(150.0, 10.0), release.clone(), press.clone()],
        vec![to(400.0, 10.0)],
        vec![release.clone(), to(150.0, 45.0), press, release],
        vec![InputEvent::Text("Ada".into())],
        vec![to(150.0, 100.0), InputEvent::Scrolled(-1.0)],
    ] {
        let before = marks(&mut rig);
        events.iter().for_each(|event| rig.send(event.clone()));
        rig.pass(2, Rig::draw);
        assert!(marks(&mut rig) != before, "{events:?} changed nothing");
    }
    assert_eq!((top(&rig), logged(rig.world()).len()), (start - 56.0, 0));
    rig.run(40);
    assert_eq!((rig.world().get::<Slider>(slider)?.value, &*rig.world().get::<TextInput>(input)?.text), (1.0, "Ada"));
    assert!(rig.frames.iter().rev().take(3).all(|frame| frame.node.unwrap().translation.y == start - 56.0));
    Ok(())
}

#[test]
fn a_handler_that_refuses_a_value_wins_over_what_the_user_did() -> Result<()> {
    let mut form = Form::new()?;
    let input = form.add(TextInput::new("Digits"))?;
    form.world.on(input, |world, it: &TextChanged| {
        world.modify(it.node, |input: &mut TextInput| input.text.retain(|letter| letter.is_ascii_digit()))
    })?;
    let mut harness = Harness::new(form.world)?;
    harness.click("Digits")?;
    ["1", "x", "2"].into_iter().try_for_each(|letter| harness.type_text(letter))?;
    assert_eq!(heard(&mut harness), ["1", "1x", "12"]);
    Ok(())
}

//! Every control, in each theme, at any scale and in either direction. Tab goes through them all.

use fourfold::prelude::*;
use fourfold::ui::*;
use fourfold::{Bundle, Gradient, Path, PointerMove, Result, Texture};

fn main() -> Result<()> {
    let mut world = World::new();
    let page = world.spawn((ScrollView::new(), Layout::column().pinned(0.0).padding(20.0).gap(16.0)))?;
    let header = Parent(world.spawn((Parent(page), Layout::row().justify(Align::Between)))?);
    world.spawn((header, Label::heading("Widgets").scale(1.7)))?;
    let status = world.spawn((
        header,
        Label::new("Try the pointer, or Tab").muted(true),
        Accessible::new().role(Role::Status),
    ))?;
    let cards = Parent(world.spawn((Parent(page), Layout::row().wrap(true).gap(16.0).align(Align::Stretch)))?);

    choices(&mut world, cards)?;
    entries(&mut world, cards)?;
    lists(&mut world, cards)?;
    appearance(&mut world, cards, page)?;
    pictures(&mut world, cards)?;
    scene(&mut world, cards)?;

    // Events bubble, so one listener on the page hears every control.
    let say = move |world: &mut World, text: String| world.modify(status, |label: &mut Label| label.text = text);
    world.on(page, move |world, _: &Activated| say(world, "Activated".into()))?;
    world.on(page, move |world, it: &Toggled| say(world, format!("Turned {}", if it.on { "on" } else { "off" })))?;
    world.on(page, move |world, it: &ValueChanged| say(world, format!("Slid to {:.2}", it.value)))?;
    world.on(page, move |world, it: &TextChanged| say(world, format!("{} characters", it.text.chars().count())))?;
    world.on(page, move |world, it: &Selected| say(world, format!("Chose item {}", it.index + 1)))?;

    wear(&mut world, Theme::dark())?;
    Runtime::builder(world).title("Widgets").options(Options::from_args()).run()
}

fn wear(world: &mut World, theme: Theme) -> Result<()> {
    let ground = if theme.sunken.g < theme.raised.g { theme.sunken } else { theme.raised };
    world.set_environment(Environment::default().background(ground, ground))?;
    world.set_theme(theme)
}

fn card(world: &mut World, cards: Parent, title: &str) -> Result<Parent> {
    let layout = Layout::column().grow(1.0).min(320.0, 300.0).padding(16.0).gap(12.0);
    let card = Parent(world.spawn((cards, Panel::new(), layout))?);
    world.spawn((card, Label::heading(title), Accessible::new().role(Role::Heading))).map(|_| card)
}

fn row(world: &mut World, card: Parent) -> Result<Parent> {
    world.spawn((card, Layout::row().wrap(true).gap(12.0))).map(Parent)
}

fn filling() -> impl Bundle {
    Layout::column().grow(1.0)
}

fn choices(world: &mut World, cards: Parent) -> Result<()> {
    let card = card(world, cards, "Choices")?;
    let buttons = row(world, card)?;
    world.spawn((buttons, Button::new("Save").primary(true), Tooltip::new("A tooltip comes after half a second")))?;
    world.spawn((buttons, Button::new("Revert")))?;
    world.spawn((buttons, Button::new("Publish"), Disabled))?;
    world.spawn((card, Toggle::new("Shadows").on(true)))?;
    world.spawn((card, Toggle::new("Wireframe")))?;
    world.spawn((card, Checkbox::new("Snap to the grid").checked(true)))?;
    world.spawn((card, Checkbox::new("Show the axes")))?;
    let radios = row(world, card)?;
    for (index, unit) in ["Metres", "Millimetres", "Inches"].into_iter().enumerate() {
        world.spawn((radios, Radio::new(unit).selected(index == 0)))?;
    }
    Ok(())
}

fn entries(world: &mut World, cards: Parent) -> Result<()> {
    let card = card(world, cards, "Entries")?;
    let form = Parent(world.spawn((card, Layout::grid([Length::Px(64.0), Length::Auto]).align(Align::Center)))?);
    for (name, input) in
        [("Part", TextInput::new("Its name").text("Drive shaft")), ("Note", TextInput::new("Anything to add"))]
    {
        world.spawn((form, Label::new(name).muted(true)))?;
        world.spawn((form, input, Accessible::new().label(name)))?;
    }
    world.spawn((card, Slider::new("Teeth", 8.0..=40.0).step(1.0).value(18.0)))?;
    let load = world.spawn((card, Slider::new("Load", 0.0..=1.0).value(0.62)))?;
    let bar = world.spawn((card, Progress::new(0.62), Accessible::new().label("Load so far")))?;
    world.on(load, move |world, slid: &ValueChanged| world.set(bar, Progress::new(slid.value))).map(drop)
}

fn lists(world: &mut World, cards: Parent) -> Result<()> {
    let card = card(world, cards, "Lists")?;
    let menus = row(world, card)?;
    world.spawn((menus, Menu::new("Material", ["Steel", "Brass", "Aluminium", "Nylon"]).selected(1), filling()))?;
    world.spawn((menus, Menu::new("Actions", ["Duplicate", "Rename", "Delete"])))?;
    let readings = List::new((1..=100_000).map(|number| format!("Reading {number}"))).selected(2);
    world.spawn((card, readings, Accessible::new().label("Readings"), filling())).map(drop)
}

fn appearance(world: &mut World, cards: Parent, page: NodeId) -> Result<()> {
    let card = card(world, cards, "Appearance")?;
    let themes = world.spawn((card, Menu::new("Theme", ["Dark", "Light", "High contrast"]).selected(0)))?;
    world.on(themes, |world, chosen: &Selected| {
        wear(world, [Theme::dark, Theme::light, Theme::high_contrast][chosen.index]().scale(world.theme().scale))
    })?;
    let scales = row(world, card)?;
    for scale in [0.8, 1.0, 1.25, 1.5] {
        let radio = world.spawn((scales, Radio::new(format!("{}%", scale * 100.0)).selected(scale == 1.0)))?;
        world.on(
            radio,
            move |world, it: &Toggled| if it.on { world.set_theme(world.theme().clone().scale(scale)) } else { Ok(()) },
        )?;
    }
    let mirror = world.spawn((card, Toggle::new("Right to left")))?;
    world.on(mirror, move |world, toggled: &Toggled| {
        world.modify(page, |layout: &mut Layout| layout.direction = toggled.on.then_some(Direction::RightToLeft))
    })?;
    let scroller = Parent(world.spawn((card, ScrollView::new(), Layout::column().height(100.0).padding(0.0)))?);
    let notes = [
        "A widget is a node, so it can be animated, masked, saved and put in the world like any other.",
        "The renderer lays widgets out, and the input actor works them. They answer at once, even during a slow step or a pause.",
        "Their values are in the world, and what the user does to them is recorded, so a replay has it too.",
    ];
    notes.into_iter().try_for_each(|note| world.spawn((scroller, Label::new(note).muted(true))).map(drop))
}

fn pictures(world: &mut World, cards: Parent) -> Result<()> {
    let card = card(world, cards, "Image and canvas")?;
    let texel = |at: u32| {
        [at % 64 * 4, at / 64 * 4, if (at / 8 + at / 512).is_multiple_of(2) { 255 } else { 170 }, 255]
            .map(|it| it as u8)
    };
    let texture = Texture::from_rgba(Size::new(64, 64), (0..64 * 64).flat_map(texel).collect())?;
    let both = Parent(world.spawn((card, Layout::row().grow(1.0).align(Align::Stretch).gap(12.0)))?);
    world.spawn((
        both,
        Image::new(texture),
        Layout::column().width(Length::Percent(30.0)),
        Accessible::new().label("Colours"),
    ))?;

    // What is below a canvas is drawn in its space, and cut off at its edges.
    let canvas = world.spawn((both, Canvas::new(), filling(), Accessible::new().label("Wave")))?;
    let wave = Path::polyline(
        (-200..=200).map(|x| x as f32 * 3.0).map(|x| Vec2::new(x, (x / 18.0).sin() * 70.0 / (1.0 + x.abs() / 90.0))),
    )?;
    let ink =
        Gradient::linear(Vec2::X * -120.0, Vec2::X * 120.0, [(0.0, Color::hex(0x35c9a5)), (1.0, Color::hex(0x3d74f0))]);
    world.spawn((Parent(canvas), Shape2d::stroked(wave, 2.5, ink)))?;
    let dot = world.spawn((Parent(canvas), Shape2d::filled(Path::circle(6.0)?, Color::hex(0xffb82e))))?;
    world.on(canvas, move |world, moved: &PointerMove| world.teleport(dot, Transform::from(moved.node_point))).map(drop)
}

fn scene(world: &mut World, cards: Parent) -> Result<()> {
    // The view's own camera sees no layer, so the scene shows only in the viewport.
    world.spawn(Camera::perspective().layers(Layers::NONE))?;
    let camera = world.spawn((Camera::perspective().fov(0.6), Orbit::around(Vec3::ZERO).distance(4.5)))?;
    world.spawn(Light::sun().no_shadows())?;
    world.spawn((
        Mesh::cuboid(1.2, 1.2, 1.2),
        Material::new(Color::hex(0xff6b4a)).roughness(0.3),
        Motion::turning(Vec3::new(0.7, 0.2, 0.4)),
    ))?;
    let card = card(world, cards, "Viewport")?;
    world.spawn((card, Viewport::new(camera), filling(), Tooltip::new("Drag to orbit"))).map(drop)
}

//! What a screen reader is told, and what it can do.

use fourfold::accesskit_025::Tree;
use fourfold::accesskit_025::accesskit::{self, Action, ActionData, ActionRequest, TreeId};

use super::*;

#[test]
fn the_tree_has_each_widgets_role_name_value_and_place_and_takes_actions() -> Result<()> {
    let mut form = Form::new()?;
    form.add((Button::new("x"), Accessible::new().label("Close"), Tooltip::new("Shuts it")))?;
    form.add(Slider::new("Gain", 0.0..=10.0).value(3.0))?;
    form.add((Checkbox::new("Log").checked(true), Disabled))?;
    form.add(TextInput::new("Name"))?;
    form.add(List::new((0..100_000).map(|row| format!("Row {row}"))))?;
    let mut harness = Harness::with(Runtime::builder(form.world).scale_factor(2.0))?;
    let mut tree = Tree::new();
    let update = tree.update(&mut harness.runtime().main_view()?).unwrap();
    let find = |label| update.nodes.iter().find(|(_, node)| node.label() == Some(label)).unwrap();
    let [close, gain, log] = ["Close", "Gain", "Log"].map(|label| &find(label).1);
    assert_eq!((close.role(), close.description()), (accesskit::Role::Button, Some("Shuts it")));
    assert_eq!(close.bounds().map(|it| [it.x1.round(), it.y1.round()]), Some([600.0, 64.0]));
    assert_eq!((gain.numeric_value(), gain.max_numeric_value()), (Some(3.0), Some(10.0)));
    assert!(log.is_disabled() && log.toggled() == Some(true.into()) && update.nodes.len() < 300);
    assert!(tree.update(&mut harness.runtime().main_view()?).is_none());

    for (label, action, data) in [
        ("Close", Action::Click, None),
        ("Log", Action::Click, None),
        ("Gain", Action::SetValue, Some(ActionData::NumericValue(99.0))),
        ("Name", Action::SetValue, Some(ActionData::Value("Ada".into()))),
        ("Row 7", Action::Click, None),
        ("Gain", Action::Focus, None),
    ] {
        let request = ActionRequest { action, target_tree: TreeId::ROOT, target_node: find(label).0, data };
        tree.perform(&mut harness.runtime().main_view()?, &request)?;
    }
    harness.send([])?;
    assert_eq!(heard(&mut harness), ["activated", "10", "Ada", "item 7"]);
    assert_eq!(tree.update(&mut harness.runtime().main_view()?).unwrap().focus, find("Gain").0);
    Ok(())
}

#[test]
fn each_themes_text_has_the_contrast_that_wcag_asks_for() {
    let contrast = |a: Color, b: Color| {
        let [a, b] = [a, b].map(|it| 0.2126 * it.r + 0.7152 * it.g + 0.0722 * it.b + 0.05);
        a.max(b) / a.min(b)
    };
    for (theme, least) in [(Theme::dark(), 4.5), (Theme::light(), 4.5), (Theme::high_contrast(), 7.0)] {
        let plain =
            [theme.surface, theme.raised, theme.sunken].map(|ground| [(theme.text, ground), (theme.muted, ground)]);
        for (ink, ground) in plain.concat().into_iter().chain([(theme.on_accent, theme.accent)]) {
            assert!(contrast(ink, ground) >= least, "{ink:?} on {ground:?} is {}", contrast(ink, ground));
        }
    }
}

#[test]
fn the_tree_has_the_scenes_text_as_it_changes_and_not_what_is_hidden() -> Result<()> {
    let mut world = World::new();
    let [speed, secret] = [world.spawn(Text::new("3,000 rpm", 1.0))?, world.spawn(Text::new("Secret", 1.0))?];
    world.set_visible(secret, false)?;
    let (mut harness, mut tree) = (Harness::new(world)?, Tree::new());
    for said in ["3,000 rpm", "Stopped"] {
        harness.runtime().try_edit(move |world| world.set(speed, Text::new(said, 1.0)))?;
        let (began, mut values) = (std::time::Instant::now(), Vec::new());
        while values != [said] {
            assert!(began.elapsed() < PATIENCE, "{values:?}");
            harness.send([])?;
            if let Some(update) = tree.update(&mut harness.runtime().main_view()?) {
                values = update.nodes.iter().filter_map(|(_, node)| node.value().map(str::to_owned)).collect();
            }
        }
    }
    Ok(())
}

#[test]
fn the_theme_follows_the_platforms_contrast_unless_it_keeps_its_colours() -> Result<()> {
    let mut harness = Harness::new(World::new())?;
    for (prefers, keeps, expected) in
        [(true, false, Theme::high_contrast()), (false, false, Theme::light()), (true, true, Theme::light())]
    {
        let mut theme = Theme::light().scale(2.0);
        theme.keeps_colors = keeps;
        harness.runtime().try_edit(|world| world.set_theme(theme))?;
        harness.send([InputEvent::PrefersHighContrast(prefers)])?;
        let shown = harness.runtime().query(World::shown_theme)?;
        assert_eq!((shown.surface, shown.text, shown.scale), (expected.surface, expected.text, 2.0));
    }
    Ok(())
}

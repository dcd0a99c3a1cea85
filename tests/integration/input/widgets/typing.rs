//! The text input.

use fourfold::{EditCommand, PointerButton};

use super::*;

fn field(input: TextInput) -> Result<(Harness, NodeId)> {
    let (mut harness, node) = Form::with(input)?;
    harness.click("Name").map(|()| (harness, node))
}

fn edit(harness: &mut Harness, command: EditCommand) -> Result<Option<String>> {
    harness.send([InputEvent::Edit(command)])?;
    Ok(harness.runtime().main_view()?.take_copied())
}

#[test]
fn keys_move_select_and_delete_by_whole_letters_and_words_and_edits_are_undone() -> Result<()> {
    use Key::*;
    let (mut harness, node) = field(TextInput::new("Name"))?;
    harness.type_text("cafe\u{301} au lait")?;
    for (keys, expected) in [
        (&[&[ControlLeft, Backspace][..]][..], "cafe\u{301} au "),
        (&[&[Home], &[Delete], &[A]], "afe\u{301} au "),
        (&[&[ArrowRight], &[ArrowRight], &[Delete]], "af au "),
        (&[&[ShiftLeft, End], &[Backspace]], "af"),
    ] {
        keys.iter().try_for_each(|chord| harness.press(chord))?;
        assert_eq!(harness.get::<TextInput>(node)?.text, expected);
    }
    heard(&mut harness);
    edit(&mut harness, EditCommand::Undo)?;
    edit(&mut harness, EditCommand::Redo)?;
    harness.press(&[Enter])?;
    assert_eq!(heard(&mut harness), ["af au ", "af", "activated"]);
    Ok(())
}

#[test]
fn the_pointer_selects_what_is_cut_and_a_paste_is_one_line_within_the_limit() -> Result<()> {
    let (mut harness, node) = field(TextInput::new("Name").text("drive shaft").limit(12))?;
    let [press, release] =
        [InputEvent::PointerPressed, InputEvent::PointerReleased].map(|it| it(PointerButton::Primary));
    // Sent together, so that they are one double click however slow the machine is.
    for event in [InputEvent::PointerMoved(Vec2::new(65.0, 16.0)), press.clone(), release.clone(), press, release] {
        harness.runtime().input(event)?;
    }
    assert_eq!(edit(&mut harness, EditCommand::Copy)?.unwrap(), "shaft");
    harness.drag(Vec2::new(2.0, 16.0), Vec2::new(10.0 + Text::new("drive ", 14.0).measure()?.x, 90.0))?;
    assert_eq!(edit(&mut harness, EditCommand::Cut)?.unwrap(), "drive ");
    harness.type_text("a\r\nlong line")?;
    assert_eq!(harness.get::<TextInput>(node)?.text, "a long shaft");
    Ok(())
}

#[test]
fn an_input_method_changes_nothing_until_it_commits_and_the_host_knows_where_the_caret_is() -> Result<()> {
    let (mut harness, node) = field(TextInput::new("Name"))?;
    let caret =
        |harness: &mut Harness| harness.runtime().main_view().unwrap().wishes().caret.map(|it| it.min.x.round());
    assert_eq!(caret(&mut harness), Some(10.0));
    harness.send([InputEvent::Composing("nihon".into())])?;
    harness.press(&[Key::Enter])?;
    assert!(heard(&mut harness).is_empty() && caret(&mut harness) > Some(30.0));
    harness.send([InputEvent::Composing(String::new()), InputEvent::Text("日本".into())])?;
    assert_eq!(heard(&mut harness), ["日本"]);

    harness.runtime().edit(move |world| world.modify(node, |it: &mut TextInput| it.text = "x".into()))??;
    harness.type_text(&"y".repeat(200))?;
    assert!(heard(&mut harness)[0].starts_with("xyy") && caret(&mut harness) <= Some(290.0));
    harness.click_at(Vec2::splat(500.0))?;
    assert_eq!(caret(&mut harness), None);
    Ok(())
}

fn caret_x(harness: &mut Harness) -> f32 {
    harness.runtime().main_view().unwrap().wishes().caret.unwrap().min.x
}

#[test]
fn an_arrow_takes_the_caret_one_way_past_each_character_of_mixed_directions() -> Result<()> {
    for text in ["ab שלום cd", "عدد 123 مرحبا", "שלום ab", "ab שלום", "12 של 34 ab"] {
        let (mut harness, _) = field(TextInput::new("Name"))?;
        harness.type_text(text)?;
        harness.click_at(Vec2::new(3.0, 16.0))?;
        for (key, way) in [(Key::ArrowRight, 1.0), (Key::ArrowLeft, -1.0)] {
            let mut trail = vec![caret_x(&mut harness)];
            for _ in 0..20 {
                trail.push(harness.press(&[key]).map(|()| caret_x(&mut harness))?);
            }
            let moves = trail.windows(2).take_while(|pair| (pair[1] - pair[0]) * way > 0.0).count();
            assert!(moves == text.chars().count() && trail[moves] == trail[20], "{text} with {key:?}: {trail:?}");
        }
    }
    Ok(())
}

#[test]
fn a_composition_is_kept_once_however_the_focus_leaves_it() -> Result<()> {
    type Leave = fn(&mut Harness) -> Result<()>;
    let ways: [Leave; 5] = [
        |harness| harness.click("Other"),
        |harness| harness.press(&[Key::Tab]),
        |harness| harness.click_at(Vec2::new(280.0, 16.0)),
        |harness| harness.send([InputEvent::FocusLost]),
        |harness| harness.runtime().edit(|world| world.set_focus(None))?.and_then(|()| harness.send([])),
    ];
    for ((way, leave), commits_too) in ways.into_iter().enumerate().flat_map(|way| [(way, false), (way, true)]) {
        let mut world = World::new();
        let column = Parent(world.spawn(Layout::column().width(300.0))?);
        let fields = [world.spawn((column, TextInput::new("Name")))?, world.spawn((column, TextInput::new("Other")))?];
        let mut harness = Harness::new(world)?;
        harness.click("Name").and_then(|()| harness.type_text("한"))?;
        harness.send([InputEvent::Composing("글".into())])?;
        leave(&mut harness)?;
        assert_eq!(harness.runtime().main_view()?.wishes().compositions_ended, 1, "way {way}");
        harness.send(
            [InputEvent::Composing(String::new())]
                .into_iter()
                .chain(commits_too.then(|| InputEvent::Text("글".into()))),
        )?;
        assert_eq!(fields.map(|node| harness.get::<TextInput>(node).unwrap().text), ["한글", ""], "way {way}");
    }
    Ok(())
}

//! Trees, tables, text areas, number fields, colour pickers, tabs and splitters.

use fourfold::AccessibilityAction;

use super::*;

fn keys(harness: &mut Harness, keys: &[Key]) -> Result<()> {
    keys.iter().try_for_each(|&key| harness.press(&[key]))
}

#[test]
fn a_tree_of_100_000_rows_opens_closes_and_is_walked_with_the_keys() -> Result<()> {
    let tree = Tree::new((0..100_000).map(|row| (usize::from(row % 1000 > 0), row)));
    let (mut harness, node) = Form::with((tree, Layout::column().height(200.0), Accessible::new().label("Parts")))?;
    keys(
        &mut harness,
        &[
            Key::Tab,
            Key::End,
            Key::ArrowRight,
            Key::ArrowRight,
            Key::End,
            Key::ArrowLeft,
            Key::ArrowLeft,
            Key::ArrowUp,
            Key::Enter,
        ],
    )?;
    assert_eq!(
        heard(&mut harness),
        ["item 99000", "item 99001", "item 99999", "item 99000", "item 98000", "activated"]
    );
    assert!(!harness.get::<Tree>(node)?.is_expanded(99_000));

    keys(&mut harness, &[Key::Home])?;
    let corner = rect(&mut harness, node).min;
    harness.click_at(corner + Vec2::new(14.0, 16.0))?;
    assert!(harness.get::<Tree>(node)?.is_expanded(0));
    harness.accessibility_action("Parts", AccessibilityAction::Expand(0, false))?;
    assert!(!harness.get::<Tree>(node)?.is_expanded(0));
    Ok(())
}

#[test]
fn a_table_of_100_000_rows_sorts_numbers_by_value_and_keeps_its_rows_numbers() -> Result<()> {
    let rows = (0..100_000_u64).map(|row| [format!("part {row}"), format!("{} kg", (row * 7919 + 5) % 100_000)]);
    let (mut harness, node) = Form::with((Table::new(["Name", "Mass"]).rows(rows), Layout::column().height(200.0)))?;
    let heading = rect(&mut harness, node).min + Vec2::new(220.0, 14.0);
    for mass in ["0 kg", "99999 kg"] {
        harness.click_at(heading)?;
        keys(&mut harness, &[Key::Home])?;
        let table = harness.get::<Table>(node)?;
        assert_eq!(table.cell(table.selected.unwrap(), 1), mass);
    }
    keys(&mut harness, &[Key::ArrowDown])?;
    let table = harness.get::<Table>(node)?;
    assert_eq!((table.cell(table.selected.unwrap(), 1), table.sorting()), ("99998 kg", Some((1, true))));
    Ok(())
}

#[test]
fn a_text_area_has_lines_that_the_arrows_go_between() -> Result<()> {
    let (mut harness, node) = Form::with(TextArea::new("Notes"))?;
    harness.click("Notes")?;
    harness.type_text("one")?;
    keys(&mut harness, &[Key::Enter])?;
    harness.type_text("two")?;
    keys(&mut harness, &[Key::ArrowUp, Key::Home])?;
    harness.type_text("1 ")?;
    keys(&mut harness, &[Key::ArrowDown, Key::End, Key::Backspace])?;
    assert_eq!(harness.get::<TextArea>(node)?.text, "1 one\ntw");
    assert!(!heard(&mut harness).contains(&"activated".into()));
    Ok(())
}

#[test]
fn a_number_field_takes_other_units_keeps_to_its_range_and_refuses_other_text() -> Result<()> {
    let (mut harness, node) = Form::with(NumberField::new("Length").unit("m").range(0.0..=2.0).step(0.25))?;
    for (typed, value) in [("750 mm", 0.75), ("3 kg", 0.75), ("10 ft", 2.0), ("1", 1.0)] {
        harness.click("Length")?;
        harness.press(&[Key::ControlLeft, Key::A]).and_then(|()| harness.type_text(typed))?;
        keys(&mut harness, &[Key::Enter])?;
        assert_eq!(harness.get::<NumberField>(node)?.value, value, "{typed}");
    }
    keys(&mut harness, &[Key::ArrowUp])?;
    harness.accessibility_action("Length", AccessibilityAction::Nudge(1))?;
    assert_eq!(harness.get::<NumberField>(node)?.value, 1.5);
    Ok(())
}

#[test]
fn a_colour_picker_follows_the_pointer_and_the_keys_and_keeps_its_hue_through_black() -> Result<()> {
    let (mut harness, node) = Form::with(ColorPicker::new("Paint", Color::hex(0x0000ff)))?;
    let Rect { min, max } = rect(&mut harness, node);
    let (inside, color) =
        (min + 30.0, |harness: &mut Harness| harness.get::<ColorPicker>(node).unwrap().color.to_srgb_bytes());
    harness.drag(inside, max + 200.0)?;
    assert_eq!(color(&mut harness), [0, 0, 0, 255]);
    harness.drag(inside, Vec2::new(max.x + 50.0, 0.0))?;
    assert_eq!(color(&mut harness), [0, 0, 255, 255]);
    keys(&mut harness, &[Key::ArrowDown, Key::ArrowLeft])?;
    let [red, green, blue, _] = color(&mut harness);
    assert!(red > 0 && red == green && (200..255).contains(&blue));
    Ok(())
}

#[test]
fn tabs_show_one_child_and_a_splitter_shares_its_room() -> Result<()> {
    let mut form = Form::new()?;
    let tabs = Parent(form.add((Tabs::new(["One", "Two"]), Layout::column().height(200.0)))?);
    let first = form.world.spawn((tabs, Button::new("First")))?;
    let splitter = form.world.spawn((tabs, Splitter::new(0.5), Layout::row().grow(1.0)))?;
    let halves = [(); 2].map(|()| form.world.spawn((Parent(splitter), Panel::new())).unwrap());
    let mut harness = Harness::new(form.world)?;
    assert!(harness.bounds(first)?.is_some() && harness.bounds(halves[0])?.is_none());
    keys(&mut harness, &[Key::Tab, Key::ArrowRight])?;
    assert_eq!((harness.bounds(first)?, heard(&mut harness)), (None, vec!["item 1".into()]));

    let bar = rect(&mut harness, splitter).center();
    harness.drag(bar, bar + Vec2::X * 75.0)?;
    let [left, right] = halves.map(|half| rect(&mut harness, half).size().x);
    assert!((left / (left + right) - 0.75).abs() < 0.01, "{left} and {right}");
    keys(&mut harness, &[Key::Home])?;
    assert_eq!(harness.get::<Splitter>(splitter)?.share, 0.1);
    Ok(())
}

//! Widgets with no pointer.

use super::*;

fn tap(harness: &mut Harness, keys: &[Key]) -> Result<Vec<String>> {
    keys.iter().try_for_each(|&key| harness.press(&[key])).map(|()| heard(harness))
}

#[test]
fn tab_goes_round_in_order_past_what_is_disabled_hidden_or_passive() -> Result<()> {
    let mut form = Form::new()?;
    let last = form.add((Button::new("Last"), Accessible::new().tab_index(1)))?;
    let [first, hidden, second] = ["First", "Hidden", "Second"].map(|name| form.add(Button::new(name)).unwrap());
    form.add((Button::new("Disabled"), Disabled))?;
    form.add((Button::new("Skipped"), Accessible::new().tab_index(-1)))?;
    form.add(Label::new("Passive"))?;
    form.world.set_visible(hidden, false)?;
    form.world.on(first, |world, _: &Focused| log(world, "focused"))?;
    form.world.on(first, |world, _: &Blurred| log(world, "blurred"))?;
    let mut harness = Harness::new(form.world)?;
    let (forth, back) = (&[Key::Tab][..], &[Key::ShiftLeft, Key::Tab][..]);
    for (keys, expected) in [(forth, first), (forth, second), (forth, last), (forth, first), (back, last)] {
        harness.press(keys)?;
        assert_eq!(harness.runtime().query(World::focus)?, Some(expected));
    }
    assert_eq!(heard(&mut harness), ["focused", "blurred", "focused", "blurred"]);
    Ok(())
}

#[test]
fn every_control_is_worked_by_keys_which_then_do_not_reach_the_scene() -> Result<()> {
    use Key::*;
    let mut form = Form::new()?;
    form.add(Button::new("Go"))?;
    form.add(Checkbox::new("Log"))?;
    form.add(Slider::new("Gain", 0.0..=50.0).step(2.0))?;
    form.add(Menu::new("Do", ["Cut", "Copy", "Paste"]))?;
    form.add(List::new(["a", "b", "c"]))?;
    form.add(Radio::new("Low").selected(true))?;
    form.add(Radio::new("High"))?;
    let harness = &mut Harness::new(form.world)?;
    assert_eq!(tap(harness, &[Space, Tab, Space, Enter, W])?, ["Space", "activated", "activated", "W"]);
    assert_eq!(tap(harness, &[Tab, Space])?, ["true"]);
    assert_eq!(tap(harness, &[Tab, ArrowLeft, ArrowRight, PageUp, End, ArrowDown])?, ["2", "22", "50", "48"]);
    assert_eq!(tap(harness, &[Tab, Enter, ArrowDown, Escape, Space, End, ArrowUp, Enter])?, ["item 1"]);
    assert_eq!(tap(harness, &[Tab, ArrowDown, End, Enter])?, ["item 0", "item 2", "activated"]);
    assert_eq!(tap(harness, &[Tab, ArrowDown])?, ["false", "true"]);
    assert_eq!(tap(harness, &[Escape, Escape])?, ["Escape"]);
    Ok(())
}

//! Slint's input in fourfold's terms.

use fourfold::glam::Vec2;
use fourfold::{EditCommand, InputEvent, Key, Modifiers, PointerButton};
use slint::language::{KeyEvent, KeyboardModifiers, PointerEvent, PointerEventKind};
use slint::platform::{Key as SlintKey, PointerEventButton};

/// How far Slint scrolls for one notch of a wheel, in logical pixels.
const PIXELS_IN_A_NOTCH: f32 = 60.0;

/// On macOS, Slint calls the Command key `control`.
fn held(keys: &KeyboardModifiers) -> Modifiers {
    let (control, super_key) =
        if cfg!(target_os = "macos") { (keys.meta, keys.control) } else { (keys.control, keys.meta) };
    Modifiers::new(keys.shift, control, keys.alt, super_key)
}

pub fn of_pointer(pixel: Vec2, event: &PointerEvent) -> impl Iterator<Item = InputEvent> + use<> {
    let button = match event.button {
        PointerEventButton::Left => Some(PointerButton::Primary),
        PointerEventButton::Right => Some(PointerButton::Secondary),
        PointerEventButton::Middle => Some(PointerButton::Middle),
        _ => None,
    };
    let change = match event.kind {
        PointerEventKind::Down => button.map(InputEvent::PointerPressed),
        PointerEventKind::Up | PointerEventKind::Cancel => button.map(InputEvent::PointerReleased),
        _ => None,
    };
    [InputEvent::Modifiers(held(&event.modifiers)), InputEvent::PointerMoved(pixel)].into_iter().chain(change)
}

pub fn of_wheel(across: f32, along: f32) -> impl Iterator<Item = InputEvent> {
    let across = (across != 0.0).then_some(InputEvent::ScrolledAcross(across / PIXELS_IN_A_NOTCH));
    across.into_iter().chain((along != 0.0).then_some(InputEvent::Scrolled(along / PIXELS_IN_A_NOTCH)))
}

/// Slint knows a key by what it types, and not by its place.
fn key(typed: char) -> Option<Key> {
    macro_rules! named {
        ($($theirs:ident $ours:ident)*; $($same:ident)*) => {
            [$((SlintKey::$theirs, Key::$ours),)* $((SlintKey::$same, Key::$same),)*]
        };
    }
    let named = named! {
        LeftArrow ArrowLeft RightArrow ArrowRight UpArrow ArrowUp DownArrow ArrowDown Return Enter Backtab Tab
        Shift ShiftLeft ShiftR ShiftRight Control ControlLeft ControlR ControlRight Alt AltLeft;
        Backspace Tab Escape Delete Insert Home End PageUp PageDown Space F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
    };
    match typed {
        '0'..='9' => format!("Digit{typed}").parse().ok(),
        'a'..='z' | 'A'..='Z' => typed.to_ascii_uppercase().to_string().parse().ok(),
        _ => named.into_iter().find(|&(theirs, _)| char::from(theirs) == typed).map(|(_, ours)| ours),
    }
}

pub fn of_key(event: &KeyEvent, is_down: bool) -> impl Iterator<Item = InputEvent> + use<> {
    let (key, modifiers) = (event.text.chars().next().and_then(key), held(&event.modifiers));
    let change = key.map(match (is_down, event.repeat) {
        (true, false) => InputEvent::KeyPressed,
        (true, true) => InputEvent::KeyRepeated,
        (false, _) => InputEvent::KeyReleased,
    });
    // Slint gives a key that types nothing a control character, or one for private use.
    let is_text = !event.text.contains(|it: char| it.is_control() || ('\u{f700}'..='\u{f8ff}').contains(&it));
    let typed = match modifiers.command && !modifiers.alt {
        true => key.and_then(|key| EditCommand::of_shortcut(key, modifiers)).map(InputEvent::Edit),
        false => is_text.then(|| InputEvent::Text(event.text.to_string())),
    };
    // A digit that is let go with Shift down comes as some other character.
    let digits =
        ('0'..='9').filter(move |_| !is_down && key.is_none()).filter_map(self::key).map(InputEvent::KeyReleased);
    [InputEvent::Modifiers(modifiers)].into_iter().chain(change).chain(digits).chain(typed.filter(|_| is_down))
}

//! What the user does in a view. None of these calls waits for a step.

use std::ffi::c_char;

use fourfold::glam::Vec2;
use fourfold::{EditCommand, InputEvent, Modifiers, PointerButton, Result, ViewMut};

use crate::boundary::{self, FourfoldStatus, invalid};
use crate::handles::FourfoldView;
use crate::views::{View, on_view};

pub const FOURFOLD_BUTTON_PRIMARY: u32 = 1;
pub const FOURFOLD_BUTTON_SECONDARY: u32 = 2;
pub const FOURFOLD_BUTTON_MIDDLE: u32 = 4;

pub const FOURFOLD_MODIFIER_SHIFT: u32 = 1;
pub const FOURFOLD_MODIFIER_CONTROL: u32 = 2;
pub const FOURFOLD_MODIFIER_ALT: u32 = 4;
/// The Windows key, or Command.
pub const FOURFOLD_MODIFIER_SUPER: u32 = 8;

pub const FOURFOLD_KEY_RELEASED: u32 = 0;
pub const FOURFOLD_KEY_PRESSED: u32 = 1;
pub const FOURFOLD_KEY_REPEATED: u32 = 2;

const BUTTONS: [(PointerButton, u32); 3] = [
    (PointerButton::Primary, FOURFOLD_BUTTON_PRIMARY),
    (PointerButton::Secondary, FOURFOLD_BUTTON_SECONDARY),
    (PointerButton::Middle, FOURFOLD_BUTTON_MIDDLE),
];

pub(crate) fn button_bit(button: PointerButton) -> u32 {
    BUTTONS.iter().find(|(known, _)| *known == button).map_or(0, |&(_, bit)| bit)
}

fn hold_modifiers(view: &mut ViewMut<'_>, own: &mut View, bits: u32) -> Result<()> {
    let [shift, control, alt, super_key] =
        [FOURFOLD_MODIFIER_SHIFT, FOURFOLD_MODIFIER_CONTROL, FOURFOLD_MODIFIER_ALT, FOURFOLD_MODIFIER_SUPER]
            .map(|bit| bits & bit != 0);
    let held = Modifiers::new(shift, control, alt, super_key);
    if std::mem::replace(&mut own.modifiers, held) == held { Ok(()) } else { view.input(InputEvent::Modifiers(held)) }
}

/// Says where the pointer is, and which `FOURFOLD_BUTTON_*` and `FOURFOLD_MODIFIER_*` are now held. Call it for each move, press and
/// release. Host's thread.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_pointer(view: FourfoldView, x: f32, y: f32, buttons: u32, modifiers: u32) -> FourfoldStatus {
    on_view(view, |view, own| {
        hold_modifiers(view, own, modifiers)?;
        view.input(InputEvent::PointerMoved(Vec2::new(x, y)))?;
        let changed = std::mem::replace(&mut own.buttons, buttons) ^ buttons;
        BUTTONS.into_iter().filter(|(_, bit)| changed & bit != 0).try_for_each(|(button, bit)| {
            view.input(if buttons & bit != 0 {
                InputEvent::PointerPressed(button)
            } else {
                InputEvent::PointerReleased(button)
            })
        })
    })
}

/// Says that the pointer has left the view. A drag goes on. Host's thread.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_pointer_left(view: FourfoldView) -> FourfoldStatus {
    on_view(view, |view, _| view.input(InputEvent::PointerLeft))
}

/// Turns the wheel by some notches. Positive ones move content to the right, and down. Host's thread.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_scroll(view: FourfoldView, across: f32, along: f32) -> FourfoldStatus {
    let events = [(across, InputEvent::ScrolledAcross(across)), (along, InputEvent::Scrolled(along))];
    on_view(view, |view, _| {
        events.into_iter().filter(|(by, _)| *by != 0.0).try_for_each(|(_, event)| view.input(event))
    })
}

/// Says what a key did: one of `FOURFOLD_KEY_*`. Its name is that in Rust, such as "A", "Digit1", "Enter" or "ArrowLeft". The
/// shortcuts for editing text follow from it, but for paste. Host's thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_key(
    view: FourfoldView,
    name: *const c_char,
    action: u32,
    modifiers: u32,
) -> FourfoldStatus {
    on_view(view, |view, own| {
        let key = unsafe { boundary::text(name, "name") }?.parse()?;
        let event = match action {
            FOURFOLD_KEY_RELEASED => InputEvent::KeyReleased(key),
            FOURFOLD_KEY_PRESSED => InputEvent::KeyPressed(key),
            FOURFOLD_KEY_REPEATED => InputEvent::KeyRepeated(key),
            _ => return Err(invalid(format!("there is no action {action} of a key"))),
        };
        hold_modifiers(view, own, modifiers)?;
        let shortcut = EditCommand::of_shortcut(key, own.modifiers).filter(|_| action != FOURFOLD_KEY_RELEASED);
        [event].into_iter().chain(shortcut.map(InputEvent::Edit)).try_for_each(|event| view.input(event))
    })
}

/// Gives text that was typed, pasted or committed. If `is_composing`, it is what an input method has under way, which is empty once
/// there is none. Host's thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_text(view: FourfoldView, text: *const c_char, is_composing: bool) -> FourfoldStatus {
    on_view(view, |view, _| {
        let text = unsafe { boundary::text(text, "text") }?.to_owned();
        view.input(if is_composing { InputEvent::Composing(text) } else { InputEvent::Text(text) })
    })
}

/// Says that the view has lost the keyboard. Held keys and buttons are released. Host's thread.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_focus_lost(view: FourfoldView) -> FourfoldStatus {
    on_view(view, |view, own| {
        (own.buttons, own.modifiers) = Default::default();
        view.input(InputEvent::FocusLost)
    })
}

//! A thread that reads gamepads through gilrs, and sends what they do to the input actor.

use std::time::Duration;

use gilrs::{Axis, Button, EventType, Gilrs};

use super::Driver;
use crate::{GamepadAxis, GamepadButton, GamepadChange, InputEvent, Result, Warning, WarningCode};

/// How soon the thread notices that the runtime has stopped.
const PATIENCE: Duration = Duration::from_millis(100);

impl Driver {
    pub(crate) fn listen_to_gamepads(&self) -> Result<()> {
        let (shared, send) = (self.shared.clone(), self.input_sender());
        self.shared.spawn("fourfold-gamepad", move || match Gilrs::new() {
            Ok(mut gilrs) => {
                while !shared.is_stopped() {
                    let event = gilrs.next_event_blocking(Some(PATIENCE));
                    if let Some((id, change)) = event.and_then(|event| Some((event.id, translate(event.event)?))) {
                        send(InputEvent::Gamepad(usize::from(id) as u32, change));
                    }
                }
            }
            Err(error) => {
                shared.warn(&Warning::new(WarningCode::Degraded, None, format!("gamepads cannot be read: {error}")))
            }
        })
    }
}

fn translate(event: EventType) -> Option<GamepadChange> {
    Some(match event {
        EventType::ButtonPressed(which, _) => GamepadChange::Pressed(button(which)?),
        EventType::ButtonReleased(which, _) => GamepadChange::Released(button(which)?),
        EventType::ButtonChanged(Button::LeftTrigger2, value, _) => {
            GamepadChange::Moved(GamepadAxis::LeftTrigger, value)
        }
        EventType::ButtonChanged(Button::RightTrigger2, value, _) => {
            GamepadChange::Moved(GamepadAxis::RightTrigger, value)
        }
        EventType::AxisChanged(Axis::LeftStickX, value, _) => GamepadChange::Moved(GamepadAxis::LeftX, value),
        EventType::AxisChanged(Axis::LeftStickY, value, _) => GamepadChange::Moved(GamepadAxis::LeftY, value),
        EventType::AxisChanged(Axis::RightStickX, value, _) => GamepadChange::Moved(GamepadAxis::RightX, value),
        EventType::AxisChanged(Axis::RightStickY, value, _) => GamepadChange::Moved(GamepadAxis::RightY, value),
        EventType::Disconnected => GamepadChange::Disconnected,
        _ => return None,
    })
}

fn button(button: Button) -> Option<GamepadButton> {
    macro_rules! buttons {
        ($($theirs:ident $ours:ident)*; $($same:ident)*) => {
            match button {
                $(Button::$theirs => Some(GamepadButton::$ours),)*
                $(Button::$same => Some(GamepadButton::$same),)*
                _ => None,
            }
        };
    }
    buttons! {
        LeftTrigger LeftBumper RightTrigger RightBumper LeftTrigger2 LeftTrigger RightTrigger2 RightTrigger
        LeftThumb LeftStick RightThumb RightStick;
        South East North West DPadUp DPadDown DPadLeft DPadRight Select Start Mode
    }
}

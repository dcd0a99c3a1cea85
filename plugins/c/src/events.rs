//! What the world tells the host.

use std::collections::VecDeque;
use std::ffi::{CString, c_char};
use std::sync::Arc;

use fourfold::glam::Vec3;
use fourfold::ui::{Activated, Selected, TextChanged, Toggled, ValueChanged};
use fourfold::{Click, CollisionEnded, CollisionStarted, JointBroken, KeyPressed, KeyReleased, MarkerReached};
use fourfold::{NodeId, SensorEntered, SensorExited, World};
use parking_lot::{Mutex, RwLock};

use crate::boundary::{FourfoldStatus, Output, c_string, guarded};
use crate::handles::{FourfoldNode, FourfoldRuntime, Instance, node_number};
use crate::input::button_bit;

/// No event is waiting.
pub const FOURFOLD_EVENT_NONE: u32 = 0;
/// `text` is a warning, about `node` if that is not 0. It is always delivered.
pub const FOURFOLD_EVENT_WARNING: u32 = 1 << 0;
/// `value` events were lost here, since 4,096 were waiting. It is always delivered.
pub const FOURFOLD_EVENT_MISSED: u32 = 1 << 1;
/// `node` was clicked at `point`. `other` is its body, and `value` the button.
pub const FOURFOLD_EVENT_CLICK: u32 = 1 << 2;
/// The key whose name is `text` went down, if `value` is 1, or came up.
pub const FOURFOLD_EVENT_KEY: u32 = 1 << 3;
/// The button `node` was pressed, or Enter in a text input.
pub const FOURFOLD_EVENT_ACTIVATED: u32 = 1 << 4;
/// The user gave a slider, a toggle, a list or a menu a new `value`.
pub const FOURFOLD_EVENT_VALUE: u32 = 1 << 5;
/// The user gave a text input a new `text`.
pub const FOURFOLD_EVENT_TEXT: u32 = 1 << 6;
/// `node` began to touch `other` at `point`, if `value` is 1, or ceased to. There is one for each of the two.
pub const FOURFOLD_EVENT_COLLISION: u32 = 1 << 7;
/// `other` entered the sensor `node`, if `value` is 1, or left it.
pub const FOURFOLD_EVENT_SENSOR: u32 = 1 << 8;
/// The joint on `node` broke.
pub const FOURFOLD_EVENT_JOINT_BROKEN: u32 = 1 << 9;
/// A clip or a timeline on `node` reached the marker whose name is `text`.
pub const FOURFOLD_EVENT_MARKER: u32 = 1 << 10;

const QUEUE_LIMIT: usize = 4096;

/// Something that happened. Its kind says which fields it uses, and the rest are 0 or empty.
#[repr(C)]
pub struct FourfoldEvent {
    /// One of `FOURFOLD_EVENT_*`.
    pub kind: u32,
    /// How many steps had finished. It is 0 for a warning.
    pub step: u64,
    pub node: FourfoldNode,
    pub other: FourfoldNode,
    pub point: [f32; 3],
    pub value: f64,
    /// It lasts until the next event is taken from this runtime, or that is destroyed.
    pub text: *const c_char,
}

/// An event that waits to be taken.
#[derive(Default)]
pub(crate) struct Notice {
    kind: u32,
    step: u64,
    node: Option<NodeId>,
    other: Option<NodeId>,
    point: Vec3,
    value: f64,
    text: String,
}

type Wake = Box<dyn Fn() + Send + Sync>;

/// A runtime's events, and its way to wake the host.
#[derive(Default)]
pub(crate) struct Outbox {
    waiting: Mutex<VecDeque<Notice>>,
    /// The text of the one that was last taken.
    text: Mutex<CString>,
    pub(crate) wake: RwLock<Option<Wake>>,
    /// The world's observers last as long as this.
    token: Arc<()>,
}

impl Outbox {
    pub(crate) fn wake(&self) {
        self.wake.read_recursive().iter().for_each(|wake| wake());
    }

    fn post(&self, notice: Notice) {
        let mut waiting = self.waiting.lock();
        match (waiting.len() >= QUEUE_LIMIT, waiting.back_mut()) {
            (true, Some(last)) if last.kind == FOURFOLD_EVENT_MISSED => last.value += 1.0,
            (true, _) => waiting.push_back(Notice { kind: FOURFOLD_EVENT_MISSED, value: 1.0, ..Notice::default() }),
            (false, _) => waiting.push_back(notice),
        }
        let is_first = waiting.len() == 1;
        drop(waiting);
        if is_first {
            self.wake();
        }
    }

    pub(crate) fn warn(&self, node: Option<NodeId>, text: String) {
        self.post(Notice { kind: FOURFOLD_EVENT_WARNING, node, text, ..Notice::default() });
    }

    /// Has a world post the kinds of event that are among some bits.
    pub(crate) fn observe(self: &Arc<Self>, world: &mut World, kinds: u32) {
        macro_rules! deliver {
            ($($kind:ident: |$it:ident: $event:ty| { $($field:ident: $value:expr),* })*) => {$(
                if kinds & $kind != 0 {
                    let outbox = self.clone();
                    world.observe(Arc::downgrade(&self.token), move |world, $it: &$event| {
                        outbox.post(Notice { kind: $kind, step: world.time().step(), $($field: $value.into(),)* ..Notice::default() });
                    });
                }
            )*};
        }
        deliver! {
            FOURFOLD_EVENT_CLICK: |it: Click| { node: it.node, other: it.body, point: it.point, value: button_bit(it.button) }
            FOURFOLD_EVENT_KEY: |it: KeyPressed| { text: format!("{:?}", it.key), value: 1 }
            FOURFOLD_EVENT_KEY: |it: KeyReleased| { text: format!("{:?}", it.key) }
            FOURFOLD_EVENT_ACTIVATED: |it: Activated| { node: it.node }
            FOURFOLD_EVENT_VALUE: |it: ValueChanged| { node: it.node, value: it.value }
            FOURFOLD_EVENT_VALUE: |it: Toggled| { node: it.node, value: it.on }
            FOURFOLD_EVENT_VALUE: |it: Selected| { node: it.node, value: it.index as f64 }
            FOURFOLD_EVENT_TEXT: |it: TextChanged| { node: it.node, text: &it.text }
            FOURFOLD_EVENT_COLLISION: |it: CollisionStarted| { node: it.node, other: it.other, point: it.point, value: 1 }
            FOURFOLD_EVENT_COLLISION: |it: CollisionEnded| { node: it.node, other: it.other }
            FOURFOLD_EVENT_SENSOR: |it: SensorEntered| { node: it.node, other: it.other, value: 1 }
            FOURFOLD_EVENT_SENSOR: |it: SensorExited| { node: it.node, other: it.other }
            FOURFOLD_EVENT_JOINT_BROKEN: |it: JointBroken| { node: it.node }
            FOURFOLD_EVENT_MARKER: |it: MarkerReached| { node: it.node, text: &*it.name }
        }
    }
}

/// Takes the oldest event. Call it after each `fourfold_advance`, until the kind is `FOURFOLD_EVENT_NONE`. Any thread, one at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_take_event(runtime: FourfoldRuntime, event: *mut FourfoldEvent) -> FourfoldStatus {
    guarded(|| {
        let (instance, output) = (Instance::of(runtime)?, Output::of(event, "event")?);
        let Notice { kind, step, node, other, point, value, text } =
            instance.outbox.waiting.lock().pop_front().unwrap_or_default();
        let mut kept = instance.outbox.text.lock();
        *kept = c_string(&text);
        let (node, other) = (node_number(node), node_number(other));
        unsafe {
            output.put([FourfoldEvent { kind, step, node, other, point: point.into(), value, text: kept.as_ptr() }])
        };
        Ok(())
    })
}

//! One property's way from a value to another.

use std::marker::PhantomData;

use fourfold_animation::{Animatable, Channel, Easing, Property, ValueKind};
use fourfold_core::{NodeId, Result, require};
use fourfold_motion::short_turn;
use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum End {
    To(Vec4),
    By(Vec4),
    /// An axis times an angle, which may be many turns.
    Turn(Vec3),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct AnyTween {
    pub(super) node: NodeId,
    pub(super) channel: Channel,
    pub(super) duration: f32,
    easing: Easing,
    from: Option<Vec4>,
    end: End,
}

/// A change of one property of one node over some seconds. Give it to [`World::animate`](crate::World::animate), or put
/// it in a [`Timeline`](crate::Timeline) to delay, repeat or chain it.
///
/// Unless it is told where to start [`from`](Self::from), it starts from the value that its timeline has by then, or
/// that the node had when the timeline first played.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Tween<T>(AnyTween, PhantomData<T>);

impl<T: Animatable> Tween<T> {
    fn new(node: NodeId, property: Property<T>, end: End, duration: f32) -> Self {
        Self(
            AnyTween { node, channel: property.channel(), duration, easing: Easing::Linear, from: None, end },
            PhantomData,
        )
    }

    /// To a value. In zero seconds, it sets it.
    pub fn to(node: NodeId, property: Property<T>, value: T, seconds: f32) -> Self {
        Self::new(node, property, End::To(value.to_parts()), seconds)
    }

    /// By an amount. A rotation is about the parent's axes.
    pub fn by(node: NodeId, property: Property<T>, change: T, seconds: f32) -> Self {
        Self::new(node, property, End::By(change.to_parts()), seconds)
    }

    /// Sets the value that it starts from.
    pub fn from(self, value: T) -> Self {
        Self(AnyTween { from: Some(value.to_parts()), ..self.0 }, PhantomData)
    }

    /// Sets how its progress follows its time. The default is linear.
    pub fn ease(self, easing: Easing) -> Self {
        Self(AnyTween { easing, ..self.0 }, PhantomData)
    }

    pub(super) fn into_any(self) -> AnyTween {
        self.0
    }
}

impl Tween<Quat> {
    /// Turns a node about an axis of its parent's, by as many radians as the vector is long. It may be many turns.
    pub fn turn(node: NodeId, turn: Vec3, seconds: f32) -> Self {
        Self::new(node, Property::ROTATION, End::Turn(turn), seconds)
    }
}

/// A tween that knows its start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub(super) from: Vec4,
    /// For a rotation, the axis times the angle.
    to: Vec4,
    pub(super) duration: f32,
    easing: Easing,
}

impl AnyTween {
    pub(super) fn check(&self) -> Result<()> {
        require!(
            self.duration >= 0.0 && self.duration.is_finite(),
            "the tween's {} s are negative or not finite",
            self.duration
        );
        let end = match self.end {
            End::To(value) | End::By(value) => value,
            End::Turn(turn) => turn.extend(1.0),
        };
        for value in self.from.into_iter().chain([end]) {
            require!(value.is_finite(), "the tween's value is not finite");
            require!(
                self.channel.kind() != ValueKind::Rotation || value.length_squared().is_normal(),
                "the tween's rotation is zero or too large"
            );
        }
        Ok(())
    }

    /// A tween of a position, as one for each axis.
    pub(super) fn by_axis(self) -> [Self; 3] {
        [(0, Channel::X), (1, Channel::Y), (2, Channel::Z)].map(|(axis, channel)| {
            let part = |value: Vec4| value[axis].to_parts();
            let end = match self.end {
                End::To(value) => End::To(part(value)),
                End::By(change) => End::By(part(change)),
                turn @ End::Turn(_) => turn,
            };
            Self { channel, from: self.from.map(part), end, ..self }
        })
    }

    pub(super) fn starting(&self, present: Vec4) -> Leg {
        let (mut from, rotates) = (self.from.unwrap_or(present), self.channel.kind() == ValueKind::Rotation);
        from = if rotates { from.normalize_or(Vec4::W) } else { from };
        let short = |turn: Quat| short_turn(turn.normalize()).extend(0.0);
        let to = match (self.end, rotates) {
            (End::To(value), false) => value,
            (End::By(change), false) => from + change,
            (End::To(value), true) => short(Quat::from_vec4(value) * Quat::from_vec4(from).conjugate()),
            (End::By(change), true) => short(Quat::from_vec4(change)),
            (End::Turn(turn), _) => turn.extend(0.0),
        };
        Leg { from, to, duration: self.duration, easing: self.easing }
    }
}

impl Leg {
    #[inline]
    pub(super) fn value(&self, kind: ValueKind, share: f32) -> Vec4 {
        let progress = self.easing.apply(share);
        match kind {
            ValueKind::Rotation => {
                (Quat::from_scaled_axis(self.to.truncate() * progress) * Quat::from_vec4(self.from)).normalize().into()
            }
            _ if share >= 1.0 => self.to,
            ValueKind::Discrete => (self.from + (self.to - self.from) * progress).round(),
            _ => self.from + (self.to - self.from) * progress,
        }
    }
}

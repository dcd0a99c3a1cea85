//! What a scene file may leave out. These defaults are part of the format, so the test of the published schema fails
//! if a constructor's changes.

use std::any::Any;
use std::num::NonZeroU32;
use std::sync::LazyLock;

use fourfold_animation::{Clip, Property};
use fourfold_graphics::{Flipbook, Mask, PointCloud, Polyline, Shape2d, Span, Sprite, Text};
use fourfold_messages::lexicon::{self, Naming};
use fourfold_messages::ui::{
    Accessible, Axis, Button, Canvas, Chart, Checkbox, Edges, Label, Layout, List, Menu, Panel, Progress, Radio,
    ScrollView, Series, Slider, TextInput, Theme, Toggle, Viewport,
};
use fourfold_messages::{
    AmbientOcclusion, Bloom, Camera, Color, DepthOfField, Effects, Environment, FirstPerson, Fly, Grading, ImagePaint,
    LevelsOfDetail, Light, Maps, Material, NodeId, Orbit, Rect, Result, Section, Shadows, Size, Stacking, StencilState,
    StencilTest, Texture, TextureMap, Trackball, Transform,
};
use fourfold_motion::{ReferenceFrame, Trajectory};
use fourfold_notation::{Defaults, Flaw, Style, to_value};
use fourfold_solver::{Body, Collider, Joint, PhysicsMaterial, PhysicsWorld, SoftBody, Units};
use glam::{Affine2, Quat, Vec3};
use serde::Serialize;
use serde_json::{Value, json};

use crate::blending::Blend;
use crate::{
    Agent, Animator, Character, Draggable, Emitter, Field, Follow, FollowPath, Ik, JointCommand, LookAt, Motion,
    MoveTo, ParticleCollisions, ParticleTrail, Shake, SpringArm, Surface, Timeline, Tween,
};

/// No default names a node or an asset.
pub(super) struct Nameless;

impl Naming for Nameless {
    fn node(&self, _: NodeId) -> String {
        String::new()
    }

    fn layer(&self, index: u32) -> Option<String> {
        (index == 0).then(|| "default".into())
    }

    fn asset(&self, _: u64, _: &dyn Any) -> String {
        String::new()
    }
}

pub(super) fn table() -> &'static Defaults {
    static TABLE: LazyLock<Defaults> =
        LazyLock::new(|| lexicon::writing(&Nameless, build).expect("the samples are sound"));
    &TABLE
}

/// A value as a scene file has it.
pub(crate) fn written(value: &impl Serialize, style: Style) -> Result<Value, Flaw> {
    to_value(value, table(), style)
}

/// A part of a sample, for a struct that is private to it.
fn part(table: &Defaults, whole: &impl Serialize, pointer: &str) -> Value {
    let whole = to_value(whole, table, Style::Lean).expect("the samples are sound");
    whole.pointer(pointer).expect("the sample has the part").clone()
}

fn build() -> Result<Defaults> {
    let mut table = Defaults::default();
    // Each is its name, a sample, the fields that a file must give, and those that are running state.
    macro_rules! add {
        ($($name:ident = $sample:expr $(, needs $($required:ident)+)? $(=> runs $($running:ident)+)?;)*) => {$(
            let sample = $sample;
            table.add(stringify!($name), &sample, &[$($(stringify!($required)),+)?], &[$($(stringify!($running)),+)?]);
        )*};
    }
    macro_rules! by_default {
        ($($name:ident)*) => { add!($($name = $name::default();)*) };
    }
    let (node, texture) = (NodeId::from_parts(0, NonZeroU32::MIN), Texture::from_rgba(Size::new(1, 1), vec![0; 4])?);
    let (no_items, origin): ([&str; 0], _) = ([], Vec3::ZERO);

    by_default!(Transform Shadows Maps Bloom Grading AmbientOcclusion Effects Environment LevelsOfDetail FirstPerson);
    add! {
        Camera = Camera::perspective();
        Orbit = Orbit::around(origin);
        Trackball = Trackball::around(origin);
        Fly = Fly::at(origin);
        Shake = Shake::new(0.0, None), needs distance => runs age;
        SpringArm = SpringArm::new(1.0), needs length => runs reach;
        Light = Light::point(1.0), needs kind intensity;
        TextureMap = TextureMap::new(texture.clone()), needs texture;
        StencilState = StencilState::only(StencilTest::Always, 0);
        Material = Material::default();
        DepthOfField = DepthOfField::at(1.0), needs focus;
        Section = Section::plane(origin, Vec3::X), needs planes;
        ParticleCollisions = ParticleCollisions::bounce(0.5);
        ParticleTrail = ParticleTrail::new(1.0), needs seconds;
        Emitter = Emitter::new(0.0);
    }

    by_default!(Stacking Span Mask);
    add! {
        Gradient = json!({"form": null, "stops": null, "spread": "Clamp", "transform": Affine2::IDENTITY}), needs form stops;
        ImagePaint = ImagePaint::new(texture.clone(), Rect::default()), needs texture transform;
        Stroke = part(&table, &Shape2d::stroked(Default::default(), 1.0, Color::WHITE), "/stroke/0"), needs width;
        Shape2d = json!({"path": null, "fill": null, "stroke": null}), needs path;
        Atlas = part(&table, &Sprite::new(texture.clone()), "/atlas"), needs texture;
        Sprite = Sprite::new(texture), needs atlas;
        Flipbook = Flipbook::new(0..1, 1.0), needs frames rate;
        Polyline = Polyline::new([origin, Vec3::X])?, needs points;
        PointCloud = PointCloud::new([origin, Vec3::X])?, needs points;
        Text = Text::new("", 1.0), needs size;
    }

    by_default!(Edges Layout Accessible Panel Progress ScrollView Canvas Axis Series Chart Theme Draggable);
    add! {
        Button = Button::new("");
        Checkbox = Checkbox::new("");
        Toggle = Toggle::new("");
        Radio = Radio::new("");
        List = List::new(no_items);
        Menu = Menu::new("", no_items);
        Label = Label::new("");
        Slider = Slider::new("", 0.0..=1.0);
        TextInput = TextInput::new("");
        Viewport = Viewport::new(node), needs camera;
    }

    by_default!(PhysicsMaterial Units PhysicsWorld ReferenceFrame);
    add! {
        Motion = Motion::default() => runs remainders;
        Body = Body::dynamic();
        ShapePart = json!({"shape": null, "offset": origin, "rotation": Quat::IDENTITY}), needs shape;
        Collider = Collider::sphere(1.0), needs shape;
        Spring = json!({"stiffness": null, "damping": 0, "rest": 0}), needs stiffness;
        Joint = Joint::fixed(None, node, origin), needs kind body;
        SoftBody = SoftBody::cloth(1.0, 1.0), needs shape;
        Field = Field::gravity(origin), needs kind;
        Surface = Surface::new(1.0, 1.0), needs width depth;
        Character = Character::default() => runs rise driven drift velocity carried grounded;
        Blend = Blend::new(Transform::IDENTITY, 0.0), needs share => runs rate fade heir writer coast pulled_to apart;
        Limits = json!({"speed": null, "acceleration": null}), needs speed;
        Approach = part(&table, &MoveTo::new(origin, 1.0), "/approach"), needs limits;
        Agent = Agent::new(1.0, 1.0), needs limits => runs whim;
        Follow = Follow::new(node), needs target;
        FollowPath = FollowPath::new(Trajectory::line(origin, Vec3::X, 1.0)?), needs trajectory;
        LookAt = LookAt::new(node), needs goal => runs last half_turn;
        JointCommand = JointCommand::speed(1.0), needs order => runs speed arrived goals;
    }

    let (animator, tween) =
        (Animator::new([node], [Clip::new("", [])]), Timeline::from(Tween::to(node, Property::X, 0.0, 1.0)));
    add! {
        Cycle = part(&table, &Timeline::new(), "/cycle");
        Voice = part(&table, &animator, "/layers/0/voices/0"), needs source => runs clock cut age fade faded is_plain;
        Layer = part(&table, &animator, "/layers/0");
        Rig = part(&table, &animator, "/rig"), needs repertoire targets => runs rest held;
        Animator = &animator, needs rig => runs unsettled strides half_turns;
        AnyTween = part(&table, &tween, "/entries/0/item/Tween"), needs node channel duration end;
        Player = part(&table, &tween, "/player") => runs clock outset lost;
        Timeline = Timeline::new() => runs latest depth flaw;
        Ik = Ik::two_bone(node), needs target => runs last half_turns;
    }
    Ok(table)
}

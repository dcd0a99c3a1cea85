//! A world with one of every component, few of which have their defaults. Its nodes are spawned in the order of its tree.

use std::collections::BTreeMap;

use fourfold::glam::{Affine3A, DVec3};
use fourfold::prelude::*;
use fourfold::shader::{Expr, ShaderGraph, Uniform};
use fourfold::ui::*;
use fourfold::*;
use serde::{Deserialize, Serialize};

use crate::render::page_2d::quarters;
use crate::support::*;

/// It has each thing that JSON has no plain way to hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct UnusualValues {
    pub(super) friends: BTreeMap<NodeId, Color>,
    grid: BTreeMap<(i8, bool), Option<char>>,
    limits: [f64; 3],
    serials: (u64, i128),
    #[serde(flatten)]
    mood: Mood,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "mood")]
enum Mood {
    Chasing { quarry: NodeId, disguise: Mesh, glow: Color, layers: Layers },
}

impl Component for UnusualValues {
    const NAME: &'static str = "Oddities";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Score(pub(super) u32);

impl Resource for Score {
    const NAME: &'static str = "Score";
}

pub(super) struct Tally;

impl Handler for Tally {
    const NAME: &'static str = "Tally";
    type Event = CollisionStarted;

    fn handle(world: &mut World, _: &CollisionStarted) -> Result<()> {
        world.resource_mut::<Score>().map(|score| score.0 += 1)
    }
}

/// An empty world that knows the attic's types.
pub(crate) fn program() -> Result<World> {
    let mut world = World::new();
    world.register_component::<Health>()?;
    world.register_component::<UnusualValues>()?;
    world.register_resource::<Score>()?;
    world.register_handler::<Tally>()?;
    world.property("points", |health: &mut Health| &mut health.0);
    Ok(world)
}

fn solids(world: &mut World, lens: NodeId) -> Result<()> {
    const HEAT: Uniform<f32> = Uniform::at::<0>();
    let graph = ShaderGraph::surface().emissive(Expr::from(Color::hex(0xff5a1e)) * HEAT.expr()).build()?;
    let picture = quarters().wrap(Wrap::Clamp, Wrap::Mirror).anisotropy(4);
    let paint = Material::new(Color::linear(0.1, 0.2, 0.3)).color_map(picture).graph(graph).uniform(HEAT, 0.5);
    let shelf =
        world.spawn((Name::new("shelf \"é\""), Tag::new("wood"), Tag::new("old"), Section::plane(Vec3::Y, Vec3::Y)))?;
    world.set_metadata(shelf, "maker", serde_json::json!({ "year": 1911, "marks": [0.5, null] }))?;
    let shapes = [Mesh::cuboid(0.3, 0.4, 0.5), Mesh::capsule(0.2, 0.3), Mesh::cylinder(0.2, 0.5), Mesh::cone(0.2, 0.5)];
    let flats = [Mesh::torus(0.2, 0.1), Mesh::plane(0.5, 0.4), Mesh::rectangle(0.5, 0.4), Mesh::circle(0.2)];
    for (index, mesh) in shapes.into_iter().chain(flats).enumerate() {
        world.spawn((Parent(shelf), Transform::at(index as f32 * 0.7 - 2.5, 0.5, 1.0), mesh))?;
    }
    let place =
        Transform::at(-2.0, 2.0, 0.0).rotation(Quat::from_rotation_z(0.3)).scale(Vec3::splat(0.7)).pivot(Vec3::X * 0.1);
    let levels = LevelsOfDetail::new().below(20.0, Mesh::cuboid(1.0, 1.0, 1.0));
    let ball = world.spawn((
        place,
        Mesh::sphere(0.6),
        paint,
        levels,
        Highlight::new(Color::hex(0xffcc00)),
        Draggable::default(),
    ))?;
    world.set_opacity(ball, 0.75)?;
    let copies = Instances::new([Transform::at(2.0, 2.0, 0.0), Transform::at(2.5, 2.0, 0.0)])?;
    let screen = Material::unlit(Color::WHITE).color_map(Texture::of_camera(lens, Size::new(8, 8))?);
    let sheared = world.spawn((
        Mesh::rectangle(0.4, 0.4),
        Materials::new([screen]),
        Occluder::cuboid(0.1, 0.1, 0.0),
        copies,
        HitTest::Bounds,
    ))?;
    world.set_local_matrix(
        sheared,
        Affine3A::from_cols_array(&[1.0, 0.0, 0.0, 0.2, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]),
    )?;
    let live = Material::default().color_map(LiveTexture::new(Size::new(2, 2))?.texture());
    let glass = Material::glass()
        .thickness(0.1)
        .sheen(Color::WHITE, 0.4)
        .with_map(MapKind::Clearcoat, TextureMap::from(quarters()));
    let variants = MaterialVariants::new(Material::default(), [("glass", glass)]);
    let hidden = world.spawn((Mesh::sphere(9.0), live, variants, Authority::Network))?;
    world.set_visible(hidden, false)?;
    let lamp = world.spawn(Light::spot(40.0, 0.2, 0.5).range(9.0))?;
    world.set_enabled(lamp, false)?;
    world.spawn(Light::sun().shadows(Shadows::new().softness(2.0)))?;
    let sparks =
        Emitter::new(30.0).speed(1.0..2.0).collisions(ParticleCollisions::bounce(0.4)).trail(ParticleTrail::new(0.1));
    world.spawn((Transform::at(0.0, 2.0, 0.0), sparks)).map(drop)
}

fn flats(world: &mut World) -> Result<()> {
    let stops = [(0.0, Color::hex(0xffc145)), (1.0, Color::hex(0xff6b4a).alpha(0.5))];
    let star = Path::star(5, 0.5, 0.2)?.with_fill_rule(FillRule::EvenOdd);
    let badge = Shape2d::filled(star, Gradient::linear(Vec2::Y, Vec2::NEG_Y, stops)).stroke(0.02, Color::WHITE);
    let sheet = (Transform::at(0.0, 3.0, 0.0), Space::Plane, Stacking::new().layer(2));
    let group = Group2d::new().blur(0.01).shadow(Vec2::ONE * 0.05, 0.02, Color::BLACK);
    let sheet = Parent(world.spawn((sheet, group, badge, Mask::path(Path::circle(0.9)?)))?);
    world.spawn((sheet, Text::new("3,000 ", 0.3).span(Span::new("rpm").italic(true))))?;
    world.spawn((sheet, Sprite::new(Atlas::grid(quarters(), 2, 2)).size(0.3, 0.3), Flipbook::new(0..4, 9.0)))?;
    world.spawn((Polyline::new([Vec3::ZERO, Vec3::ONE])?, PointCloud::new([Vec3::X, Vec3::Y])?)).map(drop)
}

fn widgets(world: &mut World, lens: NodeId) -> Result<()> {
    let panel = Parent(world.spawn((
        Panel::new(),
        Layout::grid([20.0, 20.0]).at(2.0, 2.0).clip(true),
        Accessible::new().label("Tools"),
    ))?);
    world.spawn((panel, Button::new("Go"), Tooltip::new("Starts it"), Disabled))?;
    world.spawn((panel, Checkbox::new("A").checked(true), Layout::row().span(2, 1)))?;
    world.spawn((panel, Toggle::new("B")))?;
    world.spawn((panel, Radio::new("C")))?;
    world.spawn((panel, List::new(["x", "y"])))?;
    world.spawn((panel, Menu::new("D", ["x"])))?;
    world.spawn((panel, Label::heading("E")))?;
    world.spawn((panel, Slider::new("F", 1.0..=9.0).value(3.0)))?;
    world.spawn((panel, TextInput::new("G")))?;
    world.spawn((panel, Image::new(quarters())))?;
    world.spawn((panel, Progress::new(0.25)))?;
    let line = Series::new("Oil").color(Color::WHITE).through([(0.0, 20.0), (1.5, 31.25)]);
    let chart = Chart::new("Heat").x(Axis::new("s").latest(5.0)).y(Axis::new("°C").at_least(0.0..=50.0));
    world.spawn((panel, chart.series(line)))?;
    world.spawn((panel, Tree::new([(0, "a"), (1, "b")]).expanded([0]).selected(1)))?;
    world.spawn((panel, Table::new(["H", "I"]).rows([["1", "2"]]).sorted_by(1, true)))?;
    world.spawn((panel, TextArea::new("J").text("k\nl")))?;
    world.spawn((panel, NumberField::new("M").unit("m").range(0.0..=9.0).value(2.5)))?;
    world.spawn((panel, ColorPicker::new("N", Color::hex(0x35c9a5)).has_alpha(true)))?;
    world.spawn((panel, Tabs::new(["O", "P"]).selected(1)))?;
    world.spawn((panel, Splitter::new(0.25)))?;
    world.spawn((panel, ViewCube, OnlyIn(ViewId::nth(0))))?;
    world.spawn((panel, Gizmo::of([lens]).mode(GizmoMode::Turn).snaps(true)))?;
    world.spawn((panel, Ruler::new(Vec3::ZERO, Vec3::X).unit("mm")))?;
    world.spawn((panel, SelectionBox::new()))?;
    world.spawn((panel, Grid))?;
    world.spawn((panel, ScrollView::new()))?;
    world.spawn((panel, Canvas::new()))?;
    world.spawn((panel, Viewport::new(lens))).map(drop)
}

fn bodies(world: &mut World) -> Result<NodeId> {
    let junk = world.layer("junk")?;
    world.spawn(Collider::cuboid(20.0, 0.2, 20.0).mask(Layers::ALL.without(Layers::from_bits(1 << 9))))?;
    let body = Body::dynamic().velocity(Vec3::X).lock_rotation(Axes::X | Axes::Z);
    let shape = Shape::compound([Shape::sphere(0.3).at(Vec3::X * 0.1)]);
    let ball = world.spawn((
        StableId::new("ball"),
        Transform::at(1.0, 0.6, 0.0),
        body,
        Collider::new(shape),
        Mesh::sphere(0.3),
        junk,
    ))?;
    world.add_handler::<Tally>(ball)?;
    let wheel = |world: &mut World, x| {
        let wheel = world.spawn((
            Transform::at(x, 2.0, -3.0),
            Body::dynamic(),
            Collider::triangle_mesh(&Mesh::cuboid(1.0, 0.2, 0.2)),
        ))?;
        world.insert(wheel, Joint::hinge(None, wheel, Vec3::new(x, 2.0, -3.0), Vec3::Z)).map(|()| wheel)
    };
    let (first, second) = (wheel(world, -1.0)?, wheel(world, 1.0)?);
    world.insert(first, JointCommand::speed(2.0))?;
    world.spawn(Joint::gear(first, second, -0.5))?;
    let bob = world.spawn((Transform::at(4.0, 2.0, -3.0), Body::dynamic(), Collider::sphere(0.2)))?;
    world.spawn(Joint::ball(None, bob, Vec3::new(4.0, 3.0, -3.0)))?;
    world.teleport(bob, Transform::at(4.5, 2.1, -3.0))?;
    let doll = world.spawn((Transform::at(-4.0, 2.0, -3.0), Body::dynamic(), Collider::sphere(0.2)))?;
    world.set_blend(doll, 0.5, 0.0)?;
    world
        .spawn((Transform::at(-4.0, 3.0, 3.0), SoftBody::cloth(1.0, 1.0).segments(2).pin(Vec3::new(0.5, 0.5, 0.0))))?;
    world.spawn((Transform::at(6.0, 0.8, 0.0), Character::new().walk(Vec3::Z), Collider::capsule(0.3, 0.6)))?;
    world.spawn(Field::wind(Vec3::X, 0.1).volume(Volume::Sphere(3.0)))?;
    let ship = world
        .spawn((ReferenceFrame::at(DVec3::new(1e7 + 0.1, 0.0, 0.0)).spin(DVec3::Y * 0.3), PhysicsWorld::new_2d()))?;
    world.spawn((Parent(ship), Surface::new(4.0, 4.0)))?;
    Ok(ball)
}

fn robot(world: &mut World) -> Result<()> {
    let model = Model::from_urdf(
        "<robot name='turret'><link name='base'/><link name='head'><collision><geometry><sphere radius='0.2'/></geometry></collision>
           <inertial><mass value='2'/><inertia ixx='0.03' iyy='0.03' izz='0.03'/></inertial></link>
         <joint name='pan' type='continuous'><parent link='base'/><child link='head'/><axis xyz='0 0 1'/></joint></robot>",
    )?;
    let robot = world.spawn_model(&model, (Transform::at(-7.0, 1.0, -6.0), RobotPhysics::FixedBase))?;
    let [head, pan] = [world.robot(robot)?.link("head")?, world.robot(robot)?.joint("pan")?];
    world.robot_mut(robot)?.command_velocities([("pan", 1.5)])?;
    world.insert(pan, (ForceSensor::new().noise(0.1, 0.2).seed(3), DepthCamera::new(4, 3).fov(0.7)))?;
    world.insert(head, (Imu::new().noise(0.3, 0.4), Lidar::new(6).rings(2, -0.5, 0.1)))
}

fn movers(world: &mut World, ball: NodeId) -> Result<()> {
    world.spawn((
        Motion::turning(Vec3::Y),
        Follow::new(ball).spring(SpringDamper::trailing(0.3)?),
        LookAt::new(ball),
    ))?;
    world.spawn((MoveTo::new(Vec3::ONE, 0.5), RotateTo::new(Quat::from_rotation_x(1.0), 0.5)))?;
    world.spawn(FollowPath::new(Trajectory::closed_spline(&[Vec3::X, Vec3::Y, Vec3::Z], 2.0)?).looping())?;
    world.spawn(Agent::new(1.0, 2.0).steer(Steer::Pursue(ball), 1.0))?;

    let figure = world.spawn(Transform::at(0.0, 0.3, 2.0))?;
    let hips = world.spawn((Parent(figure), Name::new("hips")))?;
    let knee = world.spawn((Parent(hips), Transform::at(0.5, 0.0, 0.0)))?;
    world.spawn((Parent(knee), Transform::at(0.5, 0.0, 0.0), Ik::two_bone(ball).weight(0.5)))?;
    let hide = Mesh::builder(vec![Vec3::ZERO, Vec3::X, Vec3::Y])
        .skinning(vec![[0, 1, 0, 0]; 3], vec![[0.5, 0.5, 0.0, 0.0]; 3]);
    let hide = (hide.morph_target(vec![Vec3::Z; 3], None).build()?, MorphWeights::new([0.25]), Material::default());
    let hide = world.spawn((hide, Skin::new([hips, knee], [Affine3A::IDENTITY; 2]), Health(5)))?;
    world.insert(figure, Animator::new([hips], [slide().marker(0.5, "foot")?, Clip::new("rest", [])]))?;
    let speed = Parameter::new("speed");
    let states =
        [State::new("go", BlendTree::line(speed, [(0.0, "slide"), (1.0, "rest")])), State::new("stop", "rest")];
    let machine = StateMachine::new(states, [Transition::new("go", "stop").when(speed.above(2.0)).fade(0.2)])?;
    let mut animator = world.animator_mut(figure)?;
    animator
        .run(&machine, 0.0)?
        .set(speed, 0.25)?
        .add_layer(AnimationLayer::looping("slide").weight(0.3).only([hips]))?;
    let points = world.property("points", |health: &mut Health| &mut health.0);
    let pulse = Timeline::from(Tween::to(hide, points, 90, 0.4).ease(Easing::BackOut)).ping_pong(Repeat::Forever);
    world
        .animate(Timeline::from(Tween::to(hide, Property::COLOR, Color::BLACK, 3.0)).marker(0.1, "dusk").with(pulse))?;

    let mood = Mood::Chasing {
        quarry: knee,
        disguise: Mesh::circle(1.0),
        glow: Color::hex(0x123456),
        layers: world.layer("junk")?,
    };
    let (friends, grid) =
        ([(hips, Color::linear(2.0, 0.1, 0.0))].into(), [((-1, true), Some('ß')), ((2, false), None)].into());
    world
        .spawn(UnusualValues { friends, grid, limits: [f64::INFINITY, -0.0, 0.1 + 0.2], serials: (u64::MAX, 7), mood })
        .map(drop)
}

pub(crate) fn every_component() -> Result<World> {
    let mut world = program()?;
    let sky = Panorama::from_pixels(Size::new(2, 1), vec![Vec3::splat(0.3), Vec3::new(0.2, 0.3, 0.6)])?;
    world.set_environment(Environment::default().panorama(sky).intensity(0.8))?;
    world.set_theme(Theme::light().scale(0.5))?;
    world.set_gravity(Vec3::NEG_Y * 5.0)?;
    world.insert_resource(Score(3))?;
    world.add_handler::<Tally>(None)?;
    let lens = world.spawn((Camera::orthographic(9.0), Fly::at(Vec3::Z * 5.0)))?;
    world.spawn((Camera::perspective(), Trackball::around(Vec3::Y), Shake::new(0.1, None)))?;
    world.spawn((Camera::perspective(), FirstPerson::new(), SpringArm::new(2.0)))?;
    let view = (Orbit::around(Vec3::Y).distance(8.0), Effects::default().bloom(Bloom::default()));
    let main = world.spawn((Camera::perspective().fov(0.9), view))?;
    world.set_camera(main)?;
    solids(&mut world, lens)?;
    flats(&mut world)?;
    widgets(&mut world, lens)?;
    let ball = bodies(&mut world)?;
    movers(&mut world, ball)?;
    robot(&mut world)?;
    Ok(world)
}

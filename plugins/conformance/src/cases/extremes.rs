//! Values that are finite and far out of range. Each is refused or contained.

use fourfold::{Ccd, ErrorCode, Random};

use super::*;
use crate::support::*;

cases! {
    a_crate_that_is_scaled_to_nothing_leaves_its_neighbours_simulated,
    a_vast_cloth_is_refused_and_a_sheet_with_no_thickness_swings_on_a_vast_arm in Three: HingeJoint,
    a_swept_body_that_is_out_of_range_is_switched_off_with_a_warning in Three: SoftRope SweptCcd,
    no_accepted_value_fails_a_step_or_leaves_a_number_that_is_not_finite,
}

fn a_crate_that_is_scaled_to_nothing_leaves_its_neighbours_simulated(subject: Subject) -> Result<()> {
    subject.with_world(|mut world| {
        floor(&mut world)?;
        let crates = [0.0, 1.0, 2.0, 3.0].map(|level| block(&mut world, level * 0.1, 0.5 + level).unwrap());
        let mut rig = Rig::new(world);
        rig.steps(10);
        rig.edit(|world| world.update_transform(crates[1], |it| it.scale = Vec3::ZERO));
        rig.steps(180);
        for (node, height) in [(crates[0], 0.5), (crates[2], 1.5), (crates[3], 2.5)] {
            assert!((position(rig.world(), node).y - height).abs() < 0.03, "{}", position(rig.world(), node));
        }
        Ok(())
    })
}

fn a_vast_cloth_is_refused_and_a_sheet_with_no_thickness_swings_on_a_vast_arm(subject: Subject) -> Result<()> {
    let mut world = subject.world()?;
    for width in [1e18, 3e38] {
        assert_refused(world.spawn(SoftBody::cloth(width, 1.0)), ErrorCode::InvalidValue, "10 km");
    }
    let sheet = world.spawn((Transform::at(-0.3, -1e4, -1.5), Body::dynamic(), Collider::cuboid(1.1, 0.7, 1e-30)))?;
    world.body_mut(sheet)?.apply_impulse_at(Vec3::new(-1.3, 1.9, 1e4), Vec3::new(0.1, -0.5, -1.8))?;
    world.spawn(Joint::hinge(None, sheet, Vec3::new(0.0, 1.3, -2.0), Vec3::Z).limits(-1.0, 0.2))?;
    let mut rig = Rig::new(world);
    rig.steps(5);
    assert_within(position(rig.world(), sheet).length(), 1e4, 1e-3);
    Ok(())
}

fn a_swept_body_that_is_out_of_range_is_switched_off_with_a_warning(subject: Subject) -> Result<()> {
    let mut world = subject.world()?;
    let place = Transform::at(-0.4, 1.1, 1e15);
    let body = world.spawn((place, Body::dynamic().ccd(Ccd::Swept), Collider::cone(1.4, 1.0)))?;
    world.body_mut(body)?.apply_impulse_at(Vec3::new(2.0, -1.8, 1.8), Vec3::new(-0.9, -1.0, 1.3))?;
    let mut rig = Rig::new(world);
    rig.steps(10);
    rig.edit(|world| world.insert(body, SoftBody::rope(Vec3::ZERO, Vec3::X, 0.05).segments(4).tie(Vec3::X, body)));
    rig.steps(200);
    assert!(rig.warnings().iter().any(|warning| warning.code == fourfold::WarningCode::NonFinite));
    assert_eq!(rig.world().transform(body)?, place);
    Ok(())
}

/// Makes edits in which a number is now and then extreme.
struct ExtremeEditor {
    random: Random,
    nodes: Vec<NodeId>,
}

impl ExtremeEditor {
    fn size(&mut self) -> f32 {
        const EXTREMES: [f32; 11] = [0.0, 1e-38, 1e-30, 1e-12, 1e-6, 1e4, 1e7, 1e10, 1e15, 1e18, 3e38];
        if self.random.index(12) == 0 { EXTREMES[self.random.index(11)] } else { self.random.range(0.1..2.0) }
    }

    fn number(&mut self) -> f32 {
        self.size().copysign(self.random.range(-1.0..1.0))
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }

    fn node(&mut self) -> NodeId {
        self.nodes[self.random.index(self.nodes.len())]
    }

    fn place(&mut self) -> Transform {
        let scale = if self.random.index(4) == 0 { self.vector() } else { Vec3::ONE };
        Transform::from(self.vector()).rotation(self.random.rotation()).scale(scale)
    }

    fn collider(&mut self) -> Result<Collider> {
        let [a, b, c] = [(); 3].map(|()| self.size());
        let shape = match self.random.index(8) {
            0 => Shape::sphere(a),
            1 => Shape::capsule(a, b),
            2 => Shape::cylinder(a, b),
            3 => Shape::cone(a, b),
            4 => Shape::convex_hull([(); 6].map(|()| self.vector())),
            5 => Shape::triangle_mesh(&Mesh::builder([(); 6].map(|()| self.vector()).to_vec()).build()?),
            6 => Shape::compound([Shape::cuboid(a, b, c).at(self.vector()), Shape::sphere(c).at(self.vector())]),
            _ => Shape::cuboid(a, b, c),
        };
        let collider = Collider::new(shape).friction(self.size()).density(self.size());
        Ok(match self.random.index(6) {
            0 => collider.restitution(self.size().min(1.0)),
            1 => collider.offset(self.vector()),
            2 => collider.surface_velocity(self.vector()),
            3 => collider.one_way(self.vector()),
            _ => collider,
        })
    }

    fn body(&mut self) -> Body {
        let body = [Body::kinematic_velocity(), Body::kinematic_position(), Body::fixed()];
        let body = body.get(self.random.index(10)).copied().unwrap_or(Body::dynamic());
        match self.random.index(8) {
            0 => body.mass(self.size()),
            1 => body.velocity(self.vector()).ccd(Ccd::Swept),
            2 => body.angular_velocity(self.vector()).ccd(Ccd::Speculative),
            3 => body.center_of_mass(self.vector()),
            4 => body.gravity_scale(self.number()).damping(self.size()),
            _ => body,
        }
    }

    fn joint(&mut self) -> Joint {
        let (base, body) = (Some(self.node()).filter(|_| self.random.index(3) > 0), self.node());
        let (anchor, other) = (self.vector(), self.vector());
        match self.random.index(9) {
            0 => Joint::fixed(base, body, anchor),
            1 => Joint::hinge(base, body, anchor, Vec3::Z).motor(self.number(), self.size()).rotor_inertia(self.size()),
            2 => Joint::hinge(base, body, anchor, Vec3::Z).limits(-self.size(), self.size()).effort(self.number()),
            3 => Joint::slider(base, body, anchor, other).sprung(self.size(), self.size(), self.number()),
            4 => Joint::slider(base, body, anchor, other).motor(self.number(), self.size()).friction(self.size()),
            5 => Joint::ball(base, body, anchor).damping(self.size()),
            6 => Joint::rope(base, body, anchor, other, self.size()),
            7 => Joint::gear(self.node(), body, self.number()),
            _ => Joint::spring(base, body, anchor, other, self.size(), self.size()),
        }
    }

    fn soft(&mut self) -> SoftBody {
        let soft = match self.random.index(4) {
            0 => SoftBody::cloth(self.size(), self.size()).pin(self.vector()),
            1 => SoftBody::sphere(self.size()),
            2 => SoftBody::cuboid(self.size(), self.size(), self.size()),
            _ => SoftBody::rope(self.vector(), self.vector(), self.size()).tie(self.vector(), self.node()),
        };
        soft.segments(3).mass(self.size()).stiffness(30.0 * self.size(), self.size())
    }

    fn edit(&mut self, world: &mut World) -> Result<()> {
        let (node, place) = (self.node(), self.place());
        let spawned = match self.random.index(16) {
            0..4 => world.spawn((place, self.body(), self.collider()?))?,
            4 => world.spawn((place, Parent(node), self.collider()?))?,
            5..8 => world.spawn(self.joint())?,
            8 => world.spawn((place, self.soft()))?,
            9 => world.spawn((place, Character::new().walk(self.vector()), self.collider()?))?,
            10 => world.spawn((place, Field::attractor(self.number())))?,
            11 => return world.teleport(node, place),
            12 => return world.body_mut(node)?.apply_impulse_at(self.vector(), self.vector()),
            13 => return world.body_mut(node)?.apply_force_at(self.vector(), self.vector()),
            14 => return world.set_joint_position(node, self.number()),
            _ => return world.set_transform(node, place),
        };
        self.nodes.push(spawned);
        Ok(())
    }
}

/// `FOURFOLD_SEEDS=1000..9000` tries more.
fn no_accepted_value_fails_a_step_or_leaves_a_number_that_is_not_finite(subject: Subject) -> Result<()> {
    let seeds = std::env::var("FOURFOLD_SEEDS").unwrap_or("0..150".into());
    let [first, last] = [0, 1].map(|end| seeds.split("..").nth(end).unwrap().parse::<u64>().unwrap());
    let run = |seed: u64| {
        println!("seed {seed}");
        subject.with_world(|mut world| {
            let nodes = vec![floor(&mut world)?, block(&mut world, 0.0, 0.5)?, block(&mut world, 0.5, 1.5)?];
            let (mut rig, mut editor) = (Rig::new(world), ExtremeEditor { random: Random::seeded(seed), nodes });
            for _ in 0..12 {
                // An edit may be refused.
                (0..2).for_each(|_| _ = rig.edit(|world| Ok(editor.edit(world))));
                rig.steps(2);
            }
            for &node in &editor.nodes {
                let (world, points) = (rig.world(), rig.world().soft_body_points(node).unwrap_or_default());
                let body = world.body(node).map_or(Vec3::ZERO, |body| body.velocity + body.angular_velocity);
                let joint = world.joint(node).map_or(0.0, |joint| joint.position + joint.speed);
                let is_finite = body.is_finite() && joint.is_finite() && points.iter().all(|it| it.is_finite());
                assert!(is_finite, "{node}: {body}, {joint}, {points:?}");
            }
            Ok(())
        })
    };
    let failed: Vec<_> =
        (first..last).filter(|&seed| !std::panic::catch_unwind(|| run(seed)).is_ok_and(|ran| ran.is_ok())).collect();
    assert_eq!(failed, [0; 0]);
    Ok(())
}

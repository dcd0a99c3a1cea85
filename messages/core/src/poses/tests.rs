use glam::{Affine3A, DAffine3, DQuat};

use super::*;

const MEMBERS: Cluster = Cluster { index: 0, bits: 0xf7ff_fb5f_ffef_fffd };

fn poses(turn: impl Fn(f32) -> f32) -> Block<LocalPose> {
    std::array::from_fn(|place| {
        let it = place as f32;
        let rotation = Quat::from_axis_angle(Vec3::new(1.0, it - 30.0, 9.0).normalize(), it + turn(it));
        LocalPose::new(Vec3::new(-0.0, it * 31.7, turn(it)), if turn(it) > 1.0 { -rotation } else { rotation })
    })
}

#[test]
fn matrices_made_four_at_a_time_have_the_bits_of_those_made_singly() {
    let (poses, mut page, mut matrices) = (poses(|_| 0.0), ScalingPage::default(), [Affine3x4::IDENTITY; _]);
    page.set(3, Scaling { scale: Vec3::new(2.5, -0.1, 7.0), pivot: Vec3::ZERO });
    page.set(4, Scaling { scale: Vec3::ONE, pivot: Vec3::X });
    write_matrices(MEMBERS, |place| &poses[place], &mut matrices);
    assert_eq!(Vec::from_iter(page.apply(MEMBERS, &mut matrices)), [4]);
    for place in (0..64).filter(|&place| place != 4) {
        let singly = poses[place].with(page.get(place)).matrix().into();
        let expected = if MEMBERS.contains(place as u32) { singly } else { Affine3x4::IDENTITY };
        assert_eq!(bytemuck::bytes_of(&matrices[place]), bytemuck::bytes_of(&expected), "place {place}");
    }
}

#[test]
fn an_interpolated_pose_has_turned_by_its_share_of_the_angle() {
    let (from, to) = (poses(|_| 0.0), poses(|place| place * 0.04));
    for alpha in [0.0, 0.1, 0.5, 0.77, 1.0] {
        let mut matrices = [Affine3x4::IDENTITY; _];
        let too_far = Interpolation::new(alpha).write_matrices(MEMBERS, |it| &from[it], |it| &to[it], &mut matrices);
        assert_eq!(too_far.bits, MEMBERS.bits >> 40 << 40, "those that turn by over 1.59 radians");
        for place in MEMBERS.places().take_while(|&place| place < 40) {
            let [start, end] = [from[place], to[place]].map(|pose| pose.rotation().as_dquat().normalize());
            let turn = end * start.conjugate();
            let part = DQuat::from_scaled_axis((turn * turn.w.signum()).to_scaled_axis() * f64::from(alpha));
            let position = from[place].position().as_dvec3().lerp(to[place].position().as_dvec3(), alpha.into());
            let (found, expected) =
                (Affine3A::from(matrices[place]), DAffine3::from_rotation_translation(part * start, position));
            assert!(found.matrix3.abs_diff_eq(expected.as_affine3a().matrix3, 3e-6), "{found} is not {expected}");
            assert!(found.translation.abs_diff_eq(position.as_vec3a(), 1e-4));
        }
        assert_eq!(matrices[0], from[0].with(&Scaling::IDENTITY).matrix().into(), "it does not move");
    }
}

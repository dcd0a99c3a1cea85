//! Reading URDF: its joints, its flaws, and where its meshes are.

use std::fs;
use std::path::Path;

use fourfold::{ErrorCode, RobotPhysics};

use super::*;
use crate::support::*;

const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn write(folder: &Path, path: &str, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
    fs::write(folder.join(path), bytes).unwrap();
}

fn with_mesh(name: &str) -> String {
    let shape = format!("<geometry><mesh filename='{name}' scale='0.1 0.2 0.3'/></geometry>");
    format!("<robot name='r'><link name='part'><visual>{shape}</visual><collision>{shape}</collision></link></robot>")
}

#[test]
fn each_kind_of_joint_moves_its_link_as_the_format_says() -> Result<()> {
    let (turned, quarter) = ("<origin xyz='0 0 1' rpy='0 0 1.5707963267949'/>", std::f64::consts::FRAC_PI_2);
    let limits = "<limit lower='-2' upper='2' velocity='9' effort='900'/>";
    for (kind, axis, positions, tip) in [
        ("fixed", "0 0 1", vec![], [0.0, 1.0, 1.0]),
        ("revolute", "0 0 5", vec![("j", quarter)], [-1.0, 0.0, 1.0]),
        ("continuous", "0 1 0", vec![("j", 5.0 * quarter)], [0.0, 0.0, 0.0]),
        ("prismatic", "0 1 0", vec![("j", 0.5)], [-0.5, 1.0, 1.0]),
        ("planar", "0 0 1", vec![("j_x", 0.25), ("j_y", 0.5), ("j_angle", quarter)], [-1.5, 0.25, 1.0]),
        ("floating", "0 0 1", vec![], [0.0, 1.0, 1.0 - 4.905 * 9.0]),
    ] {
        let held = joint("j", kind, ["base", "arm"], &format!("{turned}<axis xyz='{axis}'/>{limits}"));
        let end = joint("end", "fixed", ["arm", "tip"], "<origin xyz='1 0 0'/>");
        let model = urdf(&format!("<link name='base'/><link name='tip'/>{}{held}{end}", rod("arm", 1.0, 1.0)))?;
        assert_eq!(model.omissions(), [""; 0], "{kind}");
        let (mut stepper, robot) = spawned(&model, ())?;
        stepper.edit(|world| world.robot_mut(robot)?.move_to(positions, 2.0))?;
        stepper.step(180)?;
        let [x, y, z] = tip;
        assert_near(link_position(stepper.world(), robot, "tip"), Vec3::new(x, z, -y), 1e-3);
        assert_eq!(stepper.take_warnings(), [], "{kind}");
    }
    Ok(())
}

#[test]
fn shapes_have_the_formats_axes_and_materials_are_found_by_name() -> Result<()> {
    let shape = "<origin xyz='1 2 3'/><geometry><cylinder radius='0.1' length='0.8'/></geometry>";
    let link = format!(
        "<link name='post'><visual>{shape}<material name='red'/></visual><collision>{shape}</collision></link>"
    );
    let (stepper, _) =
        spawned(&urdf(&format!("{link}<material name='red'><color rgba='1 0 0 0.5'/></material>"))?, ())?;
    let (world, down) = (stepper.world(), Ray::new(Vec3::new(1.0, 9.0, -2.0), Vec3::NEG_Y));
    assert_near(world.bounds().unwrap().1, Vec3::new(1.1, 3.4, -1.9), 1e-4);
    assert_near(world.cast_ray(down, QueryOptions::new())?.unwrap().point, Vec3::new(1.0, 3.4, -2.0), 1e-4);
    assert!(world.iter::<Material>().map(|(_, it)| it.color).eq([Color::srgb(1.0, 0.0, 0.0).alpha(0.5)]));
    Ok(())
}

#[test]
fn a_flaw_with_one_repair_is_named_and_the_robot_still_works() -> Result<()> {
    let sound = two_rods_with(0.0);
    let lower = rod("lower", LENGTHS[1], MASSES[1]);
    for (old, new, words) in [
        (&*lower, &*lower.replace("ixx='1e-4'", "ixx='5'"), "has an inertia that no body can have"),
        (&lower, "<link name='lower'/>", "has no mass"),
        (&lower, &lower.replacen("<box", "<torus", 1), "<torus> is no shape"),
        (&lower, &lower.replacen("<box", "<mesh filename='gone.stl'", 1), "gone.stl is not found"),
        (
            "0.4 0 0'/><axis xyz='0 -1 0'/><limit lower='-2.5' upper='2.5'",
            "0.4 0 0'/><axis xyz='0 -1 0'/><limit",
            "the limits 0 to 0",
        ),
        (
            "velocity='4' effort='60'/></joint><joint name='mount'",
            "velocity='0' effort='0'/></joint><joint name='mount'",
            "a limit of zero",
        ),
    ] {
        let model = urdf(&sound.replace(old, new))?;
        assert!(
            matches!(model.omissions(), [only] if only.contains("\"lower\"") && only.contains(words)),
            "{:?}",
            model.omissions()
        );
        let (mut stepper, arm) = spawned(&model, ())?;
        stepper.edit(|world| world.robot_mut(arm)?.move_to(angles(0.5, 1.0), 2.0))?;
        stepper.step(150)?;
        assert_near(link_position(stepper.world(), arm, "tip"), tip_at(0.5, 1.0), 1e-4);
    }
    Ok(())
}

#[test]
fn a_motor_that_cannot_hold_its_arm_is_named() -> Result<()> {
    let model = urdf(&two_rods_with(0.0).replace("effort='60'", "effort='5'"))?;
    assert!(matches!(model.omissions(), [only] if only.contains("\"shoulder\" needs an effort of 9.3")));
    Ok(())
}

#[test]
fn any_other_flaw_is_refused_by_name() {
    let sound = two_rods_with(0.0);
    for (flawed, words) in [
        (sound.replace("<mass value='1'/>", "<mass value='-1'/>"), "\"lower\": its mass -1 is negative"),
        (sound.replace("xyz='0.4 0 0'", "xyz='0,4 0 0'"), "\"elbow\": the xyz of <origin> has 0,4"),
        (sound.replace("0 -1 0", "0 0 0"), "\"shoulder\": its axis is zero"),
        (sound.replace("'fixed'", "'screw'"), "\"mount\": its type screw"),
        (sound.replace("<child link='tip'/>", "<child link='top'/>"), "\"top\", which the file lacks"),
        (sound.replace("name='elbow'", "name='shoulder'"), "two joints are named \"shoulder\""),
        (format!("{sound}<link name='stray'/>"), "\"stray\""),
        (sound.clone() + &joint("loop", "fixed", ["base", "tip"], ""), "URDF has no loops"),
        (sound.replace("value='2'", "value='${mass}'"), "xacro"),
        (format!("<xacro:include filename='arm.xacro'/>{sound}"), "xacro"),
        (sound.replacen("</joint>", "", 1), "not valid XML"),
    ] {
        assert_refused(urdf(&flawed), ErrorCode::AssetLoadFailed, words);
    }
    assert_refused(urdf(&"<link name='l'/>".repeat(1025)), ErrorCode::UntrustedInputRejected, "1024 links");
}

#[test]
fn meshes_are_found_as_ros_lays_them_out_and_not_outside_the_root() -> Result<()> {
    for (file, name, mesh, manifests) in [
        ("arm/urdf/a.urdf", "package://arm/meshes/m.obj", "arm/meshes/m.obj", &[][..]),
        ("arm-main/urdf/a.urdf", "package://arm/meshes/m.obj", "arm-main/meshes/m.obj", &["arm-main"]),
        ("src/cell/urdf/a.urdf", "package://arm/meshes/m.obj", "src/arm/meshes/m.obj", &["src/cell", "src/arm"]),
        (
            "install/cell/share/cell/a.urdf",
            "package://arm/m.obj",
            "install/arm/share/arm/m.obj",
            &["install/arm/share/arm"],
        ),
        ("data/arm/a.urdf", "package://data/arm/m.obj", "data/arm/m.obj", &["data"]),
        ("arm/urdf/a.urdf", "../meshes/m.obj", "arm/meshes/m.obj", &[]),
        ("arm/urdf/a.urdf", "file:///opt/ros/share/arm/meshes/m.obj", "arm/meshes/m.obj", &["arm"]),
    ] {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), file, with_mesh(name));
        write(folder.path(), mesh, TETRAHEDRON);
        for package in manifests {
            let name = if package.ends_with("cell") { "cell" } else { "arm" };
            write(folder.path(), &format!("{package}/package.xml"), format!("<package><name>{name}</name></package>"));
        }
        let model = Model::load(folder.path().join(file))?;
        assert_eq!(model.omissions(), [""; 0], "{name} from {file}");
        assert_near(model.bounds().unwrap().1, Vec3::new(0.1, 0.3, 0.0), 1e-6);
    }
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "private/m.obj", TETRAHEDRON);
    for name in
        ["../private/m.obj", "package://arm/../private/m.obj", folder.path().join("private/m.obj").to_str().unwrap()]
    {
        write(folder.path(), "arm/a.urdf", with_mesh(name));
        assert_eq!(Model::load(folder.path().join("arm/a.urdf"))?.triangle_count(), 0, "{name}");
    }
    // Nor can a file widen its root by what it names, or by where it is put.
    write(folder.path(), "downloads/private/m.obj", TETRAHEDRON);
    write(folder.path(), "downloads/other/package.xml", "");
    for (file, name) in [
        ("downloads/arm/urdf/a.urdf", "package://downloads/private/m.obj"),
        ("downloads/robots/a.urdf", "../private/m.obj"),
        ("downloads/arm/a.urdf", "package://other/../private/m.obj"),
    ] {
        write(folder.path(), file, with_mesh(name));
        assert_eq!(Model::load(folder.path().join(file))?.triangle_count(), 0, "{name}");
    }
    Ok(())
}

#[test]
fn a_file_reads_alike_however_its_text_was_saved() -> Result<()> {
    let text = format!(
        "\u{feff}<?xml version='1.0'?>\r\n<!-- é -->\r\n<robot name='r'>\r\n{}</robot>\r\n",
        two_rods_with(0.0)
    );
    let (folder, wide) = (tempfile::tempdir().unwrap(), Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    for (name, bytes) in [("a.urdf", text.as_bytes()), ("WIDE.URDF", &wide)] {
        write(folder.path(), name, bytes);
        assert_eq!(Model::load(folder.path().join(name))?.kinematics()?, two_rods().kinematics()?);
    }
    Ok(())
}

#[test]
fn a_scene_file_and_its_package_have_a_robot_as_an_instance() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let base = "<link name='base'><visual><geometry><mesh filename='package://arm/m.obj'/></geometry></visual></link>";
    let parts = two_rods_with(0.0).replace("<link name='base'/>", base);
    write(folder.path(), "in/arm/urdf/a.urdf", format!("<robot name='r'>{parts}</robot>"));
    write(folder.path(), "in/arm/m.obj", TETRAHEDRON);
    let scene = serde_json::json!({"format": "four-scene", "version": "1.1", "assets": {"arm": "arm/urdf/a.urdf"}, "scene": {"children": [
        {"id": "real", "instance": "arm", "position": [2, 0, 0]},
        {"id": "mirror", "instance": "arm", "components": {"RobotPhysics": "Kinematic"}},
        {"id": "sensor", "parent": "real/tip", "components": {"Imu": {}}},
    ]}});
    write(folder.path(), "in/cell.four.json", scene.to_string());
    let written = Scene::load(folder.path().join("in/cell.four.json"))?;
    written.save(folder.path().join("cell.four"))?;
    fs::remove_dir_all(folder.path().join("in")).unwrap();

    for scene in [written, Scene::load(folder.path().join("cell.four"))?] {
        let mut world = World::new();
        assert_eq!(world.open_scene(&scene)?, []);
        let [real, mirror] = ["real", "mirror"].map(|id| world.find_by_id(id).unwrap());
        assert_eq!((world.iter::<Mesh>().count(), world.get(mirror)?), (6, &RobotPhysics::Kinematic));
        [real, mirror]
            .into_iter()
            .try_for_each(|arm| world.robot_mut(arm)?.move_to(angles(0.5, 0.5), 0.5).map(drop))?;
        let mut stepper = Stepper::new(world);
        stepper.step(40)?;
        assert_near(link_position(stepper.world(), real, "tip"), tip_at(0.5, 0.5) + Vec3::X * 2.0, 1e-4);
        let sensor = stepper.world().find_by_id("sensor").unwrap();
        assert_near(position(stepper.world(), sensor), link_position(stepper.world(), real, "tip"), 1e-6);
        assert_near(link_position(stepper.world(), mirror, "tip"), tip_at(0.5, 0.5), 1e-4);
    }
    Ok(())
}

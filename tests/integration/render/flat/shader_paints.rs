//! Paints that a graph works out.

use fourfold::glam::Vec4;
use fourfold::prelude::*;
use fourfold::shader::{Expr, ShaderGraph, Uniform};
use fourfold::{ErrorCode, Mask, Path, Result, ShaderPaint};

use crate::render::page_2d::*;
use crate::render::pictures::{builder, dark_world};
use crate::support::assert_refused;

const INK: Uniform<Vec4> = Uniform::at::<5>();

#[test]
fn a_graph_paints_by_position_texture_and_uniforms_among_plain_shapes() -> Result<()> {
    let sampled = Expr::sample(&quarters(), Expr::uv());
    let graph = ShaderGraph::paint(Expr::position().length().less_than(4.0).select(INK.expr(), sampled))?;
    let mut page = Page2d::new()?;
    let picture = page.scene(move |world| {
        for (x, ink) in [(-16.0, Vec4::W), (16.0, Vec4::new(1.0, 0.0, 0.0, 0.5))] {
            let paint = ShaderPaint::new(graph.clone()).uniform(INK, ink);
            world.spawn((
                Shape2d::filled(Path::rectangle(24.0, 24.0)?, paint).stroke(2.0, color(GREEN)),
                Transform::at(x, 0.0, 0.0),
            ))?;
        }
        world.spawn((square(8.0, BLUE), Transform::at(0.0, 24.0, 0.0))).map(drop)
    })?;
    picture.assert_has(&[
        (-24, 8, RED),
        (-9, 8, GREEN),
        (8, -8, BLUE),
        (24, -8, WHITE),
        (-28, 4, GREEN),
        (0, 24, BLUE),
    ]);
    picture.assert_has(&[(-16, 0, [0, 0, 0, 255]), (16, 0, [255, 0, 0, 128])]);
    let exported = page.runtime.try_query(|world| world.export_svg(None))?;
    assert!(exported.omissions.iter().any(|it| it.contains("shader paint")));
    Ok(())
}

#[test]
fn one_that_reads_the_time_moves_in_a_scene_that_is_otherwise_still() -> Result<()> {
    let paint = ShaderPaint::new(ShaderGraph::paint(Expr::from(Vec3::X).extend(Expr::time()))?);
    let (shape, mut page) = (Shape2d::filled(Path::circle(9.0)?, paint), Page2d::new()?);
    page.show(shape.clone())?.assert_has(&[(0, 0, CLEAR)]);
    page.runtime.step(30)?;
    Page(page.runtime.screenshot()?).assert_has(&[(0, 0, [255, 0, 0, 128])]);
    assert_refused(World::new().spawn(Mask::shape(shape)), ErrorCode::InvalidValue, "shader paint");
    assert_refused(ShaderGraph::paint(Expr::normal().extend(1.0)), ErrorCode::InvalidValue, "cannot depend on");
    Ok(())
}

#[test]
fn the_cpu_works_out_every_operation_as_the_gpu_does() -> Result<()> {
    let (at, uv) = (Expr::position(), Expr::uv());
    let red = (at.clone() * 2.0).noise().mix(at.y().atan2(at.x()).sin().abs(), uv.x().pow(2.0));
    let green =
        at.extend(0.3).xyz().normalize().cross(Vec3::ONE).dot(Vec3::new(0.3, 0.2, -0.1)).exp().smoothstep(1.5, 0.5);
    let blue = ((uv.y() + 1.0).ln().sqrt()
        + (Expr::screen_uv() * Expr::screen_size() / 8.0).floor().x().cos().step(0.0) * 0.5)
        .fract();
    let paint = ShaderPaint::new(ShaderGraph::paint(red.extend(green).extend(blue.clamp(0.1, 0.9)).extend(1.0))?);
    let [gpu, cpu] = ["gpu", "cpu"].map(|backend| {
        let mut world = dark_world();
        world.spawn(Shape2d::filled(Path::rectangle(4.0, 4.0)?, paint.clone()))?;
        builder(world).backend(backend).start()?.screenshot()
    });
    assert_eq!(share_unlike(gpu?.rgba(), cpu?.rgba(), 3), 0.0);
    Ok(())
}

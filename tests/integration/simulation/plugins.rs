//! Installing and uninstalling plugins.

use fourfold::prelude::*;
use fourfold::{Capability, ErrorCode, Grants, Manifest, Plugin, Result, Scope};

use crate::rig::Rig;
use crate::support::*;

struct Weather(u32);

impl Capability for Weather {
    const NAME: &'static str = "Weather";
}

struct Formats;

impl Capability for Formats {
    const NAME: &'static str = "Formats";
    const REVOCABLE: bool = false;
}

/// A plugin with a system that logs its name, and something to do with capabilities.
struct Logger(&'static str, Manifest, fn(&mut Grants) -> Result<()>);

impl Plugin for Logger {
    fn manifest(&self) -> Manifest {
        self.1.clone()
    }

    fn install(&self, world: &mut World, scope: &mut Scope, capabilities: &mut Grants) -> Result<()> {
        let name = self.0;
        scope.own_system(world.add_system(name, Priority::UPDATE, move |world| log(world, name)));
        self.2(capabilities)
    }
}

fn plugin(name: &'static str, needs: &[(&str, &str)]) -> Logger {
    let manifest =
        needs.iter().fold(Manifest::new(name, "1.2.0"), |manifest, &(other, range)| manifest.requires(other, range));
    Logger(name, manifest, |_| Ok(()))
}

fn one_step(world: World) -> Vec<String> {
    let mut rig = Rig::new(world);
    rig.steps(1);
    logged(rig.world())
}

#[test]
fn plugins_install_after_their_dependencies_and_otherwise_as_given() -> Result<()> {
    let mut world = World::new();
    world.install_plugins(&[&plugin("base", &[])])?;
    world.install_plugins(&[
        &plugin("rain", &[("sky", "^1.1"), ("base", "1")]),
        &plugin("sea", &[]),
        &plugin("sky", &[]),
        &plugin("ice", &[]),
    ])?;
    assert_eq!(world.plugins().collect::<Vec<_>>(), ["base", "sea", "sky", "rain", "ice"]);
    assert_eq!(one_step(world), ["base", "sea", "sky", "rain", "ice"]);
    Ok(())
}

#[test]
fn a_set_that_cannot_be_installed_is_refused_by_name_and_leaves_nothing() {
    let needy = Logger("b", Manifest::new("b", "1.0.0"), |grants| grants.require::<Weather>().map(drop));
    for (second, words) in [
        (plugin("b", &[("gone", "1")]), "needs \"gone\" ^1, which is missing"),
        (plugin("b", &[("a", ">=2")]), "needs \"a\" >=2, which is 1.2.0"),
        (plugin("b", &[("a", "newest")]), "bad version or range \"newest\""),
        (plugin("b", &[("b", "1")]), "cycle"),
        (plugin("a", &[]), "two plugins named \"a\""),
        (Logger("b", Manifest::new("b", "1.0.0").engine("2"), |_| Ok(())), "needs plugin API 2"),
        (needy, "the plugin \"b\": nothing provides the capability Weather"),
    ] {
        let mut world = World::new();
        assert_refused(world.install_plugins(&[&plugin("a", &[]), &second]), ErrorCode::PluginRefused, words);
        assert_eq!((world.plugins().count(), one_step(world)), (0, vec![]));
    }
}

#[test]
fn a_plugin_that_is_needed_or_pinned_cannot_be_uninstalled() -> Result<()> {
    let mut world = World::new();
    world.provide(Formats)?;
    assert_refused(world.provide(Formats), ErrorCode::PluginRefused, "already provided");
    let sky = Logger("sky", Manifest::new("sky", "1.0.0"), |grants| grants.provide(Weather(7)));
    let rain = Logger("rain", Manifest::new("rain", "1.0.0"), |grants| {
        grants.require().map(|weather: std::sync::Arc<Weather>| assert_eq!(weather.0, 7))
    });
    let obj = Logger("obj", Manifest::new("obj", "1.0.0"), |grants| grants.require::<Formats>().map(drop));
    world.install_plugins(&[&sky, &rain, &obj, &plugin("puddles", &[("rain", "1")])])?;

    assert_refused(world.uninstall_plugin("obj"), ErrorCode::PluginRefused, "Formats, which is not revocable");
    assert_refused(world.uninstall_plugin("sky"), ErrorCode::PluginRefused, "needed by \"rain\"");
    assert_refused(world.uninstall_plugin("rain"), ErrorCode::PluginRefused, "needed by \"puddles\"");
    ["puddles", "rain", "sky"].into_iter().try_for_each(|name| world.uninstall_plugin(name))?;
    assert_refused(world.install_plugins(&[&rain]), ErrorCode::PluginRefused, "Weather");
    assert_eq!(one_step(world), ["obj"]);
    Ok(())
}

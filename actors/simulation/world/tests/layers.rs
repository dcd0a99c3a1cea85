//! Imports among the simulation's modules run one way.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Each may use only those before it.
const LAYERS: [&str; 22] = [
    "migration",
    "columns",
    "component",
    "debug_draw",
    "selection",
    "widgets",
    "visuals",
    "targets",
    "physics",
    "velocity",
    "frames",
    "movers",
    "robots",
    "blending",
    "cameras",
    "playback",
    "particles",
    "picking",
    "sensors",
    "input",
    "world",
    "actor",
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

/// A file without its comments.
fn code_of(file: &Path) -> String {
    fs::read_to_string(file).unwrap().lines().map(|line| line.split("//").next().unwrap()).collect()
}

/// The first names of the paths in some code that start at the crate's root.
fn roots(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|rest| {
        let list = rest.strip_prefix('{').map(|list| list.split(';').next().unwrap());
        let paths = list.map_or(vec![rest], |list| list.split(',').collect());
        paths.into_iter().filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next())
    })
}

#[test]
fn no_module_uses_one_that_is_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for file in sources(&root).into_iter().filter(|file| !file.ends_with("lib.rs")) {
        let module = Path::new(file.strip_prefix(&root).unwrap().iter().next().unwrap()).file_stem().unwrap();
        let place = LAYERS.iter().position(|&layer| layer == module).expect("each module has its layer");
        let code = code_of(&file);
        // The root's re-exports would hide where a name comes from, so only the two top modules may use them.
        let is_top = place >= LAYERS.len() - 2;
        for name in roots(&code).filter(|name| !name.is_empty()) {
            let is_allowed = LAYERS.iter().position(|&layer| layer == name).map_or(is_top, |used| used <= place);
            assert!(is_allowed, "{} uses `crate::{name}`", file.display());
        }
    }
}

#[test]
fn no_two_modules_of_the_facade_import_each_other() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/world");
    let mut imports = BTreeSet::new();
    for file in sources(&root) {
        let module = Path::new(file.strip_prefix(&root).unwrap().iter().next().unwrap()).file_stem().unwrap();
        let mut code = code_of(&file).replace("crate::", "other::").replace("other::world::", "crate::");
        if file.parent() == Some(&root) {
            code = code.replace("super::", "crate::");
        }
        imports.extend(roots(&code).map(|used| (module.to_str().unwrap().to_owned(), used.to_owned())));
    }
    assert!(imports.contains(&("registry".into(), "components".into())), "imports are found");
    for (user, used) in imports.iter().filter(|(user, used)| user != used) {
        assert!(!imports.contains(&(used.clone(), user.clone())), "`{user}` and `{used}` import each other");
    }
}

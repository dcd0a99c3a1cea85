//! Writing a scene and its assets.

use std::fs;
use std::path::Path;

use fourfold_import::{ContentHash, Files, write_whole};
use fourfold_messages::{Error, ErrorCode, Result, require};
use fourfold_notation::Printer;
use serde_json::{Map, Value, json};

use super::manifest::{Entry, Origin, extension};
use super::{FORMAT, Scene, VERSION};
use crate::archive;

/// Where assets are put, beside the scene.
const FOLDER: &str = "assets";
/// How many digits of its hash name a file there.
const DIGITS: usize = 16;

/// Prints the value of `scene`. Each node comes with the one in whose `children` it goes, depth first.
pub(super) fn print_scene(
    settings: &Map<String, Value>,
    nodes: impl Iterator<Item = Result<(u32, Option<u32>, Map<String, Value>)>>,
) -> Result<String> {
    // The nodes that are open, and whether each has begun its children.
    let (mut printer, mut open) = (Printer::inside(1), Vec::<(u32, bool)>::new());
    let close = |printer: &mut Printer, has_children| (0..=u8::from(has_children)).for_each(|_| _ = printer.close());
    printer.open_object().members(settings).key("children").open_list();
    for node in nodes {
        let (index, holder, node) = node?;
        while let Some((_, has_children)) = open.pop_if(|(above, _)| Some(*above) != holder) {
            close(&mut printer, has_children);
        }
        if open.last_mut().is_some_and(|(_, has_children)| !std::mem::replace(has_children, true)) {
            printer.key("children").open_list();
        }
        printer.item().open_object().members(&node);
        open.push((index, false));
    }
    open.into_iter().rev().for_each(|(_, has_children)| close(&mut printer, has_children));
    printer.close().close();
    Ok(printer.finish())
}

/// Prints a whole file, from the text of its scene and its other keys.
pub(super) fn print_file(mut head: Map<String, Value>, scene: &str) -> String {
    let (state, mut printer) = (head.remove("state"), Printer::default());
    head.extend([("format".into(), FORMAT.into()), ("version".into(), VERSION.into())]);
    printer.open_object().members(&head).key("scene").printed(scene);
    state.iter().for_each(|state| _ = printer.key("state").value(state));
    printer.close().printed("\n");
    printer.finish()
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|found| found == bytes)
}

fn write_asset(folder: &Path, path: &str, bytes: &[u8]) -> Result<()> {
    // It could not be read back, and whoever made the link would have chosen what is overwritten.
    let mut places =
        Path::new(path).ancestors().filter(|part| !part.as_os_str().is_empty()).map(|part| folder.join(part));
    if let Some(link) = places.find(|place| place.is_symlink()) {
        return Err(Error::new(
            ErrorCode::Io,
            format!("an asset would be written through the link {}", link.display()),
        ));
    }
    let file = folder.join(path);
    let home = file.parent().unwrap_or(folder);
    // The scene's own folder is the user's to make.
    let made = fs::metadata(Path::new(".").join(folder)).and_then(|_| fs::create_dir_all(home));
    made.map_err(|error| Error::new(ErrorCode::Io, format!("cannot make {}", home.display())).caused_by(error))?;
    if holds(&file, bytes) { Ok(()) } else { write_whole(&file, bytes) }
}

fn short(hash: ContentHash) -> String {
    hash.to_string()[..DIGITS].into()
}

impl Entry {
    /// Gives its listing, and adds the files that must be written. It stays where it is if `folder` has it there.
    /// Otherwise it is named by its content, so that no file can choose a name, or replace another's asset.
    fn place(&self, folder: Option<&Path>, wanted: &mut Files) -> Result<Value> {
        let kept = self
            .origin
            .as_ref()
            .and_then(|origin| Some((origin.files.get(&origin.path)?.clone(), extension(&origin.path))));
        let (bytes, ending) = kept.map_or_else(|| self.content.file(), Ok)?;
        let hash = ContentHash::of(&bytes);
        let is_there = |Origin { named, depth, files, .. }: &&Origin| {
            folder.is_some_and(|folder| {
                let root = folder.join("../".repeat(*depth));
                holds(&folder.join(named), &bytes)
                    && (files.len() < 2 || files.iter().all(|(path, bytes)| holds(&root.join(path), bytes)))
            })
        };
        let path = match (self.origin.as_ref().filter(is_there), &self.origin) {
            (Some(origin), _) => origin.named.clone(),
            (None, Some(Origin { path, files, .. })) if files.len() > 1 => place_together(path, files, wanted),
            (None, _) => {
                let ending: String = ending.chars().filter(char::is_ascii_alphanumeric).take(16).collect();
                let path = format!("{FOLDER}/{}.{}", short(hash), if ending.is_empty() { "bin" } else { &ending });
                wanted.insert(path.clone(), bytes);
                path
            }
        };
        let mut listing = self.strays.clone();
        listing.extend(
            [("type", self.content.kind()), ("path", &path), ("sha256", &hash.to_string())]
                .map(|(key, text)| (key.into(), json!(text))),
        );
        Ok(listing.into())
    }
}

/// Files that name each other keep their paths, in a folder of their own. Returns the new path of the first.
fn place_together(first: &str, files: &Files, wanted: &mut Files) -> String {
    let own = first.get(..FOLDER.len() + DIGITS + 2).filter(|own| own.starts_with(FOLDER) && own.ends_with('/'));
    let skipped = own.filter(|own| files.keys().all(|path| path.starts_with(own))).map_or(0, str::len);
    let list: String =
        files.iter().map(|(path, bytes)| format!("{} {}\n", ContentHash::of(bytes), &path[skipped..])).collect();
    let folder = short(ContentHash::of(list.as_bytes()));
    let moved = |path: &str| format!("{FOLDER}/{folder}/{}", &path[skipped..]);
    wanted.extend(files.iter().map(|(path, bytes)| (moved(path), bytes.clone())));
    moved(first)
}

impl Scene {
    /// Writes a `.four` package, which carries its assets, or a `.four.json`, whose assets go in a folder `assets` beside
    /// it unless they are already where it names them. Equal scenes give equal bytes.
    ///
    /// A failure or a kill leaves the old file and its assets whole.
    ///
    /// # Errors
    ///
    /// The name has neither ending, or a file cannot be written.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        let file = file.as_ref();
        self.write(file).map_err(|error| error.context(format_args!("cannot save {}", file.display())))
    }

    fn write(&self, file: &Path) -> Result<()> {
        let ending = extension(&file.to_string_lossy());
        require!(matches!(&*ending, "four" | "json"), "its name must end in .four or .four.json");
        let folder = file.parent().filter(|_| ending == "json");
        let (mut head, mut files, mut assets) = (self.0.outline.head().map(&["assets"])?, Files::new(), Map::new());
        for (key, entry) in &self.0.assets {
            let listing =
                entry.place(folder, &mut files).map_err(|error| error.context(format_args!("the asset {key:?}")))?;
            assets.insert(key.clone(), listing);
        }
        // The new hashes would make it seem to fit.
        head.retain(|key, _| key != "state" || self.0.assets.values().all(|entry| !entry.has_changed));
        head.extend((!assets.is_empty()).then(|| ("assets".into(), assets.into())));
        let text = print_file(head, &self.definition()?);
        let Some(folder) = folder else { return write_whole(file, &archive::write_package(&text, &files)?) };
        files.iter().try_for_each(|(path, bytes)| write_asset(folder, path, bytes))?;
        write_whole(file, text.as_bytes())
    }

    /// The value of `scene`, as it is saved.
    pub(super) fn definition(&self) -> Result<String> {
        let outline = &self.0.outline;
        let nodes = outline.as_written().map(|(node, holder)| Ok((node, holder, outline.node(node).map(&[])?)));
        print_scene(&outline.settings().map(&[])?, nodes)
    }
}

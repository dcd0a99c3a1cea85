//! Writing a scene and its assets.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::Path;

use fourfold_core::{Error, ErrorCode, FileLimits, Result, require};
use fourfold_import::{ContentHash, Files, FolderLock, check_replaceable, clear_drafts, replace_file, write_whole};
use fourfold_notation::{Printer, Route, too_deep};
use serde_json::{Map, Value, json};

use super::content::Content;
use super::manifest::{Entry, Origin, extension};
use super::open::STATE_LEFT_OUT;
use super::{FORMAT, Made, Prefab, Scene, VERSION};
use crate::world::{World, archive};

/// Where assets are put, beside the scene.
pub(super) const FOLDER: &str = "assets";
/// How many digits of its hash name a file there.
pub(super) const DIGITS: usize = 16;

/// Prints the value of `scene`. Each node comes with the one in whose `children` it goes, depth first, and `print` writes its members.
pub(super) fn print_scene(
    settings: &Map<String, Value>,
    nodes: impl Iterator<Item = (u32, Option<u32>)>,
    mut print: impl FnMut(&mut Printer, u32, Option<u32>) -> Result<()>,
) -> Result<String> {
    // The nodes that are open, and whether each has begun its children.
    let (mut printer, mut open) = (Printer::inside(1), Vec::<(u32, bool)>::new());
    let close = |printer: &mut Printer, has_children| (0..=u8::from(has_children)).for_each(|_| _ = printer.close());
    printer.open_object().members(settings).key("children").open_list();
    for (index, holder) in nodes {
        while let Some((_, has_children)) = open.pop_if(|(above, _)| Some(*above) != holder) {
            close(&mut printer, has_children);
        }
        if open.last_mut().is_some_and(|(_, has_children)| !std::mem::replace(has_children, true)) {
            printer.key("children").open_list();
        }
        print(printer.item().open_object(), index, holder)?;
        open.push((index, false));
    }
    open.into_iter().rev().for_each(|(_, has_children)| close(&mut printer, has_children));
    printer.close().close();
    Ok(printer.finish())
}

/// Prints a whole file, from the text of its scene and its other keys. It also returns where in the file that text is.
pub(super) fn print_file(mut head: Map<String, Value>, scene: &str) -> (String, Range<usize>) {
    let (state, mut printer) = (head.remove("state"), Printer::default());
    head.extend([("format".into(), FORMAT.into()), ("version".into(), VERSION.into())]);
    let start = printer.open_object().members(&head).key("scene").written();
    printer.printed(scene);
    state.iter().for_each(|state| _ = printer.key("state").value(state));
    printer.close().printed("\n");
    (printer.finish(), start..start + scene.len())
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
    if holds(&file, bytes) { Ok(()) } else { replace_file(&file, bytes) }
}

fn short(hash: ContentHash) -> String {
    hash.to_string()[..DIGITS].into()
}

impl Entry {
    /// Gives its listing, and adds the files that must be written. It stays where it is if the scene's file can name it there.
    /// Otherwise it is named by its content, so that no file can choose a name, or replace another's asset.
    fn place(&self, scene_file: Option<&Path>, wanted: &mut Files) -> Result<Value> {
        if let Some((path, hash)) = scene_file.and_then(|file| self.link_from(file)) {
            return Ok(self.listing(&path, hash));
        }
        let is_cycle = |file: &Path| match (&self.content, file.canonicalize()) {
            (Content::Scene(Prefab(scene)), Ok(file)) => scene.comes_from(&file),
            _ => false,
        };
        let folder = scene_file.filter(|file| !is_cycle(file)).and_then(Path::parent);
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
        Ok(self.listing(&path, hash))
    }

    /// For a scene whose own file is in the folder of `file` or below it, the path to that, and the hash that it was loaded with.
    /// The file may have been edited since. It may not be `file` itself, or hold that.
    fn link_from(&self, file: &Path) -> Option<(String, ContentHash)> {
        let Content::Scene(Prefab(scene)) = &self.content else { return None };
        let source = scene.0.source.as_ref().filter(|source| source.path.is_file())?;
        let folder = Path::new(".").join(file.parent()?).canonicalize().ok()?;
        let parts: Option<Vec<_>> = source.path.strip_prefix(folder).ok()?.iter().map(|part| part.to_str()).collect();
        let path = Some(parts?.join("/")).filter(|path| !path.contains([':', '\\']))?;
        (!file.canonicalize().is_ok_and(|file| scene.comes_from(&file))).then_some((path, source.hash))
    }

    fn listing(&self, path: &str, hash: ContentHash) -> Value {
        let mut listing = self.strays.clone();
        listing.extend(
            [("type", self.content.kind()), ("path", path), ("sha256", &hash.to_string())]
                .map(|(key, text)| (key.into(), json!(text))),
        );
        listing.into()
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
    /// A failure or a kill leaves the old file and its assets whole. A scene that was made from a world is first opened on
    /// trial, so that no good file is replaced by one that cannot be opened.
    ///
    /// # Errors
    ///
    /// The name has neither ending, the old file is read-only, or a file cannot be written. The scene would not open, or is
    /// past the default [`FileLimits`].
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        let file = file.as_ref();
        self.write(file).map_err(|error| error.context(format_args!("cannot save {}", file.display())))
    }

    fn write(&self, file: &Path) -> Result<()> {
        let ending = extension(&file.to_string_lossy());
        require!(matches!(&*ending, "four" | "json"), "its name must end in .four or .four.json");
        check_replaceable(file).and_then(|()| self.try_opening())?;
        let Some(folder) = file.parent().filter(|_| ending == "json") else {
            let package = self.package()?;
            return self.check_size(package.len()).and_then(|()| write_whole(file, &package));
        };
        let _lock = FolderLock::shared(folder);
        let (text, files) = self.text_and_files(Some(file))?;
        files.values().map(|bytes| bytes.len()).chain([text.len()]).try_for_each(|size| self.check_size(size))?;
        let homes: BTreeSet<_> =
            files.keys().filter_map(|path| Path::new(path).parent()).chain([Path::new(FOLDER)]).collect();
        homes.into_iter().for_each(|home| clear_drafts(&folder.join(home)));
        files.iter().try_for_each(|(path, bytes)| write_asset(folder, path, bytes))?;
        write_whole(file, text.as_bytes())
    }

    /// The bytes of a `.four` file.
    pub(crate) fn package(&self) -> Result<Vec<u8>> {
        let (text, files) = self.text_and_files(None)?;
        archive::write_package(&text, &files)
    }

    /// Its text and the files that must be written with it: beside `file`, or with `None` in a package.
    fn text_and_files(&self, file: Option<&Path>) -> Result<(String, Files)> {
        let (mut head, mut files, mut assets) = (self.0.outline.head().map(&["assets"])?, Files::new(), Map::new());
        for (key, entry) in &self.0.assets {
            let listing =
                entry.place(file, &mut files).map_err(|error| error.context(format_args!("the asset {key:?}")))?;
            assets.insert(key.clone(), listing);
        }
        // The new hashes would make it seem to fit.
        head.retain(|key, _| key != "state" || self.0.assets.values().all(|entry| !entry.has_changed));
        head.extend((!assets.is_empty()).then(|| ("assets".into(), assets.into())));
        Ok((print_file(head, &self.definition()?).0, files))
    }

    /// The limits that it must open within: those that it was loaded with, or else the defaults.
    fn limits(&self) -> FileLimits {
        if self.0.made.is_some() { FileLimits::default() } else { self.0.limits }
    }

    fn check_size(&self, bytes: usize) -> Result<()> {
        let limit = self.limits().file_bytes.max(FileLimits::default().file_bytes);
        require!(
            bytes as u64 <= limit,
            "a file of {bytes} bytes would be over the limit of {limit}, and would not open"
        );
        Ok(())
    }

    fn try_opening(&self) -> Result<()> {
        let (Some(Made { types, .. }), limits) = (&self.0.made, self.limits()) else { return Ok(()) };
        if self.0.outline.depth > limits.nesting {
            let culprit = self.deepest_part().unwrap_or_else(|| "it".into());
            let message =
                format!("{culprit} nests more than the limit of {} deep, so the file would not open", limits.nesting);
            return Err(Error::new(ErrorCode::InvalidValue, message));
        }
        require!(self.node_count() <= limits.nodes, "it has more than the limit of {} nodes", limits.nodes);
        self.check_copies(&limits)?;
        for (key, entry) in self.0.assets.iter().filter(|(_, entry)| entry.origin.is_none()) {
            if let Content::Texture(texture) = &entry.content {
                let (size, limit) = (texture.size(), limits.pixels);
                let fits = u64::from(size.width) * u64::from(size.height) <= limit;
                require!(fits, "the picture {key:?} of {size} is over the limit of {limit} pixels, and would not open");
            }
        }
        let mut world = World::new();
        world.set_types(types.clone());
        world.hooks.is_muted = true;
        let warnings = world.open_scene(self).map_err(|error| error.context("it would not open"))?;
        let loss = warnings.into_iter().find(|warning| warning.message.contains(STATE_LEFT_OUT));
        loss.map_or(Ok(()), |loss| {
            Err(Error::new(ErrorCode::InvalidValue, format!("it would not open whole: {}", loss.message)))
        })
    }

    /// The place of the component, the resource or the metadata that is to blame for nesting too deep.
    fn deepest_part(&self) -> Option<String> {
        let outline = &self.0.outline;
        let nodes =
            outline.as_written().flat_map(|(node, _)| ["components", "metadata"].map(|key| (outline.node(node), key)));
        nodes.chain([(outline.settings(), "resources")]).find_map(|(object, key)| {
            let is_deep = |(_, text): &(String, &str)| too_deep(text, self.limits().nesting * 3 / 4).is_some();
            let (name, _) = object.parts(key).ok()?.into_iter().find(is_deep)?;
            Some(object.place(&Route::default().under(&name).under(key)))
        })
    }

    /// The value of `scene`, as it is saved.
    pub(super) fn definition(&self) -> Result<Cow<'_, str>> {
        let outline = &self.0.outline;
        if let Some(made) = &self.0.made {
            return Ok(outline.text()[made.definition.clone()].into());
        }
        let print =
            |printer: &mut Printer, node, _| outline.node(node).map(&[]).map(|members| _ = printer.members(&members));
        print_scene(&outline.settings().map(&[])?, outline.as_written(), print).map(Cow::Owned)
    }
}

//! From a scene to a world.

mod components;
mod instances;

use std::collections::BTreeMap;
use std::sync::Arc;

use fourfold_core::{NodeId, Result, Warning, WarningCode, catching, require, scene_names};
use fourfold_import::{refusal, rejection};
use fourfold_notation::{Route, UnknownKey, nearest};
use serde_json::Value;

use super::copies::Copies;
use super::names::NameResolver;
use super::outline::Object;
use super::records::{HEAD_APART, Head, LABELS, LayerNames, Record, Settings, SpaceSettings, Versions};
use super::unknown::UnknownFields;
use super::{Parts, Prefab, Scene, running};

use super::content::Content;
use crate::world::World;

use crate::world::unknown::Unknown;
use components::InstallOutcome;

/// Finding a warning's line takes time, so there are no more than this many, and one that counts the rest.
const WARNING_LIMIT: usize = 100;
pub(super) const STATE_LEFT_OUT: &str = "its running state is left out";

impl World {
    /// Despawns every node, and puts the scene's in their place, with its settings. Its resources and layers are added.
    /// The systems, the plugins, the world's own listeners and the [transient](crate::Transient) nodes that are below no other
    /// kind stay. The application's types must be [registered](Self::register_component).
    ///
    /// If the scene has running state, that is then [restored](Self::restore).
    ///
    /// It returns warnings: of keys and components that it does not know, which are kept for the next
    /// [`to_scene`](Self::to_scene), of what migrations lost, and of state that no longer fits.
    ///
    /// # Errors
    ///
    /// The scene has a flaw, whose place the message gives, or a step is under way. The world is then as it was.
    pub fn open_scene(&mut self, scene: &Scene) -> Result<Vec<Warning>> {
        self.check_between_steps("open a scene")?;
        let attached = self.graph.attached_transients();
        self.hooks.clear();
        let opened = self.without_hooks(|world| world.keeping_transients(|world| world.replace_by(scene)));
        let Opened { warnings, has_resumed } =
            opened.map_err(|error| error.context(format_args!("cannot open {}", scene.0.name)))?;
        self.without_hooks(|world| attached.into_iter().for_each(|node| _ = world.despawn(node)));
        self.undo_stack.clear();
        self.selection.set(std::iter::empty());
        if !has_resumed {
            self.regenerate();
        }
        Ok(warnings)
    }

    /// Opens a scene in a new world, without its running state or its generated nodes.
    pub(super) fn open_nodes(&mut self, scene: &Scene) -> Result<Vec<Warning>> {
        self.hooks.is_muted = true;
        catching(|| Opening::run(self, scene, false)).map(|opened| opened.warnings)
    }

    fn replace_by(&mut self, scene: &Scene) -> Result<Opened> {
        let (before, warned) = (self.copy(), self.graph.warnings.len());
        self.clear_history();
        let opened = catching(|| Opening::run(self, scene, true));
        self.graph.placeholder = None;
        opened.inspect_err(|_| {
            self.restore_from(&before);
            self.note_unlogged_change();
            self.graph.warnings.truncate(warned);
        })
    }
}

/// Whether an error says that a component needs something which is not there.
pub(super) fn lacks_something(error: &fourfold_core::Error) -> bool {
    use fourfold_core::ErrorCode::{InvalidData, InvalidSceneGraph, MissingFeature, NotFound, StaleHandle};
    matches!(error.code(), InvalidData | InvalidSceneGraph | MissingFeature | NotFound | StaleHandle)
}

struct Opened {
    warnings: Vec<Warning>,
    /// Whether the scene's running state was restored.
    has_resumed: bool,
}

fn route(keys: &[&str]) -> Route {
    keys.iter().rfold(Route::default(), |route, key| route.under(key))
}

struct Opening<'a> {
    world: &'a mut World,
    scene: &'a Parts,
    names: NameResolver<'a>,
    versions: Versions,
    /// By the node's place in the file, with the scene's under `None`.
    unknown: BTreeMap<Option<u32>, Unknown>,
    handlers: Vec<(u32, Vec<String>)>,
    copies: Copies,
    /// For each of those, the place in the file of the node that it is below.
    instances: Vec<(u32, &'a Prefab)>,
    has_migrated: bool,
    warnings: Vec<Warning>,
    unsaid: usize,
}

impl<'a> Opening<'a> {
    fn run(world: &'a mut World, whole: &'a Scene, may_resume: bool) -> Result<Opened> {
        let (scene, head, settings) = (&*whole.0, whole.0.outline.head(), whole.0.outline.settings());
        world.clear_nodes()?;
        let (Head { versions }, strays) = head.read(HEAD_APART)?;
        for name in settings.read::<LayerNames>(&["resources"])?.0.layers {
            world.layer(&name).map_err(|error| settings.fault(&route(&["layers"]), error))?;
        }
        let (names, (unknown, handlers, copies, instances, has_migrated, warnings, unsaid)) =
            (NameResolver::new(scene, world), Default::default());
        let mut this = Self {
            world,
            scene,
            names,
            versions,
            unknown,
            handlers,
            copies,
            instances,
            has_migrated,
            warnings,
            unsaid,
        };
        for stray in strays {
            this.warn_of_stray(head, None, &stray, &[HEAD_APART, &["scene"]].concat());
        }
        this.review_assets();
        this.spawn_nodes().map_err(|error| this.coded(error))?;
        let camera = this.apply_settings().map_err(|error| this.coded(error))?;
        let blended = this.world.blended_places(this.world.nodes());
        this.install_components().and_then(|()| this.finish_copies()).map_err(|error| this.coded(error))?;
        if let Some(camera) = camera.filter(|&camera| this.world.has::<fourfold_scene3d::Camera>(camera)) {
            this.world.set_camera(camera)?;
        } else if camera.is_some() {
            this.warn(None, || format!("{}: that node has no Camera", settings.place(&route(&["camera"]))));
        }
        this.names.placeholder.into_iter().for_each(|placeholder| _ = this.world.despawn(placeholder));
        this.bind_handlers();
        this.keep_unknown_fields()?;
        this.world.keep_places(blended);
        let resumed = head.get("state").filter(|_| may_resume).map(|text| this.resume(whole, text));
        if let Some(Err(error)) = &resumed {
            this.warn(None, || format!("{STATE_LEFT_OUT}: {error:#}"));
        }
        let rest = (this.unsaid > 0).then(|| format!("{}: and {} more warnings", scene.name, this.unsaid));
        this.warnings.extend(rest.map(|message| Warning::new(WarningCode::Ignored, None, message)));
        Ok(Opened { warnings: this.warnings, has_resumed: matches!(resumed, Some(Ok(()))) })
    }

    fn coded(&self, error: fourfold_core::Error) -> fourfold_core::Error {
        if self.names.is_past_limit.get() { rejection(format!("{error:#}")) } else { error }
    }

    fn object(&self, index: Option<u32>) -> Object<'a> {
        index.map_or(self.scene.outline.settings(), |index| self.scene.outline.node(index))
    }

    fn node(&self, index: Option<u32>) -> Option<NodeId> {
        self.names.nodes[index? as usize]
    }

    fn warn(&mut self, index: Option<u32>, message: impl FnOnce() -> String) {
        if self.warnings.len() < WARNING_LIMIT {
            self.warnings.push(Warning::new(
                WarningCode::Ignored,
                self.node(index),
                format!("{}: {}", self.scene.name, message()),
            ));
        } else {
            self.unsaid += 1;
        }
    }

    /// `others` are the keys of the object that are read elsewhere.
    fn warn_of_stray(&mut self, object: Object<'_>, index: Option<u32>, stray: &UnknownKey, others: &[&str]) {
        let key = stray.route.last_key();
        let is_misplaced = stray.route.0.len() == 1 && self.world.registry.components.find(key).is_ok();
        self.warn(index, || {
            let known = stray.known.iter().chain(others.iter().filter(|_| stray.route.0.len() == 1)).copied();
            let hint =
                if is_misplaced { ". A component goes in a node's \"components\"".into() } else { nearest(key, known) };
            format!("{}: there is no such field, so it has no effect{hint}", object.place(&stray.route))
        });
    }

    fn keep_strays(&mut self, index: Option<u32>, strays: impl IntoIterator<Item = UnknownKey>, others: &[&str]) {
        for stray in strays {
            self.warn_of_stray(self.object(index), index, &stray, others);
            self.keep(index, stray.route, stray.value);
        }
    }

    fn keep(&mut self, index: Option<u32>, route: Route, value: Value) {
        self.unknown.entry(index).or_default().keys.push((route, value));
    }

    fn review_assets(&mut self) {
        let head = self.scene.outline.head();
        for (key, entry) in &self.scene.assets {
            let changed = entry.has_changed.then(|| "its file has changed since the scene was saved".to_owned());
            let other = matches!(entry.content, Content::Other(_))
                .then(|| format!("there is no type {:?}", entry.content.kind()));
            let strays = entry
                .strays
                .keys()
                .map(|key| format!("there is no field {key:?}{}", nearest(key, ["type", "path", "sha256"])));
            for message in
                changed.into_iter().chain(other).chain(strays).chain(entry.content.omissions().iter().cloned())
            {
                self.warn(None, || format!("{}: {message}", head.place(&route(&["assets", key]))));
            }
        }
    }

    fn spawn_nodes(&mut self) -> Result<()> {
        let (mut instances, mut mounted) = (Vec::new(), Vec::new());
        for (index, holder) in self.scene.outline.in_order() {
            let object = self.object(Some(index));
            let (mut record, strays) = match Record::of_plain(object) {
                Some(record) => (record, Vec::new()),
                None => scene_names::reading(&self.names, || object.read(&["components", "overrides"]))?,
            };
            self.handlers.extend(record.handlers.take().map(|names| (index, names)));
            let (mut key, clip) = (record.instance.take(), record.play.take());
            let parent = self.parent_of(record.parent.as_deref(), holder).unwrap_or_else(|id| {
                mounted.push((index, holder, id));
                self.node(holder)
            });
            let node =
                self.world.spawn_record(record, parent).map_err(|(key, error)| object.fault(&route(key), error))?;
            self.names.nodes[index as usize] = Some(node);
            self.keep_strays(Some(index), strays, &["children", "components", "overrides"]);
            if self.add_copy(index, key.as_deref())? {
                key = None;
            }
            instances.extend((key.is_some() || clip.is_some()).then_some((index, (key, clip))));
        }
        self.apply_space_settings()?;
        let models = std::collections::BTreeSet::from_iter(instances.iter().map(|&(index, _)| Some(index)));
        for (index, (key, clip)) in instances {
            let (object, node) = (self.object(Some(index)), self.node(Some(index)).expect("it has been spawned"));
            let copied = key.map(|key| self.copy(&key, node)).transpose();
            copied.map_err(|error| object.fault(&route(&["instance"]), error))?;
            let played = clip.map(|clip| self.world.animator_mut(node)?.play(&*clip).map(drop)).transpose();
            played.map_err(|error| object.fault(&route(&["play"]), error))?;
        }
        mounted.into_iter().try_for_each(|(index, holder, id)| self.mount(index, &id, models.contains(&holder)))?;
        self.names.placeholder = Some(self.world.graph.nodes.next_id());
        Ok(())
    }

    fn copy(&mut self, key: &str, node: NodeId) -> Result<()> {
        let (limit, world) = (self.scene.limits.nodes, &mut *self.world);
        let has_room = |count: usize| {
            let past = || fourfold_import::too_many_nodes(limit);
            (count <= limit.saturating_sub(world.node_count())).then_some(()).ok_or_else(past)
        };
        match self.names.content(key)? {
            Content::Model(model) => has_room(model.node_count()).and_then(|()| world.build_model(model, node)),
            Content::Drawing(drawing) => {
                has_room(drawing.node_count()).and_then(|()| world.build_drawing(drawing, node))
            }
            other => {
                Err(refusal(format!("the asset {key:?} is a {}, and not a scene, a model or a drawing", other.kind())))
            }
        }
    }

    fn apply_space_settings(&mut self) -> Result<()> {
        let object = self.object(None);
        let (SpaceSettings { environment, physics }, _) = object.read(&["layers", "resources"])?;
        self.world.presentation.environment.up = environment.map_or_else(Default::default, |it| it.up);
        self.world.set_physics(physics.unwrap_or_default()).map_err(|error| object.fault(&route(&["physics"]), error))
    }

    /// Returns the chosen camera, which has no `Camera` yet.
    fn apply_settings(&mut self) -> Result<Option<NodeId>> {
        let (object, apart) = (self.object(None), [LABELS, &["layers", "resources"]].concat());
        let (settings, strays): (Settings, _) = scene_names::reading(&self.names, || object.read(&apart))?;
        let (world, at) = (&mut *self.world, |key| move |error| object.fault(&route(&[key]), error));
        world.set_environment(settings.environment.unwrap_or_default()).map_err(at("environment"))?;
        world.set_theme(settings.theme.unwrap_or_default()).map_err(at("theme"))?;
        world.presentation.reduced_motion = settings.reduced_motion.unwrap_or_default();
        self.names.gone.extend(settings.gone.into_iter().flatten());
        self.keep_strays(None, strays, &[&apart[..], &["children"]].concat());
        for (key, value) in object.map(&["resources"])?.into_iter().filter(|(key, _)| LABELS.contains(&&**key)) {
            self.keep(None, route(&[&key]), value);
        }
        for name in settings.handlers.into_iter().flatten() {
            if !self.world.graph.events.listeners.handlers(None).any(|known| known == name) {
                self.bind_handler(None, name);
            }
        }
        for (name, text) in object.parts("resources")? {
            let reader = self.world.registry.resources.find(&name).ok().map(|(_, kind)| kind.scene);
            if let InstallOutcome::Wanting(error, _) = self.install(None, (&name, text), reader)? {
                return Err(object.fault(&route(&["resources", &name]), error));
            }
        }
        Ok(settings.camera)
    }

    fn bind_handler(&mut self, index: Option<u32>, name: String) {
        if self.world.add_named_handler(self.node(index), &name).is_err() {
            let object = self.object(index);
            self.warn(index, || {
                format!(
                    "{}: there is no handler {name:?} here, so it has no effect",
                    object.place(&route(&["handlers"]))
                )
            });
            self.unknown.entry(index).or_default().handlers.push(name);
        }
    }

    fn bind_handlers(&mut self) {
        for (index, names) in self.handlers.clone() {
            names.into_iter().for_each(|name| self.bind_handler(Some(index), name));
        }
    }

    /// Gives the world what it must keep for the next save.
    fn keep_unknown_fields(&mut self) -> Result<()> {
        let (settings, registry) = (self.unknown.remove(&None).unwrap_or_default(), &self.world.registry);
        let mut versions = std::mem::take(&mut self.versions);
        versions.components.retain(|name, _| registry.components.find(name).is_err());
        versions.resources.retain(|name, _| registry.resources.find(name).is_err());
        // What is not understood may use any asset.
        let is_label = |(route, _): &(Route, Value)| route.0.len() == 1 && LABELS.contains(&route.last_key());
        let (is_understood, used) =
            (self.unknown.is_empty() && settings.keys.iter().all(is_label), self.names.used.take());
        let words = self.unknown.values().chain([&settings]).flat_map(Unknown::words);
        let is_id = |word: &&str| self.scene.outline.find(word).is_some() || self.names.gone.contains(*word);
        let (mentioned, assets) = (words.filter(is_id).map(String::from).collect(), self.scene.assets.clone());
        let spare = assets.keys().filter(|key| !(is_understood && used.contains(key.as_str()))).cloned().collect();
        let head = self.scene.outline.head().map(&["assets", "state", "versions"])?;
        self.world.unknown_fields = Arc::new(UnknownFields { head, settings, mentioned, versions, assets, spare });
        for (index, unknown) in std::mem::take(&mut self.unknown) {
            self.node(index).map(|node| self.world.put(node, unknown));
        }
        Ok(())
    }

    fn resume(&mut self, scene: &Scene, text: &str) -> Result<()> {
        require!(!self.has_migrated, "it is from before a migration");
        let (mut snapshot, lacks) = running::read(scene, text, self.world)?;
        let state = Arc::get_mut(&mut snapshot.world).expect("it has just been read");
        let (before, nodes) = (self.world.authored_nodes(), state.authored_nodes());
        require!(nodes.len() == before.len(), "it has other nodes than the scene");
        let listeners = &self.world.graph.events.listeners;
        let named =
            |(&old, &new): (&NodeId, &NodeId)| listeners.handlers(Some(old)).map(move |name| (new, name.to_owned()));
        let handlers: Vec<_> = before.iter().zip(&nodes).flat_map(named).collect();
        state.resources.fill_from(&self.world.resources);
        state.input.prefers_reduced_motion = self.world.input.prefers_reduced_motion;
        (state.graph.events.listeners, state.unknown_fields) =
            (self.world.graph.events.listeners.of_the_world(), self.world.unknown_fields.clone());
        let flaw = snapshot.flaw.take();
        self.world.restore(&snapshot)?;
        for warning in &mut self.warnings {
            warning.node = warning.node.and_then(|old| Some(nodes[before.iter().position(|&node| node == old)?]));
        }
        handlers.into_iter().for_each(|(node, name)| _ = self.world.add_named_handler(Some(node), &name));
        flaw.into_iter()
            .chain(lacks)
            .for_each(|flaw| self.warn(None, || format!("its running state is not exact: {flaw}")));
        Ok(())
    }
}

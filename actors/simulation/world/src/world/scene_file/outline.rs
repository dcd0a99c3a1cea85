//! A scene's text, and where in it each node is. Nodes are parsed one at a time, when they are wanted.

use std::borrow::Cow;
use std::fmt;
use std::fmt::Display;
use std::ops::Range;

use fourfold_core::{Error, ErrorCode, FileLimits, Hierarchy, Result};
use fourfold_import::{refusal, rejection};
use fourfold_notation::{self as notation, JsonError, Place, Route, Step, UnknownKey};
use rustc_hash::FxHashMap;
use serde::de;
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use smallvec::SmallVec;

use super::{FORMAT, VERSION};
use crate::world::data::defaults;

/// The bytes of a key, with its quotes, and of its value.
#[derive(Clone)]
struct Member([Range<u32>; 2]);

pub(super) struct Outline {
    text: String,
    members: Vec<Member>,
    /// The members of the file, of its scene, and of each node, less those that hold the next of these.
    head: Range<u32>,
    settings: Range<u32>,
    nodes: Vec<Range<u32>>,
    /// For each node, that in whose `children` it is.
    holders: Vec<Option<u32>>,
    tree: Hierarchy,
    ids: FxHashMap<Box<str>, u32>,
    /// How deep its text nests.
    pub(super) depth: u32,
}

/// The file, its scene, or one of its nodes.
#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    text: &'a str,
    members: &'a [Member],
    level: Level,
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Head,
    Settings,
    Node,
}

pub(super) fn unquote(text: &str) -> Option<Cow<'_, str>> {
    let plain = text.strip_prefix('"')?.strip_suffix('"').filter(|inner| inner.bytes().all(|byte| byte != b'\\'));
    plain.map(Cow::Borrowed).or_else(|| serde_json::from_str(text).ok())
}

impl<'a> Object<'a> {
    pub(super) fn each(self) -> impl Iterator<Item = (Cow<'a, str>, &'a str)> {
        let part = move |span: &Range<u32>| &self.text[span.start as usize..span.end as usize];
        self.members.iter().map(move |Member([key, value])| (unquote(part(key)).unwrap_or_default(), part(value)))
    }

    /// The text of a member's value.
    pub(super) fn get(self, key: &str) -> Option<&'a str> {
        self.each().find(|(own, _)| own == key).map(|(_, text)| text)
    }

    /// The members of a member, which is not parsed yet.
    pub(super) fn parts(self, key: &str) -> Result<Vec<(String, &'a str)>> {
        self.get(key)
            .map_or(Ok(Vec::new()), notation::members)
            .map_err(|flaw| self.fault(&Route::default().under(key), flaw))
    }

    pub(super) fn map(self, except: &[&str]) -> Result<Map<String, Value>> {
        let mut map = Map::new();
        for (key, text) in self.each() {
            let fault = |flaw: &str| self.fault(&Route::default().under(&key), flaw);
            let value = if except.contains(&&*key) {
                Value::Null
            } else if key == "metadata" && self.level == Level::Node {
                notation::parse_as_written(text).map_err(|flaw| fault(&flaw))?
            } else {
                notation::parse(text).map_err(|flaw| fault(&flaw))?
            };
            if map.insert(key.to_string(), value).is_some() {
                return Err(fault("the key is there twice"));
            }
        }
        except.iter().for_each(|&key| _ = map.remove(key));
        Ok(map)
    }

    pub(super) fn read<T: DeserializeOwned>(self, except: &[&str]) -> Result<(T, Vec<UnknownKey>)> {
        let read = notation::from_value(&self.map(except)?.into(), defaults::table());
        read.map_err(|JsonError { message, route }| self.fault(&route.unwrap_or_default(), message))
    }

    /// The place, the node and the field, as a message begins with them.
    pub(super) fn place(self, route: &Route) -> String {
        let inner = match &route.0[..] {
            [Step::Key(key), rest @ ..] => self.get(key).map(|text| notation::locate(text, &Route(rest.into()))),
            _ => None,
        };
        let first = self.members.first().map(|Member([key, _])| &self.text[key.start as usize..]);
        let mut place = Place::of(self.text, inner.or(first).unwrap_or(self.text)).to_string();
        if let Some(label) = self.get("id").or(self.get("name")).and_then(unquote).filter(|_| self.level == Level::Node)
        {
            place += &format!(": node {label:?}");
        }
        let route = if self.level == Level::Settings { route.clone().under("scene") } else { route.clone() };
        if route.0.is_empty() { place } else { format!("{place}: {route}") }
    }

    #[cold]
    pub(super) fn fault(self, route: &Route, message: impl Display) -> Error {
        refusal(format!("{}: {message}", self.place(route)))
    }

    fn label(self, key: &str) -> Result<Option<Cow<'a, str>>> {
        let text = self.get(key).filter(|&text| text != "null");
        text.map(|text| unquote(text).ok_or_else(|| self.fault(&Route::default().under(key), "expected a string")))
            .transpose()
    }
}

/// This comes first, because a newer file may be why the rest makes no sense.
fn check_version(text: &str) -> Result<()> {
    #[derive(serde::Deserialize)]
    #[serde(expecting = "an object")]
    struct Heading {
        format: Option<Value>,
        version: Option<Value>,
    }
    let Heading { format, version } = serde_json::from_str(text).map_err(|error| {
        // A number that is cut is no number.
        let is_cut = error.is_eof() || text.ends_with(['.', '-', '+', 'e']) && text.starts_with('{');
        refusal(if is_cut { "it is cut off" } else { "it is not a scene in JSON" }).caused_by(error)
    })?;
    if format.as_ref().and_then(Value::as_str) != Some(FORMAT) {
        return Err(refusal(format!("it is not a fourfold scene: it lacks \"format\": \"{FORMAT}\"")));
    }
    let version = version.map(|version| version.as_str().map_or_else(|| version.to_string(), String::from));
    let version = version.ok_or_else(|| refusal(format!("it lacks \"version\": \"{VERSION}\"")))?;
    match version.split('.').map(str::parse).collect::<Result<Vec<u64>, _>>().as_deref() {
        Ok([1] | [1, 0 | 1]) => Ok(()),
        Ok([1..=u64::MAX, ..]) => {
            let message =
                format!("it is in the newer format {version}, and this version of fourfold reads up to {VERSION}");
            Err(Error::new(ErrorCode::UnsupportedVersion, message))
        }
        _ => Err(refusal(format!("there is no version {version:?} of the format"))),
    }
}

impl Outline {
    pub(super) fn new(text: String, limits: &FileLimits) -> Result<Self> {
        Self::scan(text, limits, check_version)
    }

    /// For text that has just been printed, and so is JSON of this version.
    pub(super) fn of_printed(text: String, limits: &FileLimits) -> Result<Self> {
        Self::scan(text, limits, |_| Ok(()))
    }

    fn scan(text: String, limits: &FileLimits, check: fn(&str) -> Result<()>) -> Result<Self> {
        if text.trim().is_empty() {
            return Err(refusal("the file is empty"));
        }
        u32::try_from(text.len()).map_err(|_| rejection("its text is over the limit of 4 GiB"))?;
        let too_deep = |place| rejection(format!("{place}: it nests more than the limit of {} deep", limits.nesting));
        let depth = notation::depth(&text, limits.nesting).map_err(too_deep)?;
        check(&text)?;
        let (members, head, settings, nodes, holders, tree, ids) = Default::default();
        let mut outline = Self { text: String::new(), members, head, settings, nodes, holders, tree, ids, depth };
        let mut parser = serde_json::Deserializer::from_str(&text);
        parser.disable_recursion_limit();
        let survey =
            MemberScan { outline: &mut outline, text: &text, limit: limits.nodes, level: Level::Head, holder: None };
        parser.deserialize_map(survey).map_err(|error| {
            match outline.nodes.len() == limits.nodes && error.is_data() {
                true => rejection("it is too large a scene").caused_by(error),
                false => refusal("it is not laid out as a scene").caused_by(error),
            }
        })?;
        outline.text = text;
        (outline.ids, outline.tree) = outline.link()?;
        Ok(outline)
    }

    fn link(&self) -> Result<(FxHashMap<Box<str>, u32>, Hierarchy)> {
        let (mut ids, mut tree, all) = (FxHashMap::default(), Hierarchy::default(), 0..self.nodes.len() as u32);
        let fault = |node, key, message: String| self.node(node).fault(&Route::default().under(key), message);
        for node in all.clone() {
            if let Some(other) = self.node(node).label("id")?.and_then(|id| ids.insert(Box::from(id), node)) {
                let other = self.node(other).place(&Route::default());
                return Err(fault(node, "id", format!("another node has this id, at {other}")));
            }
        }
        tree.grow(self.nodes.len());
        for (node, &holder) in all.clone().zip(&self.holders) {
            let parent = match (self.node(node).label("parent")?, holder) {
                (None, holder) => holder,
                (Some(id), None) => {
                    let found = ids.get(&*id).copied().or_else(|| Some(self.instance_among(&ids, &id)?.0));
                    Some(found.ok_or_else(|| fault(node, "parent", format!("no node has the id {id:?}")))?)
                }
                (Some(_), Some(_)) => {
                    return Err(fault(node, "parent", "it is among the children of a node already".into()));
                }
            };
            tree.set_parent(node, parent);
        }
        let mut reached = vec![false; self.nodes.len()];
        in_order(&tree, self.nodes.len()).for_each(|node| reached[node as usize] = true);
        match all.clone().find(|&node| !reached[node as usize]) {
            Some(node) => Err(fault(node, "parent", "its parents make a cycle".into())),
            None => Ok((ids, tree)),
        }
    }

    fn object(&self, members: &Range<u32>, level: Level) -> Object<'_> {
        Object { text: &self.text, members: &self.members[members.start as usize..members.end as usize], level }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn head(&self) -> Object<'_> {
        self.object(&self.head, Level::Head)
    }

    pub(super) fn settings(&self) -> Object<'_> {
        self.object(&self.settings, Level::Settings)
    }

    pub(super) fn node(&self, node: u32) -> Object<'_> {
        self.object(&self.nodes[node as usize], Level::Node)
    }

    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn find(&self, id: &str) -> Option<u32> {
        self.ids.get(id).copied()
    }

    /// For an id such as `"cart/wheel"`, the node that is the instance, and the key of its part.
    pub(super) fn find_instance<'a>(&self, id: &'a str) -> Option<(u32, &'a str)> {
        self.instance_among(&self.ids, id)
    }

    fn instance_among<'a>(&self, ids: &FxHashMap<Box<str>, u32>, id: &'a str) -> Option<(u32, &'a str)> {
        let mut splits = id.match_indices('/').filter_map(|(at, _)| Some((*ids.get(&id[..at])?, &id[at + 1..])));
        splits.find(|&(node, _)| self.node(node).get("instance").is_some())
    }

    /// Each node with its parent, or with the instance that its parent is a part of, depth first. It is the same whether the
    /// file nests them or names their parents.
    pub(super) fn in_order(&self) -> impl Iterator<Item = (u32, Option<u32>)> {
        in_order(&self.tree, self.nodes.len()).map(|node| (node, self.tree.parent(node)))
    }

    /// Each node as the file has it, with the one in whose `children` it is.
    pub(super) fn as_written(&self) -> impl Iterator<Item = (u32, Option<u32>)> {
        (0..).zip(self.holders.iter().copied())
    }
}

fn in_order(tree: &Hierarchy, count: usize) -> impl Iterator<Item = u32> {
    (0..count as u32).filter(|&node| tree.parent(node).is_none()).flat_map(|root| tree.subtree(root))
}

/// Notes the members of one object, or of each in a list of nodes.
struct MemberScan<'a> {
    outline: &'a mut Outline,
    text: &'a str,
    limit: usize,
    level: Level,
    holder: Option<u32>,
}

struct Children<'a>(MemberScan<'a>);

impl MemberScan<'_> {
    fn inner(&mut self, level: Level, holder: Option<u32>) -> MemberScan<'_> {
        MemberScan { outline: self.outline, text: self.text, limit: self.limit, level, holder }
    }
}

impl<'de> DeserializeSeed<'de> for MemberScan<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for MemberScan<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.level == Level::Node { "a node, which is an object" } else { "an object" })
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let index = (self.level == Level::Node).then_some(self.outline.nodes.len());
        if index == Some(self.limit) {
            return Err(de::Error::custom(format_args!("it has more than the limit of {} nodes", self.limit)));
        }
        self.outline.nodes.extend(index.map(|_| 0..0));
        self.outline.holders.extend(index.map(|_| self.holder));
        let (mut own, mut has_inner) = (SmallVec::<[Member; 8]>::new(), false);
        let (inner, origin) = (if self.level == Level::Head { "scene" } else { "children" }, self.text.as_ptr().addr());
        while let Some(key) = members.next_key::<&RawValue>()? {
            if unquote(key.get()).as_deref() != Some(inner) {
                own.push(Member([key, members.next_value()?].map(|part| {
                    let start = part.get().as_ptr().addr() - origin;
                    start as u32..(start + part.get().len()) as u32
                })));
            } else if std::mem::replace(&mut has_inner, true) {
                return Err(de::Error::duplicate_field(inner));
            } else if self.level == Level::Head {
                members.next_value_seed(self.inner(Level::Settings, None))?;
            } else {
                members.next_value_seed(Children(self.inner(Level::Node, index.map(|index| index as u32))))?;
            }
        }
        let (outline, count) = (self.outline, own.len() as u32);
        let place = match index {
            Some(index) => &mut outline.nodes[index],
            None if self.level == Level::Settings => &mut outline.settings,
            None if has_inner => &mut outline.head,
            None => return Err(de::Error::missing_field(inner)),
        };
        *place = outline.members.len() as u32..outline.members.len() as u32 + count;
        outline.members.extend(own);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Children<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Children<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("children, which are a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut nodes: A) -> Result<(), A::Error> {
        let holder = self.0.holder;
        while nodes.next_element_seed(self.0.inner(Level::Node, holder))?.is_some() {}
        Ok(())
    }
}

//! A URDF file as a tree of elements. Real ones have prefixes that are bound to no namespace, which a strict parser refuses.

use fourfold_core::{Error, Result};
use fourfold_import::{Import, refusal};
use fourfold_kinematics::{Pose, exp};
use glam::DVec3;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

#[derive(Default)]
pub(super) struct Element {
    pub(super) name: String,
    attributes: Vec<(String, String)>,
    pub(super) children: Vec<Element>,
    pub(super) text: String,
}

fn unexpanded(sign: &str) -> Error {
    refusal(format!("it is a xacro file, since it has {sign:.60}. Expand it first, with `xacro FILE > robot.urdf`"))
}

impl Element {
    fn of(tag: &BytesStart<'_>) -> Result<Self> {
        let mut element = Self { name: tag.name().0.into(), ..Self::default() };
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| refusal("an attribute is not valid").caused_by(error))?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            let value = value.map_err(|error| refusal("an attribute is not valid").caused_by(error))?;
            element.attributes.push((attribute.key.0.into(), value.trim().into()));
        }
        Ok(element)
    }

    /// What shows that it has macros yet to be expanded. What is meant for other programs does not count.
    fn xacro_sign(&self) -> Option<String> {
        let is_macro = |value: &&String| value.contains("${") || value.contains("$(arg ");
        match &*self.name {
            "gazebo" | "transmission" | "ros2_control" => None,
            name if name.starts_with("xacro:") => Some(format!("<{name}>")),
            name => {
                let own = self.attributes.iter().map(|(_, value)| value).find(is_macro).filter(|_| name != "robot");
                own.cloned().or_else(|| self.children.iter().find_map(Self::xacro_sign))
            }
        }
    }

    pub(super) fn all(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(super) fn first(&self, name: &'static str) -> Option<&Self> {
        self.all(name).next()
    }

    /// An empty one counts as none.
    pub(super) fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, value)| known == key && !value.is_empty()).map(|(_, value)| &**value)
    }

    pub(super) fn required(&self, key: &str) -> Result<&str> {
        self.attribute(key).ok_or_else(|| refusal(format!("a <{}> has no {key}", self.name)))
    }

    /// An infinite one is passed, for limits.
    pub(super) fn list(&self, key: &str) -> Result<Vec<f64>> {
        let number = |word: &str| {
            let flaw = || refusal(format!("the {key} of <{}> has {word:.40}, which is not a number", self.name));
            word.parse().ok().filter(|number: &f64| !number.is_nan()).ok_or_else(flaw)
        };
        self.attribute(key).unwrap_or_default().split_whitespace().map(number).collect()
    }

    pub(super) fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>> {
        let list = self.list(key)?;
        let flaw = || refusal(format!("the {key} of <{}> must be {N} finite numbers, and is {list:?}", self.name));
        let numbers = <[f64; N]>::try_from(&list[..]).ok().filter(|all| all.iter().all(|it| it.abs() < 1e15));
        if list.is_empty() { Ok(None) } else { numbers.map(Some).ok_or_else(flaw) }
    }

    pub(super) fn number(&self, key: &str) -> Result<Option<f64>> {
        Ok(self.numbers(key)?.map(|[number]| number))
    }

    /// What its `<origin>` says. The angles turn about the fixed X, Y and Z in that order.
    pub(super) fn origin(&self) -> Result<Pose> {
        let Some(origin) = self.first("origin") else { return Ok(Pose::default()) };
        let [roll, pitch, yaw] = origin.numbers("rpy")?.unwrap_or_default();
        let rotation = exp(DVec3::Z * yaw) * exp(DVec3::Y * pitch) * exp(DVec3::X * roll);
        let rotation = match origin.numbers("quat_xyzw")?.map(glam::DVec4::from) {
            Some(given) => {
                glam::DQuat::from_vec4(given.try_normalize().ok_or_else(|| refusal("its quat_xyzw is zero"))?)
            }
            None => rotation.normalize(),
        };
        Ok(Pose { position: origin.numbers("xyz")?.unwrap_or_default().into(), rotation })
    }
}

/// The file's top element.
pub(super) fn parse(text: &str, import: &Import<'_>) -> Result<Element> {
    let (mut reader, mut open) = (Reader::from_str(text), Vec::<Element>::new());
    let line = |at: u64| format!("line {}", 1 + text.bytes().take(at as usize).filter(|&byte| byte == b'\n').count());
    let limit = import.limits().nesting;
    loop {
        let event = reader.read_event();
        let event = event
            .map_err(|error| refusal("it is not valid XML").caused_by(error).context(line(reader.error_position())))?;
        if let Event::Start(tag) | Event::Empty(tag) = &event {
            if open.len() >= limit as usize {
                return Err(fourfold_import::nested_too_deep(limit));
            }
            import.reserve(128 + 8 * tag.len() as u64)?;
            open.push(Element::of(tag).map_err(|error| error.context(line(reader.buffer_position())))?);
        }
        match (&event, open.len()) {
            (Event::End(_) | Event::Empty(_), 1) => {
                let top = open.remove(0);
                return top.xacro_sign().map_or(Ok(top), |sign| Err(unexpanded(&sign)));
            }
            (Event::End(_) | Event::Empty(_), depth @ 2..) => {
                let closed = open.remove(depth - 1);
                open[depth - 2].children.push(closed);
            }
            (Event::Text(text), depth @ 1..) => open[depth - 1].text += text.trim(),
            (Event::Eof, 0) => return Err(refusal("it has no <robot>")),
            (Event::Eof, depth) => return Err(refusal(format!("it ends within a <{:.40}>", open[depth - 1].name))),
            _ => {}
        }
    }
}

//! Puts a file's links in a tree.

use std::collections::HashMap;

use fourfold_core::Result;
use fourfold_import::{refusal, rejection};
use fourfold_kinematics::{Inertial, LINK_LIMIT, RobotLink};

use super::xml::Element;
use super::{inertials, joints};
use crate::Model;

/// The link that stands for the surroundings. Files often name it without listing it.
pub(super) const WORLD: &str = "world";

/// The links, with each parent before its children, and the element of each that has one.
pub(super) fn read<'a>(robot: &'a Element, model: &mut Model) -> Result<(Vec<RobotLink>, Vec<Option<&'a Element>>)> {
    let too_many = || rejection(format!("it has more than the limit of {LINK_LIMIT} links"));
    if robot.all("link").count().max(robot.all("joint").count()) > LINK_LIMIT {
        return Err(too_many());
    }
    let (mut names, mut listed) = (Vec::new(), HashMap::new());
    for link in robot.all("link") {
        let name = link.required("name")?;
        names.push(name);
        if listed.insert(name, link).is_some() {
            return Err(refusal(format!("two links are named {name:?}")));
        }
    }
    // Each joint with its parent, by its child.
    let (mut held, mut children) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for joint in robot.all("joint") {
        let name = joint.required("name")?;
        let end = |end: &'static str| {
            let link = joint.first(end).and_then(|it| it.attribute("link"));
            let link = link.ok_or_else(|| refusal(format!("the joint {name:?} has no {end} link")))?;
            let is_known = listed.contains_key(link) || (link, end) == (WORLD, "parent");
            is_known
                .then_some(link)
                .ok_or_else(|| refusal(format!("the joint {name:?} names the link {link:?}, which the file lacks")))
        };
        let (parent, child) = (end("parent")?, end("child")?);
        if let Some(other) = held.insert(child, name) {
            let message = format!("the link {child:?} is the child of both {other:?} and {name:?}. URDF has no loops");
            return Err(refusal(message));
        }
        children.entry(parent).or_default().push((joint, child));
    }
    names.extend((children.contains_key(WORLD) && !listed.contains_key(WORLD)).then_some(WORLD));
    let root = match Vec::from_iter(names.iter().filter(|name| !held.contains_key(*name)))[..] {
        [root] => *root,
        [first, second, ..] => return Err(refusal(format!("no joints tie the link {first:?} to the link {second:?}"))),
        [] => return Err(refusal(names.first().map_or("it has no links".into(), |name| in_loop(name)))),
    };

    let (mut links, mut elements, mut mimics) = (Vec::new(), Vec::new(), Vec::new());
    let mut waiting = vec![(None::<(&Element, usize)>, root)];
    while let Some((joint, name)) = waiting.pop() {
        let mut own = None;
        if let Some((element, parent)) = joint {
            let place = |error: fourfold_core::Error| error.context(format_args!("the joint {:?}", held[name]));
            for mut part in joints::read(element, name, model).map_err(place)? {
                links.extend(own.take().map(|outer| RobotLink::new("".into(), Inertial::ZERO, Some(outer))));
                part.parent = if links.len() > elements.len() { links.len() - 1 } else { parent };
                own = Some(part);
            }
            mimics.extend(element.first("mimic").map(|mimic| (links.len(), mimic)));
        }
        let element = listed.get(name).copied();
        let inertial = element.map_or(Ok(Inertial::ZERO), |link| inertials::read(link, name, model));
        let inertial = inertial.map_err(|error| error.context(format_args!("the link {name:?}")))?;
        elements.resize(links.len(), None);
        elements.push(element);
        links.push(RobotLink::new(name.into(), inertial, own));
        let below = children.remove(name).unwrap_or_default().into_iter().rev();
        waiting.extend(below.map(|(joint, child)| (Some((joint, links.len() - 1)), child)));
    }
    if let Some(name) = names.iter().find(|name| children.contains_key(*name)) {
        return Err(refusal(in_loop(name)));
    }
    if links.len() > LINK_LIMIT {
        return Err(too_many());
    }
    joints::tie_mimics(&mut links, &mimics, model)?;
    Ok((links, elements))
}

fn in_loop(link: &str) -> String {
    format!("the link {link:?} hangs from a loop of joints. URDF has no loops")
}

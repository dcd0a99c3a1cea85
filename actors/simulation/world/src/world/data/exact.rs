//! Writing one of the application's own values so that it reads back equal. Each is read back to see that it does.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use fourfold_core::codec::Fingerprint;
use fourfold_core::scene_names::{NameLookup, Naming};
use fourfold_core::{NodeId, Result, Size, codec, scene_names};
use fourfold_import::refusal;
use fourfold_notation::{JsonError, Style, from_value};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::ser::Error as _;
use serde_json::Value;

use super::defaults::written;
use super::{defaults, with_content_types};

/// Puts an asset in a place, if that is an `Option` of its type.
type Offer = Rc<dyn Fn(&mut dyn Any) -> Option<()>>;

fn offer_as<T: Any + Clone>(content: &dyn Any) -> Option<Offer> {
    let content: T = content.downcast_ref().cloned()?;
    Some(Rc::new(move |place| place.downcast_mut().map(|place| *place = Some(content.clone()))))
}

macro_rules! offers {
    ($($kind:ident($type:ty))*) => {
        fn offer(content: &dyn Any) -> Option<Offer> {
            None$(.or_else(|| offer_as::<$type>(content)))*
        }
    };
}
with_content_types!(offers);

/// Names things by their places in two lists, so that a value comes back with the very handles that it had.
#[derive(Default)]
struct Handles {
    nodes: RefCell<Vec<NodeId>>,
    assets: RefCell<Vec<Offer>>,
}

fn listed<T: Clone>(list: &RefCell<Vec<T>>, name: &str) -> Result<T> {
    let place = name.strip_prefix('#').and_then(|place| place.parse::<usize>().ok());
    place
        .and_then(|place| list.borrow().get(place).cloned())
        .ok_or_else(|| refusal(format!("nothing is named {name:?}")))
}

fn list<T>(list: &RefCell<Vec<T>>, item: T) -> String {
    list.borrow_mut().push(item);
    format!("#{}", list.borrow().len() - 1)
}

impl Naming for Handles {
    fn node(&self, node: NodeId) -> String {
        list(&self.nodes, node)
    }

    fn layer(&self, _: u32) -> Option<String> {
        None
    }

    fn asset(&self, _: u64, content: &dyn Any) -> String {
        list(&self.assets, offer(content).expect("all that is stored is content"))
    }
}

impl NameLookup for Handles {
    fn node(&self, id: &str) -> Result<NodeId> {
        listed(&self.nodes, id)
    }

    fn layer(&self, name: &str) -> Result<u32> {
        Err(refusal(format!("there is no layer {name:?}")))
    }

    fn asset(&self, key: &str, place: &mut dyn Any) -> Result<()> {
        listed(&self.assets, key)?(place).ok_or_else(|| refusal("the asset is of another type"))
    }

    fn blank(&self, _: Size) -> Result<()> {
        Ok(())
    }
}

/// A form in which two values can be compared, whatever the order of a hash map or a set. Running state and the
/// fields that are `ignored` are left out.
fn comparable(value: &impl Serialize, ignored: &BTreeSet<&str>) -> Result<Value, JsonError> {
    fn sort(value: &mut Value, ignored: &BTreeSet<&str>) {
        match value {
            Value::Array(items) => {
                items.iter_mut().for_each(|item| sort(item, ignored));
                items.sort_by_cached_key(Value::to_string);
            }
            Value::Object(members) => {
                members.retain(|key, _| !ignored.contains(&**key));
                members.values_mut().for_each(|member| sort(member, ignored));
            }
            _ => {}
        }
    }
    let mut value = scene_names::writing(&defaults::NoNames, || written(value, Style::Exact))?;
    sort(&mut value, ignored);
    Ok(value)
}

fn check_round_trip<T: Serialize + DeserializeOwned>(value: &T, style: Style) -> Result<(), JsonError> {
    let handles = Handles::default();
    let stored = scene_names::writing(&handles, || written(value, style))?;
    let (back, strays): (T, _) = scene_names::reading(&handles, || from_value(&stored, defaults::table()))?;
    // A type that writes a field and does not read it has chosen to lose that.
    let ignored = strays.iter().map(|stray| stray.route.last_key()).collect();
    let (before, after) = (Fingerprint::of(value), Fingerprint::of(&back));
    if before == after
        || (!before.differs_in_number_types(&after) && comparable(&back, &ignored)? == comparable(value, &ignored)?)
    {
        return Ok(());
    }
    Err(JsonError::custom("it would be read back as another value"))
}

/// As plain JSON if that gives the value back, and otherwise marked.
pub(crate) fn written_exactly<T: Serialize + DeserializeOwned>(value: &T) -> Result<Value, JsonError> {
    // This comes first since it refuses what is nested deep enough to overflow the stack.
    codec::encode(value).map_err(|error| JsonError::custom(format_args!("{error:#}")))?;
    match check_round_trip(value, Style::Full) {
        Ok(()) => written(value, Style::Full),
        Err(_) => check_round_trip(value, Style::Exact).and_then(|()| written(value, Style::Exact)),
    }
}

//! Meshes, textures and clips serialise as the digest of their content. Their content goes in a content store, once however
//! many values refer to it. Serde has no way to pass one along, so it is lent to the thread for the length of a call.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::codec::Fingerprint;
use crate::{Error, ErrorCode, Result, codec, measure, scene_names};

thread_local! {
    static LENT: RefCell<Option<ContentStore>> = const { RefCell::new(None) };
}

/// Reads the content with a digest from where it is stored, if it is there.
pub type ContentSource = Arc<dyn Fn(u64) -> Result<Option<Vec<u8>>> + Send + Sync>;

#[derive(Clone)]
struct Decoded {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
    /// The number of the loan in which it was last asked for.
    used: u64,
}

/// Content by digest.
#[derive(Clone, Default)]
pub struct ContentStore {
    /// Content that has been handed on is left empty, so that it is not encoded again.
    encoded: BTreeMap<u64, Arc<[u8]>>,
    fresh: Vec<u64>,
    decoded: BTreeMap<u64, Decoded>,
    source: Option<ContentSource>,
    loans: u64,
    /// Whether a live texture's present picture is stored too, and not its size alone.
    pub keeps_live_pictures: bool,
}

impl ContentStore {
    /// A content store that reads content when it is first asked for.
    pub fn reading_from(source: ContentSource) -> Self {
        Self { source: Some(source), ..Self::default() }
    }

    /// Has whatever `work` serialises put its content here, and whatever it deserialises find it here.
    pub fn lend<R>(&mut self, work: impl FnOnce() -> R) -> R {
        struct Loan<'a>(&'a mut ContentStore, Option<ContentStore>);

        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                *self.0 = LENT.replace(self.1.take()).unwrap_or_default();
            }
        }
        self.loans += 1;
        let outer = LENT.replace(Some(std::mem::take(self)));
        let _loan = Loan(self, outer);
        work()
    }

    /// Hands on the content that was serialised for the first time since the last call.
    pub fn take_fresh(&mut self) -> impl Iterator<Item = (u64, Arc<[u8]>)> {
        self.fresh.drain(..).map(|id| (id, self.encoded.insert(id, Arc::default()).unwrap_or_default()))
    }

    /// Drops that content, as if it had never been serialised.
    pub fn discard_fresh(&mut self) {
        self.fresh.drain(..).for_each(|id| _ = self.encoded.remove(&id));
    }

    /// Keeps what was read in the latest loan, and of the rest the most recently used, up to so many bytes.
    pub fn evict(&mut self, limit: usize) {
        let mut older: Vec<_> = self.decoded.iter().map(|(&id, it)| (it.used, id, it.bytes)).collect();
        older.retain(|&(used, ..)| used < self.loans);
        let mut bytes: usize = older.iter().map(|&(.., bytes)| bytes).sum();
        if bytes > limit {
            older.sort_unstable_by(|a, b| b.cmp(a));
            while let Some((_, id, size)) = older.pop_if(|_| bytes > limit / 2) {
                bytes -= size;
                self.decoded.remove(&id);
            }
        }
    }

    pub fn insert_encoded(&mut self, id: u64, content: &[u8]) {
        self.encoded.insert(id, content.into());
    }

    /// Says that content is stored elsewhere, so that it is not stored.
    pub fn exempt(&mut self, id: u64) {
        self.encoded.insert(id, Arc::default());
    }

    /// Supplies content that was stored elsewhere.
    pub fn supply(&mut self, id: u64, content: impl Any + Send + Sync) {
        self.decoded.insert(id, Decoded { value: Arc::new(content), bytes: 0, used: self.loans });
    }

    fn find<T: Any + Clone>(&mut self, id: u64) -> Option<T> {
        let found = self.decoded.get_mut(&id)?;
        found.used = self.loans;
        found.value.downcast_ref().cloned()
    }
}

pub fn keeps_live_pictures() -> bool {
    LENT.with_borrow(|content_store| {
        content_store.as_ref().is_some_and(|content_store| content_store.keeps_live_pictures)
    })
}

/// Does `work` with no content store, whatever has been lent.
pub fn without<R>(work: impl FnOnce() -> R) -> R {
    let lent = LENT.take();
    let outcome = work();
    LENT.set(lent);
    outcome
}

/// What is asked of a value that is read back from its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fidelity {
    Readable,
    Equal,
}

/// Refuses a value that its bytes would not give back.
pub fn check_stored<T: Serialize + DeserializeOwned>(name: &str, value: &T, fidelity: Fidelity) -> Result<()> {
    let refusal = |why: &dyn std::fmt::Display| Error::new(ErrorCode::InvalidValue, format!("{name} {why}"));
    let back = ContentStore::default().lend(|| codec::decode::<T>(&codec::encode(value)?));
    let back = back.map_err(|error| refusal(&format_args!("could not be read back: {error:#}")))?;
    if fidelity == Fidelity::Equal && without(|| Fingerprint::of(&back) != Fingerprint::of(value)) {
        return Err(refusal(&"would be read back as another value"));
    }
    Ok(())
}

/// What a value puts in a content store.
pub fn content_of(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut content_store = ContentStore::default();
    content_store.lend(|| codec::encode(value))?;
    Ok(content_store.take_fresh().last().map(|(_, bytes)| bytes.to_vec()).unwrap_or_default())
}

/// The value that put this in a content store.
pub fn from_content<T: DeserializeOwned>(content: &[u8]) -> Result<T> {
    let mut content_store = ContentStore::default();
    content_store.insert_encoded(0, content);
    content_store.lend(|| codec::decode(&codec::encode(&0)?))
}

/// Serialises a reference to a value, and stores its content if there is a content store. In a scene file it is the value's key.
/// `bytes` gives the memory that the value holds.
pub fn store_content<S: Serializer, C: Serialize>(
    value: &impl Any,
    id: u64,
    bytes: impl FnOnce() -> usize,
    content: impl FnOnce() -> C,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if scene_names::writes(&serializer) {
        return scene_names::name(|naming| naming.asset(id, value)).serialize(serializer);
    }
    let is_wanted = || {
        LENT.with_borrow(|content_store| {
            content_store.as_ref().is_some_and(|content_store| !content_store.encoded.contains_key(&id))
        })
    };
    if !measure::note_asset(id, bytes) && is_wanted() {
        let bytes = codec::encode(&content()).map_err(S::Error::custom)?;
        LENT.with_borrow_mut(|content_store| {
            if let Some(content_store) = content_store {
                content_store.encoded.insert(id, bytes.into());
                content_store.fresh.push(id);
            }
        });
    }
    id.serialize(serializer)
}

/// Deserialises a reference, and gives what `build` made of its content.
pub fn fetch<'de, D: Deserializer<'de>, C: DeserializeOwned, T: Clone + Send + Sync + 'static>(
    deserializer: D,
    build: impl FnOnce(C) -> Result<T>,
) -> Result<T, D::Error> {
    if scene_names::reads(&deserializer) {
        return scene_names::asset(&String::deserialize(deserializer)?);
    }
    let id = u64::deserialize(deserializer)?;
    if let Some(known) = LENT.with_borrow_mut(|content_store| content_store.as_mut()?.find(id)) {
        return Ok(known);
    }
    let bytes = encoded(id).map_err(scene_names::refusal)?.ok_or_else(|| {
        D::Error::custom(
            "a mesh, a texture or a clip can be read only from the scene, snapshot or recording that holds it",
        )
    })?;
    let built = codec::decode(&bytes).and_then(build).map_err(scene_names::refusal)?;
    LENT.with_borrow_mut(|content_store| {
        if let Some(content_store) = content_store {
            content_store
                .decoded
                .insert(id, Decoded { value: Arc::new(built.clone()), bytes: bytes.len(), used: content_store.loans });
        }
    });
    Ok(built)
}

fn encoded(id: u64) -> Result<Option<Arc<[u8]>>> {
    match LENT.with_borrow(|content_store| {
        content_store
            .as_ref()
            .map(|content_store| (content_store.encoded.get(&id).cloned(), content_store.source.clone()))
    }) {
        Some((Some(bytes), _)) => Ok(Some(bytes)),
        Some((None, Some(source))) => Ok(source(id)?.map(Arc::from)),
        _ => Ok(None),
    }
}

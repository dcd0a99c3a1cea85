//! A file's JSON and the bytes that it refers to.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;

use data_url::DataUrl;
use fourfold_core::Result;
use fourfold_import::{Bytes, Import, decode_text};
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::extensions::SUPPORTED;
use super::pointer::PointerChannel;
use super::{damaged, meshopt, within};

/// Accessors can be empty or shared, so a small file could ask for any amount of memory. In all, a file may decode
/// this many elements, and the next many for each byte of its JSON and its buffers.
const BASE_ALLOWANCE: usize = 1 << 22;
const ALLOWANCE_PER_BYTE: usize = 16;
const GLB_HEADER_BYTES: u32 = 12;

pub(super) struct Document<'a> {
    pub(super) root: json::Root,
    /// By animation, the channels that name their targets by pointers.
    pub(super) pointers: Vec<Vec<PointerChannel>>,
    pub(super) import: &'a Import<'a>,
    buffers: Vec<Bytes>,
    allowance: Cell<usize>,
}

/// The value of an enumerated field.
pub(super) fn known<T: Copy>(field: &str, value: &Checked<T>) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(damaged(format!("its {field} is not one that glTF 2.0 defines"))),
    }
}

/// The JSON, and the binary chunk if there is one.
type Chunks<'a> = (Cow<'a, [u8]>, Option<Vec<u8>>);

fn split(bytes: &[u8]) -> Result<Chunks<'_>> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.into(), None));
    }
    let declared = bytes.get(8..).and_then(<[u8]>::first_chunk).map_or(0, |&length| u32::from_le_bytes(length));
    if declared < GLB_HEADER_BYTES || declared as usize > bytes.len() {
        return Err(damaged(format!(
            "the file is cut off: it has {} bytes, and its header says {declared}",
            bytes.len()
        )));
    }
    let glb = gltf::Glb::from_slice(&bytes[..declared as usize])
        .map_err(|error| damaged("the binary container is damaged").caused_by(error))?;
    Ok((glb.json, glb.bin.map(Cow::into_owned)))
}

/// glTF allows `6.0` wherever it wants a whole number.
fn make_whole(value: &mut Value) {
    match value {
        Value::Number(number) => {
            let whole = number.as_f64().filter(|it| it.fract() == 0.0 && it.is_sign_positive() && *it < 1e15);
            *number = whole.map_or_else(|| number.clone(), |whole| (whole as u64).into());
        }
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(members) => members.iter_mut().filter(|it| it.0 != "extras").for_each(|it| make_whole(it.1)),
        _ => {}
    }
}

fn parse(text: &[u8]) -> Result<(json::Root, Vec<Vec<PointerChannel>>)> {
    let mut root: Value = serde_json::from_str(decode_text(text).trim_end_matches('\0'))
        .map_err(|error| damaged("it is not valid glTF").caused_by(error))?;
    // These come first, because either may be why the rest does not parse.
    if let Some(version) = root["asset"]["version"].as_str().filter(|version| version.split('.').next() != Some("2")) {
        return Err(damaged(format!("it is glTF {version}, and only version 2 is supported")));
    }
    if let Some(least) = root["asset"]["minVersion"].as_str().filter(|least| !matches!(*least, "2" | "2.0")) {
        return Err(damaged(format!("it needs glTF {least:.20}, and only version 2.0 is supported")));
    }
    let mut required = root["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.find(|name| !SUPPORTED.contains(name)) {
        return Err(damaged(format!("it requires the extension {name}, which is not supported")));
    }

    // glTF allows a scene with no nodes and a channel with no node, and the crate does not.
    for scene in list(&mut root, "scenes").into_iter().flatten().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    make_whole(&mut root);
    let pointers = list(&mut root, "animations").into_iter().flatten().map(|animation| {
        let nodeless = list(animation, "channels")
            .into_iter()
            .flat_map(|all| all.extract_if(.., |it| it["target"]["node"].is_null()));
        nodeless.filter_map(|channel| PointerChannel::of(&channel)).collect()
    });
    let pointers = pointers.collect();
    let root =
        serde_path_to_error::deserialize(root).map_err(|error| damaged("it is not valid glTF").caused_by(error))?;
    Ok((root, pointers))
}

fn list<'a>(object: &'a mut Value, key: &str) -> Option<&'a mut Vec<Value>> {
    object.get_mut(key)?.as_array_mut()
}

impl<'a> Document<'a> {
    pub(super) fn open(import: &'a Import<'a>) -> Result<Self> {
        let bytes = import.bytes()?;
        if bytes.is_empty() {
            return Err(damaged("the file is empty"));
        }
        let (text, mut chunk) = split(&bytes)?;
        let (root, pointers) = parse(&text)?;
        let stand_ins = meshopt::stand_ins(&root);
        let mut document = Self { root, pointers, import, buffers: Vec::new(), allowance: Cell::new(BASE_ALLOWANCE) };
        for (index, buffer) in document.root.buffers.iter().enumerate() {
            if stand_ins[index] {
                document.buffers.push(Bytes::default());
                continue;
            }
            let data = match &buffer.uri {
                Some(uri) => document.fetch(uri),
                None => chunk
                    .take()
                    .map(Arc::new)
                    .ok_or_else(|| damaged("it has no URI, and the file has no binary chunk for it")),
            };
            let whole = data.and_then(|data| match (data.len() as u64, buffer.byte_length.0) {
                (found, declared) if found >= declared => Ok(data),
                (found, declared) => Err(damaged(format!("it is cut off: it has {found} of its {declared} bytes"))),
            });
            document.buffers.push(within(format_args!("buffer {index}"), whole)?);
        }
        let stored = text.len() + document.buffers.iter().map(|buffer| buffer.len()).sum::<usize>();
        *document.allowance.get_mut() += ALLOWANCE_PER_BYTE * stored;
        Ok(document)
    }

    pub(super) fn ignored_extensions(&self) -> impl Iterator<Item = &String> {
        self.root.extensions_used.iter().filter(|name| !SUPPORTED.contains(&name.as_str()))
    }

    /// Accounts for `count` elements that are about to be decoded.
    pub(super) fn spend(&self, count: usize) -> Result<()> {
        let left = self.allowance.get().checked_sub(count);
        self.allowance
            .set(left.ok_or_else(|| damaged(format!("its {count} elements are far more than the file has data for")))?);
        Ok(())
    }

    /// Accounts for `bytes` that are about to be unpacked.
    pub(super) fn make_room(&mut self, bytes: usize) -> Result<()> {
        self.import.expand(bytes as u64)?;
        *self.allowance.get_mut() += bytes;
        Ok(())
    }

    /// Keeps unpacked bytes as one more buffer, and gives a view of them all.
    pub(super) fn adopt(&mut self, bytes: Vec<u8>) -> json::buffer::View {
        let (buffer, byte_length) = (Index::new(self.buffers.len() as u32), bytes.len().into());
        self.buffers.push(Arc::new(bytes));
        json::buffer::View {
            buffer,
            byte_length,
            byte_offset: None,
            byte_stride: None,
            name: None,
            target: None,
            extensions: None,
            extras: None,
        }
    }

    pub(super) fn get<T>(&self, kind: &str, index: Index<T>) -> Result<&T>
    where
        json::Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| damaged(format!("{kind} {index} does not exist")))
    }

    /// The bytes of a data URI, or of a file named relative to the document.
    pub(super) fn fetch(&self, uri: &str) -> Result<Bytes> {
        if uri.starts_with("data:") {
            let decoded = DataUrl::process(uri).ok().and_then(|data| data.decode_to_vec().ok());
            return decoded.map(|(bytes, _)| Arc::new(bytes)).ok_or_else(|| damaged("its data URI is damaged"));
        }
        self.import.read(&percent_decode_str(uri).decode_utf8_lossy())
    }

    pub(super) fn range(&self, buffer: usize, offset: usize, length: usize) -> Option<&[u8]> {
        self.buffers.get(buffer)?.get(offset..)?.get(..length)
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = self.get("buffer view", index)?;
        let (offset, length) = (view.byte_offset.unwrap_or_default().0 as usize, view.byte_length.0 as usize);
        let bytes = self.range(view.buffer.value(), offset, length);
        let bytes = bytes.ok_or_else(|| damaged(format!("buffer view {index} lies outside its buffer")))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0)))
    }
}

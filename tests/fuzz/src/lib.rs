//! What the targets share. A panic is a finding, even one that fourfold would catch.

use std::io;

use fourfold_import::{Asset, Folder, Importer, Source, Stream};
use fourfold_world::{Scene, Settings, Simulation, World};
use libfuzzer_sys::fuzzer_mutate;
use rmpv::Value;
use xxhash_rust::xxh3::xxh3_64;

/// The input, beside the assets of the kept scene.
struct Input(Vec<u8>, Folder);

impl Source for Input {
    fn open(&self, path: &str) -> io::Result<Stream<'_>> {
        if path.starts_with("input") { Ok(Stream::new(&*self.0, None)) } else { self.1.open(path) }
    }
}

/// Reads the bytes as a file whose name has this ending.
pub fn load<T: Asset>(bytes: &[u8], ending: &str) -> Option<T> {
    let source = Input(bytes.into(), Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../formats/1.0")));
    let importer = Importer::new(source).limits(|limits| (limits.unpacked_bytes, limits.pixels) = (1 << 26, 1 << 20));
    importer.load(&format!("input{ending}")).ok()
}

/// Whatever opens must take a step, and must save as a scene that opens.
pub fn open(bytes: &[u8]) {
    let (Some(scene), mut world) = (load::<Scene>(bytes, ""), World::new()) else { return };
    if world.open_scene(&scene).is_err() || scene.has_state() {
        return;
    }
    World::new().open_scene(&world.to_scene().unwrap()).unwrap();
    step(&mut Simulation::new(world, Settings::default(), None));
}

/// Returns whether the step ran without an error.
pub fn step(simulation: &mut Simulation) -> bool {
    let mut jobs = Vec::new();
    simulation.begin(|job| jobs.push(job)).and_then(|()| simulation.solve()).is_ok() && {
        jobs.iter_mut().for_each(|job| job.run());
        simulation.finish(|| Ok(jobs.remove(0))).is_ok()
    }
}

fn mutate(bytes: &mut Vec<u8>) {
    let (size, room) = (bytes.len(), bytes.len() + 64);
    bytes.resize(room, 0);
    let size = fuzzer_mutate(bytes, size, room);
    bytes.truncate(size);
}

fn binary(value: &mut Value) -> Option<&mut Vec<u8>> {
    match value {
        Value::Binary(bytes) => Some(bytes),
        Value::Map(members) => members.iter_mut().find_map(|(_, value)| binary(value)),
        _ => None,
    }
}

/// Changes what is inside an entry's LZ4 block, if it has one.
fn mutate_packed(content: &[u8]) -> Option<Vec<u8>> {
    let (mut entry, mut changed) = (rmpv::decode::read_value(&mut &*content).ok()?, Vec::new());
    let packed = binary(&mut entry).filter(|packed| packed.get(3) == Some(&0))?;
    let mut plain = lz4_flex::decompress_size_prepended(packed).ok()?;
    mutate(&mut plain);
    *packed = lz4_flex::compress_prepend_size(&plain);
    rmpv::encode::write_value(&mut changed, &entry).ok().map(|()| changed)
}

/// Changes one entry of a package or a recording and mends its checks, which would otherwise stop every change.
pub fn mutate_entry(data: &mut [u8], size: usize, room: usize, seed: u32) -> usize {
    let (mut entries, mut rest) = (Vec::new(), data[..size].get(12..).unwrap_or_default());
    while let Some((heading, after)) = rest.split_first_chunk::<12>()
        && let Some((content, after)) = after.split_at_checked(u32::from_le_bytes(heading.as_chunks().0[0]) as usize)
    {
        entries.push(content.to_vec());
        rest = after;
    }
    if entries.is_empty() || seed.is_multiple_of(16) {
        return fuzzer_mutate(data, size, room);
    }
    // Half of the changes go to the largest entry, which is the scene or the state.
    let largest = (0..entries.len()).max_by_key(|&index| entries[index].len()).filter(|_| seed & 16 == 0);
    let chosen = largest.unwrap_or(seed as usize / 256 % entries.len());
    match mutate_packed(&entries[chosen]).filter(|_| seed & 224 != 0) {
        Some(changed) => entries[chosen] = changed,
        None => mutate(&mut entries[chosen]),
    }
    let mut file = data[..12].to_vec();
    for content in entries {
        let length = (content.len() as u32).to_le_bytes();
        let checks = [&length[..], &content].map(|bytes| (xxh3_64(bytes) as u32).to_le_bytes());
        file.extend([&length[..], &checks[0], &checks[1], &content].concat());
    }
    file.truncate(room);
    data[..file.len()].copy_from_slice(&file);
    file.len()
}

fn count(value: &serde_json::Value) -> usize {
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    1 + members.chain(value.as_array().into_iter().flatten()).map(count).sum::<usize>()
}

fn nth(value: &mut serde_json::Value, mut index: usize) -> &mut serde_json::Value {
    if index == 0 {
        return value;
    }
    let parts: Vec<_> = match value {
        serde_json::Value::Object(members) => members.values_mut().collect(),
        other => other.as_array_mut().into_iter().flatten().collect(),
    };
    index -= 1;
    let holder = parts.into_iter().find(|part| index.checked_sub(count(part)).map(|left| index = left).is_none());
    nth(holder.expect("the index is within the count"), index)
}

/// Most often, changes one value of a scene or copies another over it, so that it stays JSON.
pub fn mutate_json(data: &mut [u8], size: usize, room: usize, seed: u32) -> usize {
    let Some(mut file) = serde_json::from_slice(&data[..size]).ok().filter(|_| !seed.is_multiple_of(4)) else {
        return fuzzer_mutate(data, size, room);
    };
    let [to, from] = [1, 2].map(|salt: u32| xxh3_64(&(seed ^ salt << 30).to_le_bytes()) as usize % count(&file));
    let (other, place) = (nth(&mut file, from).clone(), nth(&mut file, to));
    let mut text = place.to_string().into_bytes();
    mutate(&mut text);
    *place = serde_json::from_slice(&text).ok().filter(|_| seed % 4 != 1).unwrap_or(other);
    let text = file.to_string();
    let size = text.len().min(room);
    data[..size].copy_from_slice(&text.as_bytes()[..size]);
    size
}

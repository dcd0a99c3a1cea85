//! The files of recordings: what they may replace, and what is left of them after a power cut.

use std::fs;

use super::*;

fn record_to(path: &Path, steps: u64, adjust: impl FnOnce(Builder) -> Builder) -> Result<Vec<WarningCode>> {
    let ((tell, told), mut world) = (std::sync::mpsc::channel(), World::new());
    world.set_paused(true);
    let builder = Runtime::builder(world).record(path).on_warning(move |warning| _ = tell.send(warning.code));
    let mut runtime = adjust(builder).start()?;
    runtime.step(steps)?;
    runtime.finish().map(|_| told.try_iter().collect())
}

#[test]
fn a_file_that_is_not_a_recording_or_is_read_only_is_refused_and_left_whole() -> Result<()> {
    let folder = TempDir::new().unwrap();
    for name in ["work.four.json", "work.four"] {
        let path = folder.path().join(name);
        moving_world().to_scene()?.save(&path)?;
        let before = fs::read(&path).unwrap();
        for replaces in [false, true] {
            let refusal = record_to(&path, 5, |builder| builder.replace_recording(replaces));
            assert_refused(refusal, ErrorCode::InvalidValue, "is not a recording");
        }
        assert_eq!(fs::read(&path).unwrap(), before);
    }
    let path = folder.path().join("evidence.rec");
    record_to(&path, 3, |builder| builder)?;
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_refused(record_to(&path, 5, |builder| builder.replace_recording(true)), ErrorCode::Io, "read-only");
    assert_eq!(Recording::load(path)?.steps(), 3);
    Ok(())
}

#[test]
fn an_earlier_recording_is_kept_under_a_number_unless_it_is_to_be_replaced() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    assert_eq!(record_to(&path("run.rec"), 1, |builder| builder)?, []);
    assert_eq!(record_to(&path("run.rec"), 2, |builder| builder)?, [WarningCode::FileKept]);
    record_to(&path("run.rec"), 3, |builder| builder)?;
    let in_use = Recording::load(path("run.rec"))?;
    assert_eq!(record_to(&path("run.rec"), 4, |builder| builder.replace_recording(true))?, []);
    for (name, steps) in [("run.1.rec", 1), ("run.2.rec", 2), ("run.rec", 4)] {
        assert_eq!(Recording::load(path(name))?.steps(), steps);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    assert!(in_use.state_hash(3).is_some(), "a player that has the replaced file open can still read it");
    Ok(())
}

#[test]
fn a_recording_whose_tail_is_zeros_plays_as_one_that_is_cut_there() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let bytes = fs::read(record(folder.path(), 40)?.0).unwrap();
    for lost in (5..2500).step_by(7) {
        let kept = &bytes[..bytes.len() - lost];
        let (cut, zeroed) = (Recording::from_bytes(kept)?, Recording::from_bytes(&[kept, &[0; 70_000]].concat())?);
        // The last bytes of an entry may have been zeros in any case.
        assert!((cut.steps()..=cut.steps() + 1).contains(&zeroed.steps()) && !zeroed.is_complete(), "{lost}");
    }
    let zeroed = Recording::from_bytes(&[&bytes[..bytes.len() - 900], &[0; 900]].concat())?;
    let mut runtime =
        drawn(random_world(8, false)?, Mode::Actors).pacing(Pacing::Unpaced).replay(zeroed.clone()).start()?;
    runtime.wait()?;
    assert!(runtime.finish()?.stats.steps == zeroed.steps() && zeroed.steps() > 20);

    let mut holed = bytes.clone();
    holed[bytes.len() - 900..][..300].fill(0);
    assert_refused(Recording::from_bytes(&holed), ErrorCode::InvalidData, "fails its check");
    Ok(())
}

/// The filler is entries that a player passes over. They are holes in the file, so they take no room on the disk.
#[cfg(unix)]
#[test]
fn a_recording_of_over_4_gib_plays_to_its_end() -> Result<()> {
    use std::io::{Seek, SeekFrom, Write};
    const FILLER: usize = 1 << 20;

    let folder = TempDir::new().unwrap();
    let (path, hash) = record(folder.path(), 40)?;
    let bytes = fs::read(&path).unwrap();
    let start = [&b"\x81\xa5Scene\xc6"[..], &(FILLER as u32).to_be_bytes()].concat();
    let content = [start.clone(), vec![0; FILLER]].concat();
    let length = (content.len() as u32).to_le_bytes();
    let checks = [&length[..], &content].map(|part| (xxhash_rust::xxh3::xxh3_64(part) as u32).to_le_bytes());
    let mut file = fs::File::create(&path).unwrap();
    file.write_all(&bytes[..12]).unwrap();
    for _ in 0..4100 {
        file.write_all(&[&length[..], &checks[0], &checks[1], &start].concat()).unwrap();
        file.seek(SeekFrom::Current(FILLER as i64)).unwrap();
    }
    file.write_all(&bytes[12..]).unwrap();
    assert!(file.stream_position().unwrap() > 4 << 30);

    let mut runtime =
        drawn(random_world(8, false)?, Mode::Actors).pacing(Pacing::Unpaced).replay(Recording::load(path)?).start()?;
    runtime.wait()?;
    assert_eq!(runtime.finish()?.state_hash, hash);
    Ok(())
}

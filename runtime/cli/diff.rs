//! `fourfold diff`.

use std::collections::BTreeSet;
use std::path::Path;

use fourfold::{Accuracy, Difference, Error, ErrorCode, Pairing, RecordingReader, Result, Snapshot};
use serde_json::json;

use crate::printing::{json_line, print};
use crate::reading::Reading;
use crate::stored::Stored;

/// No more are printed without `--all`.
const SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Output {
    /// Print every difference, and not just the first 20
    #[arg(long)]
    all: bool,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

/// Where in two files their worlds are compared.
#[derive(Default)]
struct Place {
    /// The first step of two recordings at which they differ.
    first_step: Option<u64>,
    /// The step that is compared, if one of them is a recording.
    compared_step: Option<u64>,
    /// Whether nothing from the first step on can be seen whole in both.
    is_unseen: bool,
    notes: Vec<String>,
}

/// Returns whether they are the same.
pub(crate) fn run(files: [&Path; 2], output: &Output, reading: &Reading) -> Result<bool> {
    let (mut first, mut second) = (Stored::load(files[0], reading)?, Stored::load(files[1], reading)?);
    let place = match (&mut first, &mut second) {
        (Stored::Recording(first), Stored::Recording(second)) => find_step([first, second])?,
        (Stored::Recording(reader), Stored::Snapshot(snapshot))
        | (Stored::Snapshot(snapshot), Stored::Recording(reader)) => go_to_snapshot(reader, snapshot)?,
        _ => Place::default(),
    };
    let has_scene = [&first, &second].iter().any(|it| matches!(it, Stored::Scene(_)));
    let [first, second] =
        [&first, &second].map(|it| if place.compared_step.is_some() { it.sought_world() } else { it.world() });
    let all = first.differences(second, if has_scene { Pairing::Places } else { Pairing::Ids });
    let mut all = all.take(if place.is_unseen { 0 } else { usize::MAX });
    let shown: Vec<_> = all.by_ref().take(if output.all { usize::MAX } else { SHOWN }).collect();
    let (is_same, more) = (shown.is_empty() && place.first_step.is_none(), all.count());
    print(|out| {
        if output.json {
            let data = |it: &Difference| json!({ "subject": it.subject, "field": it.field, "values": it.values, "text": it.to_string() });
            let Place { first_step, compared_step, notes, .. } = &place;
            let differences = Vec::from_iter(shown.iter().map(data));
            let report = json!({
                "same": is_same,
                "first_step": first_step,
                "compared_step": compared_step,
                "notes": notes,
                "differences": differences,
                "more": more,
            });
            return json_line(out, &report);
        }
        place.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
        shown.iter().try_for_each(|difference| writeln!(out, "{difference}"))?;
        match more {
            0 if is_same => writeln!(out, "They are the same."),
            0 => Ok(()),
            _ => writeln!(out, "There are {more} more, which --all prints."),
        }
    })?;
    Ok(is_same)
}

fn go_to_snapshot(reader: &mut RecordingReader, snapshot: &Snapshot) -> Result<Place> {
    let (start, wanted, steps) = (reader.start().time().step(), snapshot.time().step(), reader.recording().steps());
    let refusal = |why: String| Error::new(ErrorCode::InvalidValue, format!("the snapshot is of step {wanted}, {why}"));
    let step = wanted.checked_sub(start).filter(|&step| step <= steps);
    let step = step.ok_or_else(|| refusal(format!("and the recording has steps {start} to {}", start + steps)))?;
    let mut place = Place { compared_step: Some(step), ..Place::default() };
    match reader.seek(step)? {
        Accuracy::Exact => place.notes.push(format!("The recording is compared at step {step}.")),
        _ => {
            place.is_unseen = true;
            if reader.recording().state_hash(step) != Some(snapshot.state_hash()) {
                place.first_step = Some(step);
                place.notes.push(format!("They differ at step {step}. The recording has only a hash there, and needs its program to say more."));
            }
        }
    }
    Ok(place)
}

/// Takes both to the first step at which they differ, or to the nearest after that which can be seen whole in both.
fn find_step(mut readers: [&mut RecordingReader; 2]) -> Result<Place> {
    let [a, b] = [0, 1].map(|side| readers[side].recording().clone());
    let (common, mut place) = (a.steps().min(b.steps()), Place::default());
    if readers[0].start().differences(readers[1].start(), Pairing::Ids).next().is_some() {
        return Ok(Place { first_step: Some(0), notes: vec!["They differ from the start.".into()], ..place });
    }
    let in_steps = (1..=common).find(|&it| a.state_hash(it) != b.state_hash(it));
    let ends_differ = a.steps() == b.steps() && a.final_hash().zip(b.final_hash()).is_some_and(|(a, b)| a != b);
    let Some(first) = in_steps.or(ends_differ.then_some(common)) else {
        place.is_unseen = true;
        if a.steps() != b.steps() {
            place.first_step = Some(common + 1);
            let (longer, steps) = if a.steps() > common { ("first", a.steps()) } else { ("second", b.steps()) };
            place.notes.push(format!("They are the same for {common} steps, and the {longer} goes on to {steps}."));
        }
        return Ok(place);
    };
    place.first_step = Some(first);
    place.notes.push(match in_steps {
        Some(step) => format!("They first differ at step {step}."),
        None => "They differ at their ends, after the last step.".into(),
    });
    let theirs = BTreeSet::from_iter(b.stored_steps());
    let stored = a.stored_steps().filter(|step| *step > first && theirs.contains(step));
    for step in [first].into_iter().chain(stored).chain([common]) {
        if readers
            .iter_mut()
            .try_fold(true, |so_far, reader| Ok::<_, Error>(so_far && reader.seek(step)? == Accuracy::Exact))?
        {
            place.compared_step = Some(step);
            place.notes.extend((step > first).then(|| {
                format!("That step needs their program. This is step {step}, the next that both have whole. --snapshot-interval stores more.")
            }));
            return Ok(place);
        }
    }
    place.notes.push(
        "No step from there on is whole in both, so it takes their program to say more: run it with --replay.".into(),
    );
    Ok(Place { is_unseen: true, ..place })
}

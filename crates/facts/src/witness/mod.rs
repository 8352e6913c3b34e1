//! Evidence from beyond the repository: coverage, telemetry and other checkouts.

mod consumers;
pub(crate) mod formats;
mod runtime;

use std::path::Path;

use arrears_model::{
    Facts, Name, Node, Progress, Published, Settings, Sight, Sighting, Sightings, Witnesses, paths,
};

pub use formats::is_report;

use crate::{Error, Reading, Snapshot, decode};

/// Where another checkout stands among the repository's files.
const MOUNT: &str = "arrears-consumer";

/// `facts` were built from `snapshot` with `reading`, and the paths of `witnesses` start from `root`.
pub fn add_sightings(
    root: &Path,
    witnesses: &Witnesses,
    snapshot: &Snapshot,
    facts: &mut Facts,
    reading: &Reading,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let mut sightings = Sightings { has_consumers: !witnesses.consumers.is_empty(), ..Sightings::default() };
    for (files, sight) in
        [(&witnesses.coverage, Sight::RanInTests), (&witnesses.telemetry, Sight::RanInProduction)]
    {
        for file in files {
            let folder = if Path::new(file).is_absolute() { "" } else { paths::parent(file) };
            let executed = std::fs::read(root.join(file))
                .map_err(|error| format!("it cannot be read ({error})"))
                .and_then(|bytes| {
                    decode(bytes).ok_or("it is binary, and has to be exported as a report".to_owned())
                })
                .and_then(|data| runtime::read(&data, folder, snapshot, facts))
                .map_err(|reason| Error::Data { file: file.clone(), reason })?;
            let source = Name::from(file);
            sightings.seen.extend(executed.ran.into_iter().map(|subject| Sighting {
                subject,
                sight,
                source,
            }));
            sightings.idle.extend(
                executed.idle.into_iter().filter(|_| sight == Sight::RanInProduction).map(|it| (it, source)),
            );
        }
    }
    for sighting in sightings.seen.iter().filter(|it| it.sight == Sight::RanInProduction) {
        if let Node::Symbol(symbol) = facts.graph.node(sighting.subject) {
            sightings.idle.remove(&symbol);
        }
    }
    let settings = Settings { published: Some(Published::Everything(false)), ..Settings::default() };
    for checkout in &witnesses.consumers {
        let joint = snapshot.with(MOUNT, Snapshot::working_tree(&root.join(checkout))?);
        let joint = crate::build(&joint, &settings, reading, progress)?;
        sightings.seen.extend(consumers::sightings(facts, &joint, MOUNT, checkout));
    }
    facts.sightings = sightings;
    consumers::forget_hosts(facts);
    Ok(())
}

//! Evidence from beyond the repository: coverage, telemetry and other checkouts.

mod consumers;

mod runtime;

use std::path::Path;

use arrears_model::{
    ExternalEvidence, Facts, Name, Node, Observation, ObservationKind, Observations, Progress, Published,
    Settings, paths,
};

use arrears_vfs::{Snapshot, decode};

use crate::{Error, ReadOptions};

/// Where another checkout stands among the repository's files.
const MOUNT: &str = "arrears-consumer";

/// `facts` were built from `snapshot` with `options`, and the paths of `external_evidence` start from `root`.
pub fn add_observations(
    root: &Path,
    external_evidence: &ExternalEvidence,
    snapshot: &Snapshot,
    facts: &mut Facts,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let mut observations =
        Observations { has_consumers: !external_evidence.consumers.is_empty(), ..Observations::default() };
    for (files, observed) in [
        (&external_evidence.coverage, ObservationKind::RanInTests),
        (&external_evidence.telemetry, ObservationKind::RanInProduction),
    ] {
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
            observations.seen.extend(executed.ran.into_iter().map(|subject| Observation {
                subject,
                observed,
                source,
            }));
            observations.idle.extend(
                executed
                    .idle
                    .into_iter()
                    .filter(|_| observed == ObservationKind::RanInProduction)
                    .map(|it| (it, source)),
            );
        }
    }
    for observation in observations.seen.iter().filter(|it| it.observed == ObservationKind::RanInProduction) {
        if let Node::Symbol(symbol) = facts.graph.node(observation.subject) {
            observations.idle.remove(&symbol);
        }
    }
    let settings = Settings { published: Some(Published::Everything(false)), ..Settings::default() };
    for checkout in &external_evidence.consumers {
        let joint = snapshot.with(MOUNT, crate::working_tree(&root.join(checkout))?);
        let joint = crate::build(&joint, &settings, options, progress)?;
        observations.seen.extend(consumers::observations(facts, &joint, MOUNT, checkout));
    }
    facts.observations = observations;
    consumers::forget_hosts(facts);
    Ok(())
}

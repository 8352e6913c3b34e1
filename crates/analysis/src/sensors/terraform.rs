//! Terraform providers and modules with no fixed version.

use arrears_model::{FactKind, Severity, SignalKind, paths};
use rustc_hash::FxHashSet;

use super::workflows::is_a_branch;
use super::{Field, Sink, code};

pub fn sense(field: &Field, sink: &mut Sink) {
    // Any file of a module can constrain a provider, and one signal for each is enough.
    let constrained = field.file_facts().filter_map(|(path, file_fact)| match &file_fact.what {
        FactKind::Provider { name, version: Some(_) } => Some((paths::parent(path), name)),
        _ => None,
    });
    let mut settled: FxHashSet<_> = constrained.collect();
    for place @ (path, file_fact) in field.file_facts() {
        let (kind, name, recommendation) = match &file_fact.what {
            FactKind::Provider { name, .. } if settled.insert((paths::parent(path), name)) => {
                (SignalKind::UnpinnedProvider, name, "Give it a `version` under `required_providers`.")
            }
            FactKind::Module { source, version: None } if !source.starts_with(['.', '/']) => {
                let reference = source.split_once("ref=").and_then(|(_, rest)| rest.split('&').next());
                let is_git =
                    ["git::", "git@", "github.com", "bitbucket.org"].iter().any(|it| source.starts_with(it))
                        || source.contains(".git");
                match reference {
                    Some(name) if !is_a_branch(name) => continue,
                    _ if is_git && source.contains(['.', ':']) => {
                        (SignalKind::UnpinnedModule, source, "Set `?ref=` to a tag or a commit.")
                    }
                    // An archive is whatever its address says.
                    _ if source.contains(':') => continue,
                    _ => (SignalKind::UnpinnedModule, source, "Give it a `version`."),
                }
            }
            _ => continue,
        };
        let signal = sink.add(kind, place, format!("{} has no fixed version.", code(name)), recommendation);
        (signal.severity, signal.key) = (Severity::High, name.clone());
    }
}

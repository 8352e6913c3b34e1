//! A manifest that its lockfile does not match, and versions that nothing holds still.

use arrears_model::{FactKind, FileFact, Fix, Lock, Requirement, Severity, SignalKind, paths, wording};
use rustc_hash::FxHashSet;

use super::{Field, Sink, code};

pub fn sense(field: &Field, sink: &mut Sink) {
    let mut unlocked = FxHashSet::default();
    // Such a requirement can be written once for each interpreter.
    let pinned =
        FxHashSet::from_iter(field.file_facts().filter_map(|(path, file_fact)| match &file_fact.what {
            FactKind::Requirement(it) if it.reach.may_be_open && it.reach.is_exact => Some((path, &it.name)),
            _ => None,
        }));
    for place @ (path, file_fact) in field.file_facts() {
        let FactKind::Requirement(it) = &file_fact.what else { continue };
        if it.is_peer {
            continue;
        }
        drift(field, sink, place, it);
        end_of_life(field, sink, place, it);

        let is_loose =
            it.lock == Lock::NoLockfile && !it.is_in_library && !pinned.contains(&(path, &it.name));
        // Some ecosystems' libraries are meant to leave the upper end open, and so is what a lockfile holds.
        if it.reach.is_unbounded && (!it.reach.may_be_open || is_loose && it.is_runtime) {
            let detail = format!("{} takes any future major version.", code(&file_fact.text));
            sink.add(SignalKind::VersionRange, place, detail, "Give it an upper bound.")
                .key
                .clone_from(&it.name);
        }
        if is_loose && it.reach.floats && it.is_runtime && unlocked.insert(path) {
            let detail = format!(
                "This application has no lockfile, so two installs can differ, as in {}.",
                code(&file_fact.text)
            );
            let signal = sink.add(SignalKind::VersionRange, place, detail, "Commit a lockfile.");
            (signal.severity, signal.key) = (Severity::High, "no lockfile".to_owned());
        }
    }
}

fn drift(field: &Field, sink: &mut Sink, place: (&str, &FileFact), it: &Requirement) {
    let Lock::Known { lockfile, versions, ranges: made_for, is_allowed, catch_up } = &it.lock else { return };
    if *is_allowed && made_for.as_ref().is_none_or(|known| known.contains(&it.range)) {
        return;
    }
    let shown = |items: &[String]| wording::list_some(items.iter().map(|it| code(it)).collect(), 3);
    let has = match made_for {
        _ if versions.is_empty() => "does not have it".to_owned(),
        Some(known) if *is_allowed => format!("was made for {}", shown(known)),
        _ => format!("has {}", shown(versions)),
    };
    let detail = format!("It asks for {}, and {} {has}.", code(&place.1.text), paths::file_name(lockfile));
    let signal = sink.add(
        SignalKind::PinDrift,
        place,
        detail,
        "Install, and commit the lockfile: a frozen install fails until then.",
    );
    (signal.severity, signal.key) = (Severity::Critical, it.name.clone());

    // If the pin is the higher or the later change, someone meant it, and only an install can finish that.
    let changed = |path: &str| field.history?.changes.get(path)?.first().copied();
    let is_left_behind =
        changed(lockfile).zip(changed(place.0)).is_some_and(|(lock, manifest)| lock < manifest);
    if let Some(to) = catch_up.as_ref().filter(|_| is_left_behind) {
        signal.recommendation = format!("Set it to {}, which is what is locked.", code(to));
        signal.fix = Some(Fix { from: it.range.clone(), to: to.clone(), is_in_code: false });
    }
}

fn end_of_life(field: &Field, sink: &mut Sink, place: (&str, &FileFact), it: &Requirement) {
    let is_it = |entry: &&String| match entry.rsplit_once('@').filter(|(name, _)| !name.is_empty()) {
        Some((name, version)) => {
            name.eq_ignore_ascii_case(&it.name)
                && arrears_model::version_numbers(&it.range)
                    .starts_with(&arrears_model::version_numbers(version))
        }
        None => entry.eq_ignore_ascii_case(&it.name),
    };
    if let Some(entry) = field.ended.iter().find(is_it) {
        let detail =
            format!("{} is on this project's list of what has reached its end of life.", code(entry));
        let signal = sink.add(SignalKind::EolHint, place, detail, "Upgrade or replace it.");
        (signal.severity, signal.key) = (Severity::High, it.name.clone());
    }
}

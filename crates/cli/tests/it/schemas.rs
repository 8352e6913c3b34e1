//! Keeps `docs/schemas` in step with the types. `ARREARS_BLESS=1` rewrites the files.

use arrears_model::analyze::Conclusions;
use arrears_model::judge::{DryRun, JudgeQuestion};
use arrears_model::{
    Backlog, Closeout, Collection, Defers, Detection, Explanation, Issue, Knowledge, Lesson, LessonAudit,
    Lessons, Marked, Pause, PlanAudit, PlanRun, PlanSync, Prospect, Readiness, Report, Settings, Sweep,
    SweepCheck, TrajectoryEntry, Work,
};
use arrears_workflows::ErrorReport;
use arrears_workflows::analyze::{Discovery, ProjectState};
use arrears_workflows::collect::{Leads, Options, Sources};
use arrears_workflows::keep::Kept;
use arrears_workflows::learn::Learning;
use arrears_workflows::patch::{Patch, Undo};
use arrears_workflows::recurring::{LoopCheck, LoopInit, LoopRun, LoopStatus, State};
use arrears_workflows::report::ledger::Entry;
use arrears_workflows::retire::Retirement;
use arrears_workflows::runs::{Artifact, Event, Invocation, RunList};
use arrears_workflows::settle::Settled;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, schema_for};
use serde_json::Value;

use crate::support::assert_published;

/// The schema of something that arrears writes.
fn written<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

/// The schema of a document that names itself in its `schema` field.
fn document<T: JsonSchema>(name: &str) -> Value {
    let mut schema = written::<T>();
    schema["title"] = name.into();
    schema["properties"]["schema"]["const"] = name.into();
    schema
}

#[test]
fn the_published_schemas_are_current() {
    let schemas = [
        ("collect.json", document::<Collection>(Collection::SCHEMA)),
        ("error.json", document::<ErrorReport>(ErrorReport::SCHEMA)),
        ("event.json", written::<Event>()),
        ("keep.json", document::<Kept>(Kept::SCHEMA)),
        ("settle.json", document::<Settled>(Settled::SCHEMA)),
        ("learn.json", document::<Learning>(Learning::SCHEMA)),
        ("retire.json", document::<Retirement>(Retirement::SCHEMA)),
        ("patch.json", document::<Patch>(Patch::SCHEMA)),
        ("undo.json", document::<Undo>(Undo::SCHEMA)),
        ("sources.json", document::<Sources>(Sources::SCHEMA)),
        ("why.json", document::<Explanation>(Explanation::SCHEMA)),
        ("leads.json", document::<Leads>(Leads::SCHEMA)),
        ("run.json", document::<Invocation<Options>>(Invocation::SCHEMA)),
        ("runs.json", document::<RunList>(RunList::SCHEMA)),
        ("detect.json", document::<Detection>(Detection::SCHEMA)),
        ("report.json", document::<Report>(Report::SCHEMA)),
        ("report-history.json", document::<Entry>(Entry::SCHEMA)),
        ("loop-check.json", document::<LoopCheck>(LoopCheck::SCHEMA)),
        ("loop-init.json", document::<LoopInit>(LoopInit::SCHEMA)),
        ("loop-run.json", document::<LoopRun>(LoopRun::SCHEMA)),
        ("loop-state.json", document::<State>(State::SCHEMA)),
        ("loop-status.json", document::<LoopStatus>(LoopStatus::SCHEMA)),
        ("gate.json", document::<Pause>(Pause::SCHEMA)),
        ("prospect.json", document::<Prospect>(Prospect::SCHEMA)),
        ("stage.json", document::<Artifact<Value>>(Artifact::SCHEMA)),
        ("trajectory.json", document::<TrajectoryEntry>(TrajectoryEntry::SCHEMA)),
        ("backlog.json", document::<Backlog>(Backlog::SCHEMA)),
        ("defers.json", document::<Defers>(Defers::SCHEMA)),
        ("sweep.json", document::<Sweep>(Sweep::SCHEMA)),
        ("sweep-check.json", document::<SweepCheck>(SweepCheck::SCHEMA)),
        ("plan-run.json", document::<PlanRun>(PlanRun::SCHEMA)),
        ("plan-mark.json", document::<Marked>(Marked::SCHEMA)),
        ("plan-readiness.json", document::<Readiness>(Readiness::SCHEMA)),
        ("plan-close.json", document::<Closeout>(Closeout::SCHEMA)),
        ("plan-sync.json", document::<PlanSync>(PlanSync::SCHEMA)),
        ("plan-audit.json", document::<PlanAudit>(PlanAudit::SCHEMA)),
        ("work.json", document::<Work>(Work::SCHEMA)),
        ("lesson.json", document::<Lesson>(Lesson::SCHEMA)),
        ("lessons.json", document::<Lessons>(Lessons::SCHEMA)),
        ("lesson-audit.json", document::<LessonAudit>(LessonAudit::SCHEMA)),
        ("graph.json", document::<Knowledge>(Knowledge::SCHEMA)),
        ("analyze.json", document::<Conclusions>(Conclusions::SCHEMA)),
        ("question.json", document::<JudgeQuestion>(JudgeQuestion::SCHEMA)),
        ("dry-run.json", document::<DryRun>(DryRun::SCHEMA)),
        ("discovery.json", written::<Discovery>()),
        ("state.json", document::<ProjectState>(ProjectState::SCHEMA)),
        ("issue.json", document::<Issue>(Issue::SCHEMA)),
        ("settings.json", schema_for!(Settings).to_value()),
    ];
    for (file, schema) in schemas {
        assert_published(&format!("schemas/{file}"), &arrears_render::json(&schema));
    }
}

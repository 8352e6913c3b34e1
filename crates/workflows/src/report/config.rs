//! The settings of a report, once the environment has had its say and they are checked.

use arrears_analysis::sensors::Churn;
use arrears_model::{ReportSettings, Settings, paths};
use globset::{GlobBuilder, GlobMatcher, GlobSet};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{ledger, names};
use crate::context::variable;
use crate::{Error, Result};

/// Never scanned, wherever the reports go.
const USUAL_FOLDER: &str = "docs/report";
const DAYS: &[(&str, u32)] = &[("day", 1), ("week", 7), ("month", 30), ("year", 365)];

pub(crate) struct Config {
    pub settings: ReportSettings,
    pub report_file: String,
    pub churn: Churn,
    previous: GlobMatcher,
    pruned: GlobSet,
    allowed: GlobSet,
    denied: GlobSet,
}

impl Config {
    pub fn new(all: &Settings, now: Timestamp) -> Result<Self> {
        let mut settings = with_environment(all.report.clone())?;
        settings.dir = folder("dir", &settings.dir)?;
        settings.legacy_search_dirs = settings
            .legacy_search_dirs
            .iter()
            .map(|it| folder("legacy_search_dirs", it))
            .collect::<Result<_>>()?;
        let name =
            jiff::fmt::strtime::format(&settings.date_format, &now.to_zoned_datetime(TimeZone::UTC)).ok();
        let name = name
            .map(|it| it + &settings.file_extension)
            .filter(|it| !it.contains(['/', '\\']) && !it.starts_with('.') && !it.is_empty());
        let name = name.ok_or_else(|| {
            invalid("date_format", &settings.date_format, "a `strftime` format that makes a file name")
        })?;

        let reports = Vec::from_iter(
            settings.legacy_search_dirs.iter().chain([&settings.dir]).map(|it| globset::escape(it)),
        );
        // A bare name prunes every folder that has it.
        let extra = settings.extra_prunes.iter().map(|it| it.trim_start_matches("./").trim_matches('/'));
        let extra = extra.map(|it| if it.contains('/') { it.to_owned() } else { format!("**/{it}") });
        let usual = [
            format!("{}/**", globset::escape(&settings.dir)),
            ledger::FILE.into(),
            "docs/**/*.md".into(),
            "package.json".into(),
            "go.mod".into(),
        ];
        Ok(Self {
            report_file: format!("{}/{name}", settings.dir),
            churn: Churn {
                days: days(&settings.churn_window)?,
                fewest: settings.churn_min,
                top: settings.churn_top,
            },
            previous: glob("previous_glob", &settings.previous_glob)?.compile_matcher(),
            pruned: globs(
                "extra_prunes",
                &Vec::from_iter(reports.into_iter().chain(extra).chain([USUAL_FOLDER.to_owned()])),
            )?,
            allowed: globs("allowlist", all.recurring.allowlist.as_deref().unwrap_or(&usual))?,
            denied: globs("denylist", &all.recurring.denylist)?,
            settings,
        })
    }

    pub fn is_pruned(&self, path: &str) -> bool {
        paths::ancestors(path).any(|it| self.pruned.is_match(it))
    }

    pub fn is_allowed(&self, path: &str) -> bool {
        self.allowed.is_match(path)
    }

    pub fn is_denied(&self, path: &str) -> bool {
        paths::ancestors(path).any(|it| self.denied.is_match(it))
    }

    /// A report or the history of them.
    pub fn is_record(&self, path: &str) -> bool {
        path == ledger::FILE || paths::is_within(path, &self.settings.dir)
    }

    /// Names sort by date. One that does not is known from the history instead.
    pub fn previous_report<'a>(&self, files: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        let is_home = |folder: &str| {
            folder == self.settings.dir || self.settings.legacy_search_dirs.iter().any(|it| it == folder)
        };
        let is_earlier =
            |name: &str| self.previous.is_match(name) && name < paths::file_name(&self.report_file);
        files
            .filter(|it| is_home(paths::parent(it)) && is_earlier(&names::split(paths::file_name(it)).0))
            .max_by_key(|it| names::split(paths::file_name(it)))
    }
}

fn with_environment(mut settings: ReportSettings) -> Result<ReportSettings> {
    let own = |key: &str| variable(&format!("TECH_DEBT_{}", key.to_uppercase()));
    let list = |text: String| {
        Vec::from_iter(text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned))
    };
    let number = |key: &str| {
        own(key).map(|it| it.parse::<u32>().map_err(|_| invalid(key, &it, "a whole number"))).transpose()
    };
    let ReportSettings { dir, date_format, file_extension, previous_glob, churn_window, .. } = &mut settings;
    let texts = [
        ("dir", dir),
        ("date_format", date_format),
        ("file_extension", file_extension),
        ("previous_glob", previous_glob),
        ("churn_window", churn_window),
    ];
    for (key, setting) in texts {
        own(key).into_iter().for_each(|value| *setting = value);
    }
    Ok(ReportSettings {
        legacy_search_dirs: own("legacy_search_dirs").map_or(settings.legacy_search_dirs, list),
        eol_modules: own("eol_modules").map_or(settings.eol_modules, list),
        extra_prunes: variable("REPO_PATHS_EXTRA_PRUNES").map_or(settings.extra_prunes, list),
        stale_days: number("stale_days")?.unwrap_or(settings.stale_days),
        churn_min: number("churn_min")?.map_or(settings.churn_min, |it| it as usize),
        churn_top: number("churn_top")?.map_or(settings.churn_top, |it| it as usize),
        ..settings
    })
}

fn invalid(key: &str, value: &str, wanted: &str) -> Error {
    let variable = match key {
        "allowlist" | "denylist" => String::new(),
        "extra_prunes" => ", or REPO_PATHS_EXTRA_PRUNES".to_owned(),
        _ => format!(", or TECH_DEBT_{}", key.to_uppercase()),
    };
    Error::new(
        format!("The setting `{key}` is `{value}`, which is not {wanted}."),
        format!("Correct it in arrears.toml{variable}."),
    )
}

fn folder(key: &str, written: &str) -> Result<String> {
    let inside = paths::join("", written).filter(|it| !it.is_empty() && !written.starts_with('/'));
    let inside =
        inside.filter(|path| !path.split('/').any(|it| it.eq_ignore_ascii_case(".git") || it == ".arrears"));
    inside.ok_or_else(|| invalid(key, written, "a folder of its own inside the repository"))
}

fn days(window: &str) -> Result<u32> {
    let (count, unit) = window.split_once(['.', ' ']).unwrap_or((window, "days"));
    let unit = DAYS.iter().find(|(name, _)| *name == unit.trim_end_matches(".ago").trim_end_matches('s'));
    let days = unit.and_then(|(_, days)| count.parse::<u32>().ok()?.checked_mul(*days));
    days.ok_or_else(|| invalid("churn_window", window, "a span such as `90.days`"))
}

fn glob(key: &str, pattern: &str) -> Result<globset::Glob> {
    GlobBuilder::new(pattern)
        .literal_separator(true)
        .build()
        .map_err(|_| invalid(key, pattern, "a valid glob"))
}

fn globs(key: &str, patterns: &[String]) -> Result<GlobSet> {
    let each = patterns.iter().map(|it| glob(key, it)).collect::<Result<Vec<_>>>()?;
    GlobSet::new(each).map_err(|_| invalid(key, &patterns.join(", "), "a list of valid globs"))
}

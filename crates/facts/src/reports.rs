//! Reports name code and use none. One that was saved in the repository must not keep alive what it condemns.

use arrears_model::is_marked;

/// How a report starts, and what else stands near its start.
type Sign = (&'static str, &'static [&'static str]);

/// The formats that have no room for the mark.
const FORMATS: &[Sign] = &[
    ("<!doctype html>", &["<meta name=\"generator\" content=\"arrears "]),
    ("{", &["\"schema\": \"arrears."]),
    ("{", &["\"schema\":\"arrears."]),
    // Those of any tool: SARIF, GitLab's Code Quality and GitHub's annotations.
    ("{", &["\"$schema\"", "sarif", "\"runs\""]),
    ("[", &["\"check_name\"", "\"fingerprint\""]),
    ("::warning file=", &[]),
    ("::notice file=", &[]),
];

/// The text and Markdown of release 475e122, which had no mark. A new report needs no line here.
const UNMARKED: &[Sign] = &[
    ("arrears on ", &[]),
    ("arrears prospect on ", &[]),
    ("Technical debt, ", &[" to watch"]),
    ("Analysis of ", &[" · "]),
    ("Sweep of ", &[" changed since "]),
    ("# arrears on ", &[]),
    ("# Architectural friction, ", &[]),
    ("# ", &["\nA redesign, proposed on "]),
    ("# Analysis: ", &["The scope is ", ", as of "]),
    ("# Context: ", &["The scope is ", ", as of "]),
    ("# Sweep of ", &[" changed since "]),
];

pub fn is_one(text: &str) -> bool {
    let head = text[..text.floor_char_boundary(1000)].trim_start();
    let fits = |(start, more): &Sign| head.starts_with(start) && more.iter().all(|it| head.contains(it));
    is_marked(head) || FORMATS.iter().chain(UNMARKED).any(fits) || crate::coverage::is_report(text)
}

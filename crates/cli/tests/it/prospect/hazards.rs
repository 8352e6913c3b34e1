//! Code that a careless split would break. Each program has to print the same once it is split.

use std::process::Command;

use super::patches::hot;
use super::prospect;
use crate::support::{Output, Project};

fn printed(project: &Project, script: &str) -> String {
    Output::of(Command::new("sh").args(["-c", script]).current_dir(project.path(""))).exits(0).stdout
}

/// Whether there was a patch.
fn survives_a_split(project: &Project, script: &str) -> bool {
    let before = printed(project, script);
    let has_patch = prospect(project, &[])["designs"][0]["has_patch"] == true;
    if has_patch {
        project.run(&["patch", "c1/a", "--apply"]).exits(0);
        assert_eq!(printed(project, script), before);
    }
    has_patch
}

#[test]
fn python_runs_as_it_did() {
    // What stands at the top of the file, what `tax_of` returns, and what the program does first.
    let cases = [
        ("import os\nos.environ['RATE'] = '5'\nTAX_RATE = os.environ['RATE']", "TAX_RATE", ""),
        ("import sys\nsys.path.insert(0, 'lib')\nimport helper", "helper.RATE", ""),
        ("from shop import signals  # noqa", "__import__('sys').modules['shop.signals'].RATE", ""),
        ("import itertools\nids = itertools.count()\nTAX_ID = next(ids)\nMAIL_ID = next(ids)", "TAX_ID", ""),
        ("import logging\nlog = logging.getLogger(__name__)", "log.name", "from shop.views import log"),
        (
            "try:\n    from local import CACHE\nexcept ImportError:\n    CACHE = {}",
            "CACHE",
            "from shop.views import CACHE\nCACHE[1] = 2",
        ),
        (
            "class TaxError(Exception): ...",
            "TaxError.__name__",
            "import pickle\npickle.loads(b'cshop.' b'views\\nTaxError\\n.')",
        ),
        ("", "1", "import shop.views\ngetattr(shop.views, 'tax_' + 'of')"),
    ];
    for (head, value, first) in cases {
        let files = format!(
            "-- lib/helper.py --\nRATE = 3\n-- shop/__init__.py --\n-- shop/signals.py --\nRATE = 4\n-- shop/views.py --\n{head}\n\
             def tax_of():\n    LONG\n    return {value}\ndef mail_to():\n    LONG\ndef index():\n    LONG\n\
             -- main.py --\n{first}\nfrom shop.views import tax_of\nprint(tax_of())\n"
        );
        assert!(
            survives_a_split(&hot(&files, "shop/views.py", "filler = 1"), "python3 -B main.py"),
            "{head}"
        );
    }
}

#[test]
fn rust_compiles_as_it_did() {
    // What stands at the top of the file, what `tax_of` returns, and what `open` does.
    let cases = [
        ("use std::str::FromStr;", "u32::from_str(\"1\").unwrap()", ""),
        ("thread_local! { static DEPTH: u32 = 1; }", "DEPTH.with(|it| *it)", ""),
        ("macro_rules! one { () => { other!() } }\nmacro_rules! other { () => { 1 } }", "one!()", ""),
        (
            "#![allow(dead_code)]\r\n//! Sells.\r\nstruct TaxPair(u32, u32);\nfn tax_pair() -> TaxPair { TaxPair(1, 2) }",
            "tax_pair().0",
            "tax_pair().1;",
        ),
    ];
    for (head, value, opening) in cases {
        let files = format!(
            "-- Cargo.toml --\n[package]\nname = 'shop'\n-- src/main.rs --\nmod shop;\nfn main() {{ print!(\"{{}}\", shop::open() + shop::mail_to()) }}\n\
             -- src/shop.rs --\n{head}\nfn tax_of() -> u32 {{\n    LONG\n    {value}\n}}\npub fn mail_to() -> u32 {{\n    LONG\n    1\n}}\n\
             pub fn open() -> u32 {{\n    LONG\n    {opening}\n    tax_of() + mail_to()\n}}\n"
        );
        let project = hot(
            &files
                .replace("fn tax_of", "pub fn tax_of")
                .replace("shop::open()", "shop::open() + shop::tax_of()"),
            "src/shop.rs",
            "let _filler = 1;",
        );
        assert!(survives_a_split(&project, "rustc --edition=2021 src/main.rs -o shop && ./shop"), "{head}");
    }
}

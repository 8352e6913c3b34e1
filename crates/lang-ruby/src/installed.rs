//! The gems in a folder of them, and the standard library.

use arrears_ir::FileIr;
use arrears_ir::installed::{Disk, Installed, Installs, is_machine_code};
use arrears_model::paths;

use crate::resolve::{PLATFORM, RAILS};

/// Rails hands objects on to these, so they count as parts of it.
const UNDER_RAILS: &[&str] =
    &["builder", "globalid", "i18n", "loofah", "mail", "rack", "rails-html-sanitizer", "zeitwerk"];
/// The gems that the summary of the standard library covers.
const STANDARD: &str = "base64 benchmark bigdecimal cgi csv date delegate digest erb etc fileutils forwardable ipaddr \
                        json logger monitor mutex_m net-http openssl optparse ostruct pathname psych securerandom set \
                        singleton stringio strscan tempfile time timeout uri yaml zlib";

pub struct Gems;

impl Installs for Gems {
    fn folders(&self, disk: &dyn Disk, package: &str) -> Vec<String> {
        let bundle = format!("{package}/vendor/bundle/ruby");
        let own = disk.list(&bundle).into_iter().map(|it| format!("{bundle}/{it}"));
        own.chain(disk.variable("GEM_HOME")).map(|it| format!("{it}/gems")).collect()
    }

    fn installed(&self, disk: &dyn Disk, folder: &str) -> Vec<Installed> {
        let names = disk.list(folder);
        let found = |package: &str, module: &str, version: &str, path| Installed {
            package: package.to_owned(),
            version: version.to_owned(),
            module: module.to_owned(),
            path,
            requires: Some(Vec::new()),
            ..Installed::default()
        };
        if names.iter().any(|it| it == "optparse.rb") {
            return vec![found("", PLATFORM, paths::file_name(folder), folder.to_owned())];
        }
        let gems = names.iter().filter_map(|it| Some((it, name_and_version(it)?)));
        let rails = gems.clone().rfind(|it| it.1.0 == "railties").map(|it| it.1.1);
        let is_in_rails =
            |gem: &str| rails.is_some() && (is_part_of_rails(gem) || UNDER_RAILS.contains(&gem));
        let describe = |(name, (gem, version)): (&String, (&str, &str))| {
            let path = format!("{folder}/{name}");
            if is_in_rails(gem) {
                return Some(found(RAILS, RAILS, if is_part_of_rails(gem) { version } else { rails? }, path));
            }
            let specification =
                disk.read(&format!("{}/specifications/{name}.gemspec", paths::parent(folder)))?;
            let requires = requirements(&specification).map(|it| if is_in_rails(it) { RAILS } else { it });
            let requires = Some(requires.map(str::to_owned).collect());
            (gem != RAILS).then(|| Installed { requires, ..found(gem, gem, version, path) })
        };
        gems.filter_map(describe).collect()
    }

    fn is_run(&self, path: &str, _: &str) -> bool {
        let left_out = [
            "/bundler",
            "/generators/",
            "/prism",
            "/rubygems.rb",
            "/rubygems/",
            "/spec/",
            "/syntax_suggest",
            "/test/",
        ];
        path.ends_with(".rb") && !left_out.iter().any(|it| path.contains(it))
    }

    /// What it builds is installed elsewhere.
    fn is_native(&self, path: &str) -> bool {
        is_machine_code(path) || paths::file_name(path) == "extconf.rb"
    }

    fn goes_by_types(&self) -> bool {
        true
    }

    fn types_in(&self, ir: &FileIr) -> Vec<String> {
        let constants = ir.exports.iter().filter_map(|it| it.name.as_str().strip_prefix("::"));
        // A module that only holds others declares nothing.
        let with_modules =
            |name: &'static str| name.match_indices("::").map(|it| &name[..it.0]).chain([name]);
        constants.flat_map(with_modules).map(|it| it.replace("::", ".")).collect()
    }

    fn is_local(&self, gem: &str) -> bool {
        STANDARD.split_whitespace().any(|it| it == gem)
    }
}

/// A platform may follow the version.
fn name_and_version(folder: &str) -> Option<(&str, &str)> {
    let is_version = |it: &&str| it.starts_with(|it: char| it.is_ascii_digit()) && it.contains('.');
    let version = folder.split('-').skip(1).find(is_version)?;
    Some((&folder[..folder.find(&format!("-{version}"))?], version))
}

/// RubyGems writes each as `s.add_runtime_dependency(%q<rack>.freeze, …)`.
fn requirements(specification: &str) -> impl Iterator<Item = &str> {
    let lines = specification.lines().filter(|it| it.contains(".add_runtime_dependency"));
    lines.filter_map(|it| it.split(['<', '>', '"', '\'']).nth(1))
}

fn is_part_of_rails(gem: &str) -> bool {
    let parts = [
        "cable", "job", "mailbox", "mailer", "model", "pack", "record", "storage", "support", "text", "view",
    ];
    gem == "railties"
        || gem.strip_prefix("action").or(gem.strip_prefix("active")).is_some_and(|it| parts.contains(&it))
}

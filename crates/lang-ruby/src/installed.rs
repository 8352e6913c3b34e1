//! The gems in a folder of them, and the standard library.

use arrears_ir::installed::{Disk, Installed, Installs};
use arrears_model::paths;

use crate::resolve::{PLATFORM, RAILS};

/// Rails hands objects on to these, so they count as parts of it.
const UNDER_RAILS: &[&str] =
    &["builder", "globalid", "i18n", "loofah", "mail", "rack", "rails-html-sanitizer", "zeitwerk"];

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
        };
        if names.iter().any(|it| it == "optparse.rb") {
            return vec![found("", PLATFORM, paths::file_name(folder), folder.to_owned())];
        }
        // Nothing says which constants another gem has, so no summary of it would ever be used.
        let gems = names.iter().filter_map(|it| it.rsplit_once('-'));
        let Some((_, newest)) = gems.clone().rfind(|it| it.0 == "railties") else { return Vec::new() };
        let describe = |(gem, version): (&str, &str)| {
            let counted =
                is_part_of_rails(gem).then_some(version).or(UNDER_RAILS.contains(&gem).then_some(newest))?;
            Some(found(RAILS, RAILS, counted, format!("{folder}/{gem}-{version}")))
        };
        gems.filter_map(describe).collect()
    }

    fn is_run(&self, path: &str, _: &str) -> bool {
        let left_out =
            ["/bundler", "/generators/", "/prism", "/rubygems.rb", "/rubygems/", "/syntax_suggest", "/test/"];
        path.ends_with(".rb") && !left_out.iter().any(|it| path.contains(it))
    }

    fn is_local(&self, _: &str) -> bool {
        true
    }
}

fn is_part_of_rails(gem: &str) -> bool {
    let parts = [
        "cable", "job", "mailbox", "mailer", "model", "pack", "record", "storage", "support", "text", "view",
    ];
    gem == "railties"
        || gem.strip_prefix("action").or(gem.strip_prefix("active")).is_some_and(|it| parts.contains(&it))
}

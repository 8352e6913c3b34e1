//! What R8 and ProGuard leave of a program. They delete each method that no code calls and no rule keeps, so in a
//! program that works once it is shrunk, no library finds any other by reflection.

use std::sync::OnceLock;

use arrears_ir::FileIr;
use arrears_ir::knowledge::wildcard;
use arrears_ir::project::Project;
use arrears_model::{EcosystemId, FileId, Name, paths};

/// What a build script says, beyond its dependencies.
#[derive(Default)]
pub struct Build {
    /// The arguments with which it formats its code.
    pub format_task: Option<&'static str>,
    /// Its code runs on Android, and nowhere else.
    pub is_for_android: bool,
    pub shrinks: bool,
}

/// A rule that keeps methods whatever their names, and with no annotation to mark them.
pub struct KeepRule {
    classes: String,
    base: Option<Name>,
}

impl KeepRule {
    fn fits(&self, ir: &FileIr) -> bool {
        let mut classes = ir.declarations.iter().filter(|it| it.container.is_none());
        classes
            .any(|it| wildcard(&self.classes, &format!("{}.{}", ir.namespace.unwrap_or_default(), it.name)))
    }
}

pub fn is_rule_file(path: &str) -> bool {
    paths::extension(path) == "pro" || paths::file_name(path).starts_with("proguard")
}

pub fn keep_rules(text: &str) -> Vec<KeepRule> {
    let text =
        Vec::from_iter(text.lines().map(|it| it.split('#').next().unwrap_or_default().trim())).join("\n");
    let mut rules = Vec::new();
    for (head, members) in format!("\n{text}").split("\n-").filter_map(|it| it.split_once('{')) {
        let option = head.split_whitespace().next().unwrap_or_default();
        let keeps =
            option.starts_with("keep") && !option.contains("names") && !option.contains("allowshrinking");
        let is_open = |member: &str| {
            let name =
                member.split('(').next().and_then(|it| it.split_whitespace().last()).unwrap_or_default();
            let is_method = member.contains('(') || name == "*";
            let is_accessor = ["get*", "is*", "set*"].contains(&name);
            !member.contains('@')
                && !member.contains("native ")
                && (name == "<methods>" || is_method && name.contains('*') && !is_accessor)
        };
        if !keeps || head.contains('@') || !members.split(';').any(is_open) {
            continue;
        }
        let words = Vec::from_iter(head.split([' ', ',', '\n', '\t']).filter(|it| !it.is_empty()));
        let named = words.iter().skip_while(|it| !matches!(**it, "class" | "enum" | "interface")).skip(1);
        let is_relation = |it: &&&str| matches!(**it, "extends" | "implements");
        let base = named
            .clone()
            .skip_while(|it| !is_relation(it))
            .nth(1)
            .and_then(|it| it.rsplit(['.', '$']).next());
        let base = base.filter(|it| !it.contains('*')).map(Name::from);
        let patterns = named.take_while(|it| !is_relation(it));
        // With two dollars, it names what a plugin of the compiler writes.
        let patterns = patterns.filter(|it| !it.starts_with('!') && !it.contains("$$"));
        rules.extend(
            patterns
                .map(|it| KeepRule { classes: it.split('$').next().unwrap_or(it).replace("**", "*"), base }),
        );
    }
    rules
}

pub struct Shrinker<'a> {
    project: &'a Project<'a>,
    rules: Vec<&'a KeepRule>,
    /// By rule, on demand: whether it covers most of the program, and so only turns shrinking off.
    takes_all: Vec<OnceLock<bool>>,
    /// The repository has an application, and shrinks each that it has.
    is_on: bool,
}

impl<'a> Shrinker<'a> {
    pub fn new(project: &'a Project<'a>, ecosystem: EcosystemId) -> Self {
        let manifests = project.sources.iter().filter_map(|it| it.manifest.as_deref());
        let builds =
            manifests.filter(|it| it.ecosystem == ecosystem && it.private).map(|it| it.details.as_deref());
        let mut shrunk = builds
            .map(|it| it.and_then(|it| it.downcast_ref::<Build>()).is_some_and(|it| it.shrinks))
            .peekable();
        let files =
            project.sources.iter().filter_map(|it| it.config.as_deref()?.downcast_ref::<Vec<KeepRule>>());
        let rules = Vec::from_iter(files.flatten());
        Self {
            project,
            takes_all: vec![OnceLock::new(); rules.len()],
            rules,
            is_on: shrunk.peek().is_some() && shrunk.all(|it| it),
        }
    }

    /// Whether a rule picks out the classes of a file, which shows that something unseen calls their methods.
    pub fn keeps(&self, file: FileId) -> bool {
        self.rules.iter().zip(&self.takes_all).any(|(rule, takes_all)| {
            rule.base.is_none()
                && rule.fits(self.project.ir(file))
                && !takes_all.get_or_init(|| self.covers_most(rule))
        })
    }

    fn covers_most(&self, rule: &KeepRule) -> bool {
        let product = || {
            let files = self.project.tree.files().filter(|it| it.1.contains("src/main/"));
            files
                .map(|it| self.project.ir(it.0))
                .filter(|it| it.namespace.is_some() && !it.declarations.is_empty())
        };
        let spared = || product().filter(|it| !rule.fits(it)).count();
        rule.classes.starts_with('*') || rule.classes.ends_with('*') && spared() * 4 < product().count()
    }

    pub fn shrinks(&self, ecosystem: EcosystemId, file: FileId) -> bool {
        let path = self.project.tree.path(file);
        let package = self
            .is_on
            .then(|| self.project.package_at(ecosystem, path))
            .flatten()
            .map(|it| self.project.package(it));
        // The subclasses of a base of ours need not name it.
        let is_ours = |base| {
            self.project.sources.iter().any(|it| {
                it.ir.exports.iter().any(|it| it.name == base && it.exposure != arrears_ir::Exposure::Hidden)
            })
        };
        let may_extend = |base| self.project.ir(file).scoped_names().any(|it| it == base) || is_ours(base);
        package.is_some_and(|it| !it.published && it.details::<Build>().is_some_and(|it| it.is_for_android))
            && path.contains("src/main/")
            && !self.rules.iter().any(|it| it.fits(self.project.ir(file)) && it.base.is_none_or(may_extend))
    }
}

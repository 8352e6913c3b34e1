//! However an object gets to an unknown library, the method that the library calls is never a finding.
//!
//! A route is code that takes a value in and gives the same value out. A chain is a constructor, some routes
//! and a call to the library. Its twin ends in a harmless use instead, so there the method must be a finding.
//! Chains and twins share a project, so doubting the whole project does not pass.
//!
//! A route marked `[shared]` lets known code see the object, which may then come back anywhere. Its twin is
//! checked in a project of twins alone, where the library is given no object.
//!
//! Each language has a table. It starts with `method:`, the name that the library calls, and perhaps
//! `types:`, the static types that a value may travel as. Then comes the frame, with `-- path --` lines:
//!
//! - A file with `$` in its path is written for each chain. In the others, each line with `$` is.
//! - `$imports`, `$declarations` and `$steps` are the places for the routes' code.
//! - A line after `live: ` is only in the chain, and one after `twin: ` is only in its twin.
//!
//! Then come the routes:
//!
//! ```text
//! == other-file                   the name; `[lossy]` after it exempts its chains from the twin
//! from other$ import same$        an import or a declaration
//! > $out = same$($in)             a step in the chain's function
//! -- other$.py --                 any files of its own
//! def same$(v): return v
//! ```
//!
//! `$in` and `$out` are variables, and `$T` is their type. A line with `$k` is written 70 times, counting up.
//! Any other `$` is a number that no other step has: put it in every name, so that chains cannot hide each
//! other. `§` is a real dollar sign. A line that starts with `# ` is a comment.
//!
//! `ROUTES_SEED` and `ROUTES_COUNT` choose other random chains. `ROUTES_DIR` is a folder to copy the
//! projects to.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Project, Random, claims, gaps_in_files, labels};

const SEED: u64 = 1;
const COUNT: u64 = 60;
const LONGEST: usize = 4;
/// More kinds of value than the linker can be expected to tell apart in one variable.
const KINDS: usize = 70;

#[test]
fn python_methods_stay_if_a_library_gets_their_object() {
    check("python", include_str!("python.txt"));
}

#[test]
fn typescript_methods_stay_if_a_library_gets_their_object() {
    check("typescript", include_str!("typescript.txt"));
}

#[test]
fn go_methods_stay_if_a_library_gets_their_object() {
    check("go", include_str!("go.txt"));
}

#[test]
fn java_methods_stay_if_a_library_gets_their_object() {
    check("java", include_str!("java.txt"));
}

#[test]
fn csharp_methods_stay_if_a_library_gets_their_object() {
    check("csharp", include_str!("csharp.txt"));
}

#[test]
fn kotlin_methods_stay_if_a_library_gets_their_object() {
    check("kotlin", include_str!("kotlin.txt"));
}

#[test]
fn ruby_methods_stay_if_a_library_gets_their_object() {
    check("ruby", include_str!("ruby.txt"));
}

#[test]
fn php_methods_stay_if_a_library_gets_their_object() {
    check("php", include_str!("php.txt"));
}

#[test]
fn rust_methods_stay_if_a_library_gets_their_object() {
    check("rust", include_str!("rust.txt"));
}

fn check(language: &str, text: &str) {
    let table = Table::parse(text);
    let (seed, count) = (setting("ROUTES_SEED", SEED), setting("ROUTES_COUNT", COUNT));
    let mut failures = Vec::new();
    let (alone, chained) = (table.each_alone(), table.random(seed, count));
    let shared = alone.iter().chain(&chained).filter(|it| it.has(Mark::Shared) && !it.has(Mark::Lossy));
    let shared = shared.zip(0..).map(|(chain, number)| Program { number, chain, end: End::Harmless });
    let batches =
        [("alone", programs(&alone)), ("chained", programs(&chained)), ("shared", shared.collect())];
    for (batch, programs) in batches.into_iter().filter(|it| !it.1.is_empty()) {
        let project = Project::new(&table.project(&programs));
        if let Some(folder) = std::env::var_os("ROUTES_DIR") {
            copy(&project, &Path::new(&folder).join(format!("{language}-{batch}")));
        }
        let collection = project.json(&["--no-cache", "--lens", "unused-code"]);
        assert_eq!(gaps_in_files(&collection), 0, "{}", collection["gaps"]);
        let findings = claims(&collection).filter(|claim| claim["status"] == "finding");
        let sites = Vec::from_iter(findings.flat_map(|claim| claim["sites"].as_array().unwrap()));
        for program in &programs {
            let method = program.fill(table.method);
            let file = program.fill(table.home());
            let mut sites = sites.iter().filter(|site| site["file"] == file.as_str());
            let source = project.read(&file);
            let mistake = match program.end {
                End::Library => sites.any(|site| covers(site, &method, &source)).then_some("lost"),
                End::Harmless => (!sites.any(|site| names(site, &method))).then_some("twin not found"),
            };
            if let Some(mistake) = mistake {
                let line = format!("{mistake}: {} ({language}-{batch}/{file})", program.describe());
                failures.push((program.chain.routes.len(), line));
            }
        }
    }
    failures.sort();
    let lines = Vec::from_iter(failures.into_iter().map(|(_, line)| line));
    assert!(
        lines.is_empty(),
        "{} failed with ROUTES_SEED={seed} ROUTES_COUNT={count}; set ROUTES_DIR to keep the projects\n{}",
        lines.len(),
        lines.join("\n")
    );
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |it| it.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

fn copy(project: &Project, folder: &Path) {
    for (path, contents) in project.files() {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
}

fn names(site: &Value, method: &str) -> bool {
    site["symbol"].as_str().is_some_and(|symbol| symbol.ends_with(method))
}

/// A finding on the method's class or file would remove it too.
fn covers(site: &Value, method: &str, source: &str) -> bool {
    let lines = site["start_line"].as_u64()..=site["end_line"].as_u64();
    site["kind"] == "file"
        || source.lines().zip(1..).any(|(text, line)| text.contains(method) && lines.contains(&Some(line)))
}

struct Table<'a> {
    method: &'a str,
    types: Vec<&'a str>,
    frame: Vec<File<'a>>,
    routes: Vec<Route<'a>>,
}

struct File<'a> {
    path: &'a str,
    lines: Vec<&'a str>,
}

struct Route<'a> {
    name: &'a str,
    mark: Option<Mark>,
    imports: Vec<&'a str>,
    declarations: Vec<&'a str>,
    steps: Vec<&'a str>,
    files: Vec<File<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Lossy,
    Shared,
}

struct Chain<'a> {
    routes: Vec<&'a Route<'a>>,
    static_type: &'a str,
}

impl Chain<'_> {
    fn has(&self, mark: Mark) -> bool {
        self.routes.iter().any(|route| route.mark == Some(mark))
    }
}

#[derive(Clone, Copy)]
enum End {
    Library,
    Harmless,
}

/// A chain or its twin, with a number of its own in the project.
struct Program<'a> {
    number: usize,
    chain: &'a Chain<'a>,
    end: End,
}

/// The lines before the first file, and the files.
fn split_files(text: &str) -> (Vec<&str>, Vec<File<'_>>) {
    let (mut head, mut files) = (Vec::new(), Vec::new());
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        match line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
            Some(path) => files.push(File { path, lines: Vec::new() }),
            None => files.last_mut().map_or(&mut head, |file| &mut file.lines).push(line),
        }
    }
    (head, files)
}

impl<'a> Route<'a> {
    fn parse(text: &'a str) -> Self {
        let (head, files) = split_files(text);
        let (name, mark) = match head[0].split_once(' ') {
            None => (head[0], None),
            Some((name, "[lossy]")) => (name, Some(Mark::Lossy)),
            Some((name, "[shared]")) => (name, Some(Mark::Shared)),
            Some(_) => panic!("`{}` has an unknown mark", head[0]),
        };
        let (mut imports, mut declarations, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        for &line in &head[1..] {
            match line.strip_prefix("> ") {
                Some(step) => steps.push(step),
                None if ["import ", "from ", "use "].iter().any(|it| line.starts_with(it)) => {
                    imports.push(line)
                }
                None => declarations.push(line),
            }
        }
        for variable in ["$in", "$out"] {
            assert!(steps.iter().any(|step| step.contains(variable)), "`{name}` lacks {variable}");
        }
        Self { name, mark, imports, declarations, steps, files }
    }
}

impl<'a> Table<'a> {
    fn parse(text: &'a str) -> Self {
        let label = |kind| labels(text).find(|it| it.0 == kind).map(|it| it.1);
        let mut sections = text.split("\n== ");
        let (_, frame) = split_files(sections.next().unwrap());
        let routes = Vec::from_iter(sections.map(Route::parse));
        let names = BTreeSet::from_iter(routes.iter().map(|route| route.name));
        assert_eq!(names.len(), routes.len(), "two routes share a name");
        let types = label("types").unwrap_or_default().split(", ").collect();
        Self { method: label("method").expect("a method"), types, frame, routes }
    }

    /// The path of the file that declares the method.
    fn home(&self) -> &str {
        let declares = |file: &&File| file.lines.iter().any(|line| line.contains(self.method));
        self.frame.iter().find(declares).expect("a file with the method").path
    }

    /// Each route at each static type, after the chain with no route, which shows what the frame alone does.
    fn each_alone(&self) -> Vec<Chain<'_>> {
        let lists = std::iter::once(Vec::new()).chain(self.routes.iter().map(|route| vec![route]));
        lists
            .flat_map(|routes| {
                self.types.iter().map(move |it| Chain { routes: routes.clone(), static_type: it })
            })
            .collect()
    }

    /// Chains of two routes or more, since every shorter one is in [`Self::each_alone`].
    fn random(&self, seed: u64, count: u64) -> Vec<Chain<'_>> {
        let mut random = Random(seed);
        let chain = |_| {
            let length = 2 + random.below(LONGEST - 1);
            let routes = (0..length).map(|_| &self.routes[random.below(self.routes.len())]).collect();
            Chain { routes, static_type: self.types[random.below(self.types.len())] }
        };
        (0..count).map(chain).collect()
    }

    /// The text for [`Project::new`].
    fn project(&self, programs: &[Program]) -> String {
        let mut lines = Vec::new();
        for file in self.frame.iter().filter(|file| !file.path.contains('$')) {
            lines.push(format!("-- {} --", file.path));
            for &line in &file.lines {
                if line.contains('$') {
                    lines.extend(programs.iter().map(|program| program.fill(line)));
                } else {
                    lines.push(line.to_owned());
                }
            }
        }
        for program in programs {
            for file in self.frame.iter().filter(|file| file.path.contains('$')) {
                lines.push(format!("-- {} --", program.fill(file.path)));
                lines.extend(file.lines.iter().flat_map(|line| program.frame_line(line)));
            }
            for (step, route) in program.steps() {
                for file in &route.files {
                    lines.push(format!("-- {} --", program.fill_step(file.path, step)));
                    lines.extend(file.lines.iter().map(|line| program.fill_step(line, step)));
                }
            }
        }
        lines.join("\n").replace('§', "$")
    }
}

fn programs<'a>(chains: &'a [Chain<'a>]) -> Vec<Program<'a>> {
    let mut programs = Vec::new();
    for (chain, pair) in chains.iter().zip(0..) {
        programs.push(Program { number: 2 * pair, chain, end: End::Library });
        if !chain.has(Mark::Lossy) && !chain.has(Mark::Shared) {
            programs.push(Program { number: 2 * pair + 1, chain, end: End::Harmless });
        }
    }
    programs
}

impl<'a> Program<'a> {
    fn describe(&self) -> String {
        let names = Vec::from_iter(self.chain.routes.iter().map(|route| route.name));
        let routes = if names.is_empty() { "no route".to_owned() } else { names.join(" > ") };
        match self.chain.static_type {
            "" => routes,
            name => format!("{routes}, as {}", name.replace('$', "")),
        }
    }

    /// Step 0 is the frame.
    fn steps(&self) -> impl Iterator<Item = (usize, &'a Route<'a>)> {
        (1..).zip(self.chain.routes.iter().copied())
    }

    fn frame_line(&self, line: &str) -> Vec<String> {
        let code = line.trim_start();
        let indent = &line[..line.len() - code.len()];
        let gather = |part: for<'r> fn(&'r Route<'r>) -> &'r [&'r str]| {
            let lines = self.steps().flat_map(|(step, route)| part(route).iter().map(move |it| (step, it)));
            Vec::from_iter(lines.map(|(step, line)| self.fill_step(&format!("{indent}{line}"), step)))
        };
        match (code, code.split_once(": "), self.end) {
            ("$imports", ..) => Vec::from_iter(BTreeSet::from_iter(gather(|route| &route.imports))),
            ("$declarations", ..) => gather(|route| &route.declarations),
            ("$steps", ..) => gather(|route| &route.steps),
            (_, Some(("live", _)), End::Harmless) | (_, Some(("twin", _)), End::Library) => Vec::new(),
            (_, Some(("live" | "twin", code)), _) => vec![self.fill(&format!("{indent}{code}"))],
            _ => vec![self.fill(line)],
        }
    }

    /// In the frame, `$in` goes into the first route and `$out` comes from the last.
    fn fill(&self, line: &str) -> String {
        self.substitute(line, 0, (0, self.chain.routes.len()))
    }

    fn fill_step(&self, line: &str, step: usize) -> String {
        let copies = if line.contains("$k") { KINDS } else { 1 };
        let copy = |k: usize| self.substitute(&line.replace("$k", &k.to_string()), step, (step - 1, step));
        Vec::from_iter((0..copies).map(copy)).join("\n")
    }

    fn substitute(&self, line: &str, step: usize, (input, output): (usize, usize)) -> String {
        let tag = |step| format!("{:04}{step}", self.number);
        line.replace("$in", &format!("v{}", tag(input)))
            .replace("$out", &format!("v{}", tag(output)))
            .replace("$T", &self.chain.static_type.replace('$', &tag(0)))
            .replace('$', &tag(step))
    }
}

//! lcov, coverage.py's JSON, Go profiles, and the XML of JaCoCo and Cobertura.

use std::collections::BTreeMap;

use roxmltree::Node;
use serde::Deserialize;

/// What some data says of one source file.
#[derive(Debug, Default)]
pub struct Record {
    pub path: String,
    /// Whether each measured line ran.
    pub lines: BTreeMap<u32, bool>,
    pub functions: Vec<Function>,
    /// Lines that were left unmeasured on purpose.
    pub excluded: Vec<u32>,
    /// Lines on which code has to stand, each with a column that it has to reach. lcov promises none.
    pub anchors: Vec<(u32, u32)>,
}

/// A function, or a block in one.
#[derive(Debug)]
pub struct Function {
    /// With its containers or without. Empty if the data gives none.
    pub name: String,
    pub line: u32,
    pub ran: bool,
}

impl Record {
    fn new(path: &str) -> Self {
        Self { path: path.replace('\\', "/"), ..Self::default() }
    }

    fn note(&mut self, line: u32, ran: bool) {
        *self.lines.entry(line).or_default() |= ran;
    }

    fn add_function(&mut self, name: &str, line: u32, ran: bool) {
        self.functions.push(Function { name: name.to_owned(), line, ran });
    }
}

/// A report names every file and function, and uses none.
pub fn is_report(text: &str) -> bool {
    let head = &text[..text.floor_char_boundary(1000)];
    ["TN:", "SF:"].iter().any(|start| head.starts_with(start))
        || matches!(head.lines().next(), Some("mode: set" | "mode: count" | "mode: atomic"))
        || head.starts_with('{') && head.contains("\"executed_lines\"")
        || head.starts_with('<')
            && (head.contains("//JACOCO//")
                || head.contains("<report") && text.contains("<sourcefile")
                || is_cobertura(head))
}

/// An error is a clause.
pub fn parse(text: &str) -> Result<Vec<Record>, String> {
    match text.trim_start() {
        start if start.starts_with("mode:") => by_line(text, go_line),
        start if start.starts_with('{') => coverage_py(text),
        start if start.starts_with('<') && is_cobertura(start) => cobertura(start),
        start if start.starts_with('<') => jacoco(start),
        _ if text.lines().any(|line| line.starts_with("SF:")) => {
            let mut awaited = Vec::new();
            by_line(text, |line, records| lcov_line(line, records, &mut awaited))
        }
        _ => {
            Err("it is not lcov, coverage.py JSON, a Go profile, or the XML of JaCoCo or Cobertura"
                .to_owned())
        }
    }
}

fn by_line(
    text: &str,
    mut read: impl FnMut(&str, &mut Vec<Record>) -> Option<()>,
) -> Result<Vec<Record>, String> {
    let mut records = Vec::new();
    for (line, number) in text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty()) {
        read(line, &mut records).ok_or_else(|| format!("its line {number} is malformed"))?;
    }
    Ok(records)
}

/// Counts can be too large for an integer.
fn is_positive(count: &str) -> Option<bool> {
    count.parse::<f64>().ok().map(|it| it > 0.0)
}

/// `awaited` has the name or the index, and the line, of each function whose count is still to come.
fn lcov_line(line: &str, records: &mut Vec<Record>, awaited: &mut Vec<(String, u32)>) -> Option<()> {
    let (key, value) = line.split_once(':').unwrap_or((line, ""));
    if key == "SF" {
        awaited.clear();
        records.push(Record::new(value));
    } else if matches!(key, "DA" | "FN" | "FNDA" | "FNL" | "FNA") {
        let (record, (first, rest)) = (records.last_mut()?, value.split_once(',')?);
        let second = rest.split(',').next()?;
        match key {
            "DA" => record.note(first.parse().ok()?, is_positive(second)?),
            "FN" => {
                let name = rest
                    .split_once(',')
                    .filter(|(end, _)| end.parse::<u32>().is_ok())
                    .map_or(rest, |it| it.1);
                awaited.push((name.to_owned(), first.parse().ok()?));
            }
            "FNL" => awaited.push((first.to_owned(), second.parse().ok()?)),
            // Methods of two classes can share a name, and then their counts come in order.
            "FNDA" if let Some(at) = awaited.iter().position(|(name, _)| name == rest) => {
                record.add_function(rest, awaited.remove(at).1, is_positive(first)?);
            }
            "FNA" => {
                let line = awaited.iter().find(|(index, _)| index == first)?.1;
                record.add_function(rest.split_once(',')?.1, line, is_positive(second)?);
            }
            _ => {}
        }
    }
    Some(())
}

/// `path:line.column,line.column statements count`
fn go_line(line: &str, records: &mut Vec<Record>) -> Option<()> {
    if line.starts_with("mode:") {
        return Some(());
    }
    let (path, block) = line.rsplit_once(':')?;
    let fields: Vec<_> = block.split(['.', ',', ' ']).collect();
    let [start, column, end, end_column, _, count] = fields[..] else { return None };
    if records.last().is_none_or(|it| it.path != path) {
        records.push(Record::new(path));
    }
    let (record, ran) = (records.last_mut()?, is_positive(count)?);
    for (line, column) in [(start, column), (end, end_column)] {
        // A column can be the one after the last character.
        record.anchors.push((line.parse().ok()?, column.parse::<u32>().ok()?.saturating_sub(1)));
    }
    record.add_function("", start.parse().ok()?, ran);
    Some(())
}

fn coverage_py(text: &str) -> Result<Vec<Record>, String> {
    #[derive(Deserialize)]
    struct Report {
        files: BTreeMap<String, Region>,
    }
    #[derive(Deserialize)]
    struct Region {
        executed_lines: Vec<u32>,
        #[serde(default)]
        missing_lines: Vec<u32>,
        #[serde(default)]
        excluded_lines: Vec<u32>,
        #[serde(default)]
        functions: BTreeMap<String, Region>,
    }

    let report: Report =
        serde_json::from_str(text).map_err(|error| format!("it is not coverage.py's JSON ({error})"))?;
    let record = |(path, file): (String, Region)| {
        let mut record = Record { excluded: file.excluded_lines, ..Record::new(&path) };
        file.missing_lines.iter().for_each(|&line| record.note(line, false));
        file.executed_lines.iter().for_each(|&line| record.note(line, true));
        // A module with no statement is said to have run its first line.
        record.anchors = record.lines.keys().filter(|&&line| line > 1).map(|&line| (line, 1)).collect();
        for (name, body) in file.functions.iter().filter(|(name, _)| !name.is_empty()) {
            let first = body.executed_lines.iter().chain(&body.missing_lines).min();
            first
                .into_iter()
                .for_each(|&line| record.add_function(name, line, !body.executed_lines.is_empty()));
        }
        record
    };
    Ok(report.files.into_iter().map(record).collect())
}

fn is_cobertura(text: &str) -> bool {
    text.contains("<coverage") && text.contains("line-rate=")
}

/// A file has a record for each of its classes.
fn cobertura(text: &str) -> Result<Vec<Record>, String> {
    let document = arrears_ir::xml::parse(text).map_err(|problem| problem.reason)?;
    let record = |class: Node| {
        let mut record = Record::new(class.attribute("filename")?);
        for line in class.descendants().filter(|it| it.has_tag_name("line")) {
            record.note(line.attribute("number")?.parse().ok()?, line.attribute("hits")? != "0");
        }
        Some(record)
    };
    let classes = document.descendants().filter(|it| it.has_tag_name("class"));
    classes.map(|it| record(it).ok_or_else(|| "one of its classes is malformed".to_owned())).collect()
}

fn jacoco(text: &str) -> Result<Vec<Record>, String> {
    fn children<'d, 't>(element: Node<'d, 't>, name: &'static str) -> impl Iterator<Item = Node<'d, 't>> {
        element.children().filter(move |it| it.has_tag_name(name))
    }
    let number = |element: Node, name| element.attribute(name).and_then(|it| it.parse::<u32>().ok());
    let document = arrears_ir::xml::parse(text).map_err(|problem| problem.reason)?;
    if !document.root_element().has_tag_name("report") {
        return Err("it is XML, but no report of JaCoCo or Cobertura".to_owned());
    }
    let mut records = Vec::new();
    for package in document.descendants().filter(|it| it.has_tag_name("package")) {
        for file in children(package, "sourcefile") {
            let [folder, name] = [package, file].map(|it| it.attribute("name").unwrap_or_default());
            let mut record = Record::new(format!("{folder}/{name}").trim_start_matches('/'));
            for (line, at) in children(file, "line").filter_map(|it| Some((it, number(it, "nr")?))) {
                record.note(at, number(line, "ci") > Some(0));
                record.anchors.push((at, 1));
            }
            let classes =
                children(package, "class").filter(|it| it.attribute("sourcefilename") == Some(name));
            for (method, line) in
                classes.flat_map(|it| children(it, "method")).filter_map(|it| Some((it, number(it, "line")?)))
            {
                let ran = children(method, "counter").any(|it| number(it, "covered") > Some(0));
                record.add_function(method.attribute("name").unwrap_or_default(), line, ran);
            }
            records.push(record);
        }
    }
    Ok(records)
}

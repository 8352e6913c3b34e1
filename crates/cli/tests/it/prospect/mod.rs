//! `arrears prospect`, on projects that are written from a table of functions.

mod designs;
mod gates;
mod hazards;
mod history;
mod patches;
mod symptoms;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::Project;

#[derive(Clone, Default)]
struct Function {
    module: String,
    calls: Vec<String>,
    is_private: bool,
    edits: usize,
    padding: usize,
}

/// Python functions by name. Their imports follow from where they are.
#[derive(Clone, Default)]
struct Code(BTreeMap<String, Function>);

fn numbered(start: &str, count: usize) -> Vec<String> {
    (0..count).map(|it| format!("{start}{it}")).collect()
}

impl Code {
    fn add(&mut self, module: &str, name: &str, calls: &[String]) -> &mut Function {
        let function = Function { module: module.to_owned(), calls: calls.to_vec(), ..Function::default() };
        self.0.entry(name.to_owned()).insert_entry(function).into_mut()
    }

    /// `low` uses `back` functions of `high`, which uses more of `low`. If `is_at_home`, it uses those too.
    fn cycle(mut self, [high, low]: [&str; 2], back: usize, is_at_home: bool) -> Self {
        let (highs, lows) = (numbered(high, back), numbered(low, back + 1));
        highs.iter().for_each(|it| _ = self.add(high, it, &[]));
        for (name, called) in lows.iter().zip(highs.iter().cycle()) {
            self.add(low, name, &[called.clone(), called.clone()]);
        }
        let own = if is_at_home { [highs.clone(), highs].concat() } else { Vec::new() };
        self.add(high, &format!("run_{high}"), &[lows, own].concat());
        self
    }

    /// Three concerns of 800 lines in `shop`, which five modules use.
    fn overloaded(mut self) -> Self {
        for concern in ["tax", "mail", "stock"] {
            let parts = numbered(&format!("{concern}_part"), 7);
            parts.iter().for_each(|it| self.add("shop", it, &[]).padding = 100);
            self.add("shop", &format!("{concern}_total"), &parts).padding = 100;
        }
        for (user, concern) in numbered("page", 5).iter().zip(["tax", "mail", "stock"].iter().cycle()) {
            self.add(user, &format!("show_{user}"), &[format!("{concern}_total")]);
        }
        self
    }

    fn write(&self, project: &Project) {
        let spelled = |name: &String| format!("{}{name}", if self.0[name].is_private { "_" } else { "" });
        let mut files = BTreeMap::<_, (BTreeSet<_>, String)>::new();
        for (name, function) in &self.0 {
            let (imports, text) = files.entry(&function.module).or_default();
            *text += &format!(
                "\ndef {}():\n    edits = {}\n{}",
                spelled(name),
                function.edits,
                "    edits += 1\n".repeat(function.padding)
            );
            for called in &function.calls {
                *text += &format!("    {}(edits)\n", spelled(called));
                let home = &self.0[called].module;
                imports.extend(
                    (*home != function.module)
                        .then(|| format!("from {} import {}\n", home.replace('/', "."), spelled(called))),
                );
            }
        }
        files.into_iter().for_each(|(module, (imports, text))| {
            project.write(&format!("{module}.py"), String::from_iter(imports) + &text)
        });
    }

    fn project(&self) -> Project {
        let project = Project::new("");
        self.write(&project);
        project
    }

    /// Edits some functions in a commit of each of some days ago.
    fn edit(
        &mut self,
        project: &Project,
        days: impl IntoIterator<Item = i64>,
        subject: &str,
        names: &[&str],
    ) {
        for day in days {
            names.iter().for_each(|it| self.0.get_mut(*it).unwrap().edits += 1);
            self.write(project);
            project.commit_ago(day, subject);
        }
    }
}

fn pair() -> Code {
    Code::default().cycle(["cart", "price"], 3, true)
}

#[track_caller]
fn prospect(project: &Project, answers: &[&str]) -> Value {
    project.json(&Vec::from_iter(
        ["prospect", "--yes"].into_iter().chain(answers.iter().flat_map(|it| ["--answer", it])),
    ))
}

#[track_caller]
fn point<'a>(result: &'a Value, symptom: &str) -> &'a Value {
    let all = result["frictions"].as_array().unwrap();
    all.iter().find(|it| it["symptom"] == symptom).unwrap_or_else(|| panic!("no {symptom} in {all:#?}"))
}

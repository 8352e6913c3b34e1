//! What Rust, Go and Java need beyond labels: exact sites, gaps, and input as people save it.

use serde_json::{Value, json};

use crate::support::{Project, claim_on, condemned, gaps_in_files};

const THREE: &str = r#"
-- rs/Cargo.toml --
[package]
name = "till"
edition = "2021"
-- rs/src/main.rs --
fn main() {}

/// A voucher.
#[derive(Debug)]
struct Voucher;

impl Voucher {
    fn value(&self) {}
}
-- go/go.mod --
module till
-- go/main.go --
package main

func main() {}

// voucher is unused.
type voucher struct{}

func (voucher) value() {}
-- java/pom.xml --
<project>
  <artifactId>till</artifactId>
  <properties><maven.deploy.skip>true</maven.deploy.skip></properties>
</project>
-- java/src/main/java/com/example/demo/Till.java --
package com.example.demo;

class Till {
    public static void main(String[] arguments) {}

    /** Unused. */
    @Deprecated
    static void voucher() {}
}
"#;
const SOURCES: [&str; 3] = ["rs/src/main.rs", "go/main.go", "java/src/main/java/com/example/demo/Till.java"];

/// The status of the claim on each source file, and the lines that it removes.
fn removals(project: &Project) -> Value {
    let collection = project.json(&[]);
    let removal = |file| {
        let claim = claim_on(&collection, file);
        let sites = claim["sites"].as_array().unwrap().iter();
        json!([claim["status"], Vec::from_iter(sites.map(|site| [&site["start_line"], &site["end_line"]]))])
    };
    json!(SOURCES.map(removal))
}

#[test]
fn a_removal_takes_comments_attributes_and_methods_with_it_however_the_file_is_saved() {
    let project = Project::new(THREE);
    let expected =
        json!([["finding", [[3, 5], [7, 9]]], ["finding", [[5, 6], [8, 8]]], ["finding", [[6, 8]]]]);
    assert_eq!(removals(&project), expected);

    for path in SOURCES.into_iter().chain(["rs/Cargo.toml", "go/go.mod", "java/pom.xml"]) {
        project.write(path, format!("\u{feff}{}", project.read(path).replace('\n', "\r\n")));
    }
    assert_eq!(removals(&project), expected);
}

#[test]
fn a_keep_comment_retains() {
    let project = Project::new(THREE);
    for (path, comment) in
        SOURCES.into_iter().zip(["/// A voucher.", "// voucher is unused.", "/** Unused. */"])
    {
        project.write(path, project.read(path).replace(comment, "// arrears: keep the kiosk needs it"));
    }
    let statuses: Vec<_> = removals(&project).as_array().unwrap().iter().map(|it| it[0].clone()).collect();
    assert_eq!(statuses, ["retained"; 3]);
}

#[test]
fn a_broken_file_is_a_gap_and_its_names_still_protect() {
    let project = Project::new(THREE);
    project.write("rs/src/bin/other.rs", "fn main() {\n  Voucher.value(\n");
    project.write("go/other.go", "package main\n<<<<<<< ours\nvar v = voucher.value\n");
    project.write("java/src/main/java/com/example/demo/Other.java", "class Other {\n  { Till.voucher( }\n");
    let collection = project.json(&[]);
    assert_eq!(gaps_in_files(&collection), 3);
    assert_eq!(condemned(&collection), [""; 0]);
    assert!(SOURCES.iter().all(|file| claim_on(&collection, file)["usage_evidence"] == "static-partial"));
}

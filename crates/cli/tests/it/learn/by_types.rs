//! The libraries that code finds by the names of their types: jars, assemblies and gems.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Output, Project, Random, claim_named};

const DOUBT: &str = "needs_measurement";

const JAVA: &str = r#"
-- .gitignore --
home
-- pom.xml --
<project>
  <groupId>shop</groupId><artifactId>shop</artifactId>
  <properties><maven.deploy.skip>true</maven.deploy.skip></properties>
  <dependencies>
    <dependency><groupId>org.relay</groupId><artifactId>relay</artifactId><version>2.1</version></dependency>
  </dependencies>
</project>
-- src/main/java/shop/Main.java --
package shop;

import org.relay.Relay;

public class Main {
    public static void main(String[] args) throws Exception {
        new Relay().attach(new Hooks());
        new Relay().attach(new Printer());
        new Relay().attach(new Job());
    }
}
-- src/main/java/shop/Hooks.java --
package shop;

public class Hooks {
    public void started(Object relay) {}

    public void describe() {}
}
-- src/main/java/shop/Printer.java --
package shop;

public class Printer implements org.relay.Relay.Sink {
    public void accept(String line) {}

    public void rewind() {}
}
-- src/main/java/shop/Job.java --
package shop;

import org.relay.Relay.Worker;

public class Job extends Worker {
    public void interrupt() {}
}
"#;
const JAR: &str = "home/.m2/repository/org/relay/relay/2.1/relay-2.1.jar";

const CSHARP: &str = r#"
-- .gitignore --
obj
packages
-- Shop.csproj --
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>
  <ItemGroup><PackageReference Include="Relays" Version="2.1.0" /></ItemGroup>
</Project>
-- Program.cs --
using Relays;

new Relay().Attach(new Hooks());
new Relay().Attach(new Printer());

public class Hooks
{
    public void Started() { }

    public void Describe() { }
}

public class Printer : ISink
{
    public void Accept(string line) { }

    public void Rewind() { }
}
"#;
const ASSEMBLY: &str = "packages/relays/2.1.0/lib/netstandard2.0/Relays.dll";

const RUBY: &str = r#"
-- .gitignore --
vendor
-- Gemfile --
gem "relay"
-- bin/shop --
#!/usr/bin/env ruby
require "relay"
require_relative "../lib/hooks"

Relay::Board.attach(Hooks.new)
-- lib/hooks.rb --
class Hooks
  def line_opened = 1

  def describe_all = 2
end
-- vendor/bundle/ruby/3.3.0/specifications/relay-2.1.0.gemspec --
Gem::Specification.new do |s|
  s.add_runtime_dependency(%q<relay-core>.freeze, ["~> 1.0".freeze])
  s.add_runtime_dependency(%q<logger>.freeze, [">= 0".freeze])
  s.add_development_dependency(%q<rspec>.freeze, [">= 0".freeze])
end
-- vendor/bundle/ruby/3.3.0/gems/relay-2.1.0/lib/relay.rb --
module Relay
  class Board
    def self.attach(hooks) = RelayCore.open(hooks)
  end
end
-- vendor/bundle/ruby/3.3.0/specifications/relay-core-1.0.0-x86_64-linux.gemspec --
Gem::Specification.new
-- vendor/bundle/ruby/3.3.0/gems/relay-core-1.0.0-x86_64-linux/lib/relay_core.rb --
module RelayCore
  def self.open(hooks) = hooks.line_opened
end
"#;

fn compiled(name: &str) -> Vec<u8> {
    fs::read(format!("{}/tests/libraries/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn with_jar(name: &str) -> Project {
    let project = Project::new(JAVA);
    project.write(JAR, compiled(name));
    project
}

fn with_assembly(name: &str) -> Project {
    let project = Project::new(CSHARP);
    project.write(ASSEMBLY, compiled(name));
    let package = json!({ "type": "package", "runtime": { "lib/netstandard2.0/Relays.dll": {} } });
    let assets = json!({
        "targets": { "net8.0": { "Relays/2.1.0": package } },
        "libraries": { "Relays/2.1.0": { "path": "relays/2.1.0" } },
        "packageFolders": { format!("{}/", project.path("packages").display()): {} },
    });
    project.write("obj/project.assets.json", assets.to_string());
    project
}

/// Gives why the first library is open, if it is.
fn learn(project: &Project) -> Option<String> {
    let mut command = project.command(&["learn", "--format", "json"]);
    command.env("HOME", project.path("home")).env_remove("GRADLE_USER_HOME").env_remove("GEM_HOME");
    let learned: Value = Output::of(&mut command).exits(0).json();
    learned["libraries"][0]["open"].as_str().map(str::to_owned)
}

fn statuses<const N: usize>(project: &Project, names: [&str; N]) -> [String; N] {
    let result = project.json(&[]);
    names.map(|name| claim_named(&result, name)["status"].as_str().unwrap().to_owned())
}

#[test]
fn a_jar_calls_what_it_looks_up_and_what_its_types_declare() {
    let project = with_jar("fixed.jar");
    let names = ["Hooks.started", "Hooks.describe", "Printer.accept", "Printer.rewind", "Job.interrupt"];
    assert_eq!(statuses(&project, names), [DOUBT; 5]);

    assert_eq!(learn(&project), None);
    fs::remove_dir_all(project.path("home")).unwrap();

    // `Worker` inherits `interrupt` from the platform.
    assert_eq!(statuses(&project, names), ["retained", "finding", "retained", "finding", DOUBT]);
    project.replace("pom.xml", "2.1", "3.0");
    assert_eq!(statuses(&project, names), [DOUBT; 5]);
}

#[test]
fn a_jar_that_may_call_anything_makes_no_finding() {
    let causes = [
        ("listed.jar", "org.relay.Relay, which calls `getMethods`"),
        ("chosen.jar", "a name that is not fixed"),
        ("api.jar", "leaves `attach` to other code"),
        ("passed.jar", "it needs `org.wire`, which is not installed"),
    ];
    for (jar, cause) in causes {
        let project = with_jar(jar);
        assert!(learn(&project).unwrap().contains(cause), "{jar}");
        assert_eq!(statuses(&project, ["Hooks.describe"]), [DOUBT], "{jar}");
    }
}

#[test]
fn a_jar_is_as_open_as_those_that_it_passes_objects_to() {
    let project = with_jar("passed.jar");
    let hash = "0".repeat(40);
    let in_gradle = format!("home/.gradle/caches/modules-2/files-2.1/org.wire/wire/1.0/{hash}/wire-1.0.jar");
    project.write(&in_gradle, compiled("wire.jar"));
    assert!(learn(&project).unwrap().contains("org.wire.Wire, which calls `getMethods`"));
    assert_eq!(statuses(&project, ["Hooks.describe"]), [DOUBT]);
}

#[test]
fn a_summary_says_nothing_of_another_type_in_its_package() {
    let project = with_jar("fixed.jar");
    learn(&project);
    assert_eq!(statuses(&project, ["Hooks.describe"]), ["finding"]);
    project.replace(
        "src/main/java/shop/Main.java",
        "new Relay().attach(new Hooks",
        "org.relay.Rpc.serve(new Hooks",
    );
    assert_eq!(statuses(&project, ["Hooks.describe"]), [DOUBT]);
}

#[test]
fn kotlin_uses_the_summary_of_a_jar_too() {
    let project = with_jar("fixed.jar");
    fs::remove_file(project.path("src/main/java/shop/Main.java")).unwrap();
    let main = "package shop\n\nimport org.relay.Relay\n\nclass Tap {\n    fun drain() {}\n}\n\n\
                fun main() {\n    Relay().attach(Tap())\n}\n";
    project.write("src/main/kotlin/shop/Main.kt", main);
    assert_eq!(statuses(&project, ["Tap.drain"]), [DOUBT]);
    learn(&project);
    assert_eq!(statuses(&project, ["Tap.drain"]), ["finding"]);
}

#[test]
fn an_assembly_calls_what_it_looks_up_and_what_its_types_declare() {
    let project = with_assembly("fixed.dll");
    let names = ["Hooks.Started", "Hooks.Describe", "Printer.Accept", "Printer.Rewind"];
    assert_eq!(statuses(&project, names), [DOUBT; 4]);
    assert_eq!(learn(&project), None);
    assert_eq!(statuses(&project, names), ["retained", "finding", "retained", "finding"]);

    // Another package may extend its types.
    project.replace("Program.cs", "Attach(new Hooks", "ServeOverRpc(new Hooks");
    assert_eq!(statuses(&project, ["Hooks.Describe"]), [DOUBT]);
}

#[test]
fn an_assembly_that_may_call_anything_makes_no_finding() {
    for (assembly, cause) in
        [("listed.dll", "calls `GetMethods`"), ("chosen.dll", "a name that is not fixed")]
    {
        let project = with_assembly(assembly);
        assert!(learn(&project).unwrap().contains(cause), "{assembly}");
        assert_eq!(statuses(&project, ["Hooks.Describe"]), [DOUBT], "{assembly}");
    }
}

#[test]
fn a_library_that_is_cut_short_is_open_and_a_damaged_one_stops_nothing() {
    let mut random = Random(7);
    for (project, path) in [(with_jar("fixed.jar"), JAR), (with_assembly("fixed.dll"), ASSEMBLY)] {
        let whole = fs::read(project.path(path)).unwrap();
        project.write(path, &whole[..whole.len() / 3]);
        project.write("libs/relay-2.1.jar", compiled("fixed.jar"));
        assert!(learn(&project).unwrap().contains("could not be read"), "{path}");
        for _ in 0..10 {
            let mut damaged = whole.clone();
            (0..8).for_each(|_| damaged[random.below(whole.len())] = 0xff);
            project.write(path, damaged);
            learn(&project);
        }
    }
}

#[test]
fn a_gem_is_learned_with_those_that_it_requires() {
    let project = Project::new(RUBY);
    let names = ["Hooks.line_opened", "Hooks.describe_all"];
    assert_eq!(statuses(&project, names), [DOUBT; 2]);
    assert_eq!(learn(&project), None);
    assert_eq!(statuses(&project, names), ["retained", "finding"]);

    // Another gem may put a class into its module.
    project.replace("bin/shop", "Relay::Board", "Relay::Rpc");
    assert_eq!(statuses(&project, ["Hooks.describe_all"]), [DOUBT]);
}

#[test]
fn a_gem_with_an_extension_in_c_is_open() {
    let project = Project::new(RUBY);
    project.write("vendor/bundle/ruby/3.3.0/gems/relay-2.1.0/ext/relay/extconf.rb", "");
    assert!(learn(&project).unwrap().contains("machine code"));
    assert_eq!(statuses(&project, ["Hooks.describe_all"]), [DOUBT]);
}

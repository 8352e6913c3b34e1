//! `pom.xml`, and Gradle's build scripts.

use roxmltree::Node;

use arrears_ir::Lines;
use arrears_ir::Problem;
use arrears_ir::edit::{Cuts, TextEdit};
use arrears_ir::manifest::{Declared, Manifest, Purpose, Reader, cuts};
use arrears_ir::text::{self, settings};
use arrears_jvm::shrinker::Build;

/// Elements that describe the project or identify an artifact, and load nothing.
const DESCRIPTIVE: &[&str] = &[
    "artifactId",
    "contributors",
    "dependencyManagement",
    "description",
    "developers",
    "groupId",
    "licenses",
    "modules",
    "name",
    "parent",
    "scm",
    "url",
];
/// Words in the name, the goal or the phase of a plugin that writes source code.
const SIGNS_OF_GENERATING: &[&str] = &[
    "antlr",
    "avro",
    "codegen",
    "generate-sources",
    "generate-test-sources",
    "generator",
    "graphql",
    "javacc",
    "jaxb",
    "jaxws",
    "jflex",
    "jooq",
    "jsonschema2",
    "modello",
    "openapi",
    "protobuf",
    "protoc",
    "swagger",
    "thrift",
    "wsdl",
    "xjc",
    "xtend",
];
/// The plugins that format code, each with the task that has it do so.
const FORMATTERS: &[(&str, &str)] = &[
    ("spotless-maven-plugin", "spotless:apply"),
    ("fmt-maven-plugin", "fmt:format"),
    ("spring-javaformat-maven-plugin", "spring-javaformat:apply"),
    ("formatter-maven-plugin", "formatter:format"),
    ("spotless", "spotlessApply --no-daemon"),
    ("io.spring.javaformat", "format --no-daemon"),
];
const SIGNS_OF_PUBLISHING: &[&str] = &["distributionManagement", "licenses", "scm"];

fn new_manifest(reader: &Reader) -> Manifest {
    let text = reader.out.text;
    let shrinks = |line: &str| {
        matches!(&line.replace([' ', '\t', '='], "")[..], "isMinifyEnabledtrue" | "minifyEnabledtrue")
    };
    let build = Build {
        format_task: FORMATTERS.iter().find(|(plugin, _)| text.contains(plugin)).map(|it| it.1),
        is_for_android: text.contains("android {") && !text.contains("multiplatform"),
        shrinks: text.lines().any(shrinks),
    };
    Manifest {
        defines_package: true,
        importable: true,
        details: Some(std::sync::Arc::new(build)),
        ..reader.blank()
    }
}

pub fn parse_pom(reader: &mut Reader) -> Result<Manifest, Problem> {
    let text = reader.out.text;
    let document = arrears_ir::xml::parse(text)?;
    let project = document.root_element();
    let mut manifest = new_manifest(reader);
    manifest.name = value(project, "artifactId").map(str::to_owned);

    let plugins = || {
        child(project, "build").and_then(|it| child(it, "plugins")).into_iter().flat_map(|it| it.children())
    };
    let plugin = |name| plugins().find(|it| value(*it, "artifactId") == Some(name));
    let skip = child(project, "properties").and_then(|it| value(it, "maven.deploy.skip"));
    let skip = skip.or_else(|| value(child(plugin("maven-deploy-plugin")?, "configuration")?, "skip"));
    let parent = child(project, "parent").and_then(|it| value(it, "artifactId"));
    // A library can have a main class too, and its parent may be what publishes it.
    let may_publish =
        SIGNS_OF_PUBLISHING.iter().any(|name| child(project, name).is_some()) || parent.is_some();
    let is_application = matches!(value(project, "packaging"), Some("war" | "ear"))
        || ["spring-boot-maven-plugin", "quarkus-maven-plugin"]
            .into_iter()
            .any(|name| plugin(name).is_some())
        || (!may_publish
            && project.descendants().any(|it| matches!(it.tag_name().name(), "mainClass" | "Main-Class")));
    manifest.private = skip == Some("true") || is_application;
    manifest.inherits_privacy = parent.is_some() && skip.is_none();
    // Only the property is sure to reach the modules: a plugin's settings can be kept from them.
    let inherited = child(project, "properties").and_then(|it| value(it, "maven.deploy.skip"));
    manifest.private_members = inherited.map(|skip| skip == "true");

    manifest.is_parent = value(project, "packaging") == Some("pom");
    let mut all_plugins = project.descendants().filter(|it| it.has_tag_name("plugin"));
    manifest.generator =
        all_plugins.find(generates).and_then(|it| value(it, "artifactId")).map(str::to_owned);

    for section in project.children().filter(|it| !DESCRIPTIVE.contains(&it.tag_name().name())) {
        read_element(reader, section, &mut manifest);
    }
    Ok(manifest)
}

fn generates(plugin: &Node) -> bool {
    let labels =
        plugin.descendants().filter(|it| matches!(it.tag_name().name(), "artifactId" | "goal" | "phase"));
    labels.filter_map(|it| it.text()).any(|it| it.trim() == "generate" || shows_generating(it))
}

fn shows_generating(text: &str) -> bool {
    SIGNS_OF_GENERATING.iter().any(|sign| text.contains(sign))
}

fn read_element(reader: &mut Reader, element: Node, manifest: &mut Manifest) {
    let offset = element.range().start as u32;
    let holder =
        element.parent_element().and_then(|list| list.parent_element()).map(|it| it.tag_name().name());
    if element.has_tag_name("dependency") && matches!(holder, Some("project" | "profile")) {
        let (Some(group), Some(name)) = (value(element, "groupId"), value(element, "artifactId")) else {
            return;
        };
        let purpose = match value(element, "scope") {
            _ if value(element, "type").is_some() || value(element, "classifier").is_some() => {
                Purpose::Loaded
            }
            Some("runtime") => Purpose::Loaded,
            Some("test") => Purpose::Development,
            _ => Purpose::Runtime,
        };
        let line = reader.out.line(child(element, "artifactId").map_or(offset, |it| it.range().start as u32));
        return manifest.dependencies.push(Declared {
            group: Some(group.to_owned()),
            ..Declared::new(name, line, purpose).allowing(value(element, "version"))
        });
    }
    for content in
        element.attributes().map(|it| it.value()).chain(element.is_text().then(|| element.text()).flatten())
    {
        settings::scan_string(reader.out.vocabulary, content.trim(), &mut |word, form| {
            reader.out.mention(word, form, offset)
        });
    }
    let is_read = |it: &Node| !it.is_comment() && !it.has_tag_name("dependencyManagement");
    element.children().filter(is_read).for_each(|inner| read_element(reader, inner, manifest));
}

fn child<'d, 't>(element: Node<'d, 't>, name: &str) -> Option<Node<'d, 't>> {
    element.children().find(|it| it.has_tag_name(name))
}

fn value<'d>(element: Node<'d, '_>, name: &str) -> Option<&'d str> {
    child(element, name)?.text().map(str::trim)
}

/// A build script is a program, so only dependencies that are written out in full are known.
pub fn parse_gradle(reader: &mut Reader) -> Manifest {
    let script = reader.out.text;
    let mut manifest = new_manifest(reader);
    let is_plugin = |line: &&str| {
        ["id", "apply", "alias", "plugins"].iter().any(|verb| line.contains(verb))
            || text::is_identifier(line)
    };
    let plugins = || {
        let lines = script.lines().map(str::trim).filter(is_plugin);
        lines.filter(|line| !line.contains("false") && !line.starts_with("//")).flat_map(text::words)
    };
    let applies = |id: &str| plugins().any(|word| word == id);
    manifest.generator = plugins().find(|it| !it.contains(':') && shows_generating(it)).map(str::to_owned);
    let applications =
        ["application", "war", "com.android.application", "io.ktor.plugin", "org.springframework.boot"];
    // A version catalog gives a plugin a name of the project's choosing.
    let is_alias = |word: &str| {
        let name = word.to_lowercase().replace('.', "");
        word.contains(".plugins.") && ["androidapplication", "springboot"].iter().any(|it| name.ends_with(it))
    };
    manifest.private =
        (applications.into_iter().any(applies) || plugins().any(is_alias)) && !script.contains("ublish");
    // Classes that are taken from another project come without what they depend on.
    let borrows_classes = script.contains("sourceSets") && script.contains(".output");
    for (line, number) in script.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.starts_with("//")) {
        match gradle_dependency(line, number) {
            Some(declared) if borrows_classes => {
                manifest.dependencies.push(Declared { purpose: Purpose::Loaded, ..declared })
            }
            Some(declared) => manifest.dependencies.push(declared),
            None => {
                text::code(line, &mut |word, form| reader.out.mention(word, form, reader.out.offset_of(word)))
            }
        }
    }
    manifest
}

/// `implementation("group:name:version")`, in either dialect.
fn gradle_dependency(line: &str, number: u32) -> Option<Declared> {
    let (configuration, rest) = line.split_once(['(', ' '])?;
    let purpose = match configuration {
        "implementation" | "compileOnly" => Purpose::Runtime,
        "testImplementation" | "testCompileOnly" => Purpose::Development,
        "api" | "runtimeOnly" | "testRuntimeOnly" | "annotationProcessor" => Purpose::Loaded,
        _ => return None,
    };
    let coordinates = rest.trim_start().strip_prefix(['"', '\''])?.split(['"', '\'']).next()?;
    // An entry of the catalog may be given a classifier, as in `"${libs.tide.get()}:linux"`.
    let mut parts = coordinates.split(':');
    let (group, name) =
        (parts.next().filter(|it| !it.contains("libs."))?, parts.next().filter(|name| !name.contains('$'))?);
    Some(Declared {
        group: Some(group.to_owned()),
        ..Declared::new(name, number, purpose).allowing(parts.next())
    })
}

pub fn without_in_pom(text: &str, lines: &[u32], name: &str) -> Option<Cuts> {
    let (document, layout) = (arrears_ir::xml::parse(text).ok()?, Lines::new(text));
    let is_it = |element: &roxmltree::Node| {
        let mut names = element
            .children()
            .filter(|it| it.has_tag_name("artifactId") && it.text().map(str::trim) == Some(name));
        element.has_tag_name("dependency")
            && names.any(|it| lines.contains(&layout.of(it.range().start as u32)))
    };
    let edits = document.descendants().filter(is_it).map(|it| TextEdit::cut(it.range())).collect();
    Some(Cuts { edits, ..Cuts::new("<!--") })
}

/// Only the first dependency of a line is read, so reading the result would not show the loss of a second.
pub fn without_in_gradle(text: &str, lines: &[u32], name: &str) -> Option<Cuts> {
    let stands_alone = |line: &str| {
        let after = line.splitn(3, ['"', '\'']).nth(2).unwrap_or_default();
        let rest = after.trim_start_matches([')', ';', ' ', '\t']);
        rest.is_empty() || ["{", "//", "/*"].iter().any(|it| rest.starts_with(it))
    };
    let mut going = text.lines().zip(1..).filter(|(_, number)| lines.contains(number));
    going.all(|(line, _)| stands_alone(line)).then(|| cuts::in_lines(text, lines, name, "//"))
}

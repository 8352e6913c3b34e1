//! MSBuild's project files, and the files of properties that projects share.

use std::sync::Arc;

use arrears_ir::edit::{Cuts, TextEdit};
use arrears_ir::manifest::{Declared, Manifest, Purpose, Reader};
use arrears_ir::{Form, Lines, Problem};
use arrears_model::paths;
use roxmltree::Node;

/// Properties that only a package on a feed has a use for.
const PACKAGING: &[&str] = &[
    "GeneratePackageOnBuild",
    "IsPackable",
    "PackageId",
    "PackageLicenseFile",
    "PackageTags",
    "PackageVersion",
];
/// How the names of the SDKs end that build programs.
const HOSTS: &[&str] = &[".BlazorWebAssembly", ".Web", ".Worker"];

#[derive(Default)]
pub struct Details {
    /// The namespaces that it imports for every file.
    pub usings: Vec<String>,
    /// The project files that it refers to, from the root of the repository.
    pub references: Vec<String>,
    pub is_packaged: bool,
    pub is_a_test: bool,
    pub is_a_program: bool,
    /// A central version also holds for the packages that others bring in.
    pub pins_transitively: bool,
}

fn included<'a>(element: Node<'a, '_>) -> Option<&'a str> {
    element.attribute("Include").map(str::trim).filter(|it| !it.contains(['$', '@', ';']))
}

/// A setting of an item stands in an attribute, or in an element inside it.
fn setting<'a>(element: Node<'a, '_>, name: &str) -> Option<&'a str> {
    element.attribute(name).or_else(|| element.children().find(|it| it.has_tag_name(name))?.text())
}

pub fn parse(path: &str, reader: &mut Reader) -> Result<Manifest, Problem> {
    let document = arrears_ir::xml::parse(reader.out.text)?;
    let elements = |name: &'static str| document.descendants().filter(move |it| it.tag_name().name() == name);
    let property =
        |name| elements(name).filter_map(|it| it.text()).map(|it| it.trim().to_lowercase()).next_back();
    let is = |name, value: &str| property(name).is_some_and(|it| it == value);
    let (mut manifest, mut details) = (reader.blank(), Details::default());
    for element in elements("PackageReference").chain(elements("PackageVersion")) {
        let Some(name) = included(element) else { continue };
        let version = setting(element, "Version");
        let declared = Declared {
            inherits: version.is_none(),
            is_conditional: element.ancestors().any(|it| it.has_attribute("Condition")),
            ..Declared::new(name, reader.out.line(element.range().start as u32), Purpose::Runtime)
                .allowing(version)
        };
        match element.tag_name().name() {
            "PackageVersion" => manifest.shared.push(declared),
            // Analysers, generators and build steps work with no import.
            _ if ["PrivateAssets", "IncludeAssets", "GeneratePathProperty"]
                .iter()
                .any(|it| setting(element, it).is_some())
                || paths::extension(path) != "csproj" =>
            {
                manifest.overridden.push(name.to_owned())
            }
            _ => manifest.dependencies.push(declared),
        }
    }
    for (element, name) in
        elements("Using").chain(elements("Import")).filter_map(|it| Some((it, included(it)?)))
    {
        let is_a_type = setting(element, "Static").or(setting(element, "Alias")).is_some();
        reader.out.mention(
            name,
            if is_a_type { Form::EntryPoint } else { Form::Package },
            element.range().start as u32,
        );
        reader.out.mention(name, Form::Namespace, element.range().start as u32);
        details.usings.push(name.to_owned());
    }
    for element in elements("StartupObject").chain(elements("UsingTask")) {
        let name = element.attribute("TaskName").or(element.text()).unwrap_or_default();
        reader.out.mention(name.trim(), Form::String, element.range().start as u32);
    }
    // The build fails without a file that is listed by name.
    for (element, path) in
        elements("Compile").filter_map(|it| Some((it, included(it)?))).filter(|it| !it.1.contains('*'))
    {
        reader.out.mention(
            &format!("./{}", path.replace('\\', "/")),
            Form::Replaced,
            element.range().start as u32,
        );
    }
    let commands = elements("Exec").filter_map(|it| it.attribute("Command"));
    let files = document
        .descendants()
        .filter(|it| matches!(it.tag_name().name(), "ApplicationIcon" | "PackageIcon"))
        .filter_map(|it| it.text());
    let values = document.descendants().flat_map(|it| it.attributes().map(|it| it.value()).chain(it.text()));
    let installed = values.flat_map(|it| it.split(';')).filter(|it| it.contains("node_modules"));
    for word in commands.chain(files).chain(installed).flat_map(|it| it.split([' ', '"', ')'])) {
        reader.mention(&word.replace('\\', "/"), 0, Form::Argument);
    }
    details.pins_transitively = is("CentralPackageTransitivePinningEnabled", "true");
    let references = elements("ProjectReference").filter_map(included);
    details.references =
        references.filter_map(|it| paths::join(paths::parent(path), &it.replace('\\', "/"))).collect();
    let sdk = document.root_element().attribute("Sdk").unwrap_or_default();
    let names_a_runner =
        |it: &str| it == "Microsoft.NET.Test.Sdk" || ["xunit.v3", "MSTest", "TUnit"].contains(&it);
    details.is_a_test =
        is("IsTestProject", "true") || elements("PackageReference").filter_map(included).any(names_a_runner);
    details.is_a_program =
        property("OutputType").map_or(HOSTS.iter().any(|it| sdk.ends_with(it)), |it| it.ends_with("exe"));
    let is_a_property = |it: Node| {
        it.text().is_some_and(|it| !it.trim().eq_ignore_ascii_case("false")) && included(it).is_none()
    };
    details.is_packaged = PACKAGING.iter().any(|it| elements(it).any(is_a_property));
    Ok(Manifest {
        defines_package: paths::extension(path) == "csproj",
        name: Some(paths::file_name(paths::without_extension(path)).to_owned())
            .filter(|_| paths::extension(path) == "csproj"),
        importable: !details.is_a_program && (details.is_packaged || !details.is_a_test),
        is_lockable: false,
        details: Some(Arc::new(details)),
        ..manifest
    })
}

pub fn without(text: &str, lines: &[u32], name: &str) -> Option<Cuts> {
    let (document, layout) = (arrears_ir::xml::parse(text).ok()?, Lines::new(text));
    let is_it =
        |it: &Node| included(*it) == Some(name) && lines.contains(&layout.of(it.range().start as u32));
    // A group goes with its last item.
    let whole = |it: Node| {
        it.parent()
            .filter(|group| group.children().all(|other| other == it || other.is_text()))
            .unwrap_or(it)
            .range()
    };
    Some(Cuts {
        edits: document.descendants().filter(is_it).map(|it| TextEdit::cut(whole(it))).collect(),
        ..Cuts::new("<!--")
    })
}

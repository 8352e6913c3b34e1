//! How Python behaves, and what its paths say.

use arrears_ir::edit::EditSyntax;
use arrears_ir::project::Project;
use arrears_ir::resolver::Resolve;
use arrears_ir::top_level::TopLevel;
use arrears_ir::{
    Conventions, DeclarationId, FileIr, FileRole, Input, Language, OwnIds, Problem, Reflection, Semantics,
};
use arrears_model::{LanguageProfile, ModuleLayout, paths};
use include_dir::{Dir, include_dir};

use crate::resolve::Resolver;

static DATA: Dir = include_dir!("$OUT_DIR/data");

pub struct Python;

impl Language for Python {
    fn profile(&self) -> &'static LanguageProfile {
        &LanguageProfile {
            title: "Python",
            modules: ModuleLayout::Sibling('_'),
            module_extensions: &[],
            forbids_import_cycles: false,
            methods_stand_alone: false,
            privacy_is_convention: true,
            has_wildcard_exports: false,
            truth: ["False", "True"],
            logic_yields_operands: true,
            logic_converts_operands: false,
            has_loose_logic: false,
            forbids_unused_variables: false,
            forbids_unreachable_code: false,
            coverage_has_blank_lines: false,
            coverage_counts_calls: false,
        }
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            ecosystem: "pypi",
            runtime: "python",
            extensions: crate::resolve::EXTENSIONS,
            file_names: &[],
            template_endings: &[],
            script_extensions: &[".py"],
            index_stems: &["__init__"],
            is_shebang: |word| word.starts_with("python"),
            interpreters: &["python", "python3"],
            launchers: &["poetry", "uv", "pipenv", "pdm", "hatch"],
            runners: &["uvx"],
            compiles_example: |_, _| false,
            is_config: |_| false,
            compiled_from: |_| Vec::new(),
        }
    }

    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            is_static: false,
            enforces_types: false,
            loads_files: true,
            finds_subtypes: true,
            finds_implementers: false,
            internal_spans_packages: false,
            has_extensions: false,
            prelude: None,
            marks_overrides: false,
            has_open_classes: false,
            ignores_case: false,
            call_method: None,
            other_names: |_| Vec::new(),
            reflection: Reflection::Anything,
            private_reflection: &["dir", "getmembers", "getmembers_static"],
            has_implicit_interfaces: false,
            printing_methods: &[],
            exports_by_capital: false,
            fields_hide_no_methods: false,
            inherits_nested_types: false,
            has_lambdas: false,
            has_unbound_calls: true,
            universal_methods: &[],
            has_overloads: false,
            forwarding_names: &[],
            mocks_freely: true,
            has_plain_enums: false,
            enum_bases: &["enum."],
            structural_bases: &[
                "typing.Protocol",
                "typing_extensions.Protocol",
                "typing.TypedDict",
                "typing_extensions.TypedDict",
            ],
            store_hooks: &["__set__", "__setattr__"],
            enum_listers: &[],
            module_may_be_object: false,
            has_classic_scripts: false,
            words_name_modules: true,
            marker_decorators: &["staticmethod", "classmethod"],
            class_method_decorators: &["classmethod"],
            library_suffixes: &[],
        }
    }

    fn data(&self) -> &'static Dir<'static> {
        &DATA
    }

    fn classify(&self, path: &str) -> FileRole {
        let name = paths::file_name(path);
        let is_test = name.starts_with("test_")
            || name.ends_with("_test.py")
            || matches!(name, "tests.py" | "conftest.py");
        FileRole {
            is_test: is_test && name.ends_with(".py"),
            is_tool_settings: name == "setup.py",
            is_stub: name.ends_with(".pyi"),
            entry: (name == "__main__.py").then_some("`python -m` runs it"),
            ..FileRole::default()
        }
    }

    fn lower(&self, input: Input) -> Result<FileIr, Problem> {
        crate::extract(input)
    }

    fn resolver<'a>(&self, project: &'a Project<'a>, own: OwnIds) -> Box<dyn Resolve + 'a> {
        Box::new(Resolver::new(project, own))
    }

    fn edit_syntax(&self, input: Input) -> Result<EditSyntax, Problem> {
        crate::edit_syntax::edit_syntax(input)
    }

    fn top_level(&self, input: Input) -> Result<Option<TopLevel>, Problem> {
        crate::top_level::top_level(input.text).map(Some)
    }

    fn removable_exports(&self, ir: &FileIr) -> Vec<DeclarationId> {
        crate::outline::exports(ir)
    }
}

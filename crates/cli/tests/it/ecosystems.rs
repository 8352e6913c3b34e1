//! What each ecosystem makes of its manifests, lockfiles, ranges and data.

use arrears_facts::{Frameworks, registry};
use arrears_ir::knowledge::glob_set;
use arrears_ir::lockfile::Lockfile;

/// Takes out the first dependency that is called `old`, in any case.
fn without_old(path: &str, text: &str) -> Result<String, String> {
    let all = registry().read_manifest(path, text).unwrap().unwrap().0.dependencies;
    let old = all.iter().find(|it| it.name.eq_ignore_ascii_case("old")).unwrap();
    arrears_fix::without_dependencies(registry(), path, text, &[(&old.name, old.line)])
}

/// Each text holds what is to go between `«` and `»`.
#[test]
fn nothing_changes_but_the_dependency() {
    let cases = [
        (
            "package.json",
            "{\r\n\t\"dependencies\": {\r\n\t\t\"a\": \"1\"«,\r\n\t\t\"old\": \"2\"»\r\n\t}\r\n}",
        ),
        ("package.json", r#"{"old":1,"dependencies":{«"old":"2"»},"devDependencies":{«"old":"2",»"a":"1"}}"#),
        (
            "Cargo.toml",
            "[workspace.dependencies]\nold = '1'\n[dependencies]\n«old = { version = '1' } # why\n»a = '1'\n",
        ),
        ("Cargo.toml", "[dependencies]\n«old.workspace = true\nold.features = [\n 'x',\n]\n»a   = '1'\n"),
        (
            "Cargo.toml",
            "[dependencies]\na = '1'\n\n«[dependencies.old]\nversion = '1'\npath = 'x'\n\n»[lib]\n",
        ),
        ("Cargo.toml", "dependencies = { a = '1'«, old = '2'» }\n"),
        (
            "pyproject.toml",
            "[project]\ndependencies = [\n  'a',  # a\n«  'Old[x]>=1',  # old\n»]\nkeywords = ['old']\n",
        ),
        ("pyproject.toml", "[dependency-groups]\ndev = [«'old', »'older']\n"),
        ("pyproject.toml", "[tool.poetry.dependencies]\npython = '3'\n«old = '1'\n»"),
        ("requirements.txt", "a\n«old==1 \\\n  ; python_version < '4'\n»b\n"),
        ("setup.cfg", "[options]\ninstall_requires =« old»\n  a\n"),
        (
            "setup.py",
            "from setuptools import setup\nsetup(keywords=['old'],\n  install_requires=['a'«, 'old>1'»])\n",
        ),
        ("setup.py", "from setuptools import setup\nsetup(install_requires=('a',« 'old'»))\n"),
        (
            "pyproject.toml",
            "[project]\ndependencies = [«'old'»]\n[tool.uv.sources]\n«old = { path = 'x' }\n»",
        ),
        (
            "build.gradle",
            "dependencies {\n«  implementation('g:old:1')\n  {\n    exclude group: 'x'\n  }\n»}\n",
        ),
        ("go.mod", "module m\n\n«require (\n\told v1.0.0\n)\n\n»require a v1.0.0\n"),
        (
            "build.gradle",
            "dependencies {\n«  implementation('g:old:1') {\n    exclude group: 'x'\n  }\n»  api 'g:a:1'\n}\n",
        ),
        (
            "pom.xml",
            "<project><dependencies>\n«  <dependency>\n  <groupId>g</groupId><artifactId>old</artifactId>\n  </dependency>\n»</dependencies></project>",
        ),
        (
            "pom.xml",
            "<project><dependencies>\n«<dependency><groupId>g</groupId><artifactId>old</artifactId></dependency>\n»\
                 <dependency><groupId>h</groupId><artifactId>old</artifactId></dependency>\n\
                 <dependency><groupId>g</groupId><artifactId>old</artifactId><type>test-jar</type></dependency>\n\
                 </dependencies></project>",
        ),
        (
            "build.gradle",
            "dependencies {\n«  implementation 'g:old:1'\n»  implementation 'h:old:1'\n  implementation 'g:Old:1'\n  \
                 annotationProcessor 'g:old:1'\n«  testImplementation 'g:old:1'\n»}\n",
        ),
        ("go.mod", "module m\n\nrequire (\n«\told v1.0.0\n»\tOld v1.0.0\n)\n"),
        ("requirements.txt", "«old==1\n»a\n«OLD==2 ; python_version < '4'\n»"),
    ];
    for (path, marked) in cases {
        let expected: String = marked.split(['«', '»']).step_by(2).collect();
        assert_eq!(without_old(path, &marked.replace(['«', '»'], "")), Ok(expected));
    }
}

#[test]
fn a_cut_that_would_take_more_is_refused() {
    let cases = [
        ("build.gradle", "implementation('g:old:1') { because '{' }\napi('g:a:1') }\n"),
        ("build.gradle", "implementation 'g:old:1', 'g:a:1'\n"),
        ("build.gradle.kts", "implementation(\"g:old:1\"); implementation(\"g:a:1\")\n"),
        (
            "pom.xml",
            "<project><dependencies><dependency><groupId>g</groupId><artifactId>old</artifactId></dependency>\
                 <dependency><groupId>h</groupId><artifactId>old</artifactId></dependency></dependencies></project>",
        ),
    ];
    for (path, text) in cases {
        assert!(without_old(path, text).is_err(), "{text}");
    }
}

#[test]
fn every_format_says_what_a_package_brings() {
    let lockfiles = [
        ("package-lock.json", r#"{"packages": {"": {}, "node_modules/a": {"dependencies": {"b": "1"}}}}"#),
        (
            "yarn.lock",
            "# yarn lockfile v1\n\n\"a@^1\", a@1:\n  version \"1\"\n  dependencies:\n    b \"^1\"\n",
        ),
        ("yarn.lock", "__metadata:\n  version: 8\n\"a@npm:^1\":\n  dependencies:\n    b: \"npm:1\"\n"),
        ("package-lock.json", r#"{"lockfileVersion": 1, "dependencies": {"a": {"requires": {"b": "1"}}}}"#),
        ("bun.lock", r#"{"packages": {"a": ["a@1.0.0", "", {"dependencies": {"b": "1"}}, ""],}}"#),
        ("pnpm-lock.yaml", "snapshots:\n  a@1.0.0(c@2.0.0):\n    dependencies:\n      b: 1.0.0\n"),
        ("uv.lock", "[[package]]\nname = \"a\"\ndependencies = [{ name = \"b\" }]\n"),
        ("poetry.lock", "[[package]]\nname = \"A\"\n[package.dependencies]\nB = \"*\"\n"),
        ("Cargo.lock", "[[package]]\nname = \"a\"\ndependencies = [\"b 1.0.0\"]\n"),
    ];
    for (name, text) in lockfiles {
        let ecosystem = registry().lockfile_of(name).unwrap();
        let mut lockfile = Lockfile::new(ecosystem, name);
        registry().ecosystem(ecosystem).read_lockfile(&mut lockfile, text).unwrap();
        let mut brought = Vec::from_iter(lockfile.closure("a".into()));
        brought.sort();
        assert_eq!(brought, ["a", "b"], "{name}");
    }
}

#[test]
fn every_data_file_is_valid_and_can_come_into_force() {
    for framework in registry().load_knowledge(Frameworks::On).frameworks {
        let data = &framework.data;
        assert_eq!(framework.globs().entries.len(), data.entry.len());
        assert!(glob_set(&data.markers).is_ok(), "{}", data.name);
        assert!(
            framework.is_language || !data.packages.is_empty() || !data.markers.is_empty(),
            "{}",
            data.name
        );
    }
}

#[test]
fn each_ecosystem_reads_a_range_its_own_way() {
    let cases = [
        ("npm", "1.2.0", "1.3.0", Some(false)),
        ("npm", "^1.2 || ^2", "2.5.0", Some(true)),
        ("npm", "workspace:*", "1.0.0", None),
        ("npm", "next", "1.0.0", None),
        ("cargo", "1.2.0", "1.3.0", Some(true)),
        ("cargo", "0.2", "0.3.0", Some(false)),
        ("pypi", "^0.2.1", "0.3", Some(false)),
        ("pypi", "~1.2", "1.2.9", Some(true)),
        ("pypi", "1.2", "1.3", Some(false)),
        ("pypi", ">=1, <2 || ^3", "3.1", Some(true)),
        ("pypi", "", "3.1", Some(true)),
        ("pypi", "^", "3.1", None),
    ];
    for (ecosystem, range, version, expected) in cases {
        let (_, ecosystem) = registry().ecosystems().find(|(_, it)| it.name() == ecosystem).unwrap();
        assert_eq!(ecosystem.allows(range, version), expected, "{range}");
    }
}

//! Code that is part of the program, and is ignored, not checked out, not generated or not readable.

use std::fs;

use serde_json::Value;

use super::dead;
use super::repositories::from;
use crate::support::{APP, DEAD, Project, claim_on, claims, condemned, gaps_in_files, rows};

const USER: &str = "import { halve } from '../src/coupon.js';\nhalve(2);\n";
const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n";

/// What the findings would remove, as `path` or `path::name`.
fn removed(project: &Project) -> Vec<String> {
    let collection = project.json(&["--lens", "unused-code"]);
    let name = |site: &Value| match (site["file"].as_str().unwrap(), site["symbol"].as_str()) {
        (file, Some(symbol)) => format!("{file}::{symbol}"),
        (file, None) => file.to_owned(),
    };
    let mut names = Vec::from_iter(
        claims(&collection).filter(|it| it["status"] == "finding").map(|it| name(&it["sites"][0])),
    );
    names.sort();
    names
}

#[test]
fn a_sparse_checkout_gives_the_result_of_a_full_one() {
    let project = Project::new(APP);
    project.replace("package.json", "} }", r#"}, "dependencies": { "ms": "2", "left-pad": "1" } }"#);
    project.append("src/main.js", "import ms from 'ms';\nms(1);\n");
    project.commit("Open the shop");
    let full = project.json(&[]);
    project.git(&["sparse-checkout", "set", "lib"]);
    assert!(!project.path("src/main.js").exists());
    assert_eq!(project.json(&[]), full);
    assert_eq!(removed(&project), [DEAD[0], "package.json::left-pad", DEAD[1]]);
    project.run(&["patch", "--all", "--apply"]).exits(0).complains("sparse checkout");
    assert!(!project.path(DEAD[0]).exists());
}

/// A project, the file that its generator writes, and what is dead with and without that file.
const GENERATED: &[(&str, &str, &[&str], &[&str])] = &[
    (
        "-- .gitignore --\n*_pb2.py\n-- requirements.txt --\nhumanize\narrow\n\
         -- main.py --\nfrom api import user_pb2\ndef _idle(): ...\nif __name__ == '__main__':\n    print(user_pb2.User)\n\
         -- api/__init__.py --\n-- api/wire.py --\ndef pack(): ...\ndef unpack(): ...\n\
         -- api/user_pb2.py --\nimport humanize\nfrom api.wire import pack\nUser = pack(humanize)\n",
        "api/user_pb2.py",
        &["api/wire.py::unpack", "main.py::_idle", "requirements.txt::arrow"],
        &["main.py::_idle"],
    ),
    (
        "-- .gitignore --\nwire_gen.go\n-- go.mod --\nmodule shop\nrequire example.com/pool v1.0.0\n\
         -- main.go --\npackage main\nfunc main() { start() }\nfunc newDatabase() {}\n\
         -- store/store.go --\npackage store\nfunc Open() {}\nfunc idle() {}\n\
         -- wire_gen.go --\npackage main\nimport (\n\"shop/store\"\n\"example.com/pool\"\n)\n\
         func start() { newDatabase(); store.Open(); pool.New() }\n",
        "wire_gen.go",
        &["store/store.go::idle"],
        &["store/store.go::idle"],
    ),
    (
        "-- .gitignore --\n/web/src/client/\n-- tool/run.py --\ndef idle(): ...\nif __name__ == '__main__': ...\n\
         -- web/package.json --\n{ \"private\": true, \"scripts\": { \"start\": \"node src/main.ts\" }, \"dependencies\": { \"ms\": \"2\" } }\n\
         -- web/tsconfig.json --\n{ \"compilerOptions\": { \"baseUrl\": \"src\" } }\n\
         -- web/src/main.ts --\nimport { get } from 'client/api';\nimport { log } from './http';\nlog(get());\n\
         -- web/src/http.ts --\nexport function log() {}\nexport function send() {}\nfunction idle() {}\n\
         -- web/src/client/api.ts --\nimport ms from 'ms';\nimport { send } from '../http';\nexport const get = () => send(ms);\n",
        "web/src/client/api.ts",
        &["tool/run.py::idle", "web/src/http.ts::idle"],
        &["tool/run.py::idle", "web/src/http.ts::idle"],
    ),
    (
        "-- .gitignore --\n/src/schema.rs\n-- Cargo.toml --\n[package]\nname = \"shop\"\n[dependencies]\nhex = \"0.4\"\n\
         -- src/main.rs --\nmod schema;\nmod util;\nfn seed() {}\nfn main() { schema::load() }\n\
         -- src/util.rs --\npub(crate) fn pad() {}\nfn idle() {}\n\
         -- src/schema.rs --\npub fn load() { super::seed(); crate::util::pad(); hex::encode(1); }\n",
        "src/schema.rs",
        &["src/util.rs::idle"],
        &["src/util.rs::idle"],
    ),
    (
        "-- .gitignore --\ngen/\n-- pom.xml --\n<project><artifactId>shop</artifactId><packaging>war</packaging></project>\n\
         -- src/com/shop/Main.java --\npackage com.shop;\nimport com.shop.gen.Api;\npublic class Main {\n\
         public static void main(String[] all) { Api.call(); }\npublic static void send() {}\nprivate static void idle() {}\n}\n\
         -- src/com/shop/gen/Api.java --\npackage com.shop.gen;\nimport com.shop.Main;\n\
         public class Api {\npublic static void call() { Main.send(); }\n}\n",
        "src/com/shop/gen/Api.java",
        &["src/com/shop/Main.java::Main.idle"],
        &["src/com/shop/Main.java::Main.idle"],
    ),
];

#[test]
fn ignored_code_is_a_consumer_when_it_is_there_and_a_doubt_when_it_is_not() {
    for (text, generated, when_built, when_not) in GENERATED {
        let project = Project::new(text);
        project.commit("Start");
        assert_eq!(
            (removed(&project), gaps_in_files(&project.json(&[]))),
            (Vec::from_iter(when_built.iter().map(|it| it.to_string())), 0)
        );
        // The base of a comparison has no ignored file, and its dead code is still no news.
        project.run(&["--base", "HEAD", "--check"]).exits(0);
        fs::remove_file(project.path(generated)).unwrap();
        assert_eq!(removed(&project), *when_not, "{generated}");
        assert_eq!(gaps_in_files(&project.json(&[])), 1, "{generated}");
    }
}

#[test]
fn compiled_output_keeps_nothing_alive() {
    let project = Project::new(APP);
    project.write(".gitignore", "dist/\nbackup/\nsrc/rates.js\n");
    ["dist/main.js", "backup/main.js", "src/rates.js"].iter().for_each(|it| project.write(it, USER));
    project
        .write("src/rates.ts", "import { halve } from './coupon.js';\nexport const rate = () => halve(2);\n");
    project.write("src/a.js", "");
    project.append("src/main.js", "import './a.js';\n");
    project.write("src/b.js", "");
    project.append("src/main.js", "import './b.js';\n");
    assert_eq!(dead(&project, &[], &[]), [DEAD[0], DEAD[1], "src/rates.ts"]);
}

#[test]
fn a_known_generator_imports_only_its_own_runtime() {
    let project = Project::new(APP);
    project.write(".gitignore", "src/generated\n");
    project.write("prisma/schema.prisma", "generator client {\n  output = \"../src/generated/db\"\n}\n");
    project.replace(
        "package.json",
        "} }",
        r#"}, "dependencies": { "@prisma/client": "7", "left-pad": "1" } }"#,
    );
    project.append("src/main.js", "import { Client } from './generated/db/client';\nnew Client();\n");
    project.append("src/main.js", "import '../generated/prisma/client.js';\n");
    assert_eq!(removed(&project), [DEAD[0], "package.json::left-pad", DEAD[1]]);
}

#[test]
fn a_field_of_a_library_or_a_word_of_a_command_is_no_missing_name() {
    let project = Project::new(
        "-- go.mod --\nmodule shop\n-- .gitignore --\n*-packr.go\n-- main.go --\n//go:generate lister --all\npackage main\n\nimport \"example.com/web\"\n\nfunc main() { web.Serve(web.Params{{Key: 1}}) }\n",
    );
    assert_eq!(
        project.json(&[])["gaps"].as_array().unwrap().iter().filter(|it| it["file"] == "main.go").count(),
        0
    );
}

#[test]
fn a_submodule_in_a_go_module_is_an_outsider() {
    let project = Project::new(
        "-- go.mod --\nmodule shop\n-- main.go --\npackage main\n\nimport \"shop/till\"\n\nfunc main() { till.Open() }\n-- till/till.go --\npackage till\n\nfunc Open() {}\n\nfunc Idle() {}\n-- .gitmodules --\n[submodule \"engine\"]\npath = engine\nurl = ../engine\n",
    );
    fs::create_dir(project.path("engine")).unwrap();
    project.run(&[]).prints("git submodule update --init");
    assert_eq!(removed(&project), ["till/till.go::Idle"]);
}

#[test]
fn a_submodule_is_part_of_a_gradle_build_only_if_that_takes_it_in() {
    let idle = ["src/main/java/Main.java::Main.idle"];
    for (settings, expected) in [
        ("rootProject.name = 'shop'", &idle[..]),
        ("include 'engine'", &[]),
        ("rootDir.eachDir { include it.name }", &[]),
    ] {
        let project = Project::new(
            "-- build.gradle --\nplugins { id 'application' }\n-- src/main/java/Main.java --\npublic class Main {\n    public static void main(String[] args) {}\n\n    public static void idle() {}\n}\n-- .gitmodules --\n[submodule \"engine\"]\npath = engine\nurl = ../engine\n",
        );
        project.write("settings.gradle", settings);
        fs::create_dir(project.path("engine")).unwrap();
        assert_eq!(removed(&project), expected, "{settings}");
    }
}

#[test]
fn a_submodule_of_docs_uses_nothing() {
    let project = Project::new(APP);
    project.write(".gitmodules", "[submodule \"docs\"]\npath = docs\nurl = ../docs\n");
    fs::create_dir(project.path("docs")).unwrap();
    project.run(&[]).prints("git submodule update --init");
    assert_eq!(removed(&project), DEAD);
}

#[test]
fn a_submodule_of_assets_uses_nothing_until_code_imports_from_it() {
    let project = Project::new(APP);
    project.write(".gitmodules", "[submodule \"theme\"]\npath = static/theme\nurl = ../theme\n");
    fs::create_dir_all(project.path("static/theme")).unwrap();
    assert_eq!(removed(&project), DEAD);
    project.append("src/main.js", "import '../static/theme/start.js';\n");
    assert_eq!(removed(&project), [""; 0]);
}

#[test]
fn a_submodule_that_is_not_checked_out_could_use_any_export() {
    let (project, inner) = (Project::new(APP), Project::new(&format!("-- use.js --\n{USER}")));
    project.append("src/cart.js", "function idle() {}\n");
    inner.commit("Start");
    project.commit("Open the shop");
    let source = inner.path("");
    project.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "--quiet",
        "add",
        source.to_str().unwrap(),
        "inner",
    ]);
    project.commit("Add a submodule");
    project.run(&["--base", "HEAD", "--check"]).exits(0);
    let copy = from(&project, &[]);
    assert_eq!(removed(&copy), ["src/cart.js::idle"]);
    copy.run(&[]).prints("git submodule update --init");
    fs::remove_dir_all(copy.path(".git")).unwrap();
    assert_eq!(removed(&copy), ["src/cart.js::idle"]);
}

#[test]
fn an_lfs_pointer_could_use_any_export_unless_it_stands_for_data() {
    for (path, expected) in
        [("src/api.js", &[][..]), ("views/page.ejs", &[]), ("model.onnx", &DEAD), ("rows.json", &DEAD)]
    {
        let project = Project::new(APP);
        project.write(path, POINTER);
        assert_eq!(dead(&project, &[], &[]), expected, "{path}");
    }
}

#[test]
fn the_contents_of_an_lfs_pointer_make_no_dead_code_new() {
    let project = Project::new(APP);
    project.write("src/api.min.js", POINTER);
    project.commit("Open the shop");
    project.write("src/api.min.js", "console.log(1);\n");
    project.run(&["--base", "HEAD", "--check"]).exits(0);
}

#[test]
fn a_large_template_or_setting_is_searched() {
    for (path, line) in [
        ("page.html", "<b>{{ halve(2) }}</b><script src='src/coupon.js'></script>"),
        ("api.yaml", "handler: src/coupon.js"),
    ] {
        let project = Project::new(APP);
        project.write(path, format!("{}{line}\n", " \n".repeat(600_000)));
        assert_eq!(dead(&project, &[], &[]), [DEAD[0]], "{path}");
    }
}

#[test]
fn a_file_that_cannot_be_parsed_hides_only_what_it_names() {
    let noise = Vec::from_iter((0..4096u32).map(|it| (it * 151 % 256) as u8));
    let files = [
        ("src/seg0.ts", [&noise, USER.as_bytes(), &noise].concat()),
        ("src/bundle.min.js", format!("{}{USER}a.src = 1", " ".repeat(17 << 20)).into_bytes()),
        ("src/deep.js", format!("{USER}{}{}", "{ src:\n".repeat(3000), "}\n".repeat(3000)).into_bytes()),
    ];
    for (path, bytes) in files {
        let project = Project::new(APP);
        project.write(path, bytes);
        project.append("src/cart.js", "export function idle() {}\n");
        project.write("src/unnamed.js", "export const other = 1;\n");
        project.write("src/named.js", "");
        project.append("src/main.js", "import './named.js';\n");
        assert_eq!(dead(&project, &[], &[]), [DEAD[0], "src/cart.js", "src/unnamed.js"], "{path}");
    }
    let project = Project::new("-- cart.py --\ndef total(): ...\n-- coupon.py --\ndef halve(): ...\n");
    let rows = "[\n".repeat(3000) + &"]\n".repeat(3000);
    project
        .write("main.py", format!("from cart import total\nif __name__ == '__main__':\n    total({rows})\n"));
    assert_eq!(removed(&project), ["coupon.py"]);
}

#[test]
fn copies_that_editors_and_merges_leave_are_no_consumers() {
    let project = Project::new(APP);
    for name in ["main.js.orig", "main.js.bak", "main.js~", "#main.js#", ".arrears-Ab12Cd"] {
        project.write(&format!("src/{name}"), USER);
    }
    assert_eq!(dead(&project, &[], &[]), DEAD);
}

#[test]
fn what_the_user_has_git_ignore_is_a_consumer_and_is_never_quoted() {
    let project = Project::new(APP);
    project.commit("Open the shop");
    project.write(".git/info/exclude", "mine/\n");
    project.write("mine/try.js", format!("{USER}// TODO: rotate the token hunter2\n"));
    project.write("mine/notes.sh", "# TODO: rotate the token hunter2\n");
    assert_eq!(dead(&project, &[], &[]), [DEAD[0]]);
    assert!(!project.json(&["report"]).to_string().contains("hunter2"));
    let quoting =
        project.files().into_iter().filter(|(_, it)| String::from_utf8_lossy(it).contains("hunter2"));
    assert_eq!(Vec::from_iter(quoting.map(|it| it.0)), ["mine/notes.sh", "mine/try.js"]);
}

#[test]
fn a_partial_clone_that_lacks_the_base_says_how_to_get_it() {
    let origin = Project::new(APP);
    let base = origin.commit("Open the shop");
    origin.append(DEAD[1], "// A note.\n");
    origin.commit("Add a note");
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let copy = from(&origin, &["--filter=blob:none"]);
    copy.run(&["--base", &base, "--check"]).exits(2).complains(&format!("git diff --shortstat {base}"));
    copy.git(&["diff", "--shortstat", &base]);
    copy.run(&["--base", &base, "--check"]).exits(0);
}

#[test]
fn code_in_other_languages_is_owned_up_to() {
    let project = Project::new("-- run.py --\nif __name__ == '__main__': ...\n-- vendor/a.rb --\nputs 1\n");
    (0..3).for_each(|it| project.write(&format!("App/Part{it}.swift"), "class Part {}\n"));
    let sentence = "75% of the code was not analysed, because arrears does not read Swift";
    for format in ["text", "markdown", "html"] {
        project.run(&["--format", format]).exits(0).prints(sentence);
    }
    project.run(&[]).prints("Swift (3 files).");
    assert!(project.json(&["report"]).to_string().contains(sentence));
    project.run(&["prospect", "--yes"]).exits(0).complains(sentence);
    assert_eq!(
        rows(&project.json(&[])["summary"]["not_analysed"], &["language", "files", "share"]),
        ["Swift 3 0.75"]
    );
}

#[test]
fn lines_that_end_in_a_carriage_return_are_lines() {
    let text =
        "# Prices\ndef halve(price):\n    return price / 2\n\nif __name__ == '__main__':\n    print(1)\n";
    let [plain, odd] = ["\n", "\r"].map(|end| {
        let project = Project::new("");
        project.write("shop.py", text.replace('\n', end));
        project.write("Makefile", "# Run it\nrun:\n\tpython tool.py\n".replace('\n', end));
        project.write("tool.py", "print(1)\n".replace('\n', end));
        let collection = project.json(&[]);
        project.run(&["patch", "--all", "--apply"]).exits(0);
        (collection, project.read("shop.py"))
    });
    assert_eq!(condemned(&plain.0), ["shop.py"]);
    assert_eq!(odd, (plain.0, plain.1.replace('\n', "\r")));
}

#[test]
fn a_claim_in_doubt_is_not_stated_as_a_fact() {
    let project = Project::new(
        "-- main.py --\nimport lib\nfrom sink import Sink\nclass Export(lib.Command):\n    def run(self):\n        Sink()\n\
         if __name__ == '__main__':\n    Export()\n-- sink.py --\nclass Sink: ...\n-- job.py --\nprint(1)\n\
         -- test_sink.py --\nfrom sink import Sink\ndef test_it():\n    Sink()\n",
    );
    let collection = project.json(&[]);
    assert_eq!(
        project.json(&["why", "Sink"])["claims"][0]["statement"],
        "The class `Sink` is reached by tests, and may be by the product."
    );
    assert_eq!(claim_on(&collection, "job.py")["statement"], "The file job.py may be unused.");
}

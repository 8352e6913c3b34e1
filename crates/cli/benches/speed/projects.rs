//! Projects that are large in one direction.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::Result;

/// In each pattern, `#` stands for a number and `@` for the next.
pub struct Language {
    pub name: &'static str,
    manifest: (&'static str, &'static str),
    file: &'static str,
    /// With `$` for the declarations, and `%` for the statements that run.
    frame: &'static str,
    function: &'static str,
    call: &'static str,
    /// A type with a method `run`, and a function that calls `run` on what it is handed.
    class: &'static str,
    /// Hands one to that function.
    hand: &'static str,
}

pub const LANGUAGES: &[Language] = &[
    Language {
        name: "TypeScript",
        manifest: ("package.json", r#"{"private": true, "scripts": {"start": "tsx main.ts"}}"#),
        file: "main.ts",
        frame: "export {};\n$\n%",
        function: "function f#() { f@(); }\n",
        call: "f#();\n",
        class: "class C# { run() { return #; } }\nfunction g#(it: any) { it.run(); }\n",
        hand: "g#(new C#());\n",
    },
    Language {
        name: "Python",
        manifest: ("requirements.txt", ""),
        file: "main.py",
        frame: "$\nif __name__ == '__main__':\n%",
        function: "def f#():\n    f@()\n",
        call: "    f#()\n",
        class: "class C#:\n    def run(self):\n        return #\ndef g#(it):\n    it.run()\n",
        hand: "    g#(C#())\n",
    },
    Language {
        name: "Rust",
        manifest: ("Cargo.toml", "[package]\nname = 'app'\n"),
        file: "src/main.rs",
        frame: "trait Job { fn run(&self) -> u32; }\n$\nfn main() {\n%}\n",
        function: "fn f#() { f@(); }\n",
        call: "f#();\n",
        class: "struct C#;\nimpl Job for C# { fn run(&self) -> u32 { # } }\nfn g#(it: &dyn Job) { it.run(); }\n",
        hand: "g#(&C#);\n",
    },
    Language {
        name: "Go",
        manifest: ("go.mod", "module app\n"),
        file: "main.go",
        frame: "package main\ntype job interface{ run() int }\n$\nfunc main() {\n%}\n",
        function: "func f#() { f@() }\n",
        call: "f#()\n",
        class: "type c# struct{}\nfunc (c#) run() int { return # }\nfunc g#(it job) { it.run() }\n",
        hand: "g#(c#{})\n",
    },
    Language {
        name: "Java",
        manifest: ("pom.xml", "<project><artifactId>app</artifactId></project>"),
        file: "src/main/java/Main.java",
        frame: "class Main {\ninterface Job { int run(); }\n$\npublic static void main(String[] all) {\n%}\n}\n",
        function: "static void f#() { f@(); }\n",
        call: "f#();\n",
        class: "static class C# implements Job { public int run() { return #; } }\nstatic void g#(Job it) { it.run(); }\n",
        hand: "g#(new C#());\n",
    },
];

fn write(folder: &Path, path: &str, text: &str) -> Result<()> {
    let path = folder.join(path);
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, text)?)
}

/// The last refers to the first.
fn repeat(pattern: &str, count: usize) -> String {
    (0..count)
        .map(|it| pattern.replace('#', &it.to_string()).replace('@', &((it + 1) % count).to_string()))
        .collect()
}

impl Language {
    pub fn chain(&self, folder: &Path, length: usize, is_live: bool) -> Result<()> {
        let other = "_other";
        let start = self.call.replace('#', if is_live { "0" } else { other });
        self.program(
            folder,
            &(repeat(self.function, length) + &self.function.replace(['#', '@'], other)),
            &start,
        )
    }

    pub fn same_name(&self, folder: &Path, count: usize) -> Result<()> {
        self.program(folder, &repeat(self.class, count), &repeat(self.hand, count))
    }

    fn program(&self, folder: &Path, declarations: &str, statements: &str) -> Result<()> {
        write(folder, self.manifest.0, self.manifest.1)?;
        write(folder, self.file, &self.frame.replace('%', statements).replace('$', declarations))
    }
}

pub fn copies(folder: &Path, count: usize) -> Result<()> {
    let step = "    for item in items:\n        if item.price > limit * #:\n            total += round(item.price - item.rebate)\n";
    let function = format!("def total(items, limit):\n    total = 0\n{}    return total\n", repeat(step, 6));
    (0..count).try_for_each(|it| write(folder, &format!("part{it}.py"), &function))?;
    let main = repeat("import part#\npart#.total([], #)\n", count);
    write(folder, "main.py", &(main + "if __name__ == '__main__':\n    print()\n"))
}

/// Each commit after the first changes `changed` of the files, and the last was made just now.
pub fn history(folder: &Path, files: usize, commits: usize, changed: usize) -> Result<()> {
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.args(arguments.split(' ')).current_dir(folder).stdin(Stdio::piped()).spawn()
    };
    git("init --quiet --initial-branch=main")?.wait()?;
    let mut import = git("fast-import --quiet")?;
    let mut stream = BufWriter::new(import.stdin.take().ok_or("git has no stdin")?);
    let now = jiff::Timestamp::now().as_second() as usize;
    for commit in 0..commits {
        let time = now - (commits - commit) * 120;
        write!(stream, "commit refs/heads/main\ncommitter a <a@example.com> {time} +0000\ndata 4\nFix\n")?;
        for file in (0..if commit == 0 { files } else { changed }).map(|it| (commit * changed + it) % files) {
            let next = (file + 1) % files;
            let start = if file == 0 {
                "if __name__ == '__main__':\n    part0()\ndef idle():\n    pass\n"
            } else {
                ""
            };
            let text = format!(
                "from area{} import part{next}\ndef part{file}():\n    return part{next}.part{next}() + {commit}\n{start}",
                next / 50
            );
            write!(stream, "M 100644 inline area{}/part{file}.py\ndata {}\n{text}\n", file / 50, text.len())?;
        }
    }
    drop(stream.into_inner()?);
    let is_done = import.wait()?.success() && git("reset --quiet --hard")?.wait()?.success();
    if is_done { Ok(()) } else { Err("git could not make the history".into()) }
}

//! Which items reach outside the process, going by the names that they call.

use arrears_model::{DependencyCategory, TokenKind};

use super::structure::{ItemId, Structure};

/// Each is a callee, or a receiver and a member.
#[rustfmt::skip]
const LOCAL: &[&str] = &[
    "Command.new", "File.create", "File.open", "Files.newInputStream", "Files.readAllBytes", "Files.readString", "Files.write",
    "FileInputStream", "FileOutputStream", "ProcessBuilder", "exec.Command", "execSync", "existsSync", "fs.read_dir", "fs.read_to_string",
    "fs.write", "localStorage.getItem", "localStorage.setItem", "mkdirSync", "open", "os.Create", "os.MkdirAll", "os.Open", "os.ReadFile",
    "os.WriteFile", "readFile", "readFileSync", "read_bytes", "read_text", "readdirSync", "rmtree", "spawn", "subprocess.Popen",
    "subprocess.check_call", "subprocess.check_output", "subprocess.run", "writeFile", "writeFileSync", "write_text",
];
#[rustfmt::skip]
const REMOTE: &[&str] = &[
    "HttpRequest.newBuilder", "TcpStream.connect", "WebSocket", "XMLHttpRequest", "axios.get", "axios.post", "fetch", "http.Get",
    "http.NewRequest", "http.NewRequestWithContext", "http.Post", "httpx.get", "httpx.post", "openConnection", "requests.Session",
    "requests.get", "requests.post", "reqwest.get", "urlopen",
];

/// The farthest that an item's own code reaches, and the call by which it does.
pub fn reach(structure: &Structure, item: ItemId) -> Option<(DependencyCategory, &'static str)> {
    let mut found = None;
    for code in
        structure.modules[structure.home(item)].files.iter().filter_map(|&it| structure.facts.code_of(it))
    {
        for (_, function) in code.functions.iter().filter(|it| structure.item_of(it.0) == Some(item)) {
            for run in code.tokens[function.whole.start as usize..function.whole.end as usize]
                .windows(3)
                .filter(|it| it[2].kind == TokenKind::Callee)
            {
                let [receiver, dot, name] = [0, 1, 2].map(|at| code.spelling(&run[at]));
                // A short name after a dot is some object's method.
                let is_bare = !matches!(dot, "." | "::") || name.len() > 5;
                let fits = |it: &&&str| {
                    it.split_once('.').map_or(**it == name && is_bare, |own| own == (receiver, name))
                };
                found = found
                    .max(LOCAL.iter().find(fits).map(|it| (DependencyCategory::LocalSubstitutable, *it)));
                found = found.max(REMOTE.iter().find(fits).map(|it| (DependencyCategory::TrueExternal, *it)));
            }
        }
    }
    found
}

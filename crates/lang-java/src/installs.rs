//! The jars in Maven's local repository, in Gradle's cache, or in any folder.

use arrears_ir::installed::{Contents, Disk, Installed, Installs};
use arrears_jvm::jar;
use arrears_model::paths;

/// The most folders that a jar stands below.
const DEEPEST: usize = 12;
/// The starts of the names that come with the JDK, Kotlin or Android.
const PLATFORM: &[&str] = &[
    "android.",
    "com.sun.",
    "dalvik.",
    "java.",
    "javax.accessibility.",
    "javax.crypto.",
    "javax.imageio.",
    "javax.lang.",
    "javax.management.",
    "javax.naming.",
    "javax.net.",
    "javax.security.",
    "javax.sound.",
    "javax.sql.",
    "javax.swing.",
    "javax.xml.datatype.",
    "javax.xml.namespace.",
    "javax.xml.parsers.",
    "javax.xml.stream.",
    "javax.xml.transform.",
    "javax.xml.validation.",
    "javax.xml.xpath.",
    "jdk.",
    "kotlin.",
    "org.ietf.jgss.",
    "org.w3c.dom.",
    "org.xml.sax.",
    "sun.",
];

pub struct Jars;

impl Installs for Jars {
    fn folders(&self, disk: &dyn Disk, package: &str) -> Vec<String> {
        let home = disk.variable("HOME").or_else(|| disk.variable("USERPROFILE"));
        let gradle = disk.variable("GRADLE_USER_HOME").or_else(|| Some(home.clone()? + "/.gradle"));
        let caches =
            [home.map(|it| it + "/.m2/repository"), gradle.map(|it| it + "/caches/modules-2/files-2.1")];
        caches.into_iter().flatten().chain(["lib", "libs"].map(|it| format!("{package}/{it}"))).collect()
    }

    fn installed(&self, disk: &dyn Disk, folder: &str) -> Vec<Installed> {
        let (mut pending, mut found) = (disk.list(folder), Vec::new());
        while let Some(inside) = pending.pop() {
            let path = format!("{folder}/{inside}");
            if matches!(paths::extension(&inside), "aar" | "jar") {
                let ((package, version), namespaces) = (coordinates(&inside), jar::packages(disk, &path));
                let (module, version) = (package.clone(), version.to_owned());
                found.push(Installed { package, version, module, path, requires: None, namespaces });
            } else if inside.matches('/').count() < DEEPEST {
                pending.extend(disk.list(&path).iter().map(|it| format!("{inside}/{it}")));
            }
        }
        found
    }

    fn goes_by_types(&self) -> bool {
        true
    }

    fn read_compiled(&self, disk: &dyn Disk, path: &str) -> Option<Contents> {
        Some(jar::read(disk, path))
    }

    fn is_local(&self, name: &str) -> bool {
        PLATFORM.iter().any(|it| name.starts_with(it))
    }
}

/// The package and the version, from the path below a folder of jars. Only a cache says what the group is.
fn coordinates(path: &str) -> (String, &str) {
    match Vec::from_iter(path.split('/'))[..] {
        [group, artifact, version, hash, _]
            if hash.len() > 30 && hash.chars().all(|it| it.is_ascii_hexdigit()) =>
        {
            (format!("{group}:{artifact}"), version)
        }
        [ref group @ .., artifact, version, file]
            if !group.is_empty() && file.starts_with(&format!("{artifact}-")) =>
        {
            (format!("{}:{artifact}", group.join(".")), version)
        }
        _ => {
            let stem = paths::without_extension(paths::file_name(path));
            let is_version = |at: &usize| stem[at + 1..].starts_with(|it: char| it.is_ascii_digit());
            let at = stem.match_indices('-').map(|it| it.0).find(is_version);
            at.map_or((stem.to_owned(), ""), |at| (stem[..at].to_owned(), &stem[at + 1..]))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_gives_the_package_and_its_version() {
        let in_gradle =
            "org.relay/relay-core/2.1/0123456789abcdef0123456789abcdef01234567/relay-core-2.1.jar";
        let paths = [
            "org/relay/relay-core/2.1/relay-core-2.1.jar",
            in_gradle,
            "relay-core-2.1-jre.jar",
            "ui/relay.aar",
        ];
        let expected =
            ["org.relay:relay-core 2.1", "org.relay:relay-core 2.1", "relay-core 2.1-jre", "relay "];
        assert_eq!(paths.map(coordinates).map(|(package, version)| format!("{package} {version}")), expected);
    }
}

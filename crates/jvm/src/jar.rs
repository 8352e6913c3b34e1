//! A library in a jar, or in the archive of an Android library, which holds jars.

use std::collections::BTreeSet;
use std::io::{self, Cursor, Read};

use arrears_ir::installed::{Contents, Disk, Stream, is_machine_code};
use arrears_model::paths;
use zip::ZipArchive;

use crate::class_file::{self, Receiver};

/// The most that one entry is unpacked to.
const LARGEST_ENTRY: u64 = 1 << 27;

type Archive = ZipArchive<Box<dyn Stream>>;

/// The packages of its classes. Only the table of contents is read.
pub fn packages(disk: &dyn Disk, path: &str) -> Vec<String> {
    let archives = archives(disk, path).unwrap_or_default();
    let classes = archives.iter().flat_map(entries).filter(|it| is_a_class(it));
    Vec::from_iter(BTreeSet::from_iter(classes.map(|it| paths::parent(&it).replace('/', "."))))
}

pub fn read(disk: &dyn Disk, path: &str) -> Contents {
    let unread =
        |error| Contents::unseen(paths::file_name(path), &format!("which could not be read ({error})"));
    archives(disk, path).and_then(contents).unwrap_or_else(unread)
}

fn contents(archives: Vec<Archive>) -> io::Result<Contents> {
    let (mut contents, mut own, mut supertypes) = (Contents::default(), BTreeSet::new(), Vec::new());
    let mut receivers = Vec::new();
    for mut archive in archives {
        for name in entries(&archive) {
            if is_machine_code(&name) {
                contents.add(Contents::unseen(&name, "which is machine code"));
            } else if name.ends_with(".class") && !name.ends_with("module-info.class") {
                let class = class_file::read(&unpack(&mut archive, &name)?).map_err(io::Error::other)?;
                supertypes.extend(class.supertypes.into_iter().map(|it| (class.name.clone(), it)));
                receivers.extend(class.receivers.into_iter().map(|it| (class.name.clone(), it)));
                own.insert(class.name);
                contents.add(class.contents);
            }
        }
    }
    contents.imports.retain(|it| !own.contains(it));
    contents.find_derived_types(&own, &supertypes);
    contents.reflects = contents.reflects.or_else(|| left_to_others(&receivers));
    Ok(contents)
}

/// A jar of interfaces does not show what their implementation does with an object.
fn left_to_others(receivers: &[(String, Receiver)]) -> Option<String> {
    let written = receivers.iter().filter(|it| !it.1.is_abstract);
    let written = BTreeSet::from_iter(written.map(|it| (&it.1.name, &it.1.descriptor)));
    let (class, method) = receivers.iter().find(|(_, it)| !written.contains(&(&it.name, &it.descriptor)))?;
    Some(format!("{class}, which leaves `{}` to other code", method.name))
}

fn archives(disk: &dyn Disk, path: &str) -> io::Result<Vec<Archive>> {
    let mut outer = ZipArchive::new(disk.open(path).ok_or(io::ErrorKind::NotFound)?)?;
    let jars = entries(&outer).into_iter().filter(|it| path.ends_with(".aar") && it.ends_with(".jar"));
    let open = |name: String| Ok(Archive::new(Box::new(Cursor::new(unpack(&mut outer, &name)?)))?);
    let mut all = jars.map(open).collect::<io::Result<Vec<_>>>()?;
    all.push(outer);
    Ok(all)
}

fn entries(archive: &Archive) -> Vec<String> {
    archive.file_names().flatten().map(String::from).collect()
}

fn unpack(archive: &mut Archive, name: &str) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    archive.by_name(name)?.take(LARGEST_ENTRY).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Those for particular releases of Java only stand in for others.
fn is_a_class(entry: &str) -> bool {
    entry.ends_with(".class") && entry.contains('/') && !entry.starts_with("META-INF/")
}

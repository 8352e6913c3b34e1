//! What a compiled assembly offers, and whether it can call a method that no type of its own declares.

use std::collections::BTreeSet;
use std::io::Read;

use arrears_ir::installed::{Contents, Disk};
use arrears_ir::text::{identifiers, is_identifier};
use arrears_model::paths;
use clrmeta::reader::Reader;
use clrmeta::{CodedIndex, MemberRefRow, Metadata, MetadataRoot, MethodDefRow, TableId, TablesHeader};
use object::pe::{IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR, ImageCor20Header};
use object::read::pe::{ImageNtHeaders, PeFile, PeFile32, PeFile64};
use object::{LittleEndian, ReadRef};

const LARGEST: u64 = 1 << 28;
/// The types of the platform that can reflect.
const REFLECTORS: &[&str] =
    &["Delegate", "IReflect", "Marshal", "RuntimeReflectionExtensions", "Type", "TypeExtensions", "TypeInfo"];
/// Those of their methods that take the name of a method first.
const LOOKUPS: &[&str] = &["GetDeclaredMethod", "GetMember", "GetMethod"];
/// Those that list methods, take a name in some other place, or hand an object to COM.
const OPENINGS: &[&str] = &[
    "FindMembers",
    "GetDeclaredMethods",
    "GetIDispatchForObject",
    "GetMembers",
    "GetMethods",
    "GetRuntimeMethod",
    "GetRuntimeMethods",
    "InvokeMember",
    "get_DeclaredMembers",
    "get_DeclaredMethods",
];
/// The types that show that its work is done by other code, and why.
const OPEN_TYPES: &[(&[&str], &str)] = &[
    (&["BaseModuleWeaver", "IIncrementalGenerator", "ISourceGenerator"], "writes code during the build"),
    (&["ReferenceAssemblyAttribute"], "has no code"),
    (&["ObjectDataSource", "RemotingServices"], "binds calls at run time"),
];
/// Beside the lookups, these find a method by a string that the assembly holds.
const NAMING_TYPES: &[&str] = &["Binder", "Expression"];

/// The bits of a type's or a member's flags that say who sees it.
const ACCESS: u32 = 0x7;
const VIRTUAL: u16 = 0x40;
const ABSTRACT: u16 = 0x400;

pub fn read(disk: &dyn Disk, path: &str) -> Contents {
    let (shown, mut image) = (paths::file_name(path), Vec::new());
    let is_read = disk.open(path).is_some_and(|it| it.take(LARGEST).read_to_end(&mut image).is_ok());
    let Some(metadata) = metadata(&image).filter(|_| is_read) else {
        return Contents::unseen(shown, "which could not be read as an assembly");
    };
    let assembly = Assembly { metadata, image: &image };
    let mut contents = assembly.offer();
    contents.reflects = assembly.opening().map(|why| format!("{shown}, which {why}"));
    contents.names = assembly.names();
    contents
}

fn metadata(image: &[u8]) -> Option<Metadata> {
    fn find<'i, Headers: ImageNtHeaders>(file: PeFile<'i, Headers>) -> Option<&'i [u8]> {
        let (image, sections) = (file.data(), file.section_table());
        let header =
            file.data_directory(IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR)?.data(image, &sections).ok()?;
        let place = header.read_at::<ImageCor20Header>(0).ok()?.meta_data;
        sections.pe_data_at(image, place.virtual_address.get(LittleEndian))
    }
    let bytes = PeFile32::parse(image).map(find).or_else(|_| PeFile64::parse(image).map(find)).ok()??;
    // `Metadata::parse` trusts the sizes that it finds.
    let root = MetadataRoot::parse(bytes).ok()?;
    let is_inside =
        |offset: u32, size| offset.checked_add(size).is_some_and(|end| end as usize <= bytes.len());
    let tables =
        root.tables_stream().filter(|_| root.streams.iter().all(|it| is_inside(it.offset, it.size)))?;
    let header = TablesHeader::parse(&mut Reader::new(&bytes[tables.offset as usize..]), false).ok()?;
    header.row_counts.iter().all(|&it| it <= tables.size).then(|| Metadata::parse(bytes).ok())?
}

struct Assembly<'i> {
    metadata: Metadata,
    image: &'i [u8],
}

impl Assembly<'_> {
    fn text(&self, offset: u32) -> &str {
        self.metadata.strings.get(offset).unwrap_or_default()
    }

    /// Without the number of its type parameters.
    fn qualified(&self, namespace: u32, name: u32) -> String {
        let name = self.text(name).split('`').next().unwrap_or_default();
        format!("{}.{name}", self.text(namespace)).trim_start_matches('.').to_owned()
    }

    /// An instance of a generic type has no name.
    fn type_at(&self, index: CodedIndex) -> String {
        let own = self.metadata.get_type_def(index.row).filter(|_| index.table == Some(TableId::TypeDef));
        let other = self.metadata.get_type_ref(index.row).filter(|_| index.table == Some(TableId::TypeRef));
        let parts = own
            .map(|it| (it.type_namespace, it.type_name))
            .or(other.map(|it| (it.type_namespace, it.type_name)));
        parts.map_or(String::new(), |(namespace, name)| self.qualified(namespace, name))
    }

    fn refers_to(&self, names: &[&str]) -> bool {
        self.metadata.type_refs.iter().any(|it| names.contains(&self.text(it.type_name)))
    }

    fn offer(&self) -> Contents {
        let (metadata, mut contents) = (&self.metadata, Contents::default());
        let (mut own, mut supertypes) = (BTreeSet::from(["System.Object".to_owned()]), Vec::new());
        for row in &metadata.type_defs {
            let name = self.qualified(row.type_namespace, row.type_name);
            match row.flags & ACCESS {
                0 => {}
                1 => _ = contents.types.insert(name.clone()),
                // It is nested.
                _ => _ = contents.members.insert(name.clone()),
            }
            supertypes.extend((row.extends.row > 0).then(|| (name.clone(), self.type_at(row.extends))));
            own.insert(name);
        }
        for row in &metadata.interface_impls {
            let heir = CodedIndex { table: Some(TableId::TypeDef), row: row.class };
            supertypes.push((self.type_at(heir), self.type_at(row.interface)));
        }
        contents.find_derived_types(&own, &supertypes);

        let methods = metadata.method_defs.iter().map(|it| (it.flags, it.name));
        let members = methods.chain(metadata.fields.iter().map(|it| (it.flags, it.name)));
        for name in members.filter(|it| is_offered(it.0)).map(|it| self.text(it.1)) {
            let accessed = ["add_", "get_", "remove_", "set_"].iter().find_map(|it| name.strip_prefix(it));
            contents.members.insert(accessed.unwrap_or(name).to_owned());
        }
        contents.members.retain(|it| is_identifier(it));
        contents
    }

    /// The methods of the platform's reflection that it uses, each with its row.
    fn reflection(&self) -> impl Iterator<Item = (u32, &str)> {
        let is_reflective = |it: &MemberRefRow| {
            self.type_at(it.class).rsplit_once('.').is_some_and(|(namespace, name)| {
                namespace.starts_with("System") && REFLECTORS.contains(&name)
            })
        };
        let rows = (1..).zip(&self.metadata.member_refs).filter(move |it| is_reflective(it.1));
        rows.map(|(row, it)| (row, self.text(it.name)))
    }

    /// Why it may reach any method, if it may.
    fn opening(&self) -> Option<String> {
        let by_reflection = self.reflection().find_map(|(row, name)| match () {
            _ if OPENINGS.contains(&name) => Some(format!("calls `{name}`")),
            _ if LOOKUPS.contains(&name) && !self.gives_only_literals(row) => {
                Some(format!("gives `{name}` a name that is not fixed"))
            }
            _ => None,
        });
        let by_type = || OPEN_TYPES.iter().find(|it| self.refers_to(it.0)).map(|it| it.1.to_owned());
        by_reflection
            .or_else(by_type)
            .or_else(|| Some(format!("leaves `{}` to other code", self.left_to_others()?)))
    }

    /// Whether each call of a method follows a string, with at most a small number, such as flags, between them.
    /// Other bytes may look like a call, which errs towards no.
    fn gives_only_literals(&self, row: u32) -> bool {
        const CALLS: [u8; 2] = [0x28, 0x6f];
        let token = (0x0a00_0000 | row).to_le_bytes();
        let before = memchr::memmem::find_iter(self.image, &token).map(|at| &self.image[..at]);
        before.filter_map(|it| it.split_last().filter(|it| CALLS.contains(it.0))).all(|(_, before)| {
            // `ldc.i4.s` with its operand.
            let before = if let [rest @ .., 0x1f, _] = before { rest } else { before };
            // `ldstr` with its token. A `br.s` over it makes it one side of a condition.
            matches!(before, [rest @ .., 0x72, _, _, _, 0x70] if !rest.ends_with(&[0x2b, 5]))
        })
    }

    /// A package of interfaces does not show what their implementation does with an object.
    fn left_to_others(&self) -> Option<&str> {
        /// How a signature spells `object`, and a type parameter of the method.
        const ANY: [u8; 2] = [0x1c, 0x1e];
        let takes_any = |signature: &[u8]| match signature {
            // It has no parameters.
            [0x20, 0, ..] | [0x30, _, 0, ..] => false,
            _ => signature.iter().any(|it| ANY.contains(it)),
        };
        let with = |flags| {
            self.metadata.method_defs.iter().filter(move |it| it.flags & (ABSTRACT | VIRTUAL) == flags)
        };
        // One that is implemented explicitly has the name of its interface in front.
        let written =
            BTreeSet::from_iter(with(VIRTUAL).filter_map(|it| self.text(it.name).rsplit('.').next()));
        let is_left = |it: &&MethodDefRow| {
            is_offered(it.flags)
                && !written.contains(self.text(it.name))
                && self.metadata.blobs.get(it.signature).ok().is_none_or(takes_any)
        };
        with(ABSTRACT | VIRTUAL).find(is_left).map(|it| self.text(it.name))
    }

    /// The words in its strings, if it finds methods by name.
    fn names(&self) -> BTreeSet<String> {
        let is_by_name = |name| name == "CreateDelegate" || LOOKUPS.contains(&name);
        if !self.refers_to(NAMING_TYPES) && !self.reflection().any(|it| is_by_name(it.1)) {
            return BTreeSet::new();
        }
        // They are in UTF-16, at odd and even places, and need not be valid.
        let heap = self.metadata.user_strings.data();
        let units =
            [0, 1].into_iter().flat_map(|start| heap.get(start..).unwrap_or_default().chunks_exact(2));
        let text = String::from_iter(
            units.map(|it| if it[1] == 0 && it[0].is_ascii() { char::from(it[0]) } else { ' ' }),
        );
        identifiers(&text).filter(|it| it.len() > 1).map(str::to_owned).collect()
    }
}

/// Whether a member is public or protected.
fn is_offered(flags: u16) -> bool {
    u32::from(flags) & ACCESS >= 4
}

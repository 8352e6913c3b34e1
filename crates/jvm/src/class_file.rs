//! What one compiled class offers, and whether it can call a method that no type of its own declares.

use arrears_ir::installed::Contents;
use arrears_ir::spelling;
use arrears_ir::text::is_identifier;
use cafebabe::attributes::{AttributeData, AttributeInfo};
use cafebabe::bytecode::Opcode;
use cafebabe::constant_pool::{ConstantPoolItem, LiteralConstant, Loadable, MemberRef};
use cafebabe::{ClassAccessFlags, ClassFile, FieldAccessFlags, MethodAccessFlags, MethodInfo, ParseError};

const CLASS: &str = "java/lang/Class";
const LOOKUP: &str = "java/lang/invoke/MethodHandles$Lookup";
/// These take the name of a method.
const LOOKUPS: &[(&str, &[&str])] = &[
    (CLASS, &["getDeclaredMethod", "getMethod"]),
    (LOOKUP, &["bind", "findSpecial", "findStatic", "findVirtual"]),
];
/// These list methods, make code, or find the code that does the work. Each name is the start of one.
const OPENINGS: &[(&str, &[&str])] = &[
    (CLASS, &["getDeclaredMethods", "getMethods"]),
    ("", &["addJavascriptInterface", "defineAnonymousClass", "defineClass", "defineHiddenClass"]),
    ("java/beans/", &["getMethodDescriptors"]),
    ("java/util/ServiceLoader", &["load"]),
    ("javax/management/", &["createMBean", "registerMBean"]),
    ("kotlin/reflect/", &["getDeclaredFunctions", "getDeclaredMember", "getFunctions", "getMember"]),
];
/// The parts of the platform that call methods by name for whoever uses them.
const OPEN_TYPES: &[&str] = &[
    "java.beans.EventHandler",
    "java.beans.Expression",
    "java.beans.Statement",
    "java.beans.XMLDecoder",
    "java.rmi.server.",
    "javax.script.",
];
/// The parameters through which any object can pass.
const CARRIERS: &[&str] = &[
    "Ljava/lang/Class;",
    "Ljava/lang/Iterable;",
    "Ljava/lang/Object;",
    "Ljava/lang/reflect/",
    "Ljava/util/",
];
/// All that these ask of a subclass is known without them.
const PLAIN_SUPERTYPES: &[&str] = &[
    "java/io/Closeable",
    "java/io/Serializable",
    "java/lang/AutoCloseable",
    "java/lang/Cloneable",
    "java/lang/Object",
];

pub struct Class {
    pub name: String,
    pub supertypes: Vec<String>,
    pub contents: Contents,
    /// Its methods that take any object.
    pub receivers: Vec<Receiver>,
}

pub struct Receiver {
    pub name: String,
    pub descriptor: String,
    pub is_abstract: bool,
}

pub fn read(bytes: &[u8]) -> Result<Class, ParseError> {
    let class = cafebabe::parse_class(bytes)?;
    let supertypes = class.super_class.iter().chain(&class.interfaces);
    let supertypes =
        Vec::from_iter(supertypes.filter(|it| !PLAIN_SUPERTYPES.contains(&&***it)).map(|it| dotted(it)));
    let (name, mut contents) = (dotted(&class.this_class), Contents::default());
    if class.access_flags.contains(ClassAccessFlags::PUBLIC) {
        offer(&class, &name, &mut contents);
    }
    let passes_objects = |it: &MemberRef| {
        let parameters = it.name_and_type.descriptor.split(')').next().unwrap_or_default();
        !it.class_name.starts_with('[') && CARRIERS.iter().any(|it| parameters.contains(it))
    };
    contents.imports.extend(calls(&class).filter(passes_objects).map(|it| dotted(&it.class_name)));
    contents.imports.extend(supertypes.iter().cloned());
    let opening = opening(&class, &mut contents);
    contents.reflects = opening.map(|why| format!("{name}, which {why}"));
    let receivers = class.methods.iter().filter(|it| takes_any_object(it)).map(|it| Receiver {
        name: it.name.to_string(),
        descriptor: it.descriptor.to_string(),
        is_abstract: it.access_flags.contains(MethodAccessFlags::ABSTRACT),
    });
    Ok(Class { name, supertypes, contents, receivers: receivers.collect() })
}

/// The types in its signatures count as imports, since its users get objects of them.
fn offer(class: &ClassFile, name: &str, contents: &mut Contents) {
    contents.types.insert(name.to_owned());
    let fields = class.fields.iter();
    let fields = fields
        .filter(|it| it.access_flags.intersects(FieldAccessFlags::PUBLIC | FieldAccessFlags::PROTECTED));
    let fields = fields.map(|it| (&it.name, it.descriptor.to_string(), &it.attributes));
    let methods = class.methods.iter().filter(|it| is_offered(it));
    for (member, descriptor, attributes) in
        fields.chain(methods.map(|it| (&it.name, it.descriptor.to_string(), &it.attributes)))
    {
        contents.imports.extend(types_in(generic_signature(attributes).unwrap_or(&descriptor)));
        // Kotlin reads a getter as a property.
        let property =
            ["get", "set"].iter().find_map(|verb| member.strip_prefix(verb)).map(spelling::camel_case);
        let spellings =
            Vec::from_iter(property.into_iter().chain([member.to_string()]).filter(|it| is_identifier(it)));
        // It imports the functions of a file from the package.
        if let Some((package, _)) = name.rsplit_once('.').filter(|_| name.ends_with("Kt")) {
            contents.types.extend(spellings.iter().map(|it| format!("{package}.{it}")));
        }
        contents.members.extend(spellings);
    }
}

/// Why it may reach any method, if it may. Those that it looks up by a fixed name are noted instead.
fn opening<'c>(class: &'c ClassFile<'c>, contents: &mut Contents) -> Option<String> {
    let is_opening = |call: &MemberRef| {
        let has = |names: &[&str]| names.iter().any(|it| call.name_and_type.name.starts_with(it));
        OPENINGS.iter().any(|(owner, names)| call.class_name.starts_with(owner) && has(names))
    };
    if let Some(call) = calls(class).find(is_opening) {
        return Some(format!("calls `{}`", call.name_and_type.name));
    }
    let mut used = calls(class).map(|it| dotted(&it.class_name)).chain(contents.imports.iter().cloned());
    if let Some(name) = used.find(|name| OPEN_TYPES.iter().any(|it| name.starts_with(it))) {
        return Some(format!("uses `{name}`"));
    }
    for method in &class.methods {
        if method.access_flags.contains(MethodAccessFlags::NATIVE) {
            return Some("calls machine code".to_owned());
        }
        let code = instructions(method);
        for (at, (_, instruction)) in code.iter().enumerate() {
            let Opcode::Invokevirtual(call) = instruction else { continue };
            let is_lookup = |(owner, names): &(&str, &[&str])| {
                call.class_name == *owner && names.contains(&&*call.name_and_type.name)
            };
            if LOOKUPS.iter().any(is_lookup) {
                let Some(name) = fixed_name(&code[..at]) else {
                    return Some(format!("gives `{}` a name that is not fixed", call.name_and_type.name));
                };
                contents.names.insert(name.to_owned());
            }
        }
    }
    None
}

/// A parameter of the class's own type parameter is no such, as in a listener.
fn takes_any_object(method: &MethodInfo) -> bool {
    let is_any = |it: &str| it.ends_with("Ljava/lang/Object;") || it.ends_with("Ljava/lang/Class;");
    let is_of_the_type = generic_signature(&method.attributes).is_some_and(|it| {
        !it.starts_with('<') && !it.contains("Ljava/lang/Object;") && !it.contains("Ljava/lang/Class<")
    });
    is_offered(method)
        && method.name != "equals"
        && !is_of_the_type
        && method.descriptor.parameters.iter().any(|it| is_any(&it.to_string()))
}

/// The string that the instructions before a lookup give it, if only the types of parameters come after that.
fn fixed_name<'c>(before: &'c [(usize, Opcode)]) -> Option<&'c str> {
    let is_about_types = |it: &Opcode| match it {
        Opcode::Ldc(Loadable::ClassInfo(_)) | Opcode::LdcW(Loadable::ClassInfo(_)) => true,
        Opcode::Getstatic(field) => field.name_and_type.name == "TYPE",
        Opcode::Invokestatic(call) => call.name_and_type.name == "methodType",
        Opcode::Aastore
        | Opcode::AconstNull
        | Opcode::Anewarray(_)
        | Opcode::Bipush(_)
        | Opcode::Checkcast(_) => true,
        Opcode::Iconst0
        | Opcode::Iconst1
        | Opcode::Iconst2
        | Opcode::Iconst3
        | Opcode::Iconst4
        | Opcode::Iconst5 => true,
        other => matches!(other, Opcode::Dup),
    };
    // What fills an array of types may be any expression.
    let end = match before.last()?.1 {
        Opcode::Aastore => before.iter().rposition(|it| matches!(it.1, Opcode::Anewarray(_)))?,
        _ => before.len(),
    };
    let mut earlier = before[..end].iter().rev().map(|it| &it.1).skip_while(|it| is_about_types(it));
    match (earlier.next()?, earlier.next()?) {
        // It is one side of a condition.
        (_, Opcode::Goto(_)) => None,
        (Opcode::Ldc(constant) | Opcode::LdcW(constant), _) => match constant {
            Loadable::LiteralConstant(LiteralConstant::String(name)) => Some(name),
            _ => None,
        },
        _ => None,
    }
}

fn is_offered(method: &MethodInfo) -> bool {
    method.access_flags.intersects(MethodAccessFlags::PUBLIC | MethodAccessFlags::PROTECTED)
}

fn calls<'c>(class: &'c ClassFile<'c>) -> impl Iterator<Item = MemberRef<'c>> {
    class.constantpool_iter().filter_map(|it| match it {
        ConstantPoolItem::MethodRef(call) | ConstantPoolItem::InterfaceMethodRef(call) => Some(call),
        _ => None,
    })
}

fn instructions<'c>(method: &'c MethodInfo) -> &'c [(usize, Opcode<'c>)] {
    let code = method.attributes.iter().find_map(|it| match &it.data {
        AttributeData::Code(code) => code.bytecode.as_ref(),
        _ => None,
    });
    code.map_or(&[], |it| &it.opcodes)
}

fn generic_signature<'c>(attributes: &'c [AttributeInfo]) -> Option<&'c str> {
    attributes.iter().find_map(|it| match &it.data {
        AttributeData::Signature(signature) => Some(&**signature),
        _ => None,
    })
}

/// The `a.B` and `c.D` of `(ILa/B<Lc/D;>;)V`.
fn types_in(signature: &str) -> impl Iterator<Item = String> {
    let pieces = signature.split([';', '<', ':']).filter(|it| it.contains('/'));
    pieces.filter_map(|it| Some(dotted(it.split_once('L')?.1)))
}

fn dotted(name: &str) -> String {
    name.replace(['/', '$'], ".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_gives_its_types_and_their_arguments() {
        let signature = "<LIST:La/Bound;>(I[La/Log$Line<TLIST;+Lb/Item;>;)Lc/Result;";
        assert_eq!(Vec::from_iter(types_in(signature)), ["a.Bound", "a.Log.Line", "b.Item", "c.Result"]);
    }
}

//! The crate's modules import one way.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

/// A module imports only from earlier lines.
const LAYERS: &[&[&str]] = &[
    &["errors", "interrupt", "progress"],
    &["board"],
    &["kernel"],
    &["moves", "rules"],
    &["position"],
    &["movegen"],
    &["notation", "perft"],
    &["game"],
];

/// The code of a file or a folder. Comments are left out, since they may link anywhere.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.lines().flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that starts with `crate::`.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => Vec::from_iter(words(list.split('}').next().unwrap())),
        None => Vec::from_iter(words(rest).next()),
    })
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

#[test]
fn a_module_imports_only_from_the_layers_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = code(&source.join("lib.rs"));
    // In `lib.rs`, each name that is exported follows the name of its module.
    let mut owners = HashMap::from([("compiled", "kernel"), ("dispatch", "kernel")]);
    let mut owner = "";
    for word in words(&root) {
        owner = if layer(word).is_some() { word } else { owner };
        owners.insert(word, owner);
    }
    for path in source.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        if module == "lib" {
            continue;
        }
        assert!(layer(module).is_some(), "{module} has no layer");
        for name in imports(&code(&path)) {
            let owner = owners[name];
            let is_allowed = owner == module || layer(owner) < layer(module);
            assert!(is_allowed, "{module} imports {name} from {owner}");
        }
    }
}

//! The folders of `src` import one way.

use std::fs;
use std::path::Path;

/// Each module may import only those before it.
const LAYERS: &str = "wording named digits random code error format kernel game ordered files fault \
    syntax batch text input output parquet dispatch data_set workload run support checks";

/// The modules that the file at `path` names, outside its comments.
fn imports(path: &Path) -> Vec<String> {
    let source = fs::read_to_string(path).unwrap();
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let name = |rest: &str| rest.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    code.flat_map(|line| line.split("crate::").skip(1)).map(name).collect()
}

#[test]
fn no_module_imports_a_later_one() {
    let layer = |name: &str| LAYERS.split(' ').position(|layer| layer == name);
    for entry in walkdir::WalkDir::new("src") {
        let path = entry.unwrap().into_path();
        let module = path.iter().nth(1).and_then(|name| Path::new(name).file_stem()?.to_str());
        let Some(module) = module.filter(|&name| path.is_file() && name != "bin" && name != "lib")
        else {
            continue;
        };
        let own = layer(module).unwrap_or_else(|| panic!("add `{module}` to the layers"));
        for import in imports(&path) {
            assert!(layer(&import) <= Some(own), "{} imports `{import}`", path.display());
            let may_use_parquet = ["parquet", "dispatch", "checks"].contains(&module);
            assert!(import != "parquet" || may_use_parquet, "{} imports Parquet", path.display());
        }
    }
}

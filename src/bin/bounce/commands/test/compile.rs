//! Compiles a solution in C++, which may be only the class that the contest asks for.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ellys_bounce::support::printable;

use crate::console::exit::{Exit, shown};

/// It is compiled after the solution, if that has no `main`.
const MAIN: &str = "\
#include <iostream>
#include <vector>
int main() {
    std::size_t count;
    std::cin >> count;
    std::vector<int> tiles(count);
    for (int &tile : tiles) std::cin >> tile;
    static EllysBounceGame solution;
    std::cout << solution.getScore(tiles) << std::endl;
}
";

/// The source file, if that is all that the `command` is.
pub(super) fn source_of(command: &[OsString]) -> Option<&Path> {
    let [only] = command else { return None };
    let ending = Path::new(only).extension()?;
    ["cpp", "cc", "cxx", "c++"]
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
        .then(|| Path::new(only))
}

/// Makes a program of `source` in `folder`, and returns its path.
pub(super) fn compile(source: &Path, folder: &Path) -> Result<PathBuf, Exit> {
    std::fs::File::open(source).map_err(|cause| Exit::file("open", source, &cause))?;
    let [object, program, main] =
        ["solution.o", "solution", "main.cpp"].map(|name| folder.join(name));
    let failure = |messages: &[String]| {
        let lines: Vec<_> =
            messages.iter().flat_map(|message| message.lines()).map(printable).collect();
        Exit::File(format!("cannot compile {}:\n{}", shown(source), lines.join("\n")))
    };
    // A name that starts with a hyphen must not be taken for a flag.
    let source = &Path::new(".").join(source);
    if let Some(message) =
        run_compiler(&["-xc++".as_ref(), "-c".as_ref(), source.as_ref()], &object)?
    {
        return Err(failure(&[message]));
    }
    let Some(alone) = run_compiler(&[object.as_ref()], &program)? else { return Ok(program) };
    std::fs::write(&main, MAIN).map_err(|cause| Exit::file("write", &main, &cause))?;
    match run_compiler(&["-include".as_ref(), source.as_ref(), main.as_ref()], &program)? {
        None => Ok(program),
        Some(with_main) => Err(failure(&[alone, with_main])),
    }
}

/// Returns the compiler's message if it fails.
fn run_compiler(inputs: &[&OsStr], output: &Path) -> Result<Option<String>, Exit> {
    // As for `make`, it may be several words.
    let chosen = std::env::var("CXX").unwrap_or_default();
    let mut words = chosen.split_whitespace();
    let compiler = words.next().unwrap_or("c++");
    let mut command = Command::new(compiler);
    command.args(words).args(["-std=c++17", "-O2"]).args(inputs).arg("-o").arg(output);
    let ended = command.stdin(Stdio::null()).output();
    let ended =
        ended.map_err(|cause| Exit::file("start the compiler", Path::new(compiler), &cause))?;
    Ok((!ended.status.success()).then(|| String::from_utf8_lossy(&ended.stderr).into_owned()))
}

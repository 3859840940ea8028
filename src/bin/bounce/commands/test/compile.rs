//! Compiles a solution in C++, which may be only the class that the contest asks for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ellys_bounce::support::printable;

use crate::console::exit::{Exit, shown};

/// The code that follows a solution without a `main`. The tiles take the type that `getScore`
/// asks for, because a macro may have made that a vector of `long long`.
const MAIN: &str = r#"
struct BounceTiles {
    template <template <class, class> class Vector, class Tile, class Allocator>
    operator Vector<Tile, Allocator> &() const {
        static Vector<Tile, Allocator> tiles;
        long long tile;
        if (std::scanf("%*s") == 0)
            while (std::scanf("%lld", &tile) == 1) tiles.push_back(tile);
        return tiles;
    }
};
int main() {
    static EllysBounceGame solution;
    std::printf("%lld\n", static_cast<long long>(solution.getScore(BounceTiles())));
}
"#;

/// Judges compile with these. They come before the flags in `$CXX`, so that those win.
const FLAGS: [&str; 3] = ["-std=gnu++17", "-O2", "-DONLINE_JUDGE"];

pub(super) fn is_source(word: &OsStr) -> bool {
    let ending = Path::new(word).extension().unwrap_or_default();
    ["cpp", "cc", "cxx", "c++"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

/// [`MAIN`], after lines that free each of our words in it from the solution's macros.
fn main_source() -> String {
    let words = MAIN.split(|character: char| !character.is_alphabetic() && character != '_');
    let ours = words.filter(|word| !["", "EllysBounceGame", "getScore"].contains(word));
    ours.map(|word| format!("#undef {word}\n")).collect::<String>() + "#include <cstdio>" + MAIN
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
    std::fs::write(&main, main_source()).map_err(|cause| Exit::file("write", &main, &cause))?;
    match run_compiler(&["-include".as_ref(), source.as_ref(), main.as_ref()], &program)? {
        None => Ok(program),
        Some(with_main) => Err(failure(&[alone, with_main])),
    }
}

/// Returns the compiler's message if it fails.
fn run_compiler(inputs: &[&OsStr], output: &Path) -> Result<Option<String>, Exit> {
    // As for `make`, it may be several words, such as `ccache c++ -g`.
    let chosen = std::env::var("CXX").unwrap_or_default();
    let mut words = chosen.split_whitespace().peekable();
    let compiler = words.next().unwrap_or("c++");
    let mut command = Command::new(compiler);
    command.args(std::iter::from_fn(|| words.next_if(|word| !word.starts_with('-'))));
    command.args(FLAGS).args(words).args(inputs).arg("-o").arg(output);
    let ended = command.stdin(Stdio::null()).output();
    let ended =
        ended.map_err(|cause| Exit::file("start the compiler", Path::new(compiler), &cause))?;
    Ok((!ended.status.success()).then(|| String::from_utf8_lossy(&ended.stderr).into_owned()))
}

/// Gives the programs that start from now on the contest's stack, as far as the system allows.
#[cfg(unix)]
pub(super) fn raise_stack_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    /// The contest's limit on all memory.
    const STACK_SIZE: u64 = 256 << 20;
    let Rlimit { current, maximum } = getrlimit(Resource::Stack);
    if current.is_some_and(|current| current < STACK_SIZE) {
        let current = Some(STACK_SIZE.min(maximum.unwrap_or(STACK_SIZE)));
        _ = setrlimit(Resource::Stack, Rlimit { current, maximum });
    }
}

#[cfg(not(unix))]
pub(super) fn raise_stack_limit() {}

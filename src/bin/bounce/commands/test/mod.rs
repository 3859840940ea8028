//! `bounce test`.

mod boards;
mod compile;
mod given_boards;
#[cfg(target_os = "linux")]
mod orphans;
mod processes;
mod report;
mod shrink;
mod solver;
#[cfg(test)]
mod wrong_solvers;

use std::ffi::OsString;
use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use ellys_bounce::support::{DataSet, counted};
use ellys_bounce::{Destination, Error};
use parking_lot::Mutex;

use crate::commands::interrupt::on_interrupt;
use crate::commands::judge;
use crate::console::exit::{Exit, ignoring_closed_pipe};
use crate::console::{Console, Goal, warn};
use crate::flags::{InputFlags, SetFlags, available_cores, is_standard};
use boards::{Boards, OwnBoards};
use given_boards::GivenBoards;
use processes::Processes;
use report::Passes;
use solver::{Failure, Outcome, UserSolver};

/// More solvers at once would only slow each other down until they ran out of time.
const MOST_THREADS: usize = 256;

/// Test your own solver, and find a small board that it gets wrong.
///
/// The solver is run once for each board. It reads the count of the tiles on one line and the
/// tiles on the next, and prints the best score. A C++ file is compiled first, and may hold only
/// the contest's class.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_group("InputFlags", |group| group.requires("boards")))]
pub(crate) struct Args {
    /// A C++ file, or the solver's program and its arguments, which are run without a shell
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    #[command(flatten)]
    sets: SetFlags,
    /// Try the sets of this file or folder, in place of our own boards
    #[arg(long, value_name = "PATH", conflicts_with = "SetFlags")]
    boards: Option<PathBuf>,
    /// The seconds that the solver may take on one board
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = parse_seconds)]
    timeout: Duration,
    /// Write the failing board to this file, as the solver's input
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// How many boards to try at once [default: the cores available]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Show no progress bar or notes
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
The exit code is 0 if every answer is right, 1 if one is not,
and 4 if the solver cannot be compiled or started.

Examples:
  bounce test solution.cpp
  bounce test solution.cpp -n 100 --length 1..50 --save failing.in
  bounce test --boards judge solution.cpp
  bounce test --timeout 10 -- python3 solver.py";

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("expected seconds above 0, such as 2 or 0.5")
}

impl Args {
    /// Warns if the solver gets one of our long flags, and no `--` in the command line `words`
    /// shows that this is meant.
    fn warn_of_own_flag(&self, words: &[OsString]) {
        if words.iter().any(|word| word == "--") {
            return;
        }
        let ours = <Self as clap::Args>::augment_args(clap::Command::new(""));
        let names = self.command[1..].iter().filter_map(|word| word.to_str()?.strip_prefix("--"));
        let mut names = names.filter_map(|name| name.split('=').next());
        if let Some(name) =
            names.find(|&name| ours.get_arguments().any(|flag| flag.get_long() == Some(name)))
        {
            warn(format_args!(
                "--{name} follows the solver's program, so the solver gets it; put it first if it \
                 is for bounce, or put -- before the program"
            ));
        }
    }

    /// If flags follow a C++ file in the command line `words`, the same line with that file last.
    /// The words after any other program are that program's own.
    pub fn with_source_last(&self, words: &[OsString]) -> Option<Vec<OsString>> {
        let [source, flag, ..] = &self.command[..] else { return None };
        let before = &words[..words.len() - self.command.len()];
        let before = before.strip_suffix(&["--".into()]).unwrap_or(before);
        (compile::is_source(source) && flag.as_encoded_bytes().starts_with(b"-"))
            .then(|| [before, &self.command[1..], &["--".into(), source.clone()]].concat())
    }
}

/// How a solver has done on all the boards.
enum Verdict {
    Right(Passes),
    /// The smallest failure that was found.
    Wrong(Failure),
}

pub(crate) fn run(args: Args, words: &[OsString]) -> Result<(), Exit> {
    args.warn_of_own_flag(words);
    let stdout = Path::new("-");
    let save = args.save.as_deref();
    // A board on standard output takes the place of the report.
    let shows_report = !save.is_some_and(is_standard);
    let outputs = [("the report", shows_report.then_some(stdout)), ("--save", save)];
    let solver_files: Vec<_> =
        args.command.iter().map(Path::new).filter(|path| path.is_file()).collect();
    Destination::refuse_clashes(&solver_files, &outputs)?;
    let boards: Box<dyn Boards> = match &args.boards {
        Some(path) => {
            let read = args.input.clone().into();
            let mut data = DataSet::list(&[path], &read, &[])?;
            data.refuse_clashes(&outputs)?;
            Box::new(GivenBoards::read(&mut data, read, args.quiet)?)
        }
        None => Box::new(OwnBoards::new(args.sets.sets, args.sets.seed, args.sets.shape())?),
    };
    let saved_board = save.map(Destination::create).transpose()?;

    let console = Console::new(Goal::Sets(boards.count()), args.quiet, false);
    let verdict = try_all(&args, &*boards, &console)?;
    console.clear_bar();
    let failure = match verdict {
        Verdict::Wrong(failure) => failure,
        Verdict::Right(passes) => {
            if shows_report {
                Destination::create(stdout)?.save(passes.report(&*boards).as_bytes())?;
            }
            return Ok(());
        }
    };
    if let Some(file) = saved_board {
        file.save(judge::input(&failure.tiles).as_bytes())?;
    }
    if shows_report {
        let mut out = BufWriter::new(Destination::create(stdout)?);
        let written = report::write(&failure, args.timeout, &mut out).and_then(|()| out.flush());
        ignoring_closed_pipe(written.map_err(Error::Write))?;
    }
    Err(Exit::Check(report::last_line(&failure, save)))
}

fn try_all(args: &Args, boards: &dyn Boards, console: &Console) -> Result<Verdict, Exit> {
    let cannot_start = |cause| Exit::file("start", Path::new(&args.command[0]), &cause);
    let processes = Processes::new().map_err(cannot_start)?;
    let source = match &args.command[..] {
        [only] if compile::is_source(only) => Some(Path::new(only)),
        _ => None,
    };
    let folder = source.map(|_| tempfile::tempdir()).transpose();
    let folder = folder.map_err(|cause| Exit::file("compile in", &std::env::temp_dir(), &cause))?;
    let folder_path = folder.as_ref().map(|folder| folder.path().to_owned());
    let to_end = processes.clone();
    let clean_up = move || {
        to_end.end_all();
        folder_path.map(std::fs::remove_dir_all)
    };
    on_interrupt(clean_up).map_err(cannot_start)?;
    let command = match source.zip(folder.as_ref()) {
        Some((source, folder)) => {
            let program = compile::compile(source, folder.path())?;
            compile::raise_stack_limit();
            vec![program.into()]
        }
        None => args.command.clone(),
    };
    let solver = UserSolver { command: &command, timeout: args.timeout, processes };
    let threads = args.threads.unwrap_or_else(available_cores).get().min(MOST_THREADS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|cause| cannot_start(std::io::Error::other(cause)))?;

    // Boards are handed out in order, so all before a failing one are tried to their end.
    let next = AtomicU64::new(0);
    let failures = Mutex::new(Vec::new());
    let passes = Mutex::new(Passes::default());
    pool.broadcast(|_| {
        while failures.lock().is_empty()
            && let index = next.fetch_add(1, Relaxed)
            && index < boards.count()
        {
            console.advance(0, index);
            match solver.try_board(&boards.get(index)) {
                Ok(Outcome::Passed(pass)) => passes.lock().add(index, pass),
                Ok(Outcome::Failed(failure)) => failures.lock().push((index, Ok(failure))),
                Err(exit) => failures.lock().push((index, Err(exit))),
            }
        }
    });
    let Some((index, failure)) = failures.into_inner().into_iter().min_by_key(|(index, _)| *index)
    else {
        return Ok(Verdict::Right(passes.into_inner()));
    };
    let failure = failure?;
    console.note(format_args!(
        "{} fails, with {}; looking for a smaller one",
        boards.name(index),
        counted(failure.tiles.len() as u64, "tile")
    ));
    let try_board = |tiles: &[u32]| solver.try_board(tiles).map(Outcome::failure);
    pool.install(|| shrink::shrink(failure, &boards.limits(), try_board)).map(Verdict::Wrong)
}
